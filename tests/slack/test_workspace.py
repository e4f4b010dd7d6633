"""A workspace too large to be read at once under Slack's rate limits."""

import asyncio
from functools import partial

import pytest

from minutebook.adapters.slack import files
from minutebook.adapters.slack.web import Web
from minutebook.bot.events import Attachment, ChannelChanged
from minutebook.bot.ports.platform import Rejected
from minutebook.storage.records.places import Role
from tests.kit.model_server import ModelServer
from tests.kit.slack import Slack
from tests.kit.slack.hurried import MovableClock, hurried
from tests.kit.slack.limits import words


@pytest.fixture
def clock():
    return MovableClock()


@pytest.fixture
async def slack(clock):
    async with Slack(now=clock.seconds, rate_limits=True, retry_seconds=(0.5,) * 20) as server:
        yield server


@pytest.fixture
async def running(slack, clock, tmp_path):
    async with ModelServer() as model:
        yield partial(hurried, slack, model, clock, f"sqlite:///{tmp_path}/db", tmp_path / "repos")


def stored(bot, channel):
    return bot.app.store.read_now(lambda tx: tx.channels.find(external_id=channel))


def seats(bot, channel):
    channel_id = stored(bot, channel).id
    found = bot.app.store.read_now(lambda tx: tx.memberships.in_channel(channel_id))
    return {seat.external_id: (seat.role, seat.groups) for seat in found}


async def test_after_a_gap_whoever_speaks_goes_first_and_the_rest_follow(slack, running, clock, alice):
    bob = slack.add_user("Bob")
    channels = [slack.add_channel(f"c{n}", alice, bob, slack.bot) for n in range(52)]
    async with running() as bot, asyncio.timeout(20):
        await bot.catch_up(40)
        # Among channels that are equally quiet, the newest has the last turn.
        other, last = bot.app.store.read_now(lambda tx: [each.external_id for each in tx.channels.where()])[-2:]
    clock.ahead += 600
    missed = [(each, slack.say(each, alice, f"<@{slack.bot}> hello")) for each in (last, other)]
    slack.leave(last, bob)
    slack.sockets.lose()
    async with running() as bot, asyncio.timeout(20):
        await bot.settle()
        live = slack.say(last, alice, f"<@{slack.bot}> anyone?")
        await bot.settle()
        assert len(slack.posts(last, live)) == len(slack.posts(*missed[0])) == 1
        assert set(seats(bot, last)) == {alice}
        assert stored(bot, other).checked_at is None, "nothing travels to or from a channel that is yet to be read"
        await bot.catch_up(40)
        assert all(stored(bot, each).checked_at for each in channels)
    assert [len(slack.posts(*each)) for each in missed] == [1, 1]
    assert not slack.limited


async def test_channels_share_one_listing_of_people(slack, platform, inbox):
    people = [slack.add_user(f"Person {n}") for n in range(450)]
    channels = [slack.add_channel(f"c{n}", *people[n::9], slack.bot) for n in range(9)]
    slack.calls.clear()
    found = await asyncio.gather(*map(platform.channel, channels))
    assert [len(each.members) for each in found] == [50] * 9
    assert (slack.calls["users.list"], slack.calls["users.info"]) == (3, 0)


async def test_a_change_to_a_group_or_a_person_reads_no_channel(slack, running, alice):
    bob = slack.add_user("Bob")
    secret = slack.add_channel("secret", alice, bob, slack.bot, kind="groups")
    slack.groups["S1"] = {"id": "S1", "handle": "leads", "users": (alice,)}
    async with running() as bot:
        await bot.settle()
        slack.calls.clear()
        slack.set_group("S1", bob)
        await bot.settle()
        slack.change_user(alice, is_restricted=True)
        await bot.settle()
        assert seats(bot, secret) == {alice: (Role.GUEST, ()), bob: (Role.TRUSTED, ("S1",))}
        assert slack.calls == {"usergroups.users.list": 1, "users.info": 1}
        slack.update_group("S1", disabled=True)
        slack.change_user(alice, deleted=True)
        await bot.settle()
        assert seats(bot, secret) == {bob: (Role.TRUSTED, ())}
        assert not slack.calls["conversations.members"]


async def test_a_join_and_a_leave_name_the_person(slack, general, inbox):
    bob = slack.add_user("Bob")
    slack.join(general, bob)
    await inbox.next(ChannelChanged, account=bob, left=False)
    slack.leave(general, bob)
    assert (await inbox.next(ChannelChanged, left=True)).account == bob


@pytest.mark.parametrize("told_late", [False, True])
async def test_a_channel_keeps_its_project_under_a_new_id(slack, running, alice, told_late):
    old = slack.add_channel("secret", alice, slack.bot, kind="groups")
    async with running() as bot:
        slack.say(old, alice, f"<@{slack.bot}> propose We deploy on Tuesdays.")
        await bot.settle()
        before = stored(bot, old)
        if told_late:
            slack.subscribed.discard("channel_id_changed")
        new = slack.change_id(old)
        if told_late:
            slack.say(new, alice, "We have guests now.")
            await bot.settle()
            slack.subscribed.add("channel_id_changed")
            slack.emit({"type": "channel_id_changed", "old_channel_id": old, "new_channel_id": new})
        await bot.settle()
        asked = slack.say(new, alice, f"<@{slack.bot}> why P1")
        await bot.settle()
        assert (stored(bot, new).id, stored(bot, new).side_id) == (before.id, before.side_id)
        assert "Tuesdays" in words(slack.posts(new, asked)[0])


@pytest.mark.parametrize("slacks_own", [True, False])
async def test_a_redirected_download_shows_the_token_to_slack_alone(slack, monkeypatch, slacks_own):
    web = Web(*slack.settings)
    async with Slack() as origin:
        [file], [moved] = (each.upload("notes.txt", b"notes")["files"] for each in (slack, origin))
        slack.redirects[file["id"]] = moved["url_private"]
        if slacks_own:
            monkeypatch.setattr(web, "trusts", lambda address: address.startswith((slack.url, origin.url)))
        download = files.download(web, Attachment(name="notes.txt", size=5, source=file["url_private"]), 100)
        [result] = await asyncio.gather(download, return_exceptions=True)
        await web.close()
    assert result == b"notes" if slacks_own else isinstance(result, Rejected)
    assert origin.downloads == [f"Bearer {slack.bot_token}" if slacks_own else None]


async def test_a_download_that_is_redirected_for_ever_is_given_up(slack, platform, inbox):
    [file] = slack.upload("notes.txt", b"notes")["files"]
    slack.redirects[file["id"]] = file["url_private"]
    with pytest.raises(Rejected, match="redirects"):
        await platform.download(Attachment(name="notes.txt", size=5, source=file["url_private"]), 100)
