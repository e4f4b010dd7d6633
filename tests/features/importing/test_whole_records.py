"""An import keeps all that a record had."""

import json
from dataclasses import replace
from datetime import UTC, date, datetime

import pytest

from minutebook.adapters.cli.import_files import Reading, read_path
from minutebook.bot.features.importing.rules import plan_import
from minutebook.bot.formats.decision_file import write_decision
from minutebook.bot.formats.pack import write_pack
from minutebook.bot.options import Options
from minutebook.bot.rules.changes import apply, numbered
from minutebook.storage.records.pack import Former, Item, ItemChange, Kind, Pack, Policy, Record, Revision, Who

NOW = datetime(2026, 1, 1, tzinfo=UTC)
MADR = """---
status: accepted
date: 2024-03-05
---
# Job queue

## Context and Problem Statement

Jobs are lost
at restarts.

## Decision Drivers

* Few systems

## Considered Options

* Use Postgres
* Use SQS
* Do nothing

## Decision Outcome

Chosen option: "Use Postgres", because it comes out best (see below).

### Consequences

* Bad, because we must vacuum

## Pros and Cons of the Options

### Postgres

* Good, because we run it

### Use SQS

* Bad, because of lock-in

## More Information

Ask Kim.
"""
RELEASED = 'Job queue\nChosen option: "Use Postgres", because it comes out best (see below).\nRecord: adr/1-queue.md'


def nygard(title, status="Accepted", top="Date: 2020-01-02", more=""):
    return f"# {title}\n\n{top}\n\n## Status\n\n{status}\n\n## Context\n\nSlow.\n\n## Decision\n\nWe will.\n\n{more}"


class Project:
    def __init__(self, folder):
        self.folder, self.pack, self.history, self.counters = folder, Pack("Shop"), [], {}

    def write(self, name, text):
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / name).write_text(text, "utf-8")

    def publish(self, *changes):
        changes, self.counters = numbered(changes, self.counters)
        self.pack = apply(self.pack, changes, NOW.date())
        self.history.append(Revision(1, 1, changes, "", "", "", Policy(), "", 1, Who("Kim"), (), NOW))

    def imports(self, **reading):
        """Approves what is proposed, and returns it."""
        found = read_path(self.folder, replace(Reading(Options(), NOW.date(), "", lambda records: records), **reading))
        plan = plan_import(found, self.pack, (), self.history, 2000)
        self.reasons = [left.reason for left in (*found.left, *plan.left)]
        self.publish(*(change for _, change in plan.changes))
        return self.history[-1].changes

    def takes(self, text, name="1-a.md"):
        self.write(name, text)
        (change,) = self.imports()
        return change.after


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path / "adr")


def test_a_record_keeps_its_context_options_reasons_and_date(project):
    item = project.takes(MADR, "1-queue.md")
    assert item.text == "Job queue: Use Postgres"
    assert item.record == Record(
        why="it comes out best.\n\n* Good, because we run it\n\nDecision Drivers:\n\n* Few systems\n\n"
        "Consequences:\n\n* Bad, because we must vacuum",
        instead_of=("Use SQS\n\n* Bad, because of lock-in", "Do nothing"),
        decided=date(2024, 3, 5),
        source="adr/1-queue.md",
        title="Job queue",
        context="Jobs are lost at restarts.\n\nMore Information:\n\nAsk Kim.",
    )
    assert project.imports() == ()


@pytest.mark.parametrize(
    ("top", "name"),
    [
        ("Date: 2024-03-05", "1-a.md"),
        ("* **Date:** 5 March 2024", "1-a.md"),
        ("**Date**: March 5, 2024 · **By:** Kim", "1-a.md"),
        ("| Date | By |\n|--|--|\n| 2024-03-05 | Kim |", "1-a.md"),
        ("| | |\n|--|--|\n| Date | 2024-03-05 |", "1-a.md"),
        ("## Date\n\n05.03.2024", "1-a.md"),
        ("日期：2024年3月5日", "1-a.md"),
        ("", "20240305-a.md"),
    ],
)
def test_a_date_is_found_wherever_it_is_written(project, top, name):
    assert project.takes(nygard("Cache", top=top), name).record.decided == date(2024, 3, 5)


@pytest.mark.parametrize("written", ["03/04/2024", "March 2024", "friday", "YYYY-MM-DD"])
def test_a_date_that_names_no_one_day_is_kept_as_written(project, written):
    record = project.takes(nygard("Cache", top=f"Date: {written}")).record
    assert (record.decided, record.context) == (None, f"Date: {written}\n\nSlow.")


@pytest.mark.parametrize("heading", ["## Alternatives considered", "### Rejected options", "## 备选方案"])
def test_alternatives_were_all_passed_over(project, heading):
    item = project.takes(nygard("Cache", more=f"{heading}\n\n- Redis: one more\n  system\n- None\n"))
    assert (item.text, item.record.instead_of) == ("Cache: We will.", ("Redis: one more system", "None"))


def test_an_options_heading_may_be_a_level_too_high(project):
    record = project.takes(MADR.replace("### Use SQS", "## Use SQS")).record
    assert record.instead_of[0] == "Use SQS\n\n* Bad, because of lock-in"


def test_options_are_not_called_rejected_when_the_chosen_one_is_unknown(project):
    record = project.takes(nygard("Cache", more="## Options\n\n- Redis\n- Memcached\n")).record
    assert (record.instead_of, record.context) == ((), "Slow.\n\nOptions:\n\n- Redis\n- Memcached")


def test_the_end_of_a_long_decision_is_kept(project):
    item = project.takes(nygard("Cache", more="word " * 500 + "last."))
    assert item.text == "Cache: We will.\n\n[…]"
    assert item.record.context.endswith("word last.")


def test_a_credential_or_a_huge_section_costs_only_itself(project):
    more = f"## Consequences\n\nFine.\n\npassword: hunter2-x9!Z\n\n## Notes\n\n{'word ' * 5000}"
    record = project.takes(nygard("Cache", more=more)).record
    assert (record.why, len(record.context)) == ("Consequences:\n\nFine.\n\n[…]", 20_000)
    assert len(project.reasons) == 2


@pytest.mark.parametrize(("old", "new"), [("Superseded by [2](2-b.md)", ""), ("Accepted", "\n\nSupersedes ADR-1")])
class TestSuccessors:
    def test_one_replaces_the_decision_that_is_in_the_pack(self, project, old, new):
        first = project.takes(nygard("Redis"))
        project.write("1-a.md", nygard("Redis", old))
        project.write("2-b.md", nygard("Valkey", f"Accepted{new}"))
        added, removed = project.imports()
        assert (added.after.record.replaces, added.after.record.instead_of) == ((1,), ())
        assert removed == ItemChange(first, None)
        assert project.imports() == ()

    def test_one_keeps_the_record_that_was_never_in_the_pack(self, project, old, new):
        project.write("1-a.md", nygard("Redis", old))
        item = project.takes(nygard("Valkey", f"Accepted{new}"), "2-b.md")
        assert item.record.instead_of == ("Redis (superseded, decided 2020-01-02: adr/1-a.md)\n\nWe will.\n\nSlow.",)
        assert project.imports() == ()


@pytest.mark.parametrize("link_base", ["", "https://example.com/moved"])
def test_a_decision_that_the_first_release_imported_gains_what_was_dropped(project, link_base):
    project.publish(ItemChange(None, Item(Kind.DECISION, 0, RELEASED)))
    project.write("1-queue.md", MADR)
    (change,) = project.imports(link_base=link_base)
    assert (change.before.id, change.after.id, change.after.text) == ("D1", "D1", "Job queue: Use Postgres")
    assert len(change.after.record.instead_of) == 2
    assert project.imports(link_base=link_base) == project.imports() == ()


def test_what_the_team_changed_or_removed_since_stays_so(project):
    project.publish(ItemChange(None, Item(Kind.DECISION, 0, RELEASED)))
    (first,) = project.pack.items
    project.publish(ItemChange(first, replace(first, text="Postgres 16 runs jobs.", record=Record(why="Kim's."))))
    item = project.takes(MADR, "1-queue.md")
    assert (item.id, item.text) == ("D1", "Postgres 16 runs jobs.")
    assert item.record.why.startswith("Kim's.\n\nit comes out best.")
    project.publish(ItemChange(item, replace(item, record=replace(item.record, why="Shorter."))))
    assert project.imports() == ()
    project.publish(ItemChange(project.pack.items[0], None))
    assert project.imports() == ()


def test_an_edited_reason_changes_only_the_reason(project):
    first = project.takes(MADR)
    second = project.takes(MADR.replace("Few systems", "Low cost"))
    assert second == replace(
        first, record=replace(first.record, why=first.record.why.replace("Few systems", "Low cost"))
    )


@pytest.mark.parametrize("pattern", ["2", "0002", "0002-b.md", "0002-b", "*-b.md", "old", "old/", "adr/old/0002-b.md"])
def test_a_record_can_be_left_out(project, pattern):
    project.write("0012-a.md", nygard("Go"))
    project.write("old/0002-b.md", nygard("Perl"))
    assert [change.after.record.title for change in project.imports(exclude=(pattern,))] == ["Go"]
    assert project.reasons == ["left out by --exclude"]


def test_a_record_can_be_taken_whatever_its_status(project):
    project.write("1-a.md", nygard("Go", "Pending"))
    assert project.imports() == ()
    (change,) = project.imports(include=("1",))
    assert change.after.record.context.endswith("Status in the record: Pending")


@pytest.mark.parametrize("inside", ["", "decisions"])
def test_minutebooks_own_files_import_to_the_same_decisions(project, tmp_path, inside):
    typed = Record(why="# Mine", topic="infra", until=date(2030, 1, 1), source="Standup", paths=("src/**",))
    project.takes(MADR)
    project.publish(*(ItemChange(None, Item(Kind.DECISION, 0, f"Rule {n}.", record=typed)) for n in range(10)))
    copy = Project(tmp_path / "own")
    copy.write("PACK.md", write_pack(project.pack))
    for item in project.pack.items:
        copy.write(f"decisions/{item.id}.md", write_decision(item))
    copy.write("decisions/D12.md", write_decision(Former(Item(Kind.DECISION, 12, "Gone."), 2, NOW.date())))
    project.folder = copy.folder = copy.folder / inside
    copy.imports()
    assert list(map(write_decision, copy.pack.items)) == list(map(write_decision, project.pack.items))
    assert project.imports() == ()


def test_records_are_chosen_proposed_and_replaced_from_the_command_line(minutebook, project):
    project.write("1-a.md", MADR)
    project.write("2-b.md", nygard("Perl"))
    minutebook("chat", lines=["/pack"])
    command = ("import", json.loads(minutebook("pack", "--json").out)["project"], "adr", "--exclude")
    assert "No record fits `--exclude 3`" in minutebook(*command, "3").err
    assert "(decided 2024-03-05; reasons; 2 other options; context)" in minutebook(*command, "2").out
    minutebook("chat", lines=["/approve P1"])
    project.write("3-c.md", nygard("Kafka", "Accepted\n\nSupersedes ADR-1"))
    assert "replaces D1" in minutebook(*command, "2").out
    minutebook("chat", lines=["/approve P2"])
    assert [each["text"] for each in json.loads(minutebook("pack", "--json").out)["agreed"]] == ["Kafka: We will."]
