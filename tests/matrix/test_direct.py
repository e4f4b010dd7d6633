"""Direct rooms that the bot opens unasked."""

from datetime import timedelta

import pytest

from minutebook.adapters.matrix import rooms
from minutebook.bot.ports.platform import Place, Rejected, Unavailable
from minutebook.bot.reply import Reply


@pytest.fixture
async def room(alice, bot):
    made = await alice.create_room(bot)
    await bot.join(made)
    return made


@pytest.fixture
async def platform(world, bot):
    made = world.platform(bot)
    await made.open()
    return made


async def test_a_lost_answer_and_a_restart_make_no_second_room(world, bot, alice, room, platform):
    world.proxy.fail_next("/createRoom", "answer lost")
    with pytest.raises(Unavailable):
        await platform.direct(alice.id, room)
    restarted = world.platform(bot)
    await restarted.open()
    assert [await restarted.direct(alice.id, room)] == await alice.invitations()


async def test_a_room_whose_invitation_was_never_sent_is_used(bot, alice, room, platform):
    stray = await bot.create_room(creation_content={"minutebook.direct_with": alice.id})
    assert [await platform.direct(alice.id, room)] == [stray] == await alice.invitations()


async def test_the_invitation_notifies_and_then_each_post_but_no_edit(alice, room, platform):
    place = Place(await platform.direct(alice.id, room))
    assert len(await alice.until(alice.notified)) == 1
    await alice.join(place.channel)
    first = await platform.post(place, Reply("P1 waits", mentions=(alice.id,), card=True), "first")
    before = await alice.notified()
    await platform.edit(place, first, Reply("P1 is approved", mentions=(alice.id,), card=True))
    second = await platform.post(place, Reply("P2 waits"), "second")
    assert (first in before, await alice.notified() - before) == (True, {second})


async def test_someone_who_declined_is_not_invited_again_until_they_write(bot, alice, room, platform):
    declined = await platform.direct(alice.id, room)
    await alice.leave(declined)
    with pytest.raises(Rejected, match="declined"):
        await platform.direct(alice.id, room)
    with pytest.raises(Rejected, match="declined"):
        await platform.post(Place(declined), Reply("P1 waits"), "request")
    assert await alice.invitations() == []
    await platform.whisper(Place(room), alice.id, Reply("The answer that you asked for"))
    assert [await platform.direct(alice.id, room)] == await alice.invitations()


async def test_an_invitation_long_unanswered_counts_as_closed(alice, room, platform, monkeypatch):
    direct = await platform.direct(alice.id, room)
    monkeypatch.setattr(rooms, "INVITATION_PATIENCE", timedelta(seconds=-1))
    with pytest.raises(Rejected, match="yet to accept"):
        await platform.direct(alice.id, room)
    await alice.join(direct)
    assert await platform.direct(alice.id, room) == direct


async def test_a_matter_from_an_encrypted_room_stays_encrypted_and_is_read_on_accepting(world, bot, inbox):
    kim = await world.person("Kim", encrypting=True)
    plain, secret = await kim.create_room(bot), await kim.create_room(bot, encrypted=True)
    for each in (plain, secret):
        await bot.join(each)
    replica = world.platform(bot)
    await replica.open()
    async with world.listening(bot, inbox) as platform:
        in_the_clear = await platform.direct(kim.id, plain)
        direct = await replica.direct(kim.id, secret)
        assert in_the_clear != direct == await platform.direct(kim.id, secret)
        card = await platform.post(Place(direct), Reply("secret request"), "request")
        await platform.edit(Place(direct), card, Reply("secret request, amended"))
    await kim.join(direct)
    assert [shown["body"] for shown in (await kim.sees(direct, bot)).values()] == ["secret request, amended"]
    assert "secret request" not in str(await kim.stored(direct))
