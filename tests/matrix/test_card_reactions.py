"""A card's ✅ and ❌, when the server limits the bot's rate."""

import pytest

from minutebook.bot.events import APPROVE, NUMBERS, REJECT, Reacted, Said
from minutebook.bot.ports.platform import Place
from minutebook.bot.reply import Button, Reply
from tests.matrix.team import Team

OPEN = Reply("P1", (Button("Approve", "approve P1"), Button("Reject", "reject P1")), card=True)
CLOSED = Reply("P1 is approved.", card=True)
BOTH = [APPROVE, REJECT]


@pytest.fixture
async def place(alice, bot):
    room = await alice.create_room(bot)
    await bot.join(room)
    return Place(room)


async def offered(reader, room, sender):
    """Someone's reactions, by message."""
    found = {}
    for event in await reader.stored(room):
        if event["type"] == "m.reaction" and event["sender"] == sender.id and event["content"]:
            relation = event["content"]["m.relates_to"]
            found.setdefault(relation["event_id"], []).append(relation["key"])
    return found


async def comes_to(reader, room, sender, expected):
    async def look():
        return await offered(reader, room, sender) == expected

    assert await reader.until(look)


async def test_five_cards_get_their_reactions_and_a_closed_one_loses_them(world, bot, tmp_path):
    team = Team(world, bot, tmp_path)
    async with team.running():
        await team.gather()
        alice, room, cards = team.alice, team.room, []
        for topic in ("Deploy on Tuesdays", "Use Postgres", "Lunch is at noon", "Logs are JSON", "Pair on reviews"):
            world.proxy.limited = "/m.reaction/" if cards[2:] else None
            cards.append(await team.reads(topic, thread=await alice.say(room, f"!propose {topic}")))
            await team.app.settle()
        assert cards[-1] not in await offered(alice, room, bot)
        world.proxy.limited = None
        await comes_to(alice, room, bot, dict.fromkeys(cards, BOTH))
        await team.bob.react(room, cards[0], APPROVE)
        await team.reads("approved by Bob")
        await comes_to(alice, room, bot, dict.fromkeys(cards[1:], BOTH))
    assert await offered(alice, room, team.bob) == {cards[0]: [APPROVE]}


async def test_reactions_still_to_add_or_remove_outlast_a_restart(world, bot, alice, inbox, place):
    async with world.listening(bot, inbox) as platform:
        closed = await platform.post(place, OPEN, "closed")
        world.proxy.allowance = 2
        await platform.edit(place, closed, CLOSED)
        world.proxy.allowance = 1
        waiting = await platform.post(place, OPEN, "waiting")
    await platform.close()
    assert list(await offered(alice, place.channel, bot)) == [closed]
    world.proxy.allowance = None
    async with world.listening(bot, inbox):
        await comes_to(alice, place.channel, bot, {waiting: BOTH})


async def test_a_card_closed_or_deleted_meanwhile_gets_none(world, bot, alice, place):
    platform, replica = world.platform(bot), world.platform(bot)
    for each in (platform, replica):
        await each.open()
    world.proxy.limited = "/m.reaction/"
    cards = [await platform.post(place, OPEN, f"card-{number}") for number in range(3)]
    await replica.edit(place, cards[0], CLOSED)
    await alice.redact(place.channel, cards[1])
    world.proxy.limited = None
    await comes_to(alice, place.channel, bot, {cards[2]: BOTH})


@pytest.mark.parametrize("deleted", [False, True])
async def test_a_card_that_ends_just_as_its_reactions_are_sent_loses_them(world, bot, alice, place, deleted):
    platform, replica = world.platform(bot), world.platform(bot)
    for each in (platform, replica):
        await each.open()
    world.proxy.limited = "/m.reaction/"
    first, second = [await platform.post(place, OPEN, f"card-{number}") for number in range(2)]
    world.proxy.before_next(
        "/m.reaction/", lambda: alice.redact(place.channel, first) if deleted else replica.edit(place, first, CLOSED)
    )
    world.proxy.limited = None
    await comes_to(alice, place.channel, bot, {second: BOTH})


async def test_a_card_that_is_open_again_has_them_again(world, bot, alice, place):
    platform = world.platform(bot)
    await platform.open()
    card = await platform.post(place, OPEN, "card")
    await platform.edit(place, card, CLOSED)
    assert await offered(alice, place.channel, bot) == {}
    await platform.edit(place, card, OPEN)
    assert await offered(alice, place.channel, bot) == {card: BOTH}


async def test_a_vote_says_whose_post_it_is_on_and_is_dated_by_the_posts_clock(world, bot, alice, inbox, place):
    async with world.listening(bot, inbox) as platform:
        card, talk = await platform.post(place, OPEN, "card"), await alice.say(place.channel, "Lunch?")
        for message in (card, talk):
            await alice.react(place.channel, message, APPROVE)
        on_card, on_talk = [await inbox.next(Reacted, message=message) for message in (card, talk)]
        assert (on_card.on_own, on_talk.on_own) == (True, False)
        assert await platform.posted_at(place, card) < (await inbox.next(Said, id=talk)).at < on_card.at


async def test_ten_options_get_their_numbers_in_order_past_the_limit_and_lose_them(world, bot, alice, place):
    platform = world.platform(bot)
    await platform.open()
    world.proxy.allowance = 6
    card = await platform.post(place, Reply("Q1", card=True, reactions=NUMBERS), "card")
    assert await offered(alice, place.channel, bot) == {card: list(NUMBERS[:5])}
    world.proxy.allowance = None
    await comes_to(alice, place.channel, bot, {card: list(NUMBERS)})
    world.proxy.allowance = 4
    await platform.edit(place, card, Reply("Q1 is closed.", card=True))
    world.proxy.allowance = None
    await comes_to(alice, place.channel, bot, {})


async def test_a_list_of_proposals_gets_none(world, bot, alice, place):
    platform = world.platform(bot)
    await platform.open()
    buttons = (Button("Approve P1", "approve P1"), Button("Approve P2", "approve P2"))
    await platform.post(place, Reply("P1 and P2 wait.", buttons, card=True), "reminder")
    await platform.post(place, Reply("Digest: P1 waits.", buttons[:1]), "digest")
    assert await offered(alice, place.channel, bot) == {}


async def test_an_open_card_does_not_wait_for_a_closed_choice_to_be_cleared(world, bot, alice, place):
    platform = world.platform(bot)
    await platform.open()
    choice = await platform.post(place, Reply("Q1", card=True, reactions=NUMBERS[:3]), "choice")
    world.proxy.limited = "/redact/"
    await platform.edit(place, choice, Reply("Q1 is closed.", card=True))
    winner = await platform.post(place, OPEN, "winner")
    await comes_to(alice, place.channel, bot, {choice: list(NUMBERS[:3]), winner: BOTH})
