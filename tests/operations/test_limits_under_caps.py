"""Each limit at its default, passed by far, with little memory and time to spare."""

import json
import os
import resource
import sys
from contextlib import closing, contextmanager
from dataclasses import replace

import psutil
import pytest
from aiohttp import web

from minutebook.adapters.scheduler.clock import SystemClock
from minutebook.bot.app import App
from minutebook.bot.events import Said
from minutebook.bot.options import Options
from minutebook.bot.ports.model import Completion, ToolCall
from minutebook.bot.ports.platform import Place
from minutebook.storage.store import Store
from tests.contracts import conftest as contracts
from tests.contracts.inbox import listening
from tests.kit.model import FakeModel

pytestmark = [
    pytest.mark.slow,
    pytest.mark.timeout(30, func_only=True),
    pytest.mark.skipif(sys.platform != "linux", reason="Only Linux holds a process to a cap on its data."),
]
rig = contracts.rig
DEFAULT = Options()
SPARE_BYTES, HUGE_BYTES = 200_000_000, 10_000_000_000


@contextmanager
def capped():
    before = resource.getrlimit(resource.RLIMIT_DATA)
    resource.setrlimit(resource.RLIMIT_DATA, (psutil.Process().memory_info().data + SPARE_BYTES, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_DATA, before)


async def answer(chat, person, text, **details):
    with capped():
        await person.says(f"@Alex {text}", **details)
    return "\n".join(reply.text for reply in chat.replies())


def test_the_cap_holds():
    with capped(), pytest.raises(MemoryError):
        bytearray(2 * SPARE_BYTES)


async def endless():
    while True:
        yield b"a line of text\n" * 5000


def swell(rig, attachment, monkeypatch):
    """From now on the file has no end, whatever its message says."""
    match rig.platform.installation.partition(":")[0]:
        case "slack":
            files = rig.slack.files
            files.update({name: (described, endless()) for name, (described, _) in files.items()})
        case "discord":
            monkeypatch.setattr(rig.world.state.cdn, "get", lambda url: endless())
        case "matrix":
            forward = rig._proxy._forward

            async def serve(request):
                return web.Response(body=endless()) if "/media/download/" in request.path else await forward(request)

            monkeypatch.setattr(rig._proxy, "_forward", serve)
        case "terminal":
            os.truncate(attachment.source, HUGE_BYTES)
        case other:
            pytest.fail(f"Say how a file swells on {other}.")


@pytest.fixture
async def said(rig):
    async with listening(rig.platform) as inbox:
        await rig.attach(Place(rig.channel), "notes.txt", b"short")
        yield replace(await inbox.next(Said), addressed=True)


@pytest.mark.usefixtures("no_job_dropped")
@pytest.mark.parametrize("declared", [HUGE_BYTES, 5], ids=["honest", "lying"])
async def test_a_huge_attachment(rig, said, declared, monkeypatch, sqlite_url, tmp_path):
    swell(rig, said.attachments[0], monkeypatch)
    said = replace(said, attachments=(replace(said.attachments[0], size=declared),))
    with closing(Store(sqlite_url)) as store:
        options = Options(patience="1h")
        app = App(store=store, options=options, clock=SystemClock(), repos=tmp_path / "repos", model=FakeModel())
        await app.start()
        inbox = await app.connect(rig.platform)
        with capped():
            await inbox.receive(said)
            await app.settle()
        await app.stop()
    (reply,) = await rig.posts(Place(rig.channel, said.id))
    assert "over 1,000,000 bytes" in reply.text
    assert "MINUTEBOOK_ATTACHMENT_BYTES" in reply.text


async def test_the_most_that_may_be_attached_is_read(chat):
    files = {f"{number}.txt": b"word\n" * (DEFAULT.attachment_bytes // 5) for number in range(10)}
    assert "Noted." in await answer(chat, chat.bob, "Read these.", files=files)


async def test_a_message(chat):
    assert "MINUTEBOOK_MESSAGE_CHARACTERS" in await answer(chat, chat.bob, "word " * 1_000_000)


async def test_an_item(chat):
    assert "MINUTEBOOK_ITEM_CHARACTERS" in await answer(chat, chat.bob, "propose " + "word " * 7000)


def rules(start, count):
    return "propose " + "\n".join(f"Rule {number}." for number in range(start, start + count))


async def test_a_pack(chat):
    assert "MINUTEBOOK_PACK_ITEMS" in await answer(chat, chat.alice, rules(0, DEFAULT.pack_items + 1))
    await answer(chat, chat.alice, rules(0, DEFAULT.pack_items - 1))
    await answer(chat, chat.bob, "approve P1")
    assert len(chat.pack.items) == DEFAULT.pack_items - 1
    assert "MINUTEBOOK_PACK_WARNING_ITEMS" in await answer(chat, chat.alice, "propose The last that fits.")
    assert "MINUTEBOOK_PACK_ITEMS" in await answer(chat, chat.alice, "propose One too many.")
    assert "Noted." in await answer(chat, chat.bob, "Which rule suits a tired team?")


async def test_turns_in_a_minute(chat):
    await chat.restart(turns_per_minute=DEFAULT.turns_per_minute)
    replies = [await answer(chat, chat.bob, "hello") for _ in range(5 * DEFAULT.turns_per_minute)]
    assert "MINUTEBOOK_TURNS_PER_MINUTE" in replies[DEFAULT.turns_per_minute]
    assert len(chat.model.requests) == DEFAULT.turns_per_minute


@pytest.mark.parametrize("budget", ["person_daily_tokens", "daily_tokens"])
async def test_a_days_tokens(chat, budget):
    chat.model.will(Completion("Done.", prompt_tokens=getattr(DEFAULT, budget), answer_tokens=1))
    await answer(chat, chat.bob, "hello")
    for _ in range(20):
        assert f"MINUTEBOOK_{budget.upper()}" in await answer(chat, chat.bob, "hello")
    assert len(chat.model.requests) == 1
    assert "P1" in await answer(chat, chat.bob, "propose We raise the budget.")


@pytest.mark.parametrize("at_once", [1, 100_000])
async def test_tool_steps(chat, at_once):
    (bob,) = await chat.channel("backend", chat.bob)
    (alice,) = await chat.channel("frontend", chat.alice)
    await bob.says("The cutover slips to Thursday.")
    calls = tuple(ToolCall(f"c{number}", "search", json.dumps({"query": "nothing"})) for number in range(at_once))
    chat.model.default = lambda request: Completion("", calls=calls) if request.tools else "I found nothing."
    reply = await answer(chat, alice, "when is the cutover?")
    assert "I found nothing." in reply
    assert "MINUTEBOOK_TOOL_STEPS" in reply
    assert len(chat.model.requests) == 1 + max(1, DEFAULT.tool_steps // at_once)


async def test_clones_at_once(chat):
    subjects = "; ".join(f"plan {number}" for number in range(3000))
    assert "MINUTEBOOK_CLONES" in await answer(chat, chat.bob, f"clones start {subjects}")
    assert not chat.model.requests
