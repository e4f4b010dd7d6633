import asyncio
from unittest.mock import patch

import pytest

from minutebook.adapters.check.restart import restart_drill
from minutebook.adapters.cli.project_work import connect
from minutebook.bot.workers import repository_sync
from minutebook.storage.git.remote import Remote
from tests.features.work.conftest import CARD, ask
from tests.kit.chat import Chat

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("protected", [False, True])
async def test_a_fresh_clone_and_an_empty_database_go_on_from_a_kill(chat, team, tmp_path, new_database_url, protected):
    await ask(chat.alice, "work new Move the shop; next: export the orders; deadline: tomorrow")
    if protected:
        team.protect()
    await chat.alice.says(f"@Alex handoff to @Carol; {CARD}")
    pushed, push = asyncio.Event(), Remote.push

    async def last_push(remote, commit, branch):
        outcome = await push(remote, commit, branch)
        if team.tip(branch) == commit:
            pushed.set()
            await asyncio.Future()
        return outcome

    with patch.object(Remote, "push", last_push):
        saying = asyncio.create_task(chat.bob.says("@Alex work W1 log: exported them; next: import the orders"))
        await pushed.wait()
        saying.cancel()
        await chat.stop()
    chat.replies()

    (home := tmp_path / "new").mkdir()
    new = Chat(home, new_database_url(home))
    await new.start()
    try:
        await connect(new.store, new.options, home / "repos", "team", str(team.origin))
        await new.tick()
        new.replies()
        today = await ask(new.carol, "today")
        assert "W1 Move the shop · Alice · due tomorrow · next: import the orders\n" in today
        assert "H1 Port the importer · Alice to Carol · offered" in today
        assert "Its work item is W2" in await ask(new.carol, "handoff accept H1 as work")
    finally:
        await new.stop()


async def test_the_drill_passes_only_while_work_reaches_git(chat, monkeypatch):
    async def drill():
        project = chat.read(lambda tx: tx.projects.find(slug="team"))
        return [each async for each in restart_drill(chat.store, chat.home / "repos", project.id, chat.options)]

    await ask(chat.alice, "work new Move the shop; next: export the orders")
    assert [each.passed for each in await drill()] == [True, True]
    monkeypatch.setattr(repository_sync, "CONTRIBUTORS", [])
    await ask(chat.alice, "work W1 next: import them")
    rehearsed, own = await drill()
    assert not rehearsed.passed
    assert "differs on W1" in own.detail
