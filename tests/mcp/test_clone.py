import re
import shutil
from datetime import UTC, datetime
from pathlib import Path

import pytest
from mcp import Client

from minutebook.adapters.cli.mcp import mcp
from minutebook.adapters.cli.problem import Problem
from minutebook.adapters.mcp.server import server_for
from minutebook.adapters.mcp.start import clone_around
from minutebook.bot.formats.pack import write_pack
from minutebook.bot.formats.revision import rebuild, write_revision
from minutebook.storage.records.pack import Item, ItemChange, Kind, Pack, Policy, Revision, Who
from tests.mcp.agent import CARD, Agent

DECIDED = (ItemChange(None, Item(Kind.DECISION, 1, "We deploy on Tuesdays.")),)
R1 = Revision(
    0, 1, DECIDED, "Team", "", "", Policy(), "", 1, Who("Kim"), (Who("Lee"),), datetime(2027, 3, 1, tzinfo=UTC)
)
MANUAL = Path(__file__).parents[2] / "docs" / "mcp.md"


@pytest.fixture
def root(tmp_path):
    (tmp_path / "clone" / ".git").mkdir(parents=True)
    return tmp_path / "clone"


@pytest.fixture
def folder(root):
    folder = root / ".minutebook" / "team"
    (folder / "revisions").mkdir(parents=True)
    (folder / "PACK.md").write_text(write_pack(rebuild(Pack("Team"), [R1])))
    (folder / "revisions" / "r1.md").write_text(write_revision(R1))
    return folder


@pytest.fixture
def kim(root, folder):
    return Agent(clone_around(root, None, "Kim").run)


@pytest.fixture
def lee(folder):
    return Agent(clone_around(folder / "revisions", "team", "Lee").run)


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


async def test_the_tools_and_their_arguments_are_those_in_the_manual():
    rows = re.findall(r"^\| `(\w+)` \|(.*?)\|", MANUAL.read_text(), re.MULTILINE)
    async with Client(server_for(None)) as client:
        tools = (await client.list_tools()).tools
    assert {tool.name: set(tool.input_schema["properties"]) for tool in tools} == {
        name: set(re.findall(r"`(\w+)`", arguments)) for name, arguments in rows
    }
    assert not re.search(r"anyOf|\$ref", str([tool.input_schema for tool in tools]))


async def test_an_edit_to_the_pack_is_not_read_as_agreed(kim, folder):
    pack = folder / "PACK.md"
    approved = pack.read_text()
    pack.write_bytes(approved.replace("\n", "\r\n").encode("utf-16"))
    assert await kim("read_pack") == approved

    pack.write_text(approved.replace("Tuesdays", "Fridays"))
    warning, rest = (await kim("read_pack")).split(approved)
    assert "nobody has approved" in warning
    assert "Fridays" in warning
    assert not rest

    pack.write_text("<<<<<<< HEAD")
    assert (await kim("read_pack")).endswith(f"has been approved.\n\n{approved}")

    pack.write_text(approved)
    (folder / "revisions" / "r1.md").unlink()
    assert (await kim("read_pack")).startswith("Warning: this PACK.md may hold unapproved edits. revisions/r1.md")


async def test_history(kim):
    assert "Tuesdays" not in await kim("read_pack", revision=0)
    assert "proposed by Kim, approved by Lee" in await kim("read_changes")
    assert "Nothing has changed since r1" in await kim("read_changes", since=1)
    assert "The pack is at r1" in await kim.refused("read_changes", since=2)


async def test_a_draft_is_one_new_file_however_often_it_is_sent(kim, root):
    before = contents(root)
    for _ in range(2):
        assert "/propose change D1: Mondays." in await kim("draft_proposal", text="change D1: Mondays.")
    after = contents(root)
    [new] = after.keys() - before.keys()
    assert new.parent.name == "drafts"
    assert b"not proposed, not agreed" in after.pop(new)
    assert after == before


async def test_facts_are_found_by_words_or_id(kim, folder):
    assert await kim("search_facts", query="staging") == {"facts": [], "matches": 0}
    (folder / "facts.md").write_text(
        "- **F1** Staging runs PostgreSQL 16\n  - Source: Lee\n- **F2** Backups run nightly\n"
    )
    for query, ids in [("which postgresql is on staging?", ["F1"]), ("f2", ["F2"]), ("", ["F2", "F1"]), ("zebra", [])]:
        assert [fact["id"] for fact in (await kim("search_facts", query=query))["facts"]] == ids


async def test_one_agent_picks_up_where_another_stopped(kim, lee, folder):
    await kim("open_work", title="Move the shop", waiting_on="the export", deadline="2031-03-31")
    await kim("update_work", item="W1", next_step="Import", waiting_on="", progress=None, log={"done": "Exported"})
    assert [item["next_step"] for item in (await lee("list_work"))["ready"]] == ["Import"]
    assert "Exported" in (await lee("read_work", item=1))["log"][0]
    assert "Next step: Import" in (folder / "STATUS.md").read_text()
    assert (await lee("update_work", item="w1", state="done"))["state"] == "done"


async def test_an_overlapping_claim_names_its_holder(kim, lee):
    await kim("claim_paths", paths=["src/api"])
    assert "Kim's agent" in await lee.refused("claim_paths", paths=["src/**"])
    await kim("release_paths")
    assert (await lee("claim_paths", paths=["src"], minutes=5))["claimed"] == ["src"]


async def test_a_card_binds_its_receiver(kim, lee):
    granted = {"read": ["my docs"], "write": ["src/importer"], "actions": ["handoff"]}
    assert (await kim("give_card", to="Lee's agent", permissions=granted, **CARD))["permissions"] == granted
    await kim.refused("answer_card", card="H1", answer="accept")
    assert (await lee("answer_card", card="H1", answer="accept", open_work=True))["opened"] == "W1"

    assert "You hold H1" in await lee.refused("claim_paths", paths=["src"])
    assert "H1" in await lee.refused("claim_paths", paths=["src"], under="H1")
    assert "propose" in await lee.refused("draft_proposal", text="We use Rust.", under="H1")
    assert "search" in await lee.refused("search_facts", under="H1")
    for under in ("H1", "none"):
        await lee.refused("give_card", to="Sam", permissions={"write": ["src"]}, under=under, **CARD)
    await lee("claim_paths", paths=["src/importer/csv.py"], under="H1")
    await lee("update_work", item="W1", progress="Half", under="H1")
    assert "finish or decline it" in await lee.refused("claim_paths", paths=["docs"], under="none")
    await lee("answer_card", card="H1", answer="done", reason="Ported")
    assert (await kim("read_card", card="h1"))["reason"] == "Ported"
    await lee("claim_paths", paths=["docs"])


async def test_its_persons_card_leaves_an_agent_free_for_other_work(kim, lee):
    await kim("give_card", to="Lee", permissions={}, **CARD)
    await lee("answer_card", card="H1", answer="accept")
    assert "Your person holds H1" in await lee.refused("claim_paths", paths=["docs"])
    assert "H1" in await lee.refused("claim_paths", paths=["docs"], under="H1")
    await lee("claim_paths", paths=["docs"], under="none")


async def test_a_bound_agent_answers_only_its_own_cards_and_still_reads_the_pack(kim, lee):
    await lee("give_card", to="Sam", permissions={}, **CARD)
    await kim("give_card", to="Lee", permissions={"write": ["**"]}, **CARD)
    for _ in range(2):
        await kim("give_card", to="Lee's agent", permissions={"actions": ["handoff"]}, **CARD)
    await lee("answer_card", card="H3", answer="accept")

    assert "cannot answer H1" in await lee.refused("answer_card", card="H1", answer="withdraw")
    assert "cannot answer H2" in await lee.refused("answer_card", card="H2", answer="accept")
    await lee("answer_card", card="H4", answer="accept")
    await lee("give_card", to="Sam", permissions={}, under="H4", **CARD)
    await lee("answer_card", card="H5", answer="withdraw")
    assert "Privacy boundaries" in await lee("read_pack")


@pytest.mark.parametrize(
    ("tool", "arguments", "cause"),
    [
        ("give_card", {"to": "Lee", **CARD}, "permissions: Field required"),
        ("give_card", {"to": "Lee", **CARD, "basis": " ", "permissions": {}}, "basis"),
        ("give_card", {"to": "Lee", **CARD, "permissions": {"read": ["../x"]}}, "out of the repository"),
        ("open_work", {"title": "A", "next": "B"}, "open_work takes: progress, next_step"),
        ("open_work", {"title": "A", "deadline": "soon"}, "2027-03-31"),
        ("open_work", {"title": "A", "progress": "key ghp_" + "aB3dE6" * 6}, "password or a key"),
        ("read_work", {"item": "../W1"}, "item:"),
        ("draft_proposal", {"text": " "}, "empty"),
        ("draft_proposal", {"text": "long " * 500}, "limit is 2,000"),
        ("draft_proposal", {"text": "remove D9"}, "no D9"),
        ("draft_proposal", {"text": "answer D1: Yes"}, "open question"),
        ("draft_proposal", {"text": "policy quorum 1"}, "Only a person"),
    ],
)
async def test_bad_input_is_explained_and_writes_nothing(kim, root, tool, arguments, cause):
    before = contents(root)
    assert cause in await kim.refused(tool, **arguments)
    assert contents(root) == before


@pytest.mark.parametrize("name", ["..", ".", "work", "STATUS.md", "drafts", "facts.md"])
async def test_nothing_goes_through_a_link(kim, folder, tmp_path, name):
    link, outside = (folder / name).resolve(), tmp_path / "outside"
    if link.exists():
        shutil.move(link, outside)
    elif link.suffix:
        outside.write_text("- Private")
    else:
        outside.mkdir()
    link.symlink_to(outside)
    before = contents(tmp_path)
    calls = {"drafts": ("draft_proposal", {"text": "We use Rust."}), "facts.md": ("search_facts", {})}
    tool, arguments = calls.get(name, ("open_work", {"title": "A"}))
    assert "is a link" in await kim.refused(tool, **arguments)
    assert contents(tmp_path) == before


def test_a_start_that_cannot_work_says_what_to_do(root, folder, monkeypatch):
    shutil.copytree(folder, folder.with_name("shop"))
    with pytest.raises(Problem, match="Name one of: shop, team"):
        clone_around(root, None, "Kim")
    shutil.rmtree(folder.parent)
    with pytest.raises(Problem, match="Start in a clone"):
        clone_around(root, None, "Kim")
    monkeypatch.setattr("minutebook.adapters.mcp.installed", lambda: False)
    with pytest.raises(Problem, match="needs the `mcp` extra"):
        mcp()
