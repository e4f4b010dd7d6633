"""Direct channels that the bot opens."""

import pytest

from minutebook.bot.events import APPROVE, Command, Reacted, Said
from minutebook.bot.ports.platform import OpensDirect, Place, Rejected
from minutebook.bot.reply import Button, Reply
from minutebook.storage.records.places import Visibility


def request(account):
    return Reply("P4 needs your vote", (Button("Approve", "approve P4"),), mentions=(account,), card=True)


async def test_a_direct_channel_is_opened_once_and_is_one_persons(rig):
    assert isinstance(rig.platform, OpensDirect)
    first, bobs, again = [await rig.platform.direct(each, rig.channel) for each in (rig.alice, rig.bob, rig.alice)]
    assert first == again != bobs
    info = await rig.platform.channel(first)
    assert (info.visibility, [member.id for member in info.members]) == (Visibility.DIRECT, [rig.alice])


async def test_the_channel_that_the_person_opened_is_used(rig):
    theirs = await rig.direct()
    assert await rig.platform.direct(rig.alice, rig.channel) == theirs


async def test_a_request_there_is_found_answered_and_updated(rig, inbox):
    since = rig.now()
    place = Place(await rig.platform.direct(rig.alice, rig.channel))
    card = await rig.platform.post(place, request(rig.alice), "request")
    assert await rig.platform.find(place, "request", since) == card
    await rig.accept(place.channel)
    await rig.react(place, card, APPROVE)
    vote = await inbox.next(Reacted)
    assert (vote.channel, vote.message, vote.on_own) == (place.channel, card, True)
    assert (await rig.platform.reactions(place, card))[APPROVE] == {rig.alice}
    if rig.platform.capabilities.buttons:
        await rig.press(place, card, "Approve")
        press = await inbox.next(Command)
        assert (press.channel, press.message, press.text) == (place.channel, card, "approve P4")
    said = await inbox.next(Said, id=await rig.say(place, "Done"))
    assert said.key in [event.key for event in await rig.platform.history(place.channel, since, [])]
    await rig.platform.edit(place, card, Reply("P4 is approved", card=True))
    assert [("approved" in shown.text, shown.buttons) for shown in await rig.posts(place)] == [(True, ())]


async def test_someone_who_cannot_be_written_to_is_rejected(rig, room, inbox, needs):
    needs("closed directs")
    await rig.close_direct(await rig.platform.direct(rig.bob, rig.channel))
    await inbox.next(Said, id=await rig.say(room, "By now the bot has heard."))
    with pytest.raises(Rejected):
        await rig.platform.post(Place(await rig.platform.direct(rig.bob, rig.channel)), request(rig.bob), "request")
