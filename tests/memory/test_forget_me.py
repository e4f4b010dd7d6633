"""`forget me`, down to the bytes of the files."""

import random
from dataclasses import replace
from datetime import timedelta

import pytest

from minutebook.bot import events
from minutebook.bot.actions.queues import queue
from minutebook.bot.jobs import Post, Received
from minutebook.bot.ports.platform import Place
from minutebook.bot.reply import Reply
from minutebook.storage.queries.personal import ERASED, KEPT
from minutebook.storage.tables import schema
from tests.cli.conftest import home, minutebook
from tests.kit.listener import finding, skip

__all__ = ["home", "minutebook"]


def test_every_table_that_says_whose_a_row_is_has_been_thought_about():
    personal = {name for name, table in schema().tables.items() if {"person_id", "account_id"} & set(table.c.keys())}
    assert personal == {*ERASED, *KEPT}


async def test_no_word_of_theirs_is_left_in_the_database_file(chat, small):
    alice, bob = chat.alice, chat.bob
    await chat.agree("We keep the wombat.")
    await bob.types("/propose We deploy on Tuesdays.")
    await alice.types("/reject P2 because of the quokka")
    await alice.types("/propose We adopt a quokka.")
    await alice.types("/propose We adopt a second quokka.")
    await alice.types("/withdraw P4")
    await alice.types("/remember my quokka is ill")
    await alice.types("/set language Quokkaese")
    await alice.types("/set language German")
    await alice.dm.says("propose A private quokka draft.")
    chat.model.default = "The quokka, yes."
    await alice.dm.says("What is in here?", files={"pets.txt": b"one quokka"})
    small.hears["quokka"] = finding("The quokka moves to the garden.")
    root = await alice.says("Let's go with it: the quokka moves to the garden.")
    await bob.says("@Alex what did she say?", under=root)
    await bob.says("@Alex and what is P3 about?")
    await bob.says("A numbat of my own.")
    await skip(chat)
    chat.replies()
    assert chat.on_disk("quokka")

    await alice.types("/forget me")
    assert all(words in chat.platform.unread[-1] for words in ("Git", "backups"))
    chat.replies()
    assert not any(chat.on_disk(word) for word in ("quokk", "Quokk", "German"))
    assert chat.on_disk("numbat")
    assert chat.pack.items[0].text == "We keep the wombat."
    await chat.carol.types("/approve P2")
    chat.replies()
    assert chat.pack.revision == 1, "her objection stands without its reason"


@pytest.mark.sqlite_only
async def test_no_copy_is_left_where_rows_have_moved_between_pages(chat):
    await chat.alice.says("quokka")
    await chat.bob.says("numbat")
    chance = random.Random(1)

    def fill(tx):
        hers, his = tx.messages.where()
        for number in range(1500):
            like = chance.choice((hers, his, his, his))
            tx.messages.add(replace(like, external_id=str(number), text=like.text + " ." * chance.randrange(200)))
        for message_id in chance.sample(range(3, 1500), 600):
            tx.messages.update_where({"id": message_id}, answer="z" * chance.randrange(900))

    await chat.store.write(fill)
    await chat.alice.types("/forget me")
    chat.reply()
    assert (chat.on_disk("quokka"), chat.on_disk("numbat")) == (False, True)


async def test_what_waits_in_the_queues_goes_too_but_not_what_is_said_afterwards(chat):
    await chat.alice.dm.says("hello")
    chat.reply()

    def stuck(tx):
        installation, direct = chat.platform.installation, tx.channels.find(external_id="dm-alice")
        for text, sender, minutes in (("quokka", "alice", -1), ("numbat", "bob", -1), ("wombat", "alice", 9)):
            at = tx.now + timedelta(minutes=minutes)
            said = events.Said(key=text, channel="far", at=at, id=text, thread=None, sender=sender, text=text)
            queue(tx, Received.of(installation, said))
        queue(tx, Post(installation, Place("dm-alice"), direct.id, "key", Reply("Your quokka"), direct=True))
        for box in (tx.inbox, tx.outbox):
            for entry in box.unfinished():
                box.update(entry, due_at=tx.now + timedelta(days=1))

    await chat.store.write(stuck)
    await chat.alice.types("/forget me")
    chat.reply()
    assert [chat.on_disk(word) for word in ("quokka", "numbat", "wombat")] == [False, True, True]


async def test_their_words_are_not_read_back_from_the_platform(chat):
    await chat.alice.says("@Alex listen off")
    root = await chat.bob.says("The code word is zorblax.")
    await chat.carol.says("Mine is quuxel.", under=root)
    await chat.bob.types("/forget me")
    await chat.bob.says("Now it is frobnitz.", under=root)
    await chat.carol.says("@Alex what are the code words?", under=root)
    chat.replies()
    assert "quuxel" in chat.model.prompt
    assert "frobnitz" in chat.model.prompt
    assert "zorblax" not in chat.model.prompt
    assert not chat.on_disk("zorblax")


def test_the_terminal_chats_own_file_forgets_too(minutebook, home):
    def stored(word):
        return any(word in path.read_bytes() for path in home.rglob("*") if path.is_file())

    minutebook(
        "chat", lines=["@bob my quokka is ill", "/dm", "remember the quokka diet", "memory", "/as bob", "numbat"]
    )
    minutebook("chat", lines=["/as alice", "/join general", "From now on call me quokka", "@bob password: hunter2"])
    assert (stored(b"quokka"), stored(b"hunter2")) == (True, False)
    result = minutebook("chat", lines=["/as alice", "/dm", "forget me", "memory"])
    assert "are erased" in result.out
    assert "You have no notes" in result.out
    assert (stored(b"quokka"), stored(b"numbat")) == (False, True)
