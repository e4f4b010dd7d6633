"""What people did on Slack while the bot could not hear is handled once, and in order."""

from datetime import timedelta

import pytest


async def test_what_was_missed_is_handled_once_and_in_order(team):
    """Afterwards Slack sends it all again, late and backwards."""
    thread = await team.ask(team.alice, "one")
    proposal, card = await team.propose("We deploy on Tuesdays.")
    team.slack.page_size = 2
    async with team.down() as missed:
        for word in ("two", "three", "four"):
            team.mention(team.alice, word, thread)
        fresh = team.mention(team.carol, "five")
        team.react(card, team.bob)
    await team.redeliver(reversed(missed))

    assert team.texts(thread) == ["Re: one", "Re: two", "Re: three", "Re: four"]
    assert team.texts(fresh) == ["Re: five"]
    assert len(team.model.requests) == 5
    [_, news] = team.texts(proposal)
    assert "P1 is approved by Bob" in news


async def test_a_reply_under_an_old_thread_is_found(team):
    async with team.down("1s"):
        old = team.slack.say(team.general, team.bob, "long ago")
    await team.wait("20d")
    async with team.down():
        team.mention(team.alice, "still", old)

    assert team.texts(old) == ["Re: still"]


async def test_nothing_from_before_the_first_start_is_answered(team):
    team.clock.advance(timedelta(seconds=-30))
    team.slack.sockets.deafen()
    before = team.mention(team.alice, "early")
    team.lose_events()
    team.clock.advance(timedelta(seconds=30))
    async with team.down():
        pass

    assert team.texts(before) == []
    assert team.texts() == []


async def test_an_objection_that_was_lifted_no_longer_blocks(team):
    _, card = await team.propose("We deploy on Tuesdays.")
    team.react(card, team.carol, "x")
    team.react(card, team.bob)
    await team.settle()
    assert team.revision == 0
    async with team.down():
        team.react(card, team.carol, "x", removed=True)

    assert team.revision == 1


async def test_an_objection_is_lifted_even_if_it_was_still_in_the_inbox(team):
    thread, card = await team.propose("We deploy on Tuesdays.")
    await team.app.stop(0)
    team.react(card, team.carol, "x")
    await team.settle()
    async with team.down():
        team.react(card, team.carol, "x", removed=True)
        team.mention(team.bob, "approve P1", thread)

    assert team.revision == 1


async def test_an_objection_of_unknown_time_comes_before_an_approval(team):
    thread, card = await team.propose("We deploy on Tuesdays.")
    async with team.down():
        team.react(card, team.carol, "x")
        team.mention(team.bob, "approve P1", thread)

    assert team.revision == 0
    assert "Carol objects" in team.texts(thread)[0]


async def test_a_vote_counts_on_a_card_that_was_never_recorded(team):
    team.slack.fail("chat.postMessage", "answer lost")
    thread, card = await team.propose("We deploy on Tuesdays.")
    async with team.down():
        team.react(card, team.bob)

    assert team.revision == 1
    assert len(team.texts(thread)) == 2


async def test_a_message_edited_in_the_gap_is_taken_as_it_now_reads(team):
    async with team.down() as missed:
        message = team.mention(team.alice, "propose We deploy on Mondays.")
        team.slack.edit(team.general, message, f"<@{team.slack.bot}> propose We deploy on Tuesdays.")
    await team.redeliver(missed[:2])

    [card] = team.texts(message)
    assert "Tuesdays" in card


async def test_it_introduces_itself_once_where_it_was_invited_meanwhile(team):
    slack = team.slack
    async with team.down() as missed:
        invited = slack.add_channel("secret", team.bob, team.carol, kind="groups")
        slack.join(invited, slack.bot, team.bob)
        question = team.mention(team.bob, "hello", channel=invited)
        # A workspace may hide the notices of who joined.
        unannounced = slack.add_channel("design", team.bob, slack.bot)
    await team.redeliver(missed)
    async with team.down():
        pass

    for channel in (invited, unannounced):
        [introduction] = team.texts(channel=channel)
        assert "Hi, I'm Alex" in introduction
    assert team.texts(question, invited) == ["Re: hello"]
    assert team.texts() == []
    side = team.store.read_now(lambda tx: tx.sides.get(tx.channels.find(external_id=invited).side_id))
    assert team.store.read_now(lambda tx: tx.accounts.get(side.inviter_id)).name == "Bob"


async def test_a_new_direct_message_is_read_from_its_start_even_if_its_last_event_comes_first(team):
    async with team.down() as missed:
        direct = team.slack.direct(team.bob)
        for word in ("one", "two", "three"):
            team.mention(team.bob, word, channel=direct)
        team.slack.fail("users.conversations", "server error")
    await team.redeliver(missed[-1:])
    await team.wait("5s")

    assert [text.split()[1] for text in team.texts(channel=direct)] == ["one", "two", "three"]


async def test_history_that_cannot_be_read_is_admitted_once_and_votes_still_count(team):
    _, card = await team.propose("We deploy on Tuesdays.")
    team.slack.scopes.remove("channels:history")
    async with team.down():
        team.mention(team.alice, "lost")
        team.react(card, team.bob)
    async with team.down():
        pass

    [notice] = team.texts()
    assert "can't read what was said here" in notice
    assert team.revision == 1
    assert team.texts(await team.ask(team.alice, "now")) == ["Re: now"]


async def test_history_that_fails_for_a_while_gives_way_and_is_read_later(team):
    async with team.down():
        missed = team.mention(team.alice, "missed")
        team.slack.fail("conversations.history", *["server error"] * 3)
    live = await team.ask(team.bob, "live")
    await team.wait("5s", times=2)
    assert (team.texts(live), team.texts(missed)) == (["Re: live"], [])
    assert "I'll keep trying" in team.texts()[0]

    await team.wait("55s", times=6)
    assert team.texts(missed) == ["Re: missed"]


async def test_one_broken_message_does_not_spoil_the_history_around_it(team):
    async with team.down():
        team.slack.say(team.general, team.bob, "odd", files=["not a file"])
        question = team.mention(team.alice, "fine")

    assert team.texts(question) == ["Re: fine"]


async def test_a_long_outage_ends_in_one_notice_and_one_digest(team):
    thread, card = await team.propose("We deploy on Tuesdays.")
    await team.propose("We meet on Fridays.")
    answered = await team.ask(team.alice, "before")
    async with team.down("1h"):
        old = [team.mention(team.carol, f"old{number}") for number in range(20)]
        team.react(card, team.bob)
        await team.wait("40d")
        recent = team.mention(team.alice, "recent")

    [notice] = [text for question in old for text in team.texts(question)]
    assert "I was away for a long time" in notice
    assert (team.texts(answered), team.texts(recent)) == (["Re: before"], ["Re: recent"])
    assert ["is approved" in text for text in team.texts(thread)] == [False, True]
    [digest] = team.texts()
    assert "We meet on Fridays." in digest


@pytest.mark.slow
async def test_a_deaf_socket_is_noticed_and_replaced(team, logs):
    async with team.down(ping_seconds=0.8):
        pass
    await team.slack.until(lambda: team.slack.sockets.pings == 2)
    assert team.slack.calls["apps.connections.open"] == 2, "one for each start, and none for being quiet"

    team.slack.sockets.deafen()
    question = team.mention(team.alice, "anyone")
    team.lose_events()
    team.slack.fail("apps.connections.open", "server error")
    await team.until_healthy(False)
    await team.slack.until(lambda: team.texts(question))

    assert "slack_socket_deaf" in [entry["event"] for entry in logs]
    assert team.texts(question) == ["Re: anyone"]
    assert team.platform.healthy


async def test_a_machine_that_slept_reads_the_whole_night(team):
    """On waking, its socket still looks alive."""
    team.slack.sockets.deafen()
    await team.wait("10s")
    question = team.mention(team.alice, "asleep")
    team.lose_events()
    team.clock.advance(timedelta(hours=8))
    await team.app.tick()
    async with team.down():
        pass

    assert team.texts(question) == ["Re: asleep"]


async def passed_and_waiting(team):
    _, card = await team.propose("policy wait 1m")
    team.react(card, team.bob)
    await team.settle()
    thread, card = await team.propose("We deploy on Tuesdays.")
    team.react(card, team.bob)
    await team.settle()
    assert team.revision == 1
    return thread, card


async def test_a_wait_does_not_end_before_the_socket_is_back_and_the_gap_is_read(team):
    thread, _ = await passed_and_waiting(team)
    async with team.down("1h", listen=False):
        team.mention(team.carol, "reject P2 too soon", thread)
    await team.wait("10s")
    await team.listen()
    await team.wait("10s")
    assert team.revision == 1

    await team.ask(team.carol, "approve P2", thread)
    await team.wait("1m")
    assert team.revision == 2


async def test_a_wait_looks_for_an_objection_that_a_deaf_socket_lost(team):
    thread, card = await passed_and_waiting(team)
    await team.wait("55s")
    team.slack.sockets.deafen()
    team.react(card, team.carol, "x")
    team.lose_events()
    team.clock.advance(timedelta(seconds=20))
    await team.app.tick()
    await team.app.settle()

    assert team.revision == 1
    assert "Carol objects" in team.texts(thread)[0]


async def test_a_wait_that_ran_out_in_an_unreadable_gap_starts_over(team):
    await passed_and_waiting(team)
    team.slack.scopes.remove("channels:history")
    async with team.down("1h"):
        pass
    await team.wait("30s")
    assert team.revision == 1

    await team.wait("31s")
    assert team.revision == 2
