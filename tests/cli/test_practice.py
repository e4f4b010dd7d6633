"""`--practice`: a made-up team with a month behind it."""

import json
import re
from datetime import UTC, datetime, timedelta

import pytest

from minutebook.adapters.terminal import practice


def test_the_practice_team_has_a_month_of_decisions_and_touches_nothing_real(minutebook, home, monkeypatch):
    monkeypatch.setenv("DISCORD_TOKEN", "a-real-teams-token")
    monkeypatch.setattr("minutebook.adapters.cli.serving.serve", lambda *_: pytest.fail("A platform was served."))
    first = minutebook("run", "--practice", lines=[typed for typed, _ in practice.FIRST_STEPS])

    assert first.code == 0, first.err
    assert "all made up" in first.out
    assert "We deploy on Tuesdays" in first.out.partition("› /why D2")[2].partition("› /changes")[0]
    assert "waited a week for refunds" in first.out
    assert not (home / "minutebook.db").exists()

    folder = str(home / "practice-team")
    written = minutebook("--home", folder, "pack").out
    assert "made-up team" in written
    assert sorted(re.findall(r"\*\*([DPQ]\d+)\*\*", written)) == ["D1", "D3", "D4", "D5", "D6", "P10", "Q2"]
    times = [
        datetime.fromisoformat(json.loads(line)["at"])
        for line in minutebook("--home", folder, "audit").out.splitlines()
    ]
    assert timedelta(days=29) < datetime.now(UTC) - times[0] < timedelta(days=31)
    assert times[-1] <= datetime.now(UTC)

    second = minutebook("chat", "--practice", lines=["/approve P10"])
    assert "Making up" not in second.err
    assert "The pack is now r" in second.out


def test_a_practice_team_that_was_left_half_made_is_made_again(minutebook, monkeypatch):
    async def month(stop):
        yield "/propose We sell bells."
        if stop:
            raise RuntimeError("The machine stopped.")

    monkeypatch.setattr(practice, "month", lambda: month(stop=True))
    with pytest.raises(RuntimeError):
        minutebook("chat", "--practice")
    monkeypatch.setattr(practice, "month", lambda: month(stop=False))

    listed = minutebook("chat", "--practice", lines=["/proposals"]).out
    assert "P1" in listed
    assert "P2" not in listed
    assert "Making up" not in minutebook("chat", "--practice").err
