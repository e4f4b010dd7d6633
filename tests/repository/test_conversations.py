import asyncio
import os
import shutil

import pytest

from minutebook.adapters.cli.project_work import connect
from minutebook.bot.actions.queues import queue
from minutebook.bot.jobs import SyncRepository
from tests.kit.chat import Chat
from tests.repository.team import Team, git

PACK = ".minutebook/team/PACK.md"


@pytest.fixture
async def team(chat, tmp_path):
    team = Team(tmp_path)
    team.commit({"code.py": "1"})
    await connect(chat.store, chat.options, chat.home / "repos", "team", str(team.origin))
    await chat.tick()
    return team


async def test_the_card_says_where_the_commit_stands(chat, team):
    away = team.origin.rename(team.origin.with_name("away"))
    card = await chat.agree("We deploy on Tuesdays.")
    assert "not pushed yet" in card.text
    away.rename(team.origin)
    await chat.wait("11s")
    assert f"Commit {team.tip()[:7]}, pushed." in card.text
    assert "Approved-by: Bob" in git(team.origin, "log", "-1")


async def test_an_edit_in_git_is_agreed_only_once_approved(chat, team):
    await chat.agree("We deploy on Tuesdays.")
    team.commit({PACK: lambda text: text.replace("Tuesdays", "Fridays")})
    await chat.wait("5m")
    card = chat.reply()
    assert "P2 · proposed by Dana (in Git" in card.text
    assert "Fridays" not in team.show(PACK)
    await chat.bob.reacts(card)
    assert "The pack is now r2" in chat.reply().text
    assert "Fridays" in team.show(PACK)


async def test_a_new_database_goes_on_from_the_repository(chat, team, tmp_path, empty_database):
    await chat.agree("We deploy on Tuesdays.")
    (home := tmp_path / "new").mkdir()
    new = Chat(home, f"sqlite:///{shutil.copy(empty_database, home)}")
    await new.start()
    try:
        await connect(new.store, new.options, home / "repos", "team", str(team.origin))
        await new.tick()
        new.replies()
        card = await new.agree("Prices are in euros.")
    finally:
        await new.stop()
    assert "P2 · agreed in r2" in card.text
    await chat.restart()
    assert "The repository had r2" in chat.reply().text
    assert [item.id for item in chat.pack.items] == ["D1", "D2"]


async def test_a_push_that_hangs_holds_up_no_commit(chat, team, tmp_path, monkeypatch):
    os.mkfifo(gate := tmp_path / "gate")
    team.before_push(f'if [ -p "{gate}" ]; then cat "{gate}"; rm "{gate}"; fi')
    with monkeypatch.context() as patch:
        settle = chat.app.settle
        patch.setattr(chat.app, "settle", lambda ignoring=(): settle(("remote/",)))
        await chat.agree("We deploy on Tuesdays.")
        # Opening the gate returns once the push stands at it, and closing it lets the push go on.
        with await asyncio.to_thread(gate.open, "w"):
            card = await chat.agree("Prices are in euros.")
            assert "not pushed yet" in card.text
    await chat.tick()
    assert f"Commit {team.tip()[:7]}, pushed." in card.text
    assert team.subjects() == [
        "Work",
        "Decide: We deploy on Tuesdays (team D1, r1)",
        "Decide: Prices are in euros (team D2, r2)",
    ]


async def test_trouble_that_lasts_is_told_once(chat, team):
    shutil.rmtree(team.origin)
    await chat.wait("80m")
    assert "can't bring the repository up to date" in chat.reply().text


async def test_only_one_pass_waits_behind_the_one_under_way(chat):
    await chat.agree("Rule 1.")
    project = chat.read(lambda tx: tx.projects.where())[0]

    def queue_many(tx):
        return [queue(tx, SyncRepository(project.id)) for _ in range(5)]

    assert await chat.store.write(queue_many) == [True, True, False, False, False]
    await chat.tick()
    assert not chat.read(lambda tx: tx.outbox.unfinished())
