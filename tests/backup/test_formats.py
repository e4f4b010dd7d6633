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
from minutebook.bot.features.work.reads import board_of
from minutebook.bot.jobs import Job
from minutebook.bot.reads.facts import knowledge_of
from minutebook.storage.store import Store

ARCHIVES = sorted((Path(__file__).parent / "formats").glob("*.tar.gz"))


def test_there_is_an_archive():
    assert ARCHIVES


@pytest.mark.parametrize("archive", ARCHIVES, ids=lambda path: path.name)
def test_an_earlier_database_and_repository_open_whole(archive, tmp_path, database_url):
    settings = Settings.model_construct(home=tmp_path, database_url=database_url)
    asyncio.run(restore_backup(settings, archive, replace=False, resume=True, clock=SystemClock()))
    with closing(Store(database_url)) as store:
        findings = asyncio.run(check_records(store, tmp_path / "repos", 1))
        assert [finding.detail for finding in findings if not finding.passed] == []
        store.read_now(holds_everything)


def holds_everything(tx):
    pack = printed(tx, "team", False)
    for text in ("**D1** We deploy on Tuesdays.", "**Q1** Who signs off?", "2030-03-04", "We freeze on Fridays."):
        assert text in pack
    assert [note.text for note in tx.notes.where()] == ["I like okapis"]
    assert "The wombat release slipped." in [message.text for message in tx.messages.where()]
    assert [fact.text for fact in knowledge_of(tx, 1, "").facts] == ["The staging host is called heron."]
    assert "Pick a date" in repr(board_of(tx, 1).items[1])
    assert all(Job.load(timer.kind, timer.payload) for timer in tx.timers.where())
