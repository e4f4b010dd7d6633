"""What is particular to Slack. The shared behaviour is in tests/contracts."""

import pytest
from structlog.testing import capture_logs

from minutebook.adapters.slack.messages import moment
from minutebook.adapters.slack.mrkdwn import render
from minutebook.adapters.slack.platform import SlackPlatform
from minutebook.bot.events import AccountChanged, Command, Said
from minutebook.bot.ports.platform import Place, Unavailable
from minutebook.bot.reply import Button, Reply
from minutebook.storage.records.places import Role, Visibility
from tests.contracts.inbox import listening


@pytest.mark.parametrize(
    ("markdown", "mrkdwn"),
    [
        ("# Title\n\n**a** *b* ~~c~~ `d<`", "*Title*\n\n*a* _b_ ~c~ `d&lt;`"),
        ("- a\n  - b\n\n3. c", "• a\n    • b\n\n3. c"),
        ("> [docs](https://example.org/?a=1&b=2)", "> <https://example.org/?a=1&amp;b=2|docs>"),
        ("|a|b|\n|-|-|\n|long|x|", "```\na     b\n----  -\nlong  x\n```"),
    ],
)
def test_markdown_becomes_mrkdwn(markdown, mrkdwn):
    assert render(markdown) == mrkdwn


async def test_an_event_is_acknowledged_only_once_stored(slack, general, alice, inbox):
    inbox.failures = 2
    slack.say(general, alice, "hello")
    await slack.until(lambda: not slack.sockets.unacknowledged)
    assert [said.text for said in inbox.events] == ["hello"]


async def test_a_burst_keeps_its_order_past_a_name_that_must_be_looked_up(slack, general, alice, inbox):
    texts = [f"<@{slack.bot}> ask <@{slack.add_user(f'New {n}')}>" if n % 50 == 0 else f"{n}" for n in range(300)]
    sent = [slack.say(general, alice, text) for text in texts]
    await slack.until(lambda: not slack.sockets.unacknowledged)
    # On a busy machine an acknowledgement can be late, and Slack then sends that event again.
    assert list(dict.fromkeys(said.id for said in inbox.deliveries)) == sent


async def test_a_deaf_socket_is_logged_and_replaced(slack, general, alice):
    platform = SlackPlatform(*slack.settings, ping_seconds=0.3)
    async with listening(platform) as inbox:
        with capture_logs() as logs:
            slack.sockets.deafen()
            slack.say(general, alice, "anyone?")
            await slack.until(lambda: not platform.healthy)
            await inbox.next(Said, text="anyone?")
        assert "slack_socket_deaf" in [entry["event"] for entry in logs]
        assert inbox.connections > 1


async def test_a_recycled_socket_loses_no_command(slack, general, alice, inbox):
    slack.sockets.recycle()
    slack.command(general, alice, "/minutebook")
    assert (await inbox.next(Command)).text == "help"
    await slack.until(lambda: len(slack.sockets.open) == 2)
    for text in ("one on", "each socket"):
        slack.say(general, alice, text)
    await slack.until(lambda: not slack.sockets.unacknowledged)
    assert inbox.connections == 1, "there was no gap to catch up on"


async def test_a_plain_turn_costs_one_call(slack, platform, general, alice, inbox):
    await platform.member(general, alice)
    slack.calls.clear()
    question = slack.say(general, alice, f"<@{slack.bot}> hello")
    await inbox.next(Said)
    await platform.member(general, alice)
    await platform.post(Place(general, question), Reply("Hello"), "answer")
    await slack.until(lambda: not slack.sockets.unacknowledged)
    assert (slack.calls, len(inbox.deliveries)) == ({"chat.postMessage": 1}, 1)


async def test_both_forms_end_as_a_command(slack, general, alice, inbox):
    slack.command(general, alice, "/propose")
    await slack.until(lambda: slack.forms)
    slack.submit(alice, "Ship it")
    assert (await inbox.next(Command, text="propose Ship it")).thread is None
    message = slack.say(general, alice, "R&amp;D moves")
    slack.shortcut(general, message, alice)
    await slack.until(lambda: slack.forms)
    slack.submit(alice, slack.forms[alice]["blocks"][0]["element"]["initial_value"])
    assert (await inbox.next(Command, text="propose R&D moves")).thread == message


async def test_the_forms_other_fields_become_labelled_lines(slack, general, alice, inbox):
    slack.command(general, alice, "/propose")
    await slack.until(lambda: slack.forms)
    slack.submit(alice, "Ship it", why="It is ready.\nNobody waits.", paths="src/*.py, lib/*", until="5 January")
    typed = "propose Ship it\nwhy: It is ready.\n  Nobody waits.\npaths: src/*.py, lib/*\nuntil: 5 January"
    assert (await inbox.next(Command)).text == typed


async def test_a_whisper_reaches_a_channel_without_the_bot(slack, platform, alice, inbox):
    elsewhere = slack.add_channel("elsewhere", alice)
    slack.command(elsewhere, alice, "/pack")
    await platform.whisper(Place(elsewhere), alice, Reply("one"), (await inbox.next(Command)).token)
    await platform.whisper(Place(elsewhere), alice, Reply("two"))
    assert [told["text"] for told in slack.whispers[alice] + slack.posts(slack.direct(alice))] == [
        "one",
        "two",
    ]


async def test_outsiders_are_guests_and_a_crowd_is_listed_at_once(slack, platform, inbox):
    outsider = slack.add_user("Eve", team_id="T9", is_admin=True)
    crowd = [slack.add_user(f"Person {n}") for n in range(30)]
    slack.scopes.remove("usergroups:read")
    slack.calls.clear()
    channel = await platform.channel(slack.add_channel("shared", outsider, *crowd, slack.bot, is_ext_shared=True))
    assert channel.visibility is Visibility.PRIVATE
    assert [member.role for member in channel.members] == [Role.GUEST] + [Role.TRUSTED] * 30
    assert (slack.calls["users.list"], slack.calls["users.info"]) == (1, 1)


async def test_changes_of_role_and_group_are_seen(slack, platform, general, alice, inbox):
    await platform.member(general, alice)
    slack.change_user(alice, is_admin=True)
    slack.set_group("S1", alice)
    await inbox.until(lambda: len(inbox.of(AccountChanged)) == 2)
    member = await platform.member(general, alice)
    assert (member.role, member.groups) == (Role.ADMIN, ("S1",))


async def test_catching_up_reads_only_the_threads_that_moved(slack, platform, general, alice, inbox):
    threads = [slack.say(general, alice, "question") for _ in range(20)]
    since = moment([slack.say(general, alice, "reply", thread) for thread in threads][-1])
    missed = slack.say(general, alice, "missed", threads[3])
    assert [said.id for said in await platform.history(general, since, threads)] == [missed]
    assert (slack.calls["conversations.history"], slack.calls["conversations.replies"]) == (1, 1)


async def test_a_rate_limit_holds_back_only_its_channel(slack, platform, general, alice, inbox):
    slack.fail("chat.postMessage", "rate limit")
    for _ in range(2):
        with pytest.raises(Unavailable, match="limiting"):
            await platform.post(Place(general), Reply("Hello"), "one")
    assert not platform.can_stream(Place(general))
    await platform.post(Place(slack.direct(alice)), Reply("Hello"), "two")
    assert slack.calls["chat.postMessage"] == 2


async def test_a_revoked_token_is_named_and_unhealthy(slack, platform, general, inbox):
    slack.revoked = True
    with pytest.raises(Unavailable, match="SLACK_BOT_TOKEN"):
        await platform.post(Place(general), Reply("Hello"), "hello")
    assert not platform.healthy


async def test_a_file_in_a_shared_channel_is_looked_up(slack, platform, general, alice, inbox):
    [file] = slack.upload("notes.txt", b"notes")["files"]
    slack.say(general, alice, "", files=[{"id": file["id"], "file_access": "check_file_info"}])
    [attachment] = (await inbox.next(Said)).attachments
    assert (attachment.name, await platform.download(attachment, 100)) == ("notes.txt", b"notes")


async def test_a_press_on_a_whisper_knows_its_thread(slack, platform, general, alice, inbox):
    question = slack.say(general, alice, "approve")
    await platform.whisper(Place(general, question), alice, Reply("Which?", (Button("P1", "approve P1"),)))
    slack.press(general, slack.whispers[alice][0], alice, "P1")
    press = await inbox.next(Command)
    assert (press.text, press.thread, press.message) == ("approve P1", question, None)


async def test_a_post_that_hangs_has_an_unknown_fate(slack, general):
    platform = SlackPlatform(*slack.settings, timeout_seconds=0.1)
    slack.fail("chat.postMessage", "hang")
    with pytest.raises(Unavailable) as failure:
        await platform.post(Place(general), Reply("Hello"), "hello")
    await platform.close()
    assert failure.value.unsure
