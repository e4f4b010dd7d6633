"""Facts in conversation."""

import pytest

from minutebook.bot.actions.proposals import propose
from minutebook.bot.rules.actors import System
from minutebook.storage.records.pack import Item, ItemChange, Kind
from tests.facts.conftest import FACTS, ask, prompt_for


async def test_an_approvers_fact_is_recorded_used_found_and_removed(chat):
    assert "Fact F1 is recorded" in await ask(chat.bob, "fact: Staging runs PostgreSQL 16.")
    assert "- **F1** Staging runs PostgreSQL 16.\n  - Source: Bob in #general, " in chat.git("show", f"main:{FACTS}")
    assert "  - Confirmed by: Bob, " in chat.git("show", f"main:{FACTS}")
    assert chat.pack.revision == 0
    assert "F1 Staging runs PostgreSQL 16." in await prompt_for(chat.carol, "what database is there?")
    assert "confirmed by Bob" in await ask(chat.carol, "facts")
    assert "Fact: F1" in await ask(chat.carol, "search postgresql")
    assert "recorded already" in await ask(chat.carol, "fact: Staging runs PostgreSQL 16.")

    assert "F1 is removed" in await ask(chat.bob, "fact remove f1")
    assert "PostgreSQL" not in chat.git("show", f"main:{FACTS}")
    assert "no facts" in await ask(chat.carol, "facts")
    assert "F2 is recorded" in await ask(chat.bob, "fact: Staging runs PostgreSQL 17.")
    assert chat.git("log", "--format=%s").split("\n")[:2] == ["team: add fact F2", "team: remove fact F1"]


async def test_a_guests_fact_needs_a_vote_and_can_be_amended(chat):
    assert "Add a fact" in await ask(chat.gus, "fact: The office is in Bonn.")
    await chat.gus.says("@Alex amend P1: The office is in Köln.")
    card = chat.reply()
    assert "no facts" in await ask(chat.bob, "facts")
    assert "Köln" in await ask(chat.bob, "pack")

    await chat.bob.reacts(card)
    assert "P1 is approved by Bob. Fact F1 is recorded: The office is in Köln." in chat.reply()
    assert "P1 · approved" in card
    assert "Source: Gus in #general" in chat.git("show", f"main:{FACTS}")
    assert "already approved" in await ask(chat.carol, "approve P1")
    assert chat.pack.revision == 0
    assert "Remove fact F1" in await ask(chat.bob, "propose remove F1")


async def test_the_same_fact_proposed_twice_is_recorded_once(chat):
    first, second = [await ask(chat.gus, "fact: The office is in Bonn.") for _ in range(2)]
    await chat.bob.reacts(first)
    chat.reply()
    await chat.bob.reacts(second)
    assert "closed, not agreed" in second
    assert chat.git("show", f"main:{FACTS}").count("Bonn") == 1


async def test_a_fact_from_a_direct_message_shows_its_readers_first_and_hides_its_place(chat):
    held = await ask(chat.alice.dm, "fact: The lease ends in May.")
    assert "it would reach" in held
    assert "no facts" in await ask(chat.bob, "facts")

    await chat.alice.clicks(held, "Submit")
    assert len(chat.replies()) == 2
    assert "Source: Alice in chat," in chat.git("show", f"main:{FACTS}")
    assert "(Alice in chat," in await ask(chat.bob, "facts")


async def test_a_channel_that_a_guest_cannot_read_is_not_named_to_them(chat):
    alice, _ = await chat.channel("layoffs", chat.alice, chat.bob)
    await alice.says("@Alex fact: The lease ends in May.")
    assert not [each for each in chat.replies() if "layoffs" in each]
    assert "layoffs" not in chat.git("log", "-p")
    assert "layoffs" not in await ask(chat.gus, "facts")
    assert "layoffs" in await ask(alice, "facts")


async def test_nothing_crosses_projects(chat):
    (alice,) = await chat.channel("board", chat.alice, private=True)
    assert "F1" in await ask(alice, "fact: The buyer is Zebracorp.")
    assert "Zebracorp" not in await prompt_for(chat.alice, "who is the buyer?")
    assert "Zebracorp" not in await ask(chat.alice, "search buyer")
    assert "Zebracorp" in await prompt_for(alice, "who is the buyer?")


@pytest.mark.parametrize(
    ("text", "answer"),
    [
        ("fact:", "Say what the fact is"),
        ("fact: " + "long " * 500, "may have 2,000"),
        ("fact: the password is hunter2x9", "credential"),
        ("fact remove F9", "There is no F9"),
        ("branch a..b", "Git allows no branch"),
        ("skill save deploy", "in the thread"),
        ("fact is, nobody knows", "Noted."),
        ("branch protection is on", "Noted."),
    ],
    ids=range(8),
)
async def test_what_is_no_fact_records_nothing(chat, text, answer):
    assert answer in await ask(chat.bob, text)
    assert not chat.read(lambda tx: tx.receipts.where() + tx.proposals.where())


async def test_a_card_of_many_changes_stays_short_and_all_can_be_read(chat):
    changes = [ItemChange(None, Item(Kind.DECISION, 0, f"Record {n}. " + "Some words. " * 90)) for n in range(34)]
    await chat.store.write(lambda tx: propose(tx, System("Import"), tx.projects.find(slug="team"), changes))
    await chat.tick()
    card = chat.reply()
    assert "34 items: 34 to add" in card
    assert len(card.text) < 2000
    assert "Record 33" in await ask(chat.bob, "proposal P1 5")
    await chat.bob.reacts(card)
    chat.reply()
    assert len(card.text) < 2000
