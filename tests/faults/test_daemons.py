"""A command's way to a daemon and back, while the bot crashes at every boundary of it."""

import pytest

from tests.faults.checks import assert_sound
from tests.faults.crashes import Crashes
from tests.features.agents.paired import pair

pytestmark = pytest.mark.slow


async def test_no_crash_repeats_or_loses_a_command(chat, monkeypatch):
    crashes, alice = Crashes(chat, monkeypatch), chat.alice.dm
    daemon = await pair(chat, chat.alice)

    chat.model.default = "Try it.\nrun: make"
    await alice.says("does it build?")
    _, offer = chat.replies()
    assert "run 1" in offer
    await alice.says("run 1")
    assert "goes to your daemon" in chat.reply()
    (run,) = await daemon.collect()
    await chat.wait("61s")
    await daemon.connect()
    assert not await daemon.collect()
    await daemon.finish(run, "all built")
    assert "all built" in chat.reply()
    await alice.says("revoke 1")
    assert "is revoked" in chat.reply()

    assert_sound(chat)
    assert [len(chat.read(lambda tx, n=name: tx.events.where(name=n))) for name in ("RunAsked", "RunEnded")] == [1, 1]
    assert {"HandToken.write", "Ring.write", "CheckRun.write", "Answer.write", "Received.write"} <= set(crashes.at)
