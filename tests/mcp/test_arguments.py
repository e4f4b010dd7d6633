"""Arguments in the forms that clients and their models really send."""

import pytest

from minutebook.adapters.mcp.desk import ToolError
from minutebook.adapters.mcp.server import TOOLS
from minutebook.adapters.mcp.start import clone_around
from tests.mcp.agent import CARD, Agent

PATHS = {"paths": ["src/a.py", "docs"]}
LOG = {"item": "W1", "log": {"done": "Ported"}}
GIVEN = CARD | {"to": "Lee", "permissions": {"read": ["docs"]}}
ACCEPT = {"card": "H1", "answer": "accept"}


@pytest.mark.parametrize(
    ("tool", "sent", "meant"),
    [
        *[("read_pack", {"revision": each}, {"revision": 3}) for each in ("3", 3.0, "r3", " R3 ")],
        *[("read_pack", {"revision": each}, {}) for each in (None, "", "null", "None", "latest")],
        ("search_facts", {"limit": "", "under": "null"}, {}),
        ("list_work", {"random_string": "dummy"}, {}),
        *[("read_work", {"item": each}, {"item": "W1"}) for each in (1, 1.0, "1", " w1 ", "#1", "W-1", "W001")],
        *[("read_card", {"card": each}, {"card": "1"}) for each in (1, 1.0, " 1 ")],
        *[
            ("claim_paths", {"paths": each}, PATHS)
            for each in ('["src/a.py", "docs"]', "['src/a.py', 'docs']", "src/a.py,docs", "src/a.py\ndocs\n")
        ],
        ("claim_paths", {"paths": ["src/a.py", None, "docs"], "minutes": "30"}, PATHS | {"minutes": 30}),
        ("claim_paths", {"paths": "[id]/my page.tsx"}, {"paths": ["[id]/my page.tsx"]}),
        ("claim_paths", {"paths": "*.{ts,js}"}, {"paths": ["*.{ts,js}"]}),
        *[
            ("update_work", LOG | {"log": each}, LOG)
            for each in ('{"done": "Ported"}', {"done": "Ported", "why": None}, "Ported")
        ],
        ("update_work", {"item": 1, "state": "", "log": {}}, {"item": "W1"}),
        ("update_work", {"item": 1, "state": "Done", "nextStep": ""}, {"item": "W1", "state": "done", "next_step": ""}),
        ("give_card", GIVEN | {"permissions": '{"read": "docs", "write": null}', "item": ""}, GIVEN),
        ("give_card", GIVEN | {"done_criteria": ["Builds", "Runs"]}, GIVEN | {"done_criteria": "Builds\nRuns"}),
        ("answer_card", ACCEPT | {"answer": "Accepted", "open_work": "true"}, ACCEPT | {"open_work": True}),
        *[("open_work", {"title": each}, {"title": each}) for each in ("null", '["a"]', "r3")],
    ],
)
def test_an_argument_is_read_as_it_was_meant(tool, sent, meant):
    assert TOOLS[tool].of(sent).model_dump(exclude_unset=True) == meant


@pytest.mark.parametrize(
    ("tool", "sent", "cause"),
    [
        ("read_work", {"item": "H1"}, "item"),
        ("read_work", {"item": 1.5}, "item"),
        ("read_pack", {"revision": "D3"}, "revision"),
        ("read_pack", {"revison": None, "version": 3}, "version"),
        ("claim_paths", {"paths": '["src", "do'}, "paths"),
        ("claim_paths", {"paths": "src", "minutes": "2h"}, "minutes"),
        ("update_work", {"item": 1, "log": '{"done": "Por'}, "log"),
        ("update_work", {"item": 1, "next_step": "a", "nextStep": "b"}, "nextStep"),
        ("give_card", GIVEN | {"permissions": "everything"}, "permissions"),
    ],
)
def test_what_cannot_be_read_is_refused_by_name(tool, sent, cause):
    with pytest.raises(ToolError, match=f"^{cause}"):
        TOOLS[tool].of(sent)


async def test_a_card_binds_however_its_id_is_sent(tmp_path):
    (tmp_path / ".git").mkdir()
    (tmp_path / ".minutebook" / "team").mkdir(parents=True)
    (tmp_path / ".minutebook" / "team" / "PACK.md").write_text("# Team\n")
    kim, lee = (Agent(clone_around(tmp_path, None, name).run) for name in ("Kim", "Lee"))
    await kim("give_card", to="Lee's agent", permissions='{"write": "docs"}', **CARD)
    await lee("answer_card", card=1, answer="ACCEPT")
    for under in (1, "h1", " #H1 "):
        assert (await lee("claim_paths", paths="docs", under=under))["claimed"] == ["docs"]
        assert "H1" in await lee.refused("claim_paths", paths="src", under=under)
    assert "You hold H1" in await lee.refused("claim_paths", paths="src", under="null")
