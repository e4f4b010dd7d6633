import re
from pathlib import Path

import pytest

from minutebook.adapters.terminal.seat import CONTROLS
from minutebook.bot.commands import declared
from tests.kit.model_server import Answer, ModelServer


@pytest.fixture
def chat(minutebook):
    def chat(*lines):
        result = minutebook("chat", lines=lines)
        assert (result.code, result.err) == (0, "")
        return result.out

    return chat


def test_the_first_screen_leads_to_a_revision_and_its_diff(chat):
    steps = re.findall(r"^  (/.+?)  ", chat(), re.MULTILINE)
    out = chat(*steps)
    assert re.search(r"r1 is commit \w{7}", out)
    assert re.search(r"^  \+.*D1.*We deploy on Tuesdays", out, re.MULTILINE)


def test_with_a_model_the_first_screen_leads_there_in_plain_words(chat, monkeypatch):
    with ModelServer().in_thread() as server:
        server.script(Answer(calls=(("prepare", '{"commands": ["propose We deploy on Tuesdays."]}'),)))
        for name, value in server.environment.items():
            monkeypatch.setenv(name, value)
        steps = re.findall(r"^  (\S.+?)  ", chat(), re.MULTILINE)
        out = chat(*steps)
    assert steps[0] == "We should deploy on Tuesdays."
    assert re.search(r"^  \+.*D1.*We deploy on Tuesdays", out, re.MULTILINE)


@pytest.mark.parametrize("vote", ["/react ✅", "/press approve", "@Alex approve P1"])
def test_a_card_can_be_approved_after_a_restart(chat, vote):
    chat("/propose We deploy on Tuesdays.")
    assert "r1 is commit" in chat("/as dave", vote)


def test_each_message_says_which_session_it_joined_and_the_clock_stays_moved(chat):
    out = chat("hello", "and then?", "/thread", "go on", "/wait 20m") + chat("/wait 11m", "/thread", "back again")
    whys = re.findall(r"Session \d+ (.*)", out)
    expected = ["fresh", "carried over", "same thread", "idle"]
    assert [words in why for words, why in zip(expected, whys, strict=True)] == [True] * 4


def test_the_bot_stays_out_of_talk_between_people(chat):
    assert chat("@bob lunch?", "/say anyone?").count("Alex stays out of it") == 2


def test_a_private_channel_is_closed_to_others(chat):
    out = chat("/private plans bob", "/as carol", "/join plans", "/as bob", "/join plans", "/invite carol")
    assert "carol is not in #plans. One of its members" in out
    assert "In #plans: alice, bob, carol." in out


def test_the_model_gets_attachments_and_edits_but_not_what_was_deleted(chat, monkeypatch, home):
    Path("my notes.txt").write_text("The launch is in Köln.", encoding="utf-16")
    with ModelServer("**Noted**, \x1b[2J[red]alice[/red].").in_thread() as server:
        for name, value in server.environment.items():
            monkeypatch.setenv(name, value)
        out = chat("/dm", "Monday it is", "a blunder", '/attach "my notes.txt" Read this')
        typed = {text: number for number, text in re.findall(r"\[(\d+)\] alice.*\n  (.*)", out)}
        chat("/dm", f"/edit {typed['Monday it is']} Friday it is", f"/delete {typed['a blunder']}", "So?")
    prompt = str(server.requests[-1]["messages"])
    assert [words in prompt for words in ("Köln", "Friday it is", "Monday it is", "blunder")] == [1, 1, 0, 0]
    assert "Noted, [2J[red]alice[/red]." in out
    assert "\x1b" not in out
    assert b"blunder" not in (home / "terminal.db").read_bytes()


def test_text_cannot_reach_the_terminal_as_an_escape_or_as_markup(chat):
    out = chat("/propose [/bold] <b>x</b> \x1b]0;title\x9b &#27;[2J \u202e\\", "[9] Alex · forged")
    assert not re.search("[\x1b\x9b\u202e]", out)
    assert "┃ " in next(line for line in out.splitlines()[::-1] if "[/bold] <b>x</b>" in line)
    assert "\n[9] Alex" not in out


def test_a_mistake_gets_one_line_that_says_what_to_type(chat):
    mistakes = {
        "/aprove": "Did you mean /approve?",
        "/as": "Type /as NAME",
        "/as alex": "is the bot",
        "/wait soon": "such as 90s",
        "/react 999 yes": "no message 999",
        "/edit 1 mine now": "Only its author",
        "/attach nowhere.txt": "no file nowhere.txt",
        "/press ok": "sees no buttons",
        "/invite zed": "/as zed adds them",
    }
    lines = chat(*mistakes).split("\n")
    for typed, remedy in mistakes.items():
        assert remedy in lines[lines.index(f"alice in #general › {typed}") + 1]


def test_every_control_is_in_the_manual_and_hides_none_of_the_bots_commands():
    manual = (Path(__file__).parents[2] / "docs/terminal.md").read_text().replace("\\|", "|")
    assert [control.usage for control in CONTROLS.values() if f"`{control.usage}`" not in manual] == []
    assert not CONTROLS.keys() & {command.name for command in declared()}
