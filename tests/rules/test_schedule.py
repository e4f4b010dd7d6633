from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from minutebook.bot.rules.schedule import next_slot


def at(text):
    return datetime.fromisoformat(text).replace(tzinfo=UTC)


@pytest.mark.parametrize("zone", ["America/New_York", "Europe/Berlin", "Australia/Lord_Howe", "America/Santiago"])
@pytest.mark.parametrize("cron", ["30 1 * * *", "30 2 * * *", "0 0 * * *", "30 23 * * *"])
def test_a_daily_slot_comes_once_on_every_local_date(cron, zone):
    slot, days = at("2026-01-01 12:00"), []
    for _ in range(365):
        slot = next_slot(cron, zone, slot)
        days.append(slot.astimezone(ZoneInfo(zone)).date())
    assert days == [days[0] + timedelta(n) for n in range(365)]


@pytest.mark.parametrize(
    ("cron", "after", "slot"),
    [
        pytest.param("30 2 * * *", "2026-03-08 06:59", "2026-03-08 07:00", id="missing time follows the jump"),
        pytest.param("30 1 * * *", "2026-11-01 05:10", "2026-11-01 05:30", id="first pass of repeated hour"),
        pytest.param("30 1 * * *", "2026-11-01 06:10", "2026-11-02 06:30", id="second pass of repeated hour"),
        pytest.param("0 9 * * 1", "2026-01-05 14:00", "2026-01-12 14:00", id="strictly after"),
        pytest.param("0 9 * * 1", "2026-01-05 13:59:59.9", "2026-01-05 14:00", id="a moment before"),
    ],
)
def test_next_slot_in_new_york(cron, after, slot):
    assert next_slot(cron, "America/New_York", at(after)) == at(slot)


def test_no_zone_means_utc():
    assert next_slot("0 9 * * *", "", at("2026-06-01 00:00")) == at("2026-06-01 09:00")
