"""Clones, while the bot crashes at every boundary."""

import pytest

from tests.faults.checks import assert_sound
from tests.faults.crashes import Crashes
from tests.features.clones.conftest import Script

pytestmark = pytest.mark.slow


async def test_no_crash_loses_a_clone_or_repeats_the_answer(chat, monkeypatch):
    crashes = Crashes(chat, monkeypatch)
    Script(chat)
    await chat.bob.says("@Alex Look into Redis and Postgres in the background")

    progress, answer = chat.replies()
    assert "has ended" in progress
    assert [answer.text.count(f"{name} would do the job.") for name in ("Redis", "Postgres")] == [1, 1]
    assert {"CloneStep.complete", "CloneStep.write", "MergeClones.complete", "MergeClones.write"} <= set(crashes.at)
    assert_sound(chat)
