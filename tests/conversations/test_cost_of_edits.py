"""An edit costs what it touches."""

import sqlite3
from contextlib import closing, suppress

import pytest

from minutebook.storage.records.places import Role, Thread
from minutebook.storage.records.talk import Message
from minutebook.storage.search import merging


def spent(chat):
    rows = chat.read(lambda tx: tx.usage.where(purpose="answers"))
    return sum(row.calls for row in rows), sum(row.tokens for row in rows)


@pytest.mark.parametrize("in_the_thread", [False, True])
async def test_edits_of_a_message_that_a_turn_was_not_shown_leave_it_running(chat, in_the_thread):
    ci, held = chat.person("CI", Role.BOT), chat.model.hold("With make.")
    question = await chat.alice.says("@Alex How do I build?", wait=False)
    await held.asked.wait()
    progress = await ci.says("Step 0 of 6", under=question if in_the_thread else None, wait=False)
    for step in range(1, 7):
        await ci.edits(progress, f"Step {step} of 6", wait=False)
    await ci.deletes(progress, wait=False)
    held.release.set()
    await chat.tick()
    assert chat.reply().text == "With make."
    assert len(chat.model.requests) == spent(chat)[0] == 1


@pytest.mark.parametrize("carried", [False, True])
async def test_a_turn_that_was_shown_the_message_starts_again_and_both_calls_are_metered(chat, carried):
    first = await chat.alice.says("@Alex The word is xyzzy.")
    chat.reply()
    held = chat.model.hold("It is xyzzy.")
    await chat.alice.says("@Alex Which word?", under=None if carried else first, wait=False)
    await held.asked.wait()
    held.stream("It " * 4000)
    await chat.alice.edits(first, "@Alex The word is plugh.")
    assert chat.reply().text == "Noted."
    assert "plugh" in chat.model.prompt
    calls, tokens = spent(chat)
    assert calls == 3
    assert tokens > 3000


async def test_a_turn_starts_again_if_an_answer_that_it_was_shown_drew_on_the_message(chat):
    source = await chat.bob.says("The cutover word is xyzzy.")
    chat.model.will("Bob said xyzzy.")
    first = await chat.alice.says("@Alex what did Bob say about the cutover?")
    chat.reply()
    held = chat.model.hold("Again: xyzzy.")
    await chat.alice.says("Thanks!", under=first, wait=False)
    await held.asked.wait()
    assert "xyzzy" in chat.model.prompt
    await chat.bob.deletes(source)
    assert chat.reply().text == "Noted."
    assert "xyzzy" not in chat.model.prompt


def fill(tx):
    channel = tx.channels.find(external_id="general")
    thread = tx.threads.add(Thread(channel.id, "old", tx.now))
    texts = (" ".join(f"w{line}x{word}x" for word in range(500)) for line in range(100))
    tx.messages.add_past([Message(channel.id, thread.id, f"o{n}", None, "Bob", t, tx.now) for n, t in enumerate(texts)])


def indexed(chat, word):
    """The index shortens a word by what it shares with the one before it, so the file alone would not show it."""
    with closing(sqlite3.connect(chat.home / "minutebook.db")) as database:
        return any(word[1:].encode() in block for (block,) in database.execute("SELECT block FROM search_words_data"))


@pytest.mark.sqlite_only
async def test_a_large_index_is_merged_ten_minutes_after_the_first_erasure_even_across_a_restart(chat):
    first, second = await chat.bob.says("The word is xyzzq."), await chat.bob.says("The word is plugh.")
    await chat.store.write(fill)
    await chat.bob.edits(first, "The word is quince.")
    assert not chat.on_disk("is xyzzq")
    assert indexed(chat, "xyzzq")
    await chat.wait("9m")
    await chat.bob.deletes(second)
    await chat.restart()
    await chat.wait("1m")
    assert not chat.on_disk("yzzq")
    assert not chat.on_disk("lugh")
    assert indexed(chat, "quinc")
    assert not chat.read(lambda tx: tx.timers.find(key="merge"))


def churn(database, merge):
    # An index of a single page gains no levels.
    database.execute("INSERT INTO search_words(rowid, words) VALUES (999, ?)", (" ".join(map(str, range(1500))),))
    for number in range(1100):
        database.execute("INSERT INTO search_words(rowid, words) VALUES (?, 'word')", (number + 1000,))
        merge()


@pytest.mark.sqlite_only
async def test_thousands_of_merges_leave_the_index_readable(chat):
    await chat.bob.says("The word is quince.")
    await chat.store.write(lambda tx: churn(merging.driver_of(tx.connection), lambda: merging.merge(tx.connection)))
    await chat.alice.types("/search quince")
    assert "The word is quince." in chat.reply()


@pytest.mark.sqlite_only
async def test_an_index_that_too_many_merges_left_unreadable_is_mended_at_the_start(chat):
    await chat.bob.says("The word is quince.")
    await chat.stop()
    with closing(sqlite3.connect(chat.home / "minutebook.db", isolation_level=None)) as database:
        database.execute("PRAGMA synchronous=OFF")
        with suppress(sqlite3.DatabaseError):
            churn(database, lambda: database.execute("INSERT INTO search_words(search_words) VALUES ('optimize')"))
    await chat.start()
    await chat.alice.types("/search quince")
    assert "The word is quince." in chat.reply()
