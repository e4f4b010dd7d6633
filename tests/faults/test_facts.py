"""Facts and skills, while the bot crashes at every boundary."""

import pytest

from tests.facts.conftest import FACTS, SKILL, ask, attach, push_branch, steps
from tests.faults.checks import assert_sound
from tests.faults.crashes import Crashes
from tests.repository.team import Team

pytestmark = pytest.mark.slow


async def test_no_crash_repeats_or_loses_a_fact_on_its_way_to_a_branch(chat, monkeypatch, tmp_path):
    team = Team(tmp_path)
    team.commit({"README.md": "Ours\n"})
    push_branch(team, "spike", {"code.py": "pass\n"})
    await attach(chat, team)
    await ask(chat.bob, "branch `spike`")
    card = await ask(chat.gus, "fact: The queue is Kafka.")
    crashes = Crashes(chat, monkeypatch)
    await chat.bob.reacts(card)

    assert "F1 is recorded" in chat.reply()
    assert team.subjects("spike") == ["Work", "Work", "team: add fact F1"]
    assert team.show(FACTS, "spike").count("Kafka") == 1
    assert team.subjects() == ["Work"]
    assert {"Received.write", "Post.post", "Exchange._run", "Exchange.write"} <= set(crashes.at)
    assert_sound(chat)


async def test_no_crash_repeats_or_loses_a_skill(chat, monkeypatch):
    root = await chat.alice.says("I ran keyctl, and it worked.")
    chat.model.default = steps("Run keyctl.")
    crashes = Crashes(chat, monkeypatch)
    await chat.alice.clicks(await ask(chat.alice, "skill save rotate-keys", under=root), "Submit")
    await chat.bob.reacts(chat.card())

    assert "is recorded" in chat.reply()
    assert chat.git("log", "--format=%s").splitlines() == ["team: add the skill rotate-keys"]
    assert "Run keyctl." in chat.git("show", f"main:{SKILL}")
    assert {"Answer.write", "SyncRepository._run"} <= set(crashes.at)
    assert_sound(chat)
