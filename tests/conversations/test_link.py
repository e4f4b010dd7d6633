"""Joining one person's accounts."""

import re

import pytest
from sqlalchemy import Column, ForeignKey, Integer, MetaData, Table, UniqueConstraint, create_engine

from minutebook.bot.actions.linking import MOST_MISSES
from minutebook.storage.queries.links import move_rows
from minutebook.storage.records.places import Role, Visibility
from tests.kit.platform import Room


@pytest.fixture
async def twin(chat):
    """Another Alice, in her direct message on a second platform."""
    platform = await chat.add_platform("other:1")
    platform.rooms["lobby"] = Room("lobby", Visibility.PUBLIC)
    return chat.person("Alice", Role.ADMIN, "lobby", platform).dm


async def code_for(chat, someone):
    await someone.says("@Alex link")
    return re.search(r"link ([\d-]+)", chat.private(someone).text)[1]


async def link(chat, first, second):
    await second.dm.says(f"link {await code_for(chat, first)}")
    for someone in (first, second):
        await someone.dm.says("link confirm")
    return chat.replies() + chat.replies(second.platform)


def people(chat, name="Alice"):
    return len({account.person_id for account in chat.read(lambda tx: tx.accounts.where(name=name))})


async def test_it_takes_a_code_and_both_sides(chat, twin):
    code = await code_for(chat, chat.alice)
    assert code[-9:] not in str(chat.read(lambda tx: tx.links.where() + tx.outbox.where() + tx.events.where()))
    await twin.says(f"link {code}")
    there = chat.private(twin)
    assert "Is Alice (fake:T1/alice) your own account?" in there
    here = chat.private(chat.alice)
    assert "Is Alice (other:1/alice) your own account?" in here

    for _ in range(2):
        await twin.clicks(there, "It is mine")
        assert "Now confirm it as" in chat.private(twin)
    await chat.bob.clicks(here, "It is mine")
    assert "No link is waiting" in chat.private(chat.bob)
    assert people(chat) == 2

    await chat.restart()
    await chat.alice.clicks(here, "It is mine")
    assert "are now one person" in chat.private(chat.alice)
    assert "are now one person" in chat.private(twin)
    assert people(chat) == 1


async def test_notes_and_settings_become_one_set(chat, twin):
    for someone, lines in (
        (chat.alice.dm, ("remember I like zebras", "set language de", "pack")),
        (twin, ("remember I like quinces", "remember I like okapis", "set language fr", "set length short")),
    ):
        for line in lines:
            await someone.says(line)
        chat.replies(someone.platform)
    await link(chat, chat.alice, twin)

    await twin.says("memory")
    shown = chat.private(twin)
    assert re.findall(r"(\d) I like (\w+)", shown.text) == [("1", "zebras"), ("2", "quinces"), ("3", "okapis")]
    assert "language de, length short" in shown
    await twin.says("forget me")
    chat.private(twin)
    assert not chat.on_disk("zebras")


async def test_two_votes_become_one_and_nobody_approves_their_own(chat):
    spare = chat.person("Robert")
    await spare.joins("general")
    await chat.agree("policy quorum 2")
    await chat.bob.types("/propose We deploy on Tuesdays.")
    own = chat.reply()
    await spare.reacts(own)
    await chat.alice.types("/propose We keep logs for a week.")
    hers = chat.reply()
    await chat.bob.reacts(hers)
    assert "Needs 1" in own

    await link(chat, chat.bob, spare)
    assert "Needs 2" in own
    await spare.reacts(hers)
    await spare.types("/approve P2")
    assert "your own" in chat.private(spare)
    assert chat.pack.revision == 1
    await chat.carol.reacts(hers)
    assert "The pack is now r2" in chat.reply()


async def test_a_proposal_from_one_platform_cannot_be_approved_from_the_other(chat, twin):
    await twin.at("lobby").says("Good morning.")
    await link(chat, chat.alice, twin)
    await chat.alice.types("/propose We deploy on Tuesdays.")
    chat.reply()
    await twin.says("approve team/P1")
    assert "your own" in chat.private(twin)


async def test_a_code_works_once_and_not_for_long(chat, twin):
    late = await code_for(chat, chat.alice)
    await chat.wait("11m")
    await twin.says(f"link {late}")
    assert "wrong, used or out of date" in chat.private(twin)

    code = await code_for(chat, chat.alice)
    await chat.alice.dm.says(f"link {code}")
    assert "yours already" in chat.reply()
    await twin.says(f"link {code.replace('-', ' ')}")
    await twin.says("link confirm")
    assert len(chat.replies() + chat.replies(twin.platform)) == 3
    await chat.bob.dm.says(f"link {code}")
    assert "wrong, used or out of date" in chat.reply()
    await chat.wait("11m")
    await chat.alice.dm.says("link confirm")
    assert "No link is waiting" in chat.reply()


async def test_a_code_typed_in_a_channel_is_spent(chat, twin):
    code = await code_for(chat, chat.alice)
    await twin.at("lobby").says(f"@Alex link {code}")
    assert "Others can read this channel" in chat.private(twin)
    await twin.says(f"link {code}")
    assert "wrong, used or out of date" in chat.private(twin)


async def test_guessing_is_stopped_for_an_hour(chat, twin):
    for guess in range(MOST_MISSES):
        await twin.says(f"link 0000-0000-000{guess}")
        await twin.says("link")
    chat.replies(twin.platform)
    await twin.says(f"link {await code_for(chat, chat.alice)}")
    assert "too many wrong codes" in chat.private(twin)
    await chat.wait("1h")
    await link(chat, chat.alice, twin)
    assert people(chat) == 1


async def test_either_side_can_cancel(chat, twin):
    await twin.says(f"link {await code_for(chat, chat.alice)}")
    await chat.alice.clicks(chat.private(chat.alice), "Cancel")
    assert "cancelled" in chat.private(chat.alice)
    await twin.says("link confirm")
    assert ["cancelled" in reply for reply in chat.replies(twin.platform)] == [False, True, False]
    assert people(chat) == 2


def test_the_merge_covers_tables_that_it_has_never_heard_of():
    tables = MetaData()

    def table(name, *rest):
        return Table(name, tables, Column("owner", Integer, ForeignKey("people.id")), *rest)

    Table("people", tables, Column("id", Integer, primary_key=True))
    cases = {
        table("plain", Column("size", Integer)): [(1, 1), (1, 1), (1, 2), (3, 1)],
        table("numbered", Column("number", Integer), UniqueConstraint("owner", "number")): [
            (1, 1),
            (1, 2),
            (1, 3),
            (3, 1),
        ],
        table("paired", Column("day", Integer), UniqueConstraint("owner", "day")): [(1, 1), (1, 2), (3, 1)],
        table("single", Column("size", Integer), UniqueConstraint("owner")): [(1, 1), (3, 1)],
    }
    with create_engine("sqlite://").begin() as connection:
        tables.create_all(connection)
        for each in cases:
            rows = [(1, 1), (2, 2), (3, 1)] + [(2, 1)] * (each.name != "single")
            connection.execute(each.insert().values(rows))
        move_rows(connection, tables, kept=1, absorbed=2)
        assert {each: sorted(connection.execute(each.select())) for each in cases} == cases


async def test_linked_accounts_share_one_limit_on_turns(chat, twin):
    await link(chat, chat.alice, twin)
    await chat.restart(turns_per_minute=1)
    await chat.alice.says("@Alex hello")
    assert "Noted." in chat.reply()
    await twin.says("hello")
    assert "MINUTEBOOK_TURNS_PER_MINUTE" in chat.reply(twin.platform)
