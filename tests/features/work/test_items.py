import pytest

from minutebook.bot.commands.grammar import parse
from minutebook.storage.records.places import Role
from tests.features.work.conftest import ITEM, ask


def prompt(chat):
    return "\n".join(line.text for line in chat.model.requests[-1].lines)


async def test_an_item_from_start_to_finish(chat):
    assert "W1 is open: Move the shop · Alice" in await ask(chat.alice, "work new Move the shop")
    await ask(chat.bob, "work W1 next: ask about the deadline: is it fixed?; waiting on: legal\ndeadline: 2030-03-01")
    assert "Owner: Carol" in await ask(chat.bob, "work w1 owner @Carol")
    shown = await ask(chat.gus, "work 1")
    assert "Next step: ask about the deadline: is it fixed?\nWaiting on: legal\nDeadline: Fri 1 Mar 2030" in shown
    assert "- Next step: ask about the deadline: is it fixed?" in chat.git("show", "HEAD:.minutebook/team/STATUS.md")

    assert "W1 is done" in await ask(chat.carol, "work done W1: moved it; why: cheaper; unresolved: old links")
    log = chat.git("show", "HEAD:.minutebook/team/work/W1/log.md")
    assert log.endswith("· Carol\n\n- Done: moved it\n- Why: cheaper\n- Unresolved: old links\n")
    assert "No work is open" in await ask(chat.bob, "work")
    assert "- State: done" in chat.git("show", f"HEAD:{ITEM}")
    assert len(chat.git("show", "HEAD:.minutebook/README.md").splitlines()) < 30


async def test_the_morning_list_leads_with_what_is_due(chat):
    await ask(chat.alice, "work new Later; next: read the contract")
    await ask(chat.alice, "work new Stuck; waiting: the bank")
    await ask(chat.bob, "work new Urgent; next: call Lee; deadline: tomorrow")
    text = (await ask(chat.carol, "today")).text
    assert text.index("W3 Urgent · Bob · due tomorrow · next: call Lee") < text.index("W1") < text.index("W2")
    await chat.wait("1d")
    assert "next: call Lee" in chat.reply()


async def test_a_team_that_only_decides_never_meets_work(chat):
    await chat.agree("We deploy on Tuesdays.")
    assert "work" not in (await ask(chat.bob, "digest")).text.lower()
    files = chat.git("ls-tree", "-r", "--name-only", "HEAD").split()
    names = ("PACK.md", "decisions/D1.md", "keeper.json", "revisions/r1.md")
    assert files == [".minutebook/README.md", *(f".minutebook/team/{name}" for name in names)]
    assert "work" not in chat.git("show", "HEAD:.minutebook/README.md")


@pytest.mark.parametrize(
    "sentence",
    [
        "work is slow today",
        "work 9 to 5?",
        "work done already?",
        "work release notes are late",
        "today is Friday",
        "handoff went well",
        "handoff done well",
        "handoff to Bob was hard",
    ],
)
def test_a_sentence_is_no_command(sentence):
    assert parse(sentence) is None


async def test_a_tied_thread_starts_from_the_fields(chat):
    opened = await ask(chat.alice, "work new Move the shop; next: export the orders")
    await chat.wait("2h")
    chat.replies()
    await ask(chat.bob, "where were we?", under=opened)
    assert "W1 next step: export the orders" in prompt(chat)
    await ask(chat.carol, "where were we?")
    assert "export the orders" not in prompt(chat)


async def test_a_status_older_than_the_log_is_questioned(chat):
    opened = await ask(chat.alice, "work new Move the shop; next: export the orders")
    await chat.wait("1m")
    assert "Is its next step still this?" in await ask(chat.alice, "work W1 log: exported the orders")
    assert "may be out of date" in await ask(chat.bob, "work W1")
    assert "Does it still stand?" in await ask(chat.bob, "today")
    await ask(chat.bob, "what now?", under=opened)
    assert "Say so and ask" in prompt(chat)
    await ask(chat.alice, "work W1 ok")
    assert "⚠️" not in await ask(chat.bob, "today")


async def test_a_status_that_waits_on_what_is_settled_is_questioned(chat):
    await ask(chat.alice, "work new Move the shop; waiting on: P1")
    await chat.wait("1m")
    await chat.agree("We move in May.")
    assert "P1, which it waits on, was settled" in await ask(chat.bob, "work W1")


async def test_guests_and_strangers_write_nothing(chat):
    await ask(chat.alice, "work new Move the shop")
    before = chat.git("rev-parse", "HEAD")
    for person in (chat.gus, chat.person("Sam", Role.MEMBER), chat.gus.dm):
        for command in ("work new Spam", "work W1 next: spam", "work done W1", "work claim src/"):
            await person.says(f"@Alex {command}")
            assert "only the project's full members" in chat.private(person)
    assert chat.git("rev-parse", "HEAD") == before


async def test_words_from_a_direct_message_wait_for_their_author(chat):
    await chat.agree("boundary: Salaries")
    held = await ask(chat.bob.dm, "work new Hire a zebra; next: post the advert")
    for part in ("Hire a zebra", "post the advert", "anyone who can read its repository", "Salaries"):
        assert part in held
    assert "zebra" not in chat.git("log", "-p")
    assert "no such draft" in await ask(chat.alice.dm, "work submit 1")
    await chat.bob.clicks(held, "Submit")
    assert "W1 is open" in chat.private(chat.bob)
    assert "zebra" in chat.git("show", f"HEAD:{ITEM}")
    assert "no such draft" in await ask(chat.bob.dm, "work submit 1")
    assert "W1 is done" in await ask(chat.bob.dm, "work done W1")


async def test_held_words_go_when_discarded_deleted_or_old(chat):
    await ask(chat.bob.dm, "work new One")
    assert "Nothing was written" in await ask(chat.bob.dm, "work discard")
    said = await chat.bob.dm.says("work new Two")
    await chat.bob.dm.deletes(said)
    chat.reply()
    assert "no such draft" in await ask(chat.bob.dm, "work submit")
    await ask(chat.bob.dm, "work new Three")
    await chat.wait("25h")
    assert not chat.read(lambda tx: tx.work_drafts.where())


async def test_held_words_are_not_sent_past_a_boundary_that_their_author_never_saw(chat):
    await ask(chat.bob.dm, "work new Pay review")
    await chat.agree("boundary: Salaries")
    assert "have changed since" in await ask(chat.bob.dm, "work submit")


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("work W9", "There is no W9"),
        ("work W1 deadline: 03/04", "write the one you mean"),
        ("work W1 next: a; next: b", "twice"),
        ("work W1 next: " + "x" * 2001, "the limit is 2,000"),
        ("work W1 keep next", "not in dispute"),
        ("work W1 why: because", "Say what was done"),
    ],
    ids=lambda text: text[:25],
)
async def test_a_refusal_names_its_cause(chat, command, cause):
    await ask(chat.alice, "work new Move the shop")
    assert cause in await ask(chat.alice, command)
