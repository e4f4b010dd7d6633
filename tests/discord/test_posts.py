"""Posting, from a replica that has no gateway."""

import pytest
from simcord.enums import ChannelType

from minutebook.bot.events import APPROVE
from minutebook.bot.ports.platform import CannotAttach, File, Gone, Place, Rejected, Unavailable
from minutebook.bot.reply import Button, Reply
from tests.kit.discord.server import POST
from tests.kit.discord.world import buttons_of


@pytest.fixture
def asked(world):
    return Place(world.general, world.ask(world.alice, world.general, "When do **we** deploy?\nToday?"))


async def test_an_answer_opens_a_thread_named_for_the_question(server, world, platform, asked):
    await platform.post(asked, Reply("On Tuesdays"), "one")
    await platform.post(asked, Reply("At noon"), "two")
    assert world.state.get_thread(int(asked.thread)).name == "When do we deploy?"
    assert (world.texts(asked.thread), world.texts(world.general)) == (["On Tuesdays", "At noon"], [])
    assert server.gateway.identifies == 0


@pytest.mark.parametrize("text", ["", "x" * 1900, "```\ncode\n```", "🙂" * 200, "---"])
async def test_any_message_can_name_a_thread(world, platform, text):
    question = world.ask(world.alice, world.general, text)
    await platform.post(Place(world.general, question), Reply("Yes"), "answer")
    assert world.texts(question) == ["Yes"]


async def test_a_thread_that_another_replica_just_opened_is_used(server, world, platform, asked):
    def open_it_first(method, path, *rest, answer=server.rules.answer):
        if path.endswith("/threads"):
            world.thread(world.general, asked.thread)
        return answer(method, path, *rest)

    server.rules.answer = open_it_first
    await platform.post(asked, Reply("On Tuesdays"), "answer")
    assert world.texts(asked.thread) == ["On Tuesdays"]


@pytest.mark.parametrize("permission", ["create_public_threads", "send_messages_in_threads"])
async def test_without_threads_the_answer_is_a_silent_reply(world, start, asked, permission):
    world.overwrite(world.general, world.bot_role, **{permission: False})
    since = world.time.now()
    message = await (await start()).post(asked, Reply("On Tuesdays"), "answer")
    [reply] = world.posts(world.general)
    assert reply.reference["message_id"] == asked.thread
    assert not reply.allowed_mentions.replied_user

    await (await start()).edit(asked, message, Reply("On Mondays"))
    later = await start()
    assert world.texts(world.general) == ["On Mondays"]
    assert await later.find(asked, "answer", since) == message
    assert later.permalink(asked, message).endswith(f"/{world.guild.id}/{world.general}/{message}")


async def test_a_deleted_question_gets_no_answer_in_the_channel(world, platform, asked):
    world.delete(asked.thread)
    with pytest.raises(Gone):
        await platform.post(asked, Reply("On Tuesdays"), "answer")
    assert world.posts(world.general) == []


async def test_a_card_in_an_archived_thread_is_still_updated(world, platform, asked):
    card = await platform.post(asked, Reply("Waiting"), "card")
    world.close_thread(asked.thread)
    await platform.edit(asked, card, Reply("Approved"))
    assert world.texts(asked.thread) == ["Approved"]


async def test_a_locked_thread_is_left_alone(world, platform, asked):
    card = await platform.post(asked, Reply("Waiting"), "card")
    world.close_thread(asked.thread, locked=True)
    with pytest.raises(Rejected, match="locked"):
        await platform.post(asked, Reply("More"), "more")
    with pytest.raises(Rejected):
        await platform.edit(asked, card, Reply("Approved"))
    assert (world.texts(asked.thread), world.texts(world.general)) == (["Waiting"], [])


async def test_a_quick_repeat_is_stopped_by_its_nonce(world, start, asked):
    ids = {await (await start()).post(asked, Reply("Once"), "answer") for _ in range(2)}
    assert [str(post.id) for post in world.posts(asked.thread)] == list(ids)


async def test_a_post_is_found_a_month_and_many_messages_later(server, world, start, asked):
    since = world.time.now()
    server.fail(f"POST /channels/{world.thread(world.general, asked.thread)}/messages", 502, done=True)
    with pytest.raises(Unavailable) as failure:
        await (await start()).post(asked, Reply("```\ncode\n```"), "answer")
    assert failure.value.unsure
    [post] = world.posts(asked.thread)
    for _ in range(150):
        world.say(world.sam, asked.thread, post.content)
    world.time.advance(30 * 86400)
    world.close_thread(asked.thread)
    await (await start()).edit(asked, str(post.id), Reply("Changed"))
    assert await (await start()).find(asked, "answer", since) == str(post.id)


async def test_a_look_up_that_cannot_see_history_does_not_say_missing(world, platform):
    since, room = world.time.now(), Place(world.general)
    await platform.post(room, Reply("Digest"), "digest")
    world.overwrite(world.general, world.bot_role, read_message_history=False)
    with pytest.raises(Rejected, match="Read Message History"):
        await platform.find(room, "digest", since)


async def test_a_post_to_a_forum_starts_a_forum_post(world, start):
    forum, since = Place(world.channel("ideas", kind=ChannelType.FORUM)), world.time.now()
    message = await (await start()).post(forum, Reply("**Digest**\n\nTwo wait"), "digest")
    assert world.state.get_thread(int(message)).name == "Digest"
    assert await (await start()).find(forum, "digest", since) == message
    await (await start()).edit(forum, message, Reply("One waits"))
    world.react(world.bob, message, APPROVE)
    assert world.texts(message) == ["One waits"]
    assert (await (await start()).reactions(forum, message))[APPROVE] == {world.bob}


async def test_a_file_that_cannot_go_says_why(server, world, platform, asked):
    file, forum = (
        File("report.html", "text/html", b"<p>Tuesdays"),
        Place(world.channel("ideas", kind=ChannelType.FORUM)),
    )
    await platform.attach(forum, file, "forum")
    assert await platform.has_attached(forum, file.name, "forum", world.time.now())
    world.overwrite(world.general, world.bot_role, attach_files=False)
    with pytest.raises(CannotAttach, match="Attach Files under Server Settings"):
        await platform.attach(asked, file, "report")
    server.rules.upload_bytes = 5
    with pytest.raises(CannotAttach, match="larger"):
        await platform.attach(forum, file, "large")
    assert world.posts(asked.thread) == world.posts(world.general) == []


async def test_any_buttons_fit(world, platform):
    buttons = tuple(Button("A long label " * 10, "approve " + "9" * 82) for _ in range(7))
    await platform.post(Place(world.general), Reply("", buttons), "card")
    assert len(buttons_of(world.posts(world.general)[0])) == 7


async def test_a_long_rate_limit_goes_back_to_the_outbox_and_stops_streaming(server, world, platform):
    room = Place(world.general)
    server.fail(POST, 429, retry_after=20)
    with pytest.raises(Unavailable) as failure:
        await platform.post(room, Reply("Hello"), "hello")
    assert (failure.value.retry_seconds, failure.value.unsure) == (20, False)
    assert not platform.can_stream(room)
    assert platform.can_stream(Place(world.channel("other")))


async def test_streaming_stops_before_the_limit_is_used_up(server, world, platform):
    room = Place(world.general)
    for remaining, streams in ((4, True), (2, False)):
        server.headers = {
            "X-RateLimit-Limit": "5",
            "X-RateLimit-Remaining": str(remaining),
            "X-RateLimit-Reset-After": "25",
        }
        await platform.post(room, Reply("Hello"), f"hello:{remaining}")
        assert platform.can_stream(room) is streams


async def test_a_whisper_is_not_repeated_after_a_server_error(server, world, platform):
    server.fail(POST, 500, done=True)
    with pytest.raises(Unavailable):
        await platform.whisper(Place(world.general), world.sam, Reply("No"))
    assert len(world.whispers(world.sam)) == 1


async def test_a_whisper_never_falls_back_to_the_channel(server, world, platform):
    server.rules.closed_to_direct.add(world.sam)
    with pytest.raises(Rejected, match="direct messages"):
        await platform.whisper(Place(world.general), world.sam, Reply("No"))
    assert world.posts(world.general) == []


async def test_a_revoked_token_is_named_and_not_shown(server, world, platform):
    old, server.token = server.token, "another"
    with pytest.raises(Unavailable, match="DISCORD_TOKEN") as failure:
        await platform.post(Place(world.general), Reply("Hello"), "hello")
    assert old not in str(failure.value)


async def test_opening_direct_messages_too_fast_is_a_wait_and_not_a_closed_door(server, world, platform):
    opened = await platform.direct(world.bob, world.general)
    server.rules.opening_too_fast = True
    assert await platform.direct(world.bob, world.general) == opened
    with pytest.raises(Unavailable) as failure:
        await platform.direct(world.sam, world.general)
    assert (failure.value.retry_seconds, failure.value.unsure) == (60, False)
