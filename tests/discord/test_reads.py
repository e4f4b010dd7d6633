"""Who is who, who can read what, and what was missed: all without the gateway."""

import pytest
from discord import Permissions
from simcord.enums import ChannelType

from minutebook.bot.events import APPROVE, AccountChanged
from minutebook.bot.ports.platform import Place, Rejected
from minutebook.bot.reply import Reply
from minutebook.storage.records.places import Role, Visibility


async def readers(platform, channel):
    info = await platform.channel(channel)
    return info.visibility, {member.name for member in info.members}


@pytest.mark.parametrize(
    ("permission", "role"),
    [
        ("administrator", Role.ADMIN),
        ("manage_guild", Role.ADMIN),
        ("manage_messages", Role.TRUSTED),
        ("moderate_members", Role.TRUSTED),
        ("kick_members", Role.TRUSTED),
        ("ban_members", Role.TRUSTED),
        ("mention_everyone", Role.MEMBER),
    ],
)
async def test_standing_follows_a_roles_permissions(world, platform, permission, role):
    group = world.role("Team", **{permission: True})
    member = await platform.member(world.general, world.join("Kim", group))
    assert (member.role, member.groups) == (role, (group,))


async def test_the_owner_is_an_admin_and_a_bot_is_only_a_bot(world, platform):
    helper = world.join("Helper", world.role("Bots", administrator=True), bot=True)
    assert (await platform.member(world.general, world.owner)).role is Role.ADMIN
    assert (await platform.member(world.general, helper)).role is Role.BOT
    assert await platform.member(world.general, "12345") is None
    assert await platform.member(world.general, "@me") is None
    assert platform.installation == f"discord:{world.bot}"


async def test_what_everyone_or_one_channel_grants_makes_no_moderator(world, platform):
    world.grant(world.everyone, Permissions(view_channel=True, manage_messages=True).value)
    world.overwrite(world.general, world.sam, manage_messages=True)
    assert (await platform.member(world.general, world.sam)).role is Role.MEMBER


async def test_a_demotion_shows_at_once(world, platform):
    assert (await platform.member(world.general, world.bob)).role is Role.TRUSTED
    world.grant(world.moderators, 0)
    assert (await platform.member(world.general, world.bob)).role is Role.MEMBER


async def test_a_public_channel_lists_its_admins_and_moderators(world, platform):
    assert await readers(platform, world.general) == (Visibility.PUBLIC, {"Olga", "Alice", "Bob"})
    assert (await platform.channel(world.general)).workspace == str(world.guild.id)


async def test_a_private_channel_lists_all_who_can_read_it(world, platform):
    leads = world.channel("leads", only=[world.moderators, world.sam, world.bot_role])
    world.overwrite(leads, world.bob, view_channel=False)
    world.join("Kim")
    assert await readers(platform, leads) == (Visibility.PRIVATE, {"Olga", "Alice", "Sam"})
    assert await platform.channel(world.channel("hidden", only=[world.alice])) is None


async def test_a_channel_that_shuts_out_one_role_is_private(world, platform):
    clients = world.role("Clients")
    world.join("Kim", clients)
    world.overwrite(world.general, clients, view_channel=False)
    assert await readers(platform, world.general) == (Visibility.PRIVATE, {"Olga", "Alice", "Bob", "Sam"})


async def test_a_private_thread_is_read_by_its_members_and_those_who_manage_threads(world, platform):
    world.join("Kim", world.role("Keepers", manage_threads=True))
    thread = world.private_thread(world.general, world.sam, world.bot)
    assert await readers(platform, thread) == (Visibility.PRIVATE, {"Olga", "Kim", "Sam"})
    assert await platform.channel(world.private_thread(world.general, world.sam)) is None


async def test_the_bots_channels_are_those_it_can_see(world, platform):
    forum = world.channel("ideas", kind=ChannelType.FORUM)
    secret = world.private_thread(world.general, world.sam, world.bot)
    world.channel("hidden", only=[world.alice])
    world.channel("Category", kind=ChannelType.CATEGORY)
    world.thread(world.general, world.say(world.sam, world.general, "hi"))
    assert set(await platform.channels()) == {world.general, forum, secret}


async def test_a_large_servers_members_are_listed_once_and_followed(server, world, start, platform, inbox):
    for number in range(1000):
        world.state.add_member(world.guild.id, world.state.make_user(f"Visitor {number}").id)
    last = world.join("Zoe", world.moderators)
    assert "Zoe" in (await readers(platform, world.general))[1]
    listings = server.requests.count(f"GET /guilds/{world.guild.id}/members")
    await inbox.next(AccountChanged, account=last)
    world.state.remove_member_role(world.guild.id, int(last), int(world.moderators))
    await inbox.next(AccountChanged, account=last)
    assert "Zoe" not in (await readers(platform, world.general))[1]
    assert server.requests.count(f"GET /guilds/{world.guild.id}/members") == listings == 2


async def test_history_pages_through_channels_and_archived_threads_but_not_private_ones(world, platform):
    old = world.thread(world.general, world.say(world.alice, world.general, "long ago"))
    secret = world.private_thread(world.general, world.sam, world.bot)
    since = world.time.now()
    sent = [world.say(world.sam, room, "hi") for _ in range(105) for room in (world.general, old)]
    hidden = world.say(world.sam, secret, "psst")
    world.close_thread(old)
    for _ in range(100):
        world.close_thread(world.state.create_thread(int(world.general), "x", 1, broadcast=False).id)
    assert [said.id for said in await platform.history(world.general, since, [])] == sent
    assert [said.id for said in await platform.history(secret, since, [])] == [hidden]


async def test_history_that_is_closed_to_the_bot_is_not_taken_for_silence(world, platform):
    world.overwrite(world.general, world.bot_role, read_message_history=False)
    with pytest.raises(Rejected, match="Read Message History"):
        await platform.history(world.general, world.time.now(), [])


async def test_a_forum_post_is_a_thread_of_its_forum(world, platform):
    forum, since = world.channel("ideas", kind=ChannelType.FORUM), world.time.now()
    post = world.forum_post(forum, world.sam, "A logo?")
    world.say(world.alice, post, "Yes")
    await platform.post(Place(forum, post), Reply("Noted", card=True), "answer")
    missed = await platform.history(forum, since, [])
    assert [(said.channel, said.thread, said.text) for said in missed] == [
        (forum, None, "A logo?"),
        (forum, post, "Yes"),
    ]
    assert [said.text for said in await platform.thread(Place(forum, post), 9)] == ["A logo?", "Yes", "Noted"]


async def test_every_voter_is_counted(world, platform):
    card = await platform.post(Place(world.general), Reply("P1"), "card")
    voters = {world.join(f"Visitor {number}") for number in range(120)}
    for voter in (*voters, world.bot):
        world.react(voter, card, APPROVE)
    assert (await platform.reactions(Place(world.general), card))[APPROVE] == voters


async def test_a_mention_too_large_to_be_an_id_is_not_looked_up(server, world, platform):
    since, number = world.time.now(), "9" * 20
    world.say(world.sam, world.general, f"see <#{number}> and <@{number}>")
    assert [said.text for said in await platform.history(world.general, since, [])] == ["see #unknown and @unknown"]
    assert not [request for request in server.requests if number in request]
