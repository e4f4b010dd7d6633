"""Work and hand-offs, while the bot crashes at every boundary."""

import pytest

from minutebook.adapters.cli.project_work import connect
from tests.faults.checks import assert_sound
from tests.faults.crashes import Crashes
from tests.features.work.conftest import CARD, ITEM, ask
from tests.repository.team import Team

pytestmark = pytest.mark.slow


async def test_no_crash_repeats_or_loses_a_hand_off(chat, monkeypatch):
    held = await ask(chat.alice.dm, f"handoff to @Bob; {CARD}")
    await chat.alice.clicks(held, "Submit")
    (card,) = [each for each in chat.replies() if each.place.channel == "general"]
    crashes = Crashes(chat, monkeypatch)
    await chat.bob.clicks(card, "Accept as work")

    assert "Its work item is W1" in chat.reply()
    assert chat.git("log", "--format=%s").splitlines() == ["team: update H1 and W1", "team: update H1"]
    assert {"Received.write", "Post.post", "SyncRepository._run", "SyncRepository.write"} <= set(crashes.at)
    assert_sound(chat)


async def test_no_crash_loses_an_edit_or_asks_about_it_twice(chat, monkeypatch, tmp_path):
    team = Team(tmp_path)
    await connect(chat.store, chat.options, chat.home / "repos", "team", str(team.origin))
    await ask(chat.alice, "work new Move the shop; next: export; progress: begun")
    team.commit({ITEM: lambda text: text.replace("export", "call the bank").replace("begun", "half done")})
    crashes = Crashes(chat, monkeypatch)
    await chat.bob.says("@Alex work W1 next: import; log: exported")

    assert sorted("Which should stand?" in each for each in chat.replies()) == [False, True]
    for part in ("- Progress: half done", "- Next step: import", "- Disputed next step: call the bank"):
        assert part in team.show(ITEM)
    assert team.show(".minutebook/team/work/W1/log.md").count("exported") == 1
    assert {"Exchange._run", "Exchange.write"} <= set(crashes.at)
    assert_sound(chat)
