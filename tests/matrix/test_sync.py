"""Following a real Synapse through invitations, stops and faults."""

import pytest

from minutebook.bot.events import APPROVE, REJECT, ChannelChanged, Deleted, Edited, Invited, Reacted, Said
from minutebook.bot.ports.platform import Place
from minutebook.bot.reply import Button, Reply
from minutebook.storage.records.places import Role, Visibility


@pytest.fixture
async def room(alice, bot):
    room = await alice.create_room(bot)
    await bot.join(room)
    return room


async def test_nothing_from_before_joining_is_delivered(world, bot, alice, inbox, room):
    await alice.say(room, "!propose from before the first start")
    async with world.listening(bot, inbox):
        other = await alice.create_room()
        await alice.say(other, "!propose from before the invitation")
    await alice.invite(other, bot)
    before = await alice.say(other, "!propose from before joining")
    world.proxy.fail_next("/join", "server error")
    async with world.listening(bot, inbox, poll_seconds=0.5) as platform:
        invited = await inbox.next(Invited)
        await inbox.next(Said, id=await alice.say(other, "after"))
        history = await platform.history(other, invited.at.replace(year=2000), [])
        assert (await platform.member(other, alice.id)).role is Role.ADMIN
    assert (invited.channel, invited.inviter) == (other, alice.id)
    assert [said.text for said in inbox.of(Said)] == [said.text for said in history] == ["after"]
    assert before in await bot.sees(other, alice)


async def test_a_direct_room_starts_with_its_invitation_and_ends_with_a_third(world, bot, alice, inbox):
    direct = await alice.create_room(bot, is_direct=True)
    await alice.say(direct, "sent with the invitation")
    async with world.listening(bot, inbox) as platform:
        await inbox.next(Said, text="sent with the invitation")
        assert (await platform.channel(direct)).visibility is Visibility.DIRECT
        await alice.invite(direct, await world.person("Bob"))
        await inbox.next(Said, id=await alice.say(direct, "hello Bob"))
        assert isinstance(inbox.events[-2], ChannelChanged)
        assert (await platform.channel(direct)).visibility is Visibility.PRIVATE


async def test_a_gap_longer_than_one_sync_is_filled_in_order(world, bot, alice, inbox, room):
    async with world.listening(bot, inbox):
        card = await alice.say(room, "card")
        reaction = await alice.react(room, card, APPROVE)
        await inbox.next(Reacted)
    await alice.redact(room, reaction)
    missed = [await alice.say(room, str(number)) for number in range(55)]
    async with world.listening(bot, inbox):
        await inbox.next(Said, id=missed[-1])
    _, _, taken_back, *rest = inbox.deliveries
    assert (taken_back.message, taken_back.sender, taken_back.removed) == (card, alice.id, True)
    assert [said.id for said in rest] == missed


async def test_a_failure_to_store_loses_nothing(world, bot, alice, inbox, room):
    async with world.listening(bot, inbox):
        inbox.failures = 1
        await inbox.next(Said, id=await alice.say(room, "hello"))
    assert inbox.failures == 0


async def test_a_token_that_the_server_does_not_know_is_replaced(world, bot, alice, inbox, room):
    inbox.notes["sync"] = "from-another-server"
    async with world.listening(bot, inbox):
        await inbox.next(Said, id=await alice.say(room, "hello"))


async def test_only_a_messages_author_edits_it_and_can_take_the_edit_back(world, bot, alice, inbox, room):
    bob = await world.person("Bob")
    await alice.invite(room, bob)
    await bob.join(room)
    async with world.listening(bot, inbox) as platform:
        message = await alice.say(room, "Monday")
        edit = await alice.edit(room, message, "Tuesday")
        await bob.edit(room, message, "Never")
        await inbox.next(Said, id=await alice.say(room, "done"))
        assert [said.text for said in await platform.thread(Place(room, message), 5)] == ["Tuesday"]
        await alice.redact(room, edit)
        await inbox.next(Edited, text="Monday")
    assert [event.text for event in inbox.of(Edited, Deleted)] == ["Tuesday", "Monday"]


async def test_a_reply_from_a_client_without_threads_finds_its_thread(world, bot, alice, inbox, room):
    async with world.listening(bot, inbox) as platform:
        question = await alice.say(room, "question")
        answer = await platform.post(Place(room, question), Reply("answer"), "answer")
        digest = await platform.post(Place(room), Reply("digest"), "digest")
        for parent, expected in (
            (answer, (question, True)),
            (digest, (digest, True)),
            (question, (None, False)),
        ):
            said = await inbox.next(Said, id=await alice.say(room, "why?", reply_to=parent))
            assert (said.thread, said.addressed) == expected
            assert said.reply_to.id == parent


async def test_a_replica_that_does_not_listen_posts_and_whispers(world, bot, alice, room):
    first, second = world.platform(bot), world.platform(bot)
    for platform in (first, second):
        await platform.open()
        await platform.whisper(Place(room), alice.id, Reply("Psst"))
    [direct] = await alice.invitations()
    assert len(await bot.sees(direct, bot)) == 2

    card = Reply("P1", (Button("Approve", "approve P1"), Button("Reject", "reject P1")), card=True)
    message = await first.post(Place(room), Reply("Thinking"), "card")
    assert await second.post(Place(room), Reply("Thinking"), "card") == message
    for _ in range(2):
        await second.edit(Place(room), message, card)
    reactions = [event for event in await alice.stored(room) if event["type"] == "m.reaction"]
    assert [event["content"]["m.relates_to"]["key"] for event in reactions] == [APPROVE, REJECT]
    assert await first.reactions(Place(room), message) == {APPROVE: set(), REJECT: set()}
    assert (first.can_stream(Place(room)), second.can_stream(Place(room))) == (True, False)

    await first.delete(Place(room), message)
    assert "P1" not in str([event["content"].get("body") for event in await alice.stored(room)])


async def test_a_reply_to_an_impossible_event_id_does_not_stop_the_sync(world, bot, alice, inbox, room):
    async with world.listening(bot, inbox):
        odd = await alice.say(room, "a reply to nothing", reply_to="$" + "é" * 10_000)
        await inbox.next(Said, id=await alice.say(room, "after"))
    assert odd in [said.id for said in inbox.of(Said)]
