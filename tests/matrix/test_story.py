"""The whole bot on a real Synapse."""

import asyncio
import re
from datetime import timedelta

import pytest

from minutebook.bot.events import APPROVE, NUMBERS, REJECT
from minutebook.bot.rules.sessions import LONGEST_STREAK
from tests.matrix.team import Team


@pytest.fixture
def team(world, bot, tmp_path):
    return Team(world, bot, tmp_path)


def under(posts, thread):
    return [shown["body"] for shown in posts.values() if shown["thread"] == thread]


@pytest.mark.parametrize("encrypted", [False, True])
async def test_from_invitation_to_digest_with_a_restart_midway(team, bot, encrypted):
    team.model.answers = {"When do": "Nothing is settled yet.", "ping": "Saying @room pings Bob and Alice."}
    async with team.running():
        await team.gather(encrypted=encrypted)
        alice, bob, room = team.alice, team.bob, team.room
        question = await alice.say(room, "When do we deploy?", to=[bot])
        await team.reads("Nothing is settled yet.", thread=question)
        await alice.say(room, "!propose We deploy on Tuesdays.", thread=question)
        card = await team.reads("We deploy on Tuesdays.", thread=question)
        await team.app.settle()

    await bob.react(room, card, APPROVE)
    missed = await alice.say(room, "What is a room ping?", to=[bot])
    async with team.running():
        await team.reads("pings Bob", thread=missed)
        assert await team.reads("approved by Bob. Commit") == card
        asked = await bob.say(room, "!question: Who tells @room about it?")
        await team.reads("Q1", thread=asked)
        team.clock.ahead = timedelta(days=4)
        digest = await team.reads("digest for", thread=None)
        await team.app.settle()
        posts = await team.posts()

    assert len(team.model.prompts) == 2
    assert "about it?" in posts[digest]["body"]
    assert (await alice.pings() | await bob.pings()).isdisjoint(posts)
    assert not any(shown["m.mentions"] for shown in posts.values())
    [commit] = [text for text in team.git("log", "--all", "-z", "--format=%B").split("\0") if "r1" in text]
    assert "Bob" in commit
    assert "We deploy on Tuesdays." in team.git("log", "--all", "-p")
    assert ("Tuesdays" in str(await alice.stored(room))) is not encrypted


@pytest.mark.needs("chasing", "choices")
@pytest.mark.parametrize("encrypted", [False, True])
async def test_a_request_a_confirmation_and_a_choice(team, bot, encrypted):
    async with team.running():
        await team.gather(encrypted=encrypted)
        alice, bob, room = team.alice, team.bob, team.room
        await alice.say(room, "!propose policy approvers Alice Bob", naming=[alice, bob])
        policy = await team.reads("P1")
        await team.app.settle()
        await bob.react(room, policy, "👍🏽")
        direct = await team.accepts(bob)
        there = {"room": direct, "reader": bob}
        confirmation = await team.reads("Do you approve P1", **there)
        await team.offers(confirmation, APPROVE, **there)
        assert "Not agreed yet" in (await team.posts())[policy]["body"]
        await team.app.settle()
        await bob.react(direct, confirmation, APPROVE)
        assert await team.reads("approved by Bob. Commit") == policy

        await alice.say(room, "!propose We deploy on Tuesdays.\nwhy: support is in")
        card = await team.reads("We deploy on Tuesdays.")
        request = await team.reads("support is in", **there)
        await team.offers(request, APPROVE, REJECT, **there)
        assert request in await bob.notified()

        await alice.say(room, "!choose: Which CI? options: Buildkite; CircleCI; Jenkins")
        choice = await team.reads("Q1 · a choice")
        await team.offers(choice, *NUMBERS[:3])
        await alice.react(room, choice, NUMBERS[1])
        second_thoughts = await bob.react(room, choice, NUMBERS[2])
        await team.reads("Jenkins · 1 tick (Bob)")
        await team.app.settle()

    await bob.react(direct, request, APPROVE)
    await bob.redact(room, second_thoughts)
    # Some clients leave out the variation selector.
    await bob.react(room, choice, "2\u20e3")
    async with team.running():
        assert await team.reads("P2 · agreed", **there) == request
        await team.reads("is agreed, in r3: We deploy on Tuesdays.", room=await team.accepts(alice))
        await team.reads("CircleCI · 2 ticks (Alice and Bob)")
        await team.reads("Jenkins · 0 ticks")
        await alice.say(room, "!close Q1")
        assert await team.reads("went to review as P3") == choice
        await team.offers(choice)
        await team.reads("review P3", **there)
        await team.app.settle()
        assert await team.reads("support is in\n\nProposed by Alice, approved by Bob") == card

    assert await bob.invitations() == []
    told = [shown["body"] for shown in (await bob.sees(direct, bot)).values()]
    assert [sum(words in body for body in told) for words in ("support is in", "already agreed")] == [1, 0]
    assert ("Tuesdays" in str(await bob.stored(direct))) is not encrypted


async def test_two_threads_at_once_stay_apart(team, bot):
    slow = asyncio.Future()
    team.model.answers = {"apples": slow, "boats": "Boats float.", "pears": "Pears too."}
    async with team.running():
        await team.gather()
        alice, room = team.alice, team.room
        older = await team.bob.say(room, "An older thread")
        first = await alice.say(room, "Do apples grow?", to=[bot])
        await team.bob.say(room, "What of boats?", to=[bot], thread=older)
        await team.reads("Boats float.", thread=older)
        slow.set_result("Apples grow.")
        await team.reads("Apples grow.", thread=first)
        await alice.say(room, "And pears?", thread=first)
        await team.reads("Pears too.", thread=first)
    assert len(under(await team.posts(), None)) == 1
    assert ("apples" in team.model.prompts[-1], "boats" in team.model.prompts[-1]) == (True, False)


async def test_repeats_a_lost_answer_and_a_deaf_connection_change_nothing(team, bot):
    proxy = team.world.proxy
    team.model.answers = {"Hello": "Hello, Alice."}
    async with team.running(poll_seconds=0.4):
        await team.gather()
        proxy.deaf = True
        proxy.fail_next("/send/", "answer lost")
        question = await team.alice.say(team.room, "Hello?", to=[bot])

        async def unhealthy():
            return not team.platform.healthy

        await team.alice.until(unhealthy)
        proxy.deaf = False
        await team.reads("Hello, Alice.", thread=question)
        proposal = await team.alice.say(team.room, "!propose We meet daily.")
        await team.reads("P1", thread=proposal)
        await team.app.settle()
    proxy.repeat_messages()
    async with team.running():
        await team.quiet()
        assert team.platform.healthy
    posts = await team.posts()
    assert (len(under(posts, question)), len(under(posts, proposal)), len(team.model.prompts)) == (1, 1, 1)


async def test_a_direct_room_is_answered_inline_and_a_preview_is_no_question(team, bot):
    team.model.answers = {"example": "See https://example.org/b"}
    async with team.running():
        await team.gather(encrypted=True)
        direct = await team.alice.create_room(bot, is_direct=True, encrypted=True)
        question = await team.alice.say(direct, "What is https://example.org/a about?")
        await team.reads("See https://example.org/b", room=direct, thread=None)
        await team.alice.edit(direct, question, "What is https://example.org/a about?", previews=[])
        await team.quiet()
    assert len(team.model.prompts) == 1


async def test_an_exchange_with_another_bot_stops_by_itself(team, bot):
    team.model.answers = {"Discuss": "Gladly.", "Beep": "Boop.", "back": "Welcome back."}
    async with team.running():
        await team.gather()
        other, room = team.bob, team.room
        thread = await team.alice.say(room, "Discuss.", to=[bot, other])
        await team.reads("Gladly.")
        answered = 0
        while (count := len(under(await team.posts(), thread))) > answered:
            assert count <= LONGEST_STREAK + 2
            answered = count
            await other.say(room, "Beep", to=[bot], thread=thread)
            await team.quiet()
        await team.alice.say(room, "I am back.", to=[bot], thread=thread)
        await team.reads("Welcome back.", thread=thread)


async def test_long_code_arrives_whole_and_the_model_approves_nothing(team, bot):
    lines = [f"{'    ' * (n % 3)}value_{n} = '{'x' * 100}'" for n in range(300)]
    code = "\n".join(lines)
    team.model.answers = {"code": f"Here:\n\n```python\n{code}\n```\n\nDone.", "decision": "!approve P1"}
    async with team.running():
        await team.gather()
        alice, room = team.alice, team.room
        thread = await alice.say(room, "The code, please.", to=[bot])
        await team.reads("Done.", thread=thread)
        card = await team.reads("P1", thread=await alice.say(room, "!propose We meet daily."))
        await team.reads("!approve P1", thread=await alice.say(room, "Keep that decision.", to=[bot]))
        await team.quiet()
    posts = await team.posts()
    parts = under(posts, thread)
    assert [part.count("```") for part in parts] == [2, 2]
    assert re.findall(r" *value_.*", "\n".join(parts)) == lines
    assert "Not agreed yet" in posts[card]["body"]
    assert APPROVE in str([event for event in await alice.stored(room) if event["type"] == "m.reaction"])


async def test_a_status_line_a_vote_in_chinese_and_an_answer_past_the_limit(team, bot):
    endless = "\n\n".join(f"Paragraph {number}. " + "word " * 3000 for number in range(7))
    team.model.answers = {"Kafka": "We might.", "everything": endless}
    async with team.running():
        await team.gather()
        alice, room = team.alice, team.room
        card = await team.reads("P1", thread=await alice.say(room, "!propose Switch to Kafka."))
        await team.reads("P1 is not agreed", thread=await alice.say(room, "Do we use Kafka?", to=[bot]))
        await team.bob.say(room, "!批准 P1")
        assert await team.reads("approved by Bob. Commit") == card
        thread = await alice.say(room, "Tell me everything.", to=[bot])
        await team.reads("!more", thread=thread)
        assert len(under(await team.posts(), thread)) == 5
        await alice.say(room, "!more", thread=thread)
        await team.reads("Paragraph 6.", thread=thread)
