"""A failing model, a poisonous event or a full disk costs only what it must, and spoils no thread."""

import asyncio
import sqlite3
import threading
from dataclasses import replace

import pytest

from minutebook.adapters.model.client import ChatModel, Server
from minutebook.bot.routing import Router
from minutebook.storage.records.queues import Entry
from minutebook.storage.store import StoreUnavailable
from tests.faults.checks import assert_sound
from tests.kit.model_server import Answer, Error, ModelServer


@pytest.fixture
async def server(chat):
    """The real client in place of the fake model. It does not pause between attempts."""

    async def no_pause(seconds):
        pass

    async with ModelServer() as server:
        client = ChatModel(Server(server.url, server.key, silence_seconds=0.5), server.model, sleep=no_pause)
        chat.app.services.model = client
        yield server
        await client.close()


async def test_no_failure_of_the_model_spoils_a_thread(chat, server):
    question = await chat.alice.says("@Alex hello")
    assert chat.reply().text == "Noted."
    streams = [Answer("Half of", fault=fault) for fault in ("cut", "drop", "garble", "error")]
    for failure in [Error(429), Error(503), *streams]:
        server.default = failure
        await chat.alice.says("@Alex and?", under=question)
        assert "couldn't get an answer from my model" in chat.reply()

    server.default = "Noted."
    server.script(Answer(fault="hang"))
    await chat.alice.says("@Alex try once more", under=question)
    chat.reply()
    await chat.alice.says("@Alex and now?", under=question)
    assert chat.reply().text == "Noted."
    assert "Half of" not in str(server.requests[-1])
    assert "couldn't get" not in str(server.requests[-1])
    assert_sound(chat)


async def test_a_refused_prompt_does_not_come_back_with_the_next_message(chat, server):
    refusal = Error(400, "The prompt triggered our content management policy.", "content_filter")
    server.default = lambda request: refusal if "unspeakable" in str(request) else "Noted."
    question = await chat.alice.says("@Alex something unspeakable")
    assert "would not answer that" in chat.reply()

    await chat.alice.says("@Alex something else", under=question)
    assert chat.reply().text == "Noted."


@pytest.mark.drops_jobs
@pytest.mark.parametrize("text", ["propose poison", "is it poison?"])
async def test_an_event_that_breaks_its_handler_is_owned_up_to(chat, monkeypatch, text):
    route = Router.route

    def choke(self, event, account):
        route(self, event, account)
        assert "poison" not in event.text

    monkeypatch.setattr(Router, "route", choke)
    question = await chat.alice.says(f"@Alex {text}")
    assert "nothing was changed" in chat.private(chat.alice)
    assert not chat.read(lambda tx: tx.proposals.where() + tx.messages.where())

    await chat.alice.says("@Alex hello", under=question)
    assert chat.reply().text == "Noted."
    assert_sound(chat)


@pytest.mark.drops_jobs
async def test_a_row_that_cannot_be_read_does_not_block_its_lane(chat):
    lane = f"commands/{chat.platform.installation}/general"
    for kind, payload in (("Received", "{not json"), ("FromALaterVersion", "{}")):
        await chat.store.write(lambda tx, *what: tx.inbox.push(Entry(lane, 0, *what, tx.now)), kind, payload)
    await chat.alice.says("@Alex hello")

    assert chat.reply().text == "Noted."
    assert_sound(chat)


async def test_an_event_that_cannot_be_stored_does_not_take_others_along(chat):
    inbox, chat.platform.inbox = chat.platform.inbox, None
    bad, good = await chat.alice.says("@Alex one"), await chat.alice.says("@Alex two \x00 \ud800")
    await inbox.receive(replace(bad, id="\ud800"), good)
    await chat.tick()

    assert chat.reply().place.thread == good.id


def limit_pages(tx, spare):
    """At its limit of pages, SQLite fails just as it does on a full disk."""
    pages = tx.connection.exec_driver_sql("PRAGMA page_count").scalar()
    tx.connection.exec_driver_sql(f"PRAGMA max_page_count={pages + spare}")


@pytest.mark.sqlite_only
async def test_an_answer_waits_out_a_full_disk(chat, logs):
    held = chat.model.hold("word " * 20_000)
    await chat.alice.says("@Alex hello", wait=False)
    await held.asked.wait()
    await chat.app.settle(ignoring=("turns/",))
    await chat.store.write(limit_pages, 0)
    held.release.set()
    await chat.app.settle()
    assert not chat.replies()
    assert "disk is full" in str(logs)

    await chat.store.write(limit_pages, 100_000)
    await chat.wait("10s")
    assert chat.reply().text == "Noted."
    assert_sound(chat)


@pytest.mark.sqlite_only
async def test_a_message_that_a_full_disk_refused_is_not_acknowledged_and_keeps_its_place(team, logs):
    thread = await team.ask(team.alice, "one")
    await team.store.write(limit_pages, 0)
    team.mention(team.alice, "word " * 7000 + "two", thread)
    await logged(logs, "slack_event_not_stored", times=2)
    assert len(team.lose_events()) == 2

    await team.store.write(limit_pages, 100_000)
    await team.ask(team.alice, "three", thread)
    assert [text.split()[1] for text in team.texts(thread)] == ["one", "two", "three"]


@pytest.mark.sqlite_only
async def test_a_message_does_not_overtake_one_that_the_disk_is_just_refusing(chat):
    inbox, chat.platform.inbox = chat.platform.inbox, None
    first = await chat.alice.says("@Alex one")
    second = await chat.alice.says("@Alex two", under=first)
    writing, refuse = threading.Event(), threading.Event()

    def fail_once(tx):
        chat.store.before_commit = lambda tx: None
        writing.set()
        refuse.wait(10)
        raise sqlite3.OperationalError("database or disk is full")

    chat.store.before_commit = fail_once
    one = asyncio.create_task(inbox.receive(first))
    await asyncio.to_thread(writing.wait)
    two = asyncio.create_task(inbox.receive(second))
    asyncio.get_running_loop().call_soon(refuse.set)
    assert [type(each) for each in await asyncio.gather(one, two, return_exceptions=True)] == [StoreUnavailable] * 2

    chat.model.will("First.", "Second.")
    await inbox.receive(second)
    await chat.tick()
    assert [reply.text for reply in chat.replies()] == ["First.", "Second."]
    assert "two" not in chat.model.prompts[0].rpartition("Alice:")[2]


async def test_a_backlog_after_a_refusal_shares_one_catch_up(chat):
    inbox, chat.platform.inbox = chat.platform.inbox, None
    backlog = [await chat.alice.says(f"@Alex number {number}") for number in range(5)]
    before = chat.read(lambda tx: tx.inbox.count(kind="Discover"))
    usual = chat.store.before_commit

    def fail_once(tx):
        chat.store.before_commit = usual
        raise sqlite3.OperationalError("database or disk is full")

    chat.store.before_commit = fail_once
    with pytest.raises(StoreUnavailable):
        await inbox.receive(backlog[0])
    await asyncio.gather(*map(inbox.receive, backlog))
    await chat.tick()
    assert len(chat.replies()) == len(backlog)
    assert chat.read(lambda tx: tx.inbox.count(kind="Discover")) == before + 1


async def logged(logs, event, times):
    async with asyncio.timeout(10):
        while sum(entry["event"] == event for entry in logs) < times:  # noqa: ASYNC110 (a log has no event)
            await asyncio.sleep(0.001)
