"""Cards of prepared commands, confirmed in the terminal."""

# The fixture is imported.
# ruff: noqa: F811

import pytest

from tests.kit.model_server import Answer, ModelServer
from tests.terminal.test_chat import chat  # noqa: F401 (fixture)

presses = pytest.mark.parametrize("press", ["/react yes", "/press do", "yes"])


@presses
def test_a_card_from_the_model_is_confirmed(chat, monkeypatch, press):
    with ModelServer(Answer(calls=(("prepare", '{"commands": ["question: Which font?"]}'),))).in_thread() as server:
        for name, value in server.environment.items():
            monkeypatch.setenv(name, value)
        before, done, after = chat("we still have to pick a font", press).partition("Done, as alice confirmed")
    assert ("Shall I do this" in before, "Q1" in before) == (True, False)
    assert (bool(done), "Q1" in after, server.count) == (True, True, 1)


@presses
def test_a_private_card_is_confirmed_and_not_the_proposal_above_it(chat, press):
    out = chat("/as bob", "/propose Tabs.", "/as alice", "decision: we drop IE11", press)
    assert "P2 · proposed by alice" in out
    assert "r1 is commit" not in out
