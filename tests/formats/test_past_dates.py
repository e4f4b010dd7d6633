from datetime import date

import pytest

from minutebook.bot.formats.dates import Ambiguous, NotADate, read_past_date

THURSDAY = date(2027, 3, 4)
MEANT = {
    "monday": "2027-03-01", "Thursday": "2027-02-25", "last friday": "2027-02-26", "monday last week": "2027-02-22",
    "yesterday": "2027-03-03", "this morning": "2027-03-04", "last night": "2027-03-03", "2 weeks ago": "2027-02-18",
    "a month ago": "2027-02-04", "last week": "2027-02-22", "this week": "2027-03-01", "last month": "2027-02-01",
    "the start of the year": "2027-01-01", "end of January": "2027-01-31", "December": "2026-12-01",
    "4 March": "2027-03-04", "5 March": "2026-03-05", "the 20th": "2027-02-20", "2025-06-01": "2025-06-01",
    "25/12": "2026-12-25", "上周五": "2027-02-26", "3月1日": "2027-03-01",
    "12/1/2027": "2027-01-12",
}  # fmt: skip


@pytest.mark.parametrize(("text", "meant"), MEANT.items())
def test_a_date_is_read_as_the_latest_such_day(text, meant):
    assert read_past_date(text, THURSDAY, since=True) == date.fromisoformat(meant)


@pytest.mark.parametrize("text", ["2/3", "last monday", "January", "last week"])
def test_two_readings_are_not_guessed_between(text):
    with pytest.raises(Ambiguous):
        read_past_date(text, THURSDAY)


@pytest.mark.parametrize("text", ["the launch", "tomorrow", "30 February", "next friday", "in 2 weeks", ""])
def test_other_words_are_no_past_date(text):
    with pytest.raises(NotADate):
        read_past_date(text, THURSDAY)
