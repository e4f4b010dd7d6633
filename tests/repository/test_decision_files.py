"""Format 2 in a team's repository: what is written, what an edit proposes, and what was there before."""

import json
import shutil
from dataclasses import replace
from datetime import date
from pathlib import Path

import pytest

from minutebook.adapters.backup.restoring import restore_backup
from minutebook.adapters.check.records import check_records
from minutebook.adapters.cli.pack_output import printed
from minutebook.adapters.cli.project_work import connect
from minutebook.adapters.cli.settings import Settings
from minutebook.adapters.mcp.start import clone_around
from minutebook.adapters.scheduler.clock import SystemClock
from minutebook.bot.actions.publishing import record
from minutebook.bot.features.report.wording.page import write_report
from minutebook.bot.formats.decision_file import read_decision
from minutebook.bot.rules.actors import System
from minutebook.storage.records.pack import Item, ItemChange, Kind, Record
from tests.kit.chat import Chat
from tests.mcp.agent import Agent
from tests.repository.team import Team, git

FOLDER = ".minutebook/team"
PACK, D1, D2 = f"{FOLDER}/PACK.md", f"{FOLDER}/decisions/D1.md", f"{FOLDER}/decisions/D2.md"
RECORD = Record(why="One less system", instead_of=("SQS",), topic="infra", paths=("src/**",), source="Planning")
QUEUE = Item(Kind.DECISION, 0, "We use Postgres for jobs.", record=RECORD)
TESTS = Path(__file__).parents[1]


async def publish(chat, *changes):
    await chat.store.write(lambda tx: record(tx, System("Kim"), tx.projects.find(slug="team"), changes, None))
    await chat.tick()
    chat.replies()


async def join(chat, team, **options):
    await connect(chat.store, chat.options, chat.home / "repos", "team", str(team.origin), **options)
    await chat.tick()
    chat.replies()


async def edit(chat, team, files):
    """The changes that it proposes, and what the team is told."""
    before = git(team.origin, "rev-parse", "main^{tree}")
    team.commit(files)
    await chat.wait("5m")
    assert git(team.origin, "rev-parse", "main^{tree}") == before
    waiting = chat.read(lambda tx: tx.proposals.waiting(1))
    return [proposal.changes for proposal in waiting], "\n".join(reply.text for reply in chat.replies())


def last_written(team):
    return {Path(path).name for path in git(team.origin, "show", "--name-only", "--format=").split()}


@pytest.fixture
async def team(chat, tmp_path):
    await publish(chat, ItemChange(None, QUEUE))
    await join(chat, team := Team(tmp_path))
    return team


async def test_a_file_outlives_its_decision_and_only_what_changes_is_written(chat, team):
    await publish(chat, ItemChange(None, Item(Kind.DECISION, 0, "Freeze.", record=Record(until=date(2020, 1, 5)))))
    assert last_written(team) == {"PACK.md", "r2.md", "D2.md"}
    assert "Ended: 2020-01-05" in chat.read(lambda tx: printed(tx, "team", False))

    old, freeze = chat.pack.items
    new = Item(Kind.DECISION, 0, "We use Kafka.", record=Record(replaces=(1,), why="Replay", context="Long ago"))
    await publish(chat, ItemChange(None, new), ItemChange(old, None))
    assert last_written(team) == {"PACK.md", "r3.md", "D1.md", "D3.md"}
    await publish(chat, ItemChange(freeze, None))
    first = read_decision(team.show(D1))
    assert (first.status, first.successors, first.item.record.why) == ("superseded", (3,), RECORD.why)
    assert "Supersedes: [D1](D1.md)" in team.show(f"{FOLDER}/decisions/D3.md")
    assert read_decision(team.show(D2)).status == "ended"

    assert "Replay" not in team.show(PACK)
    document = json.loads(chat.read(lambda tx: printed(tx, "team", True)))
    assert [(each["why"], each["replaces"]) for each in document["agreed"]] == [("Replay", ["D1"])]
    assert [(each["status"], each["replaced_by"]) for each in document["former"]] == [
        ("superseded", ["D3"]),
        ("ended", []),
    ]
    page = write_report(chat.pack, chat.read(lambda tx: tx.revisions.after(1, 0)), None, date(2030, 1, 1))
    assert '<dt>Why</dt> <dd><div class="prose" dir="auto"><p>Replay' in page
    assert "Replaced by D3" in page

    git(team.work, "pull", "origin", "main")
    agent = Agent(clone_around(team.work, None, "Kim").run)
    whole = await agent("read_pack")
    assert whole.startswith("# Context Pack")
    assert "Why: Replay" in whole
    assert "Superseded by [D3]" in await agent("read_pack", decision="d1")
    assert "no such decision" in await agent.refused("read_pack", decision="D9")


async def test_edits_to_both_files_are_one_proposal_that_keeps_the_rest(chat, team):
    (old,) = chat.pack.items
    files = {
        PACK: lambda text: text.replace("### infra", "### platform").replace("Postgres", "MySQL"),
        D1: lambda text: text.replace("One less system", "We know it"),
    }
    new = replace(old, text="We use MySQL for jobs.", record=replace(RECORD, topic="platform", why="We know it"))
    assert (await edit(chat, team, files))[0] == [(ItemChange(old, new),)]


async def test_a_new_file_is_proposed_with_the_removal_of_what_it_supersedes(chat, team):
    text = "# Kafka\n\n- Supersedes: D1\n\n## Context\n\nJobs get lost.\n\n## Decision\n\nWe use Kafka.\n"
    new = Item(Kind.DECISION, 0, "We use Kafka.", record=Record(replaces=(1,), title="Kafka", context="Jobs get lost."))
    assert (await edit(chat, team, {D2: text}))[0] == [(ItemChange(None, new), ItemChange(chat.pack.items[0], None))]


async def test_a_deleted_or_spoilt_file_is_put_back_and_other_files_are_left(chat, team):
    proposed, told = await edit(chat, team, {D1: None})
    assert not proposed
    assert "putting it back" in told
    proposed, told = await edit(chat, team, {D1: lambda text: text.replace("- Topic", "- Until: soon\n- Topic")})
    assert not proposed
    assert "D1.md" in told
    assert "Until: 2027-03-31" in told
    tip = team.commit({f"{FOLDER}/decisions/{name}": "# Ours\n" for name in ("README.md", "notes.md", "plan.svg")})
    await chat.wait("5m")
    assert team.tip() == tip


async def test_files_ahead_of_a_deleted_revision_are_no_edit(chat, team):
    (old,) = chat.pack.items
    await publish(
        chat, ItemChange(old, replace(old, text="We use MySQL.")), ItemChange(None, replace(QUEUE, text="Euros."))
    )
    assert not (await edit(chat, team, {f"{FOLDER}/revisions/r2.md": None}))[0]


async def test_an_edit_on_a_protected_branch_is_proposed_once(chat, team):
    team.protect()
    team.commit({D1: lambda text: text.replace("- SQS", "- SQS\n- Redis")})
    await chat.wait("16m")
    (proposal,) = chat.read(lambda tx: tx.proposals.waiting(1))
    assert proposal.changes[0].after.record == replace(RECORD, instead_of=("SQS", "Redis"))
    assert "Redis" not in team.show(D1, "minutebook/main")
    chat.replies()


async def takes_a_revision_and_rebuilds(chat, team, home, empty_database):
    earlier = git(team.origin, "ls-tree", "-r", "main", f"{FOLDER}/revisions")
    await publish(chat, ItemChange(None, QUEUE))
    assert set(earlier.split("\n")) < set(git(team.origin, "ls-tree", "-r", "main", f"{FOLDER}/revisions").split("\n"))
    assert chat.pack.format == 2
    assert read_decision(team.show(D1)).item.text == chat.pack.items[0].text
    assert all(finding.passed for finding in await check_records(chat.store, chat.home / "repos", 1))

    home.mkdir()
    new, tip = Chat(home, f"sqlite:///{shutil.copy(empty_database, home)}"), team.tip()
    await new.start()
    try:
        await join(new, team, adopt=True)
        assert new.pack == chat.pack
        assert [item.decided for item in new.pack.items] == [item.decided for item in chat.pack.items]
        assert all(finding.passed for finding in await check_records(new.store, home / "repos", 1))
        assert not new.read(lambda tx: tx.proposals.waiting(1))
    finally:
        await new.stop()
    assert team.tip() == tip


async def test_a_repository_that_the_first_release_wrote_goes_on(chat, tmp_path, empty_database):
    team = Team(tmp_path)
    git(team.origin, "fetch", TESTS / "repository/released/0.1.0.bundle", "main:main")
    tip = team.tip()
    await join(chat, team)
    assert (team.tip(), [item.id for item in chat.pack.items]) == (tip, ["D1", "D3", "Q1", "B1"])
    await takes_a_revision_and_rebuilds(chat, team, tmp_path / "new", empty_database)
    assert read_decision(team.show(D2)).status == "removed"


async def test_a_backup_that_the_first_release_made_goes_on(tmp_path, database_url, empty_database):
    settings = Settings.model_construct(home=tmp_path, database_url=database_url)
    archive = TESTS / "backup/formats/schema-0012.tar.gz"
    await restore_backup(settings, archive, replace=False, resume=True, clock=SystemClock())
    chat = Chat(tmp_path, database_url)
    await chat.start()
    try:
        await join(chat, team := Team(tmp_path))
        await takes_a_revision_and_rebuilds(chat, team, tmp_path / "new", empty_database)
    finally:
        await chat.stop()
