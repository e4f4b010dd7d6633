from urllib.parse import parse_qs, urlsplit

import pytest
from discord import Permissions
from discord.gateway import DiscordWebSocket
from discord.http import Route

from minutebook.adapters.discord.permissions import NEEDED, union
from minutebook.adapters.discord.setup import check
from tests.kit.discord.rules import CONTENT, MEMBERS


def test_without_a_stand_in_the_library_has_no_host_to_reach():
    assert (urlsplit(Route.BASE).hostname, DiscordWebSocket.DEFAULT_GATEWAY.host) == (None, None)


async def test_the_invite_link_asks_for_all_that_the_check_wants(server, world):
    link = parse_qs(urlsplit((await check(server.token)).invite_link).query)
    assert link["client_id"] == [str(world.state.application_id)]
    assert link["scope"] == ["bot applications.commands"]
    world.grant(world.everyone, 0)
    world.grant(world.bot_role, int(link["permissions"][0]))
    checked = await check(server.token)
    assert (checked.name, checked.problems, checked.notes) == ("Alex", (), ())
    assert all(request.startswith("GET ") for request in server.requests)


@pytest.mark.parametrize(("flags", "name"), [(MEMBERS, "Message Content"), (CONTENT, "Server Members")])
async def test_a_missing_intent_is_named_with_its_page(server, world, flags, name):
    server.rules.flags = flags
    [problem] = (await check(server.token)).problems
    assert f"{name} Intent" in problem
    assert f"/{world.state.application_id}/bot" in problem


async def test_each_missing_permission_is_named(server, world):
    world.grant(world.everyone, 0)
    world.grant(world.bot_role, Permissions(view_channel=True, send_messages=True, read_message_history=True).value)
    [problem] = (await check(server.token)).problems
    assert "In Acme, the bot lacks Send Messages in Threads, Create Public Threads. Grant" in problem


async def test_a_bot_that_may_not_attach_files_is_only_told_what_it_misses(server, world):
    world.grant(world.everyone, 0)
    world.grant(world.bot_role, union(NEEDED.values()))
    checked = await check(server.token)
    assert (checked.problems, ["Attach Files" in note for note in checked.notes]) == ((), [True])


async def test_a_read_only_channel_or_no_server_is_only_a_note(server, world):
    world.overwrite(world.general, world.everyone, send_messages=False)
    world.channel("hidden", only=[world.alice])
    checked = await check(server.token)
    assert checked.problems == ()
    assert ["#general of Acme, the bot lacks Send Messages." in note for note in checked.notes] == [True]
    world.state.remove_guild(world.guild.id)
    assert checked.invite_link in (await check(server.token)).notes[0]


async def test_a_bad_token_is_a_problem_and_not_an_error(server):
    checked = await check("not.the.token")
    assert ["DISCORD_TOKEN" in problem for problem in checked.problems] == [True]
    assert checked.invite_link == ""
