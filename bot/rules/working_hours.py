"""When a person may be written to unasked: from 9 to 17 on weekdays, where they are."""

from datetime import UTC, date, datetime, time, timedelta
from zoneinfo import ZoneInfo

DAY = timedelta(days=1)
MORNING, EVENING = time(9), time(17)
_SATURDAY = 5
_PATIENCE_DAYS = 2


def in_working_hours(at: datetime, zone: str) -> datetime:
    """This moment, or else the start of the next working day."""
    local = at.astimezone(ZoneInfo(zone))
    if local.weekday() < _SATURDAY and MORNING <= local.time() < EVENING:
        return at
    return morning_after(local.date() - DAY * (local.time() < MORNING), zone)


def morning_after(day: date, zone: str) -> datetime:
    return datetime.combine(_working_day_after(day), MORNING, ZoneInfo(zone)).astimezone(UTC)


def _working_day_after(day: date) -> date:
    day += DAY
    return day if day.weekday() < _SATURDAY else _working_day_after(day)


def out_of_patience(asked_at: datetime, zone: str) -> datetime:
    """Two working days later."""
    start = in_working_hours(asked_at, zone).astimezone(ZoneInfo(zone))
    day = start.date()
    for _ in range(_PATIENCE_DAYS):
        day = _working_day_after(day)
    return datetime.combine(day, start.timetz()).astimezone(UTC)
