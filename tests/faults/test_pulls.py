"""Pull requests, while the bot crashes at every boundary."""

import pytest

from minutebook.bot.ports.git_host import State
from tests.faults import crashes as faults
from tests.faults.checks import assert_sound
from tests.features.pulls.story import BREAKS, ELSEWHERE, replace_in_chat, watching
from tests.kit.git_host import FakeGitHost

pytestmark = [pytest.mark.slow, pytest.mark.needs("pulls")]


@pytest.fixture(autouse=True)
def _hosts_writes_are_boundaries(monkeypatch):
    writes = [(FakeGitHost, name) for name in ("create_comment", "edit_comment", "set_status")]
    monkeypatch.setattr(faults, "EFFECTS", [*faults.EFFECTS, *writes])


async def test_no_crash_repeats_or_loses_the_comment_the_notice_or_the_green_status(chat, monkeypatch):
    host = await watching(chat)
    crashes = faults.Crashes(chat, monkeypatch)
    number = host.open(BREAKS)
    await chat.wait("1m")
    notice = chat.reply()
    assert host.status(number) is State.FAILURE

    await replace_in_chat(chat, notice)
    (comment,) = host.comments[number]
    assert "conflict" not in comment.text
    assert host.status(number) is State.SUCCESS
    assert "no longer conflicts" in notice
    effects = ("write", "complete", "create_comment", "edit_comment", "set_status")
    assert {"DraftForPull.write", *(f"PollPulls.{each}" for each in effects)} <= set(crashes.at)
    assert_sound(chat)


async def test_a_comment_that_a_crash_left_unrecorded_is_put_right(chat, monkeypatch):
    host = await watching(chat)
    number = host.open(ELSEWHERE)
    await chat.wait("1m")
    host.push(number, BREAKS)
    create = host.create_comment

    async def mended_meanwhile(*arguments):
        await create(*arguments)
        host.push(number, ELSEWHERE)

    host.create_comment = mended_meanwhile
    faults.Crashes(chat, monkeypatch)
    await chat.wait("2m")

    (comment,) = host.comments[number]
    assert "No decision applies" in comment.text
    assert host.status(number) is State.SUCCESS
    assert all("no longer conflicts" in each for each in chat.replies())
    assert_sound(chat)
