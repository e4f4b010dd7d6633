"""What the core asks about channels, people, the past and files."""

import pytest

from minutebook.bot.events import APPROVE, REJECT, Reacted, Said
from minutebook.bot.ports.platform import Place, Rejected
from minutebook.bot.reply import Reply
from minutebook.storage.records.places import Role, Visibility

CSV = "name,city\nZoë,Köln\n".encode()


async def test_a_channel_lists_its_people_without_the_bot(rig):
    channel = await rig.platform.channel(rig.channel)
    assert channel.name
    assert channel.visibility is not Visibility.DIRECT
    people = {rig.alice, rig.bob}
    listed = {member.id for member in channel.members if member.role is not Role.BOT}
    assert listed <= people
    for account in people - listed:
        assert channel.visibility is Visibility.PUBLIC
        assert (await rig.platform.member(rig.channel, account)).role is Role.MEMBER


async def test_a_direct_message_has_one_reader(rig, inbox):
    direct = await rig.direct()
    await rig.say(Place(direct), "hello")
    await inbox.next(Said)
    channel = await rig.platform.channel(direct)
    assert channel.visibility is Visibility.DIRECT
    assert [member.id for member in channel.members] == [rig.alice]


async def test_a_member_has_a_name(rig):
    bob = await rig.platform.member(rig.channel, rig.bob)
    assert (bob.id, bob.name.lower()) == (rig.bob, "bob")
    assert bob.role is not Role.BOT


async def test_a_thread_is_its_first_message_and_its_last_few(rig, inbox, thread):
    await rig.platform.post(thread, Reply("one"), "one")
    await rig.say(thread, "two")
    await rig.platform.post(thread, Reply("three"), "three")
    await inbox.next(Said, id=await rig.say(thread, "four", by=rig.bob))
    read = await rig.platform.thread(thread, 2)
    assert [(said.text, said.own) for said in read] == [
        ("When do we deploy?", False),
        ("three", True),
        ("four", False),
    ]
    assert len(await rig.platform.thread(thread, 50)) == 5


async def test_history_holds_what_others_said_under_the_live_keys(rig, inbox, room, thread, needs):
    needs("history")
    await rig.platform.post(thread, Reply("On Tuesdays"), "answer")
    await rig.say(thread, "before")
    since = rig.now()
    await rig.say(thread, "under an old thread")
    fresh = await rig.say(room, "at the top", to_bot=True)
    await rig.platform.post(Place(rig.channel, fresh), Reply("mine"), "mine")
    await inbox.next(Said, id=await rig.say(Place(rig.channel, fresh), "under a new thread", by=rig.bob))
    history = await rig.platform.history(rig.channel, since, [thread.thread])
    missed = [event for event in history if isinstance(event, Said)]
    assert [said.text for said in missed] == ["under an old thread", "at the top", "under a new thread"]

    def gist(said):
        return said.key, said.id, said.channel, said.thread, said.sender, said.addressed

    assert list(map(gist, missed)) == list(map(gist, inbox.of(Said)[-3:]))
    assert not await rig.platform.history(rig.channel, rig.now(), [thread.thread])


async def test_reactions_are_read_as_they_stand(rig, inbox, thread):
    card = await rig.platform.post(thread, Reply("P1", card=True), "card")
    await rig.react(thread, card, "🎉")
    await rig.react(thread, card, REJECT)
    await rig.react(thread, card, APPROVE)
    await rig.react(thread, card, REJECT, removed=True)
    await inbox.next(Reacted, removed=True)
    votes = await rig.platform.reactions(thread, card)
    assert {emoji: who for emoji, who in votes.items() if who} == {APPROVE: {rig.alice}}


async def test_a_file_is_downloaded_unless_too_large(rig, inbox, room, needs):
    needs("attachments")
    await rig.attach(room, "people.csv", CSV)
    [attachment] = (await inbox.next(Said)).attachments
    assert (attachment.name, attachment.size) == ("people.csv", len(CSV))
    assert await rig.platform.download(attachment, len(CSV)) == CSV
    with pytest.raises(Rejected):
        await rig.platform.download(attachment, len(CSV) - 1)


async def test_a_document_arrives_byte_for_byte(rig, inbox, room, needs):
    needs("attachments")
    data = b"%PDF-1.7\r\n" + bytes(range(256)) * 2000
    await rig.attach(room, "minutes.pdf", data)
    [attachment] = (await inbox.next(Said)).attachments
    assert attachment.name == "minutes.pdf"
    assert await rig.platform.download(attachment, 20_000_000) == data


@pytest.mark.parametrize("name", ["people.csv", "people.html"])
async def test_a_sign_in_page_is_never_taken_for_the_file(rig, inbox, room, needs, name):
    needs("attachments", "sign-in page")
    await rig.attach(room, name, CSV)
    [attachment] = (await inbox.next(Said)).attachments
    rig.refuse_downloads()
    with pytest.raises(Rejected):
        await rig.platform.download(attachment, 1_000_000)


async def test_channels_and_direct_messages_are_listed(rig, inbox):
    direct = await rig.direct()
    await rig.say(Place(direct), "hello")
    await inbox.next(Said)
    assert {rig.channel, direct} <= set(await rig.platform.channels())
