"""Connections that drop, go deaf or are refused."""

import pytest
from simcord.backend.serializers import guild_create_payload
from structlog.testing import capture_logs

from minutebook.adapters.discord import gateway, listener
from minutebook.adapters.discord.platform import DiscordPlatform
from minutebook.bot.events import Command, Invited, Said
from minutebook.bot.ports.platform import Place, Rejected, Unavailable
from minutebook.bot.reply import Reply
from tests.contracts.inbox import RecordingInbox, listening
from tests.kit.discord.rules import CONTENT, MEMBERS


@pytest.mark.parametrize("how", ["dropped", "asked"])
async def test_a_resumed_session_replays_what_was_missed(server, world, inbox, how):
    await inbox.next(Said, id=world.say(world.sam, world.general, "before"))
    if how == "dropped":
        server.gateway.drop(resumable=True)
    else:
        server.gateway.ask_to_reconnect()
    world.say(world.sam, world.general, "during")
    await inbox.next(Said, text="during")
    assert [event.text for event in inbox.deliveries if isinstance(event, Said)] == ["before", "during"]
    assert (server.gateway.identifies, server.gateway.resumes, inbox.connections) == (1, 1, 1)


@pytest.mark.slow
async def test_a_quiet_connection_is_kept_and_a_deaf_one_replaced(server, world, platform, monkeypatch):
    monkeypatch.setattr(gateway, "SILENCE_SECONDS", 0.6)
    server.gateway.heartbeat_ms = 50
    async with listening(platform) as inbox:
        await server.until(lambda: server.gateway.heartbeats > 15)
        assert (server.gateway.identifies, server.gateway.resumes, platform.healthy) == (1, 0, True)

        health = []
        server.gateway.deafen()
        question = world.ask(world.alice, world.general, "Hello?")
        with capture_logs() as logs:
            await server.until(lambda: health.append(platform.healthy) or server.gateway.resumes)
        await inbox.next(Said, id=question)
        assert (health[-1], platform.healthy) == (False, True)
        assert "discord.gateway_deaf" in [entry["event"] for entry in logs]


async def test_a_gateway_that_is_down_is_tried_until_it_answers(server, world, platform):
    server.gateway.refusals = 2
    async with listening(platform) as inbox:
        server.gateway.refusals = 4
        server.gateway.drop(resumable=True)
        await inbox.until(lambda: inbox.connections == 2)
        await inbox.next(Said, id=world.say(world.sam, world.general, "back"))


@pytest.mark.parametrize("flags", [MEMBERS, CONTENT])
async def test_a_refused_intent_is_named_and_posting_goes_on(server, world, platform, flags):
    server.rules.flags = flags
    with pytest.raises(Rejected, match="Message Content Intent and Server Members Intent"):
        await platform.listen(RecordingInbox())
    await platform.post(Place(world.general), Reply("Digest"), "digest")
    assert (platform.healthy, world.texts(world.general)) == (False, ["Digest"])


@pytest.mark.parametrize("token", ["wrong", "", "two\nlines", "smart“quote"])
async def test_a_bad_token_is_a_wrong_setting(server, token):
    with pytest.raises(Rejected, match="DISCORD_TOKEN"):
        await DiscordPlatform(token).open()


async def test_signing_in_can_be_tried_again(server, world):
    platform = server.platform()
    server.fail("GET /users/@me", 503)
    with pytest.raises(Unavailable):
        await platform.open()
    async with listening(platform):
        assert platform.installation == f"discord:{world.bot}"


async def test_events_wait_in_order_for_an_inbox_that_fails(world, inbox, monkeypatch):
    monkeypatch.setattr(listener, "PAUSES", (0, 0))
    failures = [OSError("No space left on device")] * 9

    async def full_disk(*events, receive=inbox.receive, **notes):
        if failures:
            raise failures.pop()
        await receive(*events, **notes)

    inbox.receive = full_disk
    world.say(world.sam, world.general, "one")
    world.slash(world.sam, world.general, "minutebook", "two")
    await inbox.next(Said, id=world.say(world.sam, world.general, "three"))
    assert [event.text for event in inbox.of(Said, Command)] == ["one", "two", "three"]


async def test_an_event_that_cannot_be_read_holds_up_no_other(server, world, inbox, monkeypatch):
    monkeypatch.setattr(listener, "PAUSES", (0, 0))
    for event in ("MESSAGE_CREATE", "INTERACTION_CREATE"):
        server.gateway.emit(event, {"unexpected": True})
    direct = world.direct(world.sam)
    server.fail(f"GET /channels/{direct}", 500, times=9)
    world.say(world.sam, direct, "stuck")
    world.say(world.sam, world.general, "next")
    assert (await inbox.next(Said)).text == "next"
    await inbox.until(lambda: inbox.connections == 2)


async def test_an_event_that_the_inbox_keeps_refusing_is_left_to_catching_up(world, inbox, monkeypatch):
    monkeypatch.setattr(listener, "PAUSES", (0, 0))
    await inbox.next(Invited)
    inbox.failures = 2
    world.say(world.sam, world.general, "refused")
    world.say(world.sam, world.general, "next")
    assert (await inbox.next(Said)).text == "next"
    await inbox.until(lambda: inbox.connections == 2)


async def test_a_server_that_comes_back_is_caught_up(server, world, inbox):
    server.gateway.emit("GUILD_DELETE", {"id": str(world.guild.id), "unavailable": True})
    server.gateway.emit("GUILD_CREATE", guild_create_payload(world.state, world.guild))
    await inbox.next(Said, id=world.say(world.sam, world.general, "back"))
    assert inbox.connections == 2
