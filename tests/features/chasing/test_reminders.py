"""When someone is asked again, and when they are left alone."""

from datetime import UTC, datetime, timedelta
from itertools import pairwise
from zoneinfo import ZoneInfo

import pytest

from minutebook.bot.rules.working_hours import in_working_hours
from tests.backup.test_restore import back_up, restore
from tests.features.chasing.conftest import answer, name_approvers, notice, propose


async def sent_to(person, length):
    """When each notice came, over that long."""
    chat = person.chat
    await chat.wait(length)
    chat.replies()
    return [(await chat.platform.posted_at(each.place, each.id), each) for each in chat.notices(person)]


def when(sent, zone="UTC"):
    return [f"{at.astimezone(ZoneInfo(zone)):%a %d %H:%M}" for at, _ in sent]


@pytest.mark.parametrize(
    ("at", "expected"),
    [("03-01 14:00", "03-01 14:00"), ("03-01 13:59", "03-01 14:00"), ("03-12 22:00", "03-15 13:00")],
)
def test_working_hours_follow_the_clocks(at, expected):
    moment = datetime.fromisoformat(f"2027-{at}").replace(tzinfo=UTC)
    assert f"{in_working_hours(moment, 'America/New_York'):%m-%d %H:%M}" == expected


async def test_one_reminder_and_a_last_one_in_the_persons_own_hours(named):
    chat = named
    await chat.carol.becomes(zone="Asia/Tokyo")
    await propose(chat.alice)
    chat.platform.notices.clear()
    bobs = await sent_to(chat.bob, "31 days")
    assert when(bobs) == ["Wed 03 10:00", "Fri 26 10:00"]
    assert bobs[1][1].versions[0].startswith("Last reminder: P2 waits for you, and expires soon.")
    assert when(await sent_to(chat.carol, "1 minute"), "Asia/Tokyo") == ["Thu 04 09:00", "Mon 29 09:00"]
    assert "has expired" in notice(chat.alice)


async def test_one_message_a_day_holds_all_that_waits(named):
    chat = named
    for text in ("Tabs.", "Spaces.", "Both."):
        await propose(chat.alice, text)
        await chat.wait("1 hour")
    chat.platform.notices.clear()
    sent = await sent_to(chat.bob, "10 days")
    assert all(later - earlier >= timedelta(days=1) for (earlier, _), (later, _) in pairwise(sent))
    assert when(sent) == ["Wed 03 10:00"]
    assert "Reminder: 3 proposals wait for you" in sent[0][1]
    assert sent[0][1].text.count("Reminder") == 1


async def test_nobody_is_reminded_who_has_voted_or_while_it_is_blocked(chat):
    await name_approvers(chat, quorum=2)
    await chat.bob.reacts(await propose(chat.alice, "Tabs."))
    await chat.bob.reacts(await propose(chat.alice, "Spaces."), "❌")
    chat.platform.notices.clear()
    assert await sent_to(chat.bob, "5 days") == []
    assert "Reminder: P2 waits for you" in notice(chat.carol)


async def test_notify_off_and_on(named):
    chat = named
    await answer(chat.bob, "notify off")
    await propose(chat.alice)
    assert "Bob has switched my messages off" in await answer(chat.alice, "nudge P2")
    assert await sent_to(chat.bob, "7 days") == []
    await answer(chat.bob, "notify on")
    assert when(await sent_to(chat.bob, "1 hour")) == ["Mon 08 10:00"]


async def test_someone_away_is_shown_on_the_card_and_asked_on_their_return(named):
    chat = named
    before = await propose(chat.alice, "Tabs.")
    chat.platform.notices.clear()
    assert "morning of Mon 8 Mar" in await answer(chat.bob, "away until friday")
    during = await propose(chat.alice, "Spaces.")
    for card in (before, during):
        assert "Away: Bob until Fri 5 Mar 2027." in card

    sent = await sent_to(chat.bob, "8 days")
    assert when(sent) == ["Mon 08 09:00"]
    assert "2 proposals wait for you" in sent[0][1]
    assert "Away" not in before


async def test_coming_back_early(named):
    chat = named
    assert "not marked as away" in await answer(chat.bob, "away off")
    for bad in ("soonish", "2020-01-01", "2031-01-01"):
        assert "Give your last day away" in await answer(chat.bob, f"away until {bad}")
    for words, last_day in (("tomorrow", "Tue 2 Mar"), ("for 2 weeks", "Sun 14 Mar"), ("for a day", "Mon 1 Mar")):
        assert last_day in await answer(chat.bob, f"away {words}")
    for words in ("for the rest of the week", "for the week", "this week"):
        assert "from now through Fri 5 Mar" in await answer(chat.bob, f"away {words}")
    for later in ("friday", "on 9 March", "next week", "this Thursday"):
        assert "When you leave" in await answer(chat.bob, f"away {later}")
    await answer(chat.bob, "away until 20 March")
    card = await propose(chat.alice)
    await answer(chat.bob, "away off")
    assert when(await sent_to(chat.bob, "1 hour")) == ["Mon 01 10:00"]
    assert "Away" not in card


async def test_a_span_of_days_away_is_read_and_a_bad_date_is_named(chat):
    chat.model = None
    await chat.restart()
    for words, told in (
        ("friday to monday", "away until 8 March"),
        ("from 10 March until 2027-03-19", "away until 19 March"),
        ("10 mar – 12 mar", "away until 12 March"),
        ("thu-fri", "away until 5 March"),
        ("from today to Friday", "from now through Fri 5 Mar"),
        ("tomorrow - thursday", "from now through Thu 4 Mar"),
        ("til wednesday, thanks", "from now through Wed 3 Mar"),
        ("until 31 april", "I can't read a date in “until 31 april”"),
        ("friday to mondya", "I can't read a date"),
    ):
        await chat.bob.says(f"@Alex away {words}")
        assert told in chat.private(chat.bob), words


async def test_a_proposal_does_not_expire_while_its_approver_is_away(chat):
    await name_approvers(chat, "@Bob")
    await answer(chat.bob, "away until 9 April")
    card = await propose(chat.alice)
    assert when(await sent_to(chat.bob, "43 days")) == ["Mon 12 09:00"]
    assert "Not agreed yet" in card
    await sent_to(chat.bob, "5 days")
    assert "expired" in card


async def test_a_proposal_does_not_expire_in_downtime_that_took_its_last_reminder(named):
    chat = named
    card = await propose(chat.alice)
    await sent_to(chat.bob, "5 days")
    await chat.stop()
    await chat.wait("28 days")
    await chat.start()
    assert when(await sent_to(chat.bob, "3 days")) == ["Mon 05 09:00"]
    assert "Not agreed yet" in card
    await sent_to(chat.bob, "5 days")
    assert "expired" in card


async def test_nudging_is_no_way_to_pester(chat):
    await name_approvers(chat, "@Bob")
    await propose(chat.alice, "Tabs.")
    await propose(chat.alice, "Spaces.")
    chat.platform.notices.clear()
    assert "I am reminding Bob about P2" in await answer(chat.alice, "nudge P2")
    assert "Alice reminds you of P2" in notice(chat.bob)
    for person, name in ((chat.carol, "P2"), (chat.alice, "P3")):
        assert "has had a reminder in the last day" in await answer(person, f"nudge {name}")
    await chat.wait("5 days")
    for _ in range(2):
        await chat.wait("25 hours")
        assert "I am reminding" in await answer(chat.alice, "nudge P2")
    await chat.wait("25 hours")
    assert "nudged 3 times" in await answer(chat.alice, "nudge P2")


async def test_an_upgrade_sends_no_burst(named):
    chat = named
    for text in ("Tabs.", "Spaces."):
        await propose(chat.alice, text)
    await chat.carol.reacts(await propose(chat.alice, "Both."), "❌")
    chat.replies()
    chat.platform.notices.clear()

    def as_released(tx):
        tx.notices.delete()
        tx.marks.delete(installation="chasing")
        tx.timers.delete(key="chasing")

    await chat.store.write(as_released)
    await chat.wait("7 days")
    await chat.restart()
    sent = await sent_to(chat.bob, "2 days")
    assert when(sent) == ["Tue 09 09:00"]
    assert "2 proposals wait for you" in sent[0][1]
    assert chat.notices(chat.alice) == []


async def test_a_restore_repeats_nothing_and_keeps_notify_off(named, tmp_path_factory):
    chat, file = named, tmp_path_factory.mktemp("backups") / "team.tar.gz"
    await propose(chat.alice)
    chat.platform.notices.clear()
    await back_up(chat, file)
    await answer(chat.carol, "notify off")
    assert len(await sent_to(chat.bob, "3 days")) == 1
    await restore(chat, file)
    await chat.start()
    assert when(await sent_to(chat.bob, "25 days")) == ["Fri 26 10:00"]
    assert chat.notices(chat.carol) == []


async def test_a_nudge_in_a_lockout_says_what_would_help(chat):
    await name_approvers(chat, quorum=2)
    await propose(chat.alice)
    await chat.bob.leaves("general")
    assert "the policy can no longer be met" in await answer(chat.alice, "nudge P2")


async def test_reminding_someone_of_a_proposal_leads_to_a_nudge(named):
    await propose(named.alice)
    await named.alice.says("@Alex remind @Bob about P2")
    assert "Remind Bob and Carol" in named.reply()
