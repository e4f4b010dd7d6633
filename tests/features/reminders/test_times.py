"""Times as people type them. It is 10:00 on Monday 1 March 2027 in Berlin."""

from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from minutebook.bot.features.reminders.formats import BadTime, read_wish
from minutebook.bot.formats.dates import Ambiguous

BERLIN = ZoneInfo("Europe/Berlin")
NOW = datetime(2027, 3, 1, 10, tzinfo=BERLIN)


@pytest.mark.parametrize(
    ("typed", "when", "text"),
    [
        ("friday call Kim", "03-05 09:00", "call Kim"),
        ("on Friday to call Kim", "03-05 09:00", "call Kim"),
        ("friday: 3 people are coming", "03-05 09:00", "3 people are coming"),
        ("tomorrow at 3pm to call Kim", "03-02 15:00", "call Kim"),
        ("at 3:30 p.m. tomorrow, call Kim", "03-02 15:30", "call Kim"),
        ("tomorrow morning about the retro", "03-02 09:00", "the retro"),
        ("tomorrow evening at 7 dinner", "03-02 19:00", "dinner"),
        ("tomorrow that the call is at 3pm", "03-02 09:00", "the call is at 3pm"),
        ("tomorrow the invoice", "03-02 09:00", "the invoice"),
        ("tonight bins", "03-01 20:00", "bins"),
        ("this afternoon bins", "03-01 14:00", "bins"),
        ("at 3 bins", "03-01 15:00", "bins"),
        ("at 9 bins", "03-01 21:00", "bins"),
        ("at 9am bins", "03-02 09:00", "bins"),
        ("at 06:30 bins", "03-02 06:30", "bins"),
        ("friday at half past three bins", "03-05 15:30", "bins"),
        ("tomorrow around 3pm bins", "03-02 15:00", "bins"),
        ("friday at 1500 bins", "03-05 15:00", "bins"),
        ("tomorrow about 3 invoices", "03-02 09:00", "3 invoices"),
        ("at noon bins", "03-01 12:00", "bins"),
        ("friday at midnight bins", "03-06 00:00", "bins"),
        ("eod bins", "03-01 17:00", "bins"),
        ("at 9am PT standup", "03-01 18:00", "standup"),
        ("tomorrow 9:00 Asia/Tokyo standup", "03-02 01:00", "standup"),
        ("at 3pm CI is due", "03-01 15:00", "CI is due"),
        ("in 2 hours tea", "03-01 12:00", "tea"),
        ("in half an hour tea", "03-01 10:30", "tea"),
        ("in an hour and a half tea", "03-01 11:30", "tea"),
        ("in 1h30m tea", "03-01 11:30", "tea"),
        ("in ten minutes to stir", "03-01 10:10", "stir"),
        ("in 3 days stir", "03-04 09:00", "stir"),
        ("in 2 months stir", "05-01 09:00", "stir"),
        ("next week stir", "03-08 09:00", "stir"),
        ("on 5 January renew", "01-05 09:00", "renew"),
        ("on the 15th to pay", "03-15 09:00", "pay"),
        ("2027-04-02 17:45 pay", "04-02 17:45", "pay"),
        ("to call Kim tomorrow at 3pm", "03-02 15:00", "call Kim"),
        ("to call Kim at 3pm on Friday.", "03-05 15:00", "call Kim"),
        ("to send it by friday", "03-05 09:00", "send it"),
        ("to check room 5 in 20 min", "03-01 10:20", "check room 5"),
        ("to turn the heating on tomorrow", "03-02 09:00", "turn the heating on"),
        ("to check in tomorrow", "03-02 09:00", "check in"),
        ("to do this tomorrow", "03-02 09:00", "do this"),
        ("about this in 2 hours", "03-01 12:00", "this"),
        ("today to call Kim at 3pm", "03-01 15:00", "call Kim"),
        ("明天下午3点开会", "03-02 15:00", "开会"),
        ("周五三点半交报告", "03-05 15:30", "交报告"),
        ("明天早上九点，前端会议", "03-02 09:00", "前端会议"),
        ("明天前端会议", "03-02 09:00", "前端会议"),
        ("两小时后喝水", "03-01 12:00", "喝水"),
        ("半小时后喝水", "03-01 10:30", "喝水"),
        ("十五分钟后喝水", "03-01 10:15", "喝水"),
        ("今晚8点倒垃圾", "03-01 20:00", "倒垃圾"),
        ("1月5日续费", "01-05 09:00", "续费"),
    ],
)
def test_a_time_is_found_and_the_words_are_kept(typed, when, text):
    wish = read_wish(typed, NOW)
    assert (f"{wish.at.astimezone(BERLIN):%m-%d %H:%M}", wish.text) == (when, text)


@pytest.mark.parametrize(
    "typed",
    [
        "to call Kim",
        "to book a room for friday",
        "to read the notes from last friday",
        "March figures",
        "the 2nd option",
        "to buy 3",
        "to ask May",
        "about the split of 50/50",
        "to install 20.14.01",
        "昨天的决定",
    ],
)
def test_other_words_are_no_time(typed):
    assert read_wish(typed, NOW) is None


@pytest.mark.parametrize(
    "typed",
    [
        "every monday standup",
        "to water it every day at 9",
        "每天喝水",
        "tomorrow at 25:00 tea",
        "at 13pm tea",
        "friday 3-4pm tea",
        "on 31 February to pay",
        "to pay on 31 feb at 3pm",
        "2027-13-01 pay",
        "30/2 pay",
        "2月30日交房租",
    ],
)
def test_a_time_that_cannot_be_kept_is_not_taken_for_another(typed):
    with pytest.raises(BadTime):
        read_wish(typed, NOW)


def test_a_date_with_two_readings_is_not_guessed():
    with pytest.raises(Ambiguous):
        read_wish("4/5 pay", NOW)


def test_hours_are_real_hours_and_days_are_local_when_the_clocks_change():
    eve = datetime(2027, 3, 27, 23, tzinfo=BERLIN)
    assert read_wish("in 5 hours tea", eve).at - eve.astimezone(UTC) == timedelta(hours=5)
    assert read_wish("tomorrow tea", eve).at == datetime(2027, 3, 28, 7, tzinfo=UTC)
