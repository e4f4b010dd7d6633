"""Encrypted rooms on a real Synapse, with people whose clients encrypt."""

from datetime import UTC, datetime

import pytest

from minutebook.adapters.matrix import keys
from minutebook.bot.events import ChannelChanged, Edited, Invited, Said
from minutebook.bot.ports.platform import File, Place, Rejected, Unavailable
from minutebook.bot.reply import Reply


@pytest.fixture
async def alice(world):
    return await world.person("Alice", encrypting=True)


@pytest.fixture
async def room(world, alice, bot):
    room = await alice.create_room(bot, encrypted=True)
    await bot.join(room)
    return room


async def bodies(reader, room, sender):
    return [shown["body"] for shown in (await reader.sees(room, sender)).values()]


async def test_a_file_of_the_bots_is_encrypted_with_its_name(world, bot, alice, inbox, room):
    from nio.crypto import decrypt_attachment

    since = datetime.now(UTC)
    async with world.listening(bot, inbox) as platform:
        await platform.attach(Place(room), File("secret.html", "text/html", b"<p>secret</p>"), "report")
        assert await platform.has_attached(Place(room), "secret.html", "report", since)
    [shown] = (await alice.sees(room, bot)).values()
    file = shown["file"]
    sealed = await alice.download(file["url"])
    assert decrypt_attachment(sealed, file["key"]["k"], file["hashes"]["sha256"], file["iv"]) == b"<p>secret</p>"
    assert (shown["body"], "url" in shown) == ("secret.html", False)
    assert "secret" not in str([sealed, await alice.stored(room)])


async def test_talk_edits_and_files_cross_a_restart_and_the_server_reads_none(world, bot, alice, inbox, room):
    async with world.listening(bot, inbox) as platform:
        question = await alice.say(room, "secret question", to=[bot])
        assert (await inbox.next(Said, text="secret question")).addressed
        thread = Place(room, question)
        answer = await platform.post(thread, Reply("secret draft"), "answer")
    await alice.edit(room, question, "secret change")
    await alice.attach(room, "secret.csv", b"a,b\n")
    async with world.listening(bot, inbox) as platform:
        await inbox.next(Edited, text="secret change")
        [file] = (await inbox.next(Said)).attachments
        assert await platform.download(file, 4) == b"a,b\n"
        [longest, *_] = platform.parts(Reply("secret 😀 " * 3000))
        await platform.edit(thread, answer, longest)
        await platform.edit(thread, answer, Reply("secret answer"))
        assert [said.text for said in await platform.thread(thread, 5)] == ["secret change", "secret answer"]
        await platform.whisper(thread, alice.id, Reply("secret aside"))
    [direct] = await alice.invitations()
    await alice.join(direct)
    assert await bodies(alice, room, bot) == ["secret answer"]
    assert await bodies(alice, direct, bot) == ["secret aside"]
    assert "secret " not in str(await alice.stored(room) + await alice.stored(direct))


async def test_a_newcomer_gets_the_key_and_one_who_left_does_not(world, bot, alice, inbox, room):
    bob = await world.person("Bob", encrypting=True)
    async with world.listening(bot, inbox) as platform:
        await platform.post(Place(room), Reply("before"), "before")
        await alice.invite(room, bob)
        await bob.join(room)
        await inbox.next(Said, id=await alice.say(room, "welcome"))
        await platform.post(Place(room), Reply("during"), "during")
        assert await bodies(bob, room, bot) == ["during"]
        await bob.leave(room)
        await inbox.next(Said, id=await alice.say(room, "goodbye"))
        await platform.post(Place(room), Reply("after"), "after")
    assert await bodies(alice, room, bot) == ["before", "during", "after"]
    sent = [event["content"] for event in await alice.stored(room) if event["sender"] == bot.id]
    assert len({content["session_id"] for content in sent if "session_id" in content}) == 3


async def test_a_message_waits_for_its_key_even_across_a_restart(world, bot, alice, inbox, room):
    async with world.listening(bot, inbox):
        world.proxy.held_keys = []
        await alice.say(room, "early")
        await alice.set_state(room, "m.room.name", {"name": "Marker"})
        await inbox.next(ChannelChanged)
        assert inbox.of(Said) == []
    world.proxy.release_keys()
    async with world.listening(bot, inbox):
        await inbox.next(Said, text="early")


async def test_a_key_that_could_not_be_shared_is_shared_before_the_post(world, bot, alice, inbox, room):
    async with world.listening(bot, inbox) as platform:
        world.proxy.fail_next("/sendToDevice/", "server error")
        with pytest.raises(Unavailable):
            await platform.post(Place(room), Reply("hello"), "hello")
        await platform.post(Place(room), Reply("hello"), "hello")
    assert await bodies(alice, room, bot) == ["hello"]


async def test_another_replica_finds_posts_but_leaves_posting_to_the_listener(world, bot, inbox, room):
    other, since = world.platform(bot), datetime.now(UTC)
    await other.open()
    async with world.listening(bot, inbox) as platform:
        message = await platform.post(Place(room), Reply("hello"), "hello")
        assert await other.find(Place(room), "hello", since) == message
        with pytest.raises(Unavailable, match="replica") as raised:
            await other.post(Place(room), Reply("again"), "again")
    assert not raised.value.unsure


@pytest.mark.parametrize("remedy", ["needs the `e2e` extra", "log the bot in again"])
async def test_without_keys_the_bot_says_so_once_and_nothing_else(world, bot, alice, inbox, monkeypatch, remedy):
    async with world.listening(bot, inbox, keys="lost"):
        pass
    monkeypatch.setattr(keys, "installed", lambda: "e2e" not in remedy)
    room = await alice.create_room(bot, encrypted=True)
    async with world.listening(bot, inbox):
        await inbox.next(Invited)
    async with world.listening(bot, inbox) as platform:
        await alice.say(room, "hello?", to=[bot])
        await alice.set_state(room, "m.room.name", {"name": "Marker"})
        await inbox.next(ChannelChanged)
        with pytest.raises(Rejected, match=remedy):
            await platform.post(Place(room), Reply("hello"), "hello")
    [notice] = await bodies(alice, room, bot)
    assert "encrypted" in notice
    assert inbox.of(Said) == []
