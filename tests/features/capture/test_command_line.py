"""`minutebook import` of notes and of an export's talk."""

import json
from pathlib import Path

import pytest

from minutebook.adapters.cli import import_capture
from tests.cli.conftest import home, minutebook
from tests.features.capture.test_pipeline import answer, entry
from tests.kit.model_server import ModelServer

__all__ = ["home", "minutebook"]
pytestmark = pytest.mark.needs("importing")
MINUTES = "We met.\n\nRESOLVED: Use Postgres.\n\nRESOLVED: Ship on Fridays.\n\nRESOLVED: Hire a cat.\n"


@pytest.fixture
def server(monkeypatch):
    with ModelServer(answer()).in_thread() as server:
        for name, value in server.environment.items():
            monkeypatch.setenv(name, value)
        yield server


def write(name, text):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(text)


def agreed(minutebook):
    return [each["text"] for each in json.loads(minutebook("pack", "--json").out)["agreed"]]


def test_from_an_empty_home_to_a_pack_and_nothing_is_offered_twice(minutebook, home, monkeypatch):
    write("minutes/2026-03-01.md", MINUTES)
    command = ("import", "team", "minutes", "--unstated", "take")
    assert "Hire a cat" in minutebook(*command, "--dry-run").out
    assert not home.exists()
    assert "Nothing is proposed yet" in minutebook(*command).out

    monkeypatch.setattr(import_capture, "has_terminal", lambda: True)
    left = minutebook(*command, lines=["submit", "9", "drop 3", "edit 2: Ship on Mondays."])
    assert (left.code, "Nothing is ticked" in left.out, "no candidate 9" in left.out) == (130, True, True)
    done = minutebook(*command, lines=["1", "submit"])
    assert ("Proposed as P1" in done.out, "cat" in done.out.replace("candidate", "")) == (True, False)
    assert "Nothing new to propose" in minutebook(*command).out

    minutebook("chat", lines=["/pack", "/approve P1"])
    assert agreed(minutebook) == ["Use Postgres.", "Ship on Mondays."]


def test_a_folder_is_read_oldest_first_and_goes_on_where_the_model_stopped(minutebook, server, monkeypatch):
    write("notes/a 2026-05-01.md", "Scrap Friday, we ship on Monday.")
    write("notes/b 2026-03-01.md", "Fine, we ship on Friday.")
    later = answer(entry("we ship on Monday", "We ship on Monday."), withdrawn=[(1, "Scrap Friday")])
    server.script(answer(entry("we ship on Friday", "We ship on Friday.")), "Sorry?", later)
    stopped = minutebook("import", "team", "notes")
    assert (stopped.code, "tokens" in stopped.out, "goes on from there" in stopped.err) == (1, True, True)

    done = minutebook("import", "team", "notes", "--take", "all")
    assert ("We ship on Monday." in done.out, "Friday" in done.out, server.count) == (True, False, 3)


def test_a_file_that_has_grown_still_offers_what_was_left_open(minutebook):
    write("notes.md", MINUTES)
    minutebook("import", "team", "notes.md", "--take", "1")
    write("notes.md", f"{MINUTES}\nRESOLVED: Drop IE11.\n")
    out = minutebook("import", "team", "notes.md").out
    assert [word for word in ("Postgres", "Fridays", "IE11") if word in out] == ["Fridays", "IE11"]


@pytest.mark.parametrize(
    ("name", "text", "notes"),
    [
        ("sync.md", "# Sync\n## Attendees\n- Ann\n## Talk\nLong.\n## Decisions\n- Use Postgres.\n", True),
        ("2026-03-01.md", "# Launch\n## Agreed\n- Use Postgres.\n", False),
        ("launch.md", "# Launch\n## Agreed\n- Use Postgres.\n## Links\n- The wiki\n", False),
    ],
)
def test_minutes_give_a_checklist_and_a_pack_is_proposed_at_once(minutebook, name, text, notes):
    write(name, text)
    out = minutebook("import", "team", name).out
    assert ("Use Postgres." in out, "1 candidate" in out, "Proposed as P1" in out) == (True, notes, not notes)


def test_a_private_channel_is_captured_only_if_it_is_named(minutebook):
    write("export/users.json", json.dumps([{"id": "U1", "name": "ann", "team_id": "T1"}]))
    for file, name, text in (("channels", "dev", "Use Postgres."), ("groups", "leads", "Close the Oslo office.")):
        write(f"export/{file}.json", json.dumps([{"id": name.upper(), "name": name, "members": ["U1"]}]))
        said = {"ts": "1577900000.000100", "user": "U1", "text": f"Decision: {text}"}
        write(f"export/{name}/2020-01-01.json", json.dumps([said]))
    out = minutebook("import", "team", "export", "--capture", "--take", "all").out
    assert ("Postgres" in out, "Proposed as P1" in out, "Oslo" in out) == (True, True, False)
    out = minutebook("import", "team", "export", "--channel", "#leads").out
    assert ("Oslo" in out, "reaches everyone in team" in out) == (True, True)


def test_with_a_platform_set_up_an_import_is_not_set_aside_with_the_practice_data(minutebook, home, monkeypatch):
    minutebook("chat", lines=["/propose Practice."])
    monkeypatch.setenv("DISCORD_TOKEN", "token")
    write("notes.md", MINUTES)
    assert "Proposed as P1" in minutebook("import", "team", "notes.md", "--take", "all").out
    assert not (home / "trial.txt").exists()


def test_a_candidate_that_held_a_credential_is_named(minutebook):
    write("notes.md", "Decision: Use Go.\n\nDecision: Use AKIAQZ7R4MX2KP9WB3TD.\n")
    assert "Candidate 2 seems" in minutebook("import", "team", "notes.md", "--capture", "--take", "all").err
    assert "Proposed as P1" in minutebook("import", "team", "notes.md", "--capture", "--take", "1").out
