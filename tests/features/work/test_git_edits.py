import shutil

import pytest

from tests.features.work.conftest import CARD, ITEM, ask
from tests.repository.team import PLAIN, git

pytestmark = pytest.mark.slow

WORK = ".minutebook/team/work"
BY_HAND = """\
From: Alice
To: Bob
Id: H1
Task: Check the invoices
Basis: D1
Done when: all add up
Deadline: 15 Jan 2030
Permissions: read billing/
"""


async def begin(chat):
    await ask(chat.alice, "work new Move the shop; next: export the orders; progress: begun")


def swap(old, new):
    return lambda text: text.replace(old, new)


async def test_both_sides_changes_are_kept(chat, team):
    await begin(chat)
    await ask(chat.alice, "work W1 log: first; next: export the orders")
    edit = lambda text: text.replace("begun", "half done") + "\nSee the wiki.\n"  # noqa: E731
    team.commit({ITEM: edit, f"{WORK}/W1/log.md": lambda text: text + "\n## 2001-01-01 · Dana\n\nBy hand.\n"})
    await ask(chat.bob, "work W1 next: import them; log: second")
    for part in ("- Progress: half done", "- Next step: import them", "See the wiki."):
        assert part in team.show(ITEM)
    log = team.show(f"{WORK}/W1/log.md")
    assert log.index("By hand.") < log.index("first") < log.index("second")
    assert "half done" in team.show(".minutebook/team/STATUS.md")


async def test_a_credential_typed_into_a_work_file_is_not_shown_in_chat(chat, team):
    await begin(chat)
    secret = "ghp_" + "A1b2" * 9
    card = BY_HAND.replace("Check the invoices", f"Use {secret}")
    team.commit({ITEM: swap("export the orders", f"log in with {secret}"), f"{WORK}/W1/inbox/H1.md": card})
    await chat.bob.says("@Alex work W1 progress: half done")
    shown = [each.text for each in chat.replies()]
    for command in ("work W1", "today", "digest", "handoff", "handoff H1", "work W1 log: tried"):
        shown.append((await ask(chat.bob, command)).text)
        assert "[credential removed]" in shown[-1], command
    assert "ghp_" not in "".join(shown)
    assert secret in team.show(ITEM)


async def test_one_field_changed_by_both_is_asked_about_once(chat, team):
    await begin(chat)
    team.commit({ITEM: swap("export the orders", "call the bank")})
    await chat.bob.says("@Alex work W1 next: import them")
    _, question = chat.replies()
    assert "keep next:\nimport them" in question
    assert "take next:\ncall the bank" in question
    assert "- Disputed next step: call the bank" in team.show(ITEM)
    await chat.restart()
    assert "Next step: call the bank" in await ask(chat.bob, "work W1 take next")
    assert "Disputed" not in team.show(ITEM)


async def test_a_file_keeps_the_shape_that_its_author_gave_it(chat, team):
    mine = "# Fix the till\r\n\r\n## Next step\r\nOrder a drawer\r\n"
    team.commit({ITEM: mine})
    await chat.wait("11m")
    assert "next: Order a drawer" in await ask(chat.bob, "today")
    assert git(team.origin, "log", "--format=%an", "--", ITEM) == "Dana"


async def test_a_file_that_cannot_be_read_is_reported_and_left_alone(chat, team):
    await begin(chat)
    team.commit({ITEM: swap("Deadline:", "Deadline: soon")})
    await chat.wait("5m")
    assert "“soon” is not a whole date" in chat.reply()
    await ask(chat.bob, "work W1 next: import them")
    assert "Deadline: soon" in team.show(ITEM)
    assert "the last that I could read" in await ask(chat.bob, "work W1")
    team.commit({ITEM: swap("soon", "2030-01-01")})
    await chat.wait("5m")
    assert "- Next step: import them\n- Waiting on:\n- Deadline: 2030-01-01" in team.show(ITEM)
    assert "⚠️" not in await ask(chat.bob, "work W1")


async def test_a_revert_in_git_is_an_edit(chat, team):
    await begin(chat)
    before = team.show(ITEM) + "\n"
    await ask(chat.bob, "work W1 next: import them")
    team.commit({ITEM: before})
    await chat.wait("5m")
    assert "Next step: export the orders" in await ask(chat.bob, "work W1")


async def test_only_a_commit_deletes_an_item(chat, team):
    await begin(chat)
    shutil.rmtree(chat.home / "repos" / "team.git")
    await chat.restart()
    assert "export the orders" in await ask(chat.bob, "work W1")
    team.commit({ITEM: None})
    await chat.wait("5m")
    assert "There is no W1" in await ask(chat.bob, "work W1")
    assert "W2 is open" in await ask(chat.bob, "work new Another")
    assert ITEM not in git(team.origin, "ls-tree", "-r", "--name-only", "main")


async def test_two_things_given_one_id_both_survive(chat, team):
    team.commit({ITEM: "# Fix the till\n\nNext: order a drawer\n"})
    await chat.alice.says("@Alex work new Move the shop")
    assert "“Move the shop” is now W2" in chat.replies()[1]
    assert "Fix the till" in team.show(ITEM)
    assert "# W2: Move the shop" in team.show(f"{WORK}/W2/item.md")

    team.commit({f"{WORK}/inbox/H1.md": BY_HAND})
    await chat.alice.says(f"@Alex handoff to @Carol; {CARD}")
    assert any("“Port the importer” is now H2" in each for each in chat.replies())
    assert "Check the invoices" in team.show(f"{WORK}/inbox/H1.md")
    assert "Port the importer" in team.show(f"{WORK}/inbox/H2.md")


async def test_a_squash_merge_of_old_work_undoes_nothing(chat, team):
    team.protect()
    await chat.alice.says("@Alex work new Move the shop; next: export the orders; progress: begun")
    assert "main is behind on work" in chat.replies()[1]
    await ask(chat.bob, "work W1 next: second")
    old = team.show(ITEM, "minutebook/main")
    await ask(chat.bob, "work W1 next: third")
    team.commit({ITEM: old.replace("begun", "half done") + "\n"})
    await chat.wait("5m")
    assert "Progress: half done\nNext step: third" in await ask(chat.bob, "work W1")
    assert "Progress: half done\n- Next step: third" in team.show(ITEM, "minutebook/main")


async def test_a_commit_that_names_an_item_puts_its_status_in_doubt(chat, team, monkeypatch):
    await begin(chat)
    await chat.wait("1m")
    monkeypatch.setitem(PLAIN, "GIT_COMMITTER_DATE", chat.clock.now().isoformat())
    commit = team.commit({"code.py": "2"}, "Export the orders for W1")
    await chat.wait("5m")
    assert f"commit {commit[:7]} named it" in await ask(chat.bob, "work W1")
    team.commit({ITEM: swap("export the orders", "import them")})
    await chat.wait("5m")
    assert "⚠️" not in await ask(chat.bob, "work W1")


async def test_a_card_in_an_inbox_is_refused_until_it_is_whole(chat, team):
    await begin(chat)
    path = f"{WORK}/W1/inbox/invoices.md"
    team.commit({path: BY_HAND.replace("Basis: D1\n", "")})
    await chat.wait("11m")
    assert "The card has no basis" in chat.reply()
    team.commit({path: BY_HAND})
    await chat.wait("5m")
    card = chat.reply()
    assert card.reply.mentions == ("bob",)
    await chat.bob.clicks(card, "Accept")
    assert "H1 is accepted" in chat.reply()

    team.commit({path: swap("`billing`", "`**`")})
    await chat.wait("5m")
    assert "I put them back" in chat.reply()
    assert "read: `billing`" in team.show(path)
    team.commit({path: swap("accepted", "done")})
    await chat.wait("5m")
    assert "H1 is done" in chat.reply()


async def test_a_card_in_git_is_no_wider_than_its_givers(chat, team):
    await ask(chat.alice, f"handoff to @Bob's agent; {CARD}; actions handoff")
    await ask(chat.bob, "handoff accept H1")
    onward = BY_HAND.replace("H1", "H2").replace("Bob", "Carol").replace("Alice", "Bob's agent")
    team.commit({f"{WORK}/inbox/a.md": onward + "Under: H1\n", f"{WORK}/inbox/b.md": onward.replace("H2", "H3")})
    await chat.wait("5m")
    wider, unnamed = chat.replies()
    assert "H1 does not grant: read billing" in wider
    assert "You hold H1" in unnamed
    assert "There is no card H2" in await ask(chat.carol, "handoff accept H2")


async def test_a_claim_made_in_git_gives_way_to_an_earlier_one(chat, team):
    await ask(chat.alice, "work claim src/")
    lines = "".join(f"- `{path}` until 2099-01-01 10:00 UTC, by Dana\n" for path in ("src/a.py", "docs"))
    team.commit({f"{WORK}/CLAIMS.md": lambda text: text + lines})
    await chat.wait("5m")
    assert "Dana's claim on src/a.py, made in Git, is refused. Alice has claimed src" in chat.reply()
    assert "Dana has claimed docs" in await ask(chat.bob, "work claim docs/index.md")


async def test_a_credential_typed_in_git_is_not_shown_to_the_model(chat, team):
    team.commit({ITEM: "# Fix the till\n\n## Next step\nLog in; the password is hunter2\n"})
    await chat.wait("11m")
    await ask(chat.bob, "how should I go about W1?")
    assert "Log in" in chat.model.prompt
    assert "hunter2" not in chat.model.prompt
