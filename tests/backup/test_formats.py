"""What each format version stored must open whole. Add an archive for a new version, and never change one."""

import asyncio
from contextlib import closing
from pathlib import Path

import pytest

from minutebook.adapters.backup.restoring import restore_backup
from minutebook.adapters.check.records import check_records
from minutebook.adapters.cli.pack_output import printed
from minutebook.adapters.cli.settings import Settings
from minutebook.adapters.scheduler.clock import SystemClock
from minutebook.bot.features.choices.reads import tally_of
from minutebook.bot.features.work.reads import board_of
from minutebook.bot.jobs import Job
from minutebook.bot.reads.facts import knowledge_of
from minutebook.storage.store import Store

ARCHIVES = sorted((Path(__file__).parent / "formats").glob("*.tar.gz"))
WITH_THEIR_TIMERS = pytest.mark.needs("capture", "chasing", "choices", "inspection", "pulls", "reminders")


def test_there_is_an_archive():
    assert ARCHIVES


@pytest.mark.parametrize(
    "archive",
    [pytest.param(each, marks=[WITH_THEIR_TIMERS] * (each.name >= "schema-0025")) for each in ARCHIVES],
    ids=lambda path: path.name,
)
def test_an_earlier_database_and_repository_open_whole(archive, tmp_path, database_url):
    settings = Settings.model_construct(home=tmp_path, database_url=database_url)
    asyncio.run(restore_backup(settings, archive, replace=False, resume=True, clock=SystemClock()))
    with closing(Store(database_url)) as store:
        findings = asyncio.run(check_records(store, tmp_path / "repos", 1))
        assert [finding.detail for finding in findings if not finding.passed] == []
        store.read_now(holds_everything)
        if archive.name >= "schema-0025":
            store.read_now(holds_what_is_under_way)


def holds_everything(tx):
    pack = printed(tx, "team", False)
    for text in ("**D1** We deploy on Tuesdays.", "**Q1** Who signs off?", "2030-03-04", "We freeze on Fridays."):
        assert text in pack
    assert [note.text for note in tx.notes.where()] == ["I like okapis"]
    assert "The wombat release slipped." in [message.text for message in tx.messages.where()]
    assert [fact.text for fact in knowledge_of(tx, 1, "").facts] == ["The staging host is called heron."]
    assert "Pick a date" in repr(board_of(tx, 1).items[1])
    assert all(Job.load(timer.kind, timer.payload) for timer in tx.timers.where())


def holds_what_is_under_way(tx):
    (choice,), (capture,), (pull,) = tx.choices.where(), tx.captures.where(), tx.pulls.where()
    tally = tally_of(tx, choice)
    assert (choice.question.text, tally.winner) == ("Which CI?", 1)
    assert list(tally.options) == ["Buildkite", "CircleCI", "Woodpecker"]
    assert tx.posts.find(key=tx.choice_cards.find(choice_id=choice.id).key)

    assert [(each.text, each.due_at.year) for each in tx.reminders.where()] == [("water the fern", 2027)]
    assert [each.occasion for each in tx.notices.where()] == ["outcome", "outcome", "named", "request"]
    concern, suggestion = tx.remarks.where()
    assert (concern.text, suggestion.changes[0].item.text) == ("Fridays are quiet anyway.", "We freeze on Thursdays.")
    assert [each.kind for each in tx.cues.where()] == ["concern"]

    listed = [(each.text, each.ticked) for each in tx.candidates.where(capture_id=capture.id)]
    assert listed == [("We will print the handbook.", True), ("We will buy a kettle.", False)]
    assert (tx.excerpts.count(), tx.settled.count()) == (3, 1)

    assert [(each.decision, each.conflict, each.line) for each in pull.verdicts] == [(2, True, "import redis")]
    assert {"CloseChoice", "ReminderDue", "ExpireCapture", "PollPulls"} <= {each.kind for each in tx.timers.where()}
