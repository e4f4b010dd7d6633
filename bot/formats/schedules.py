"""Schedules as people type them ("weekdays 9:00 Europe/Berlin", or five cron fields), and time zones."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, datetime
from difflib import get_close_matches
from functools import cache
from zoneinfo import available_timezones

from cronsim import CronSim, CronSimError

from minutebook.bot.formats.calendar_words import (
    CHINESE_WEEKDAYS,
    MONTH,
    MONTHS,
    NUMERALS,
    WEEKDAY,
    WEEKDAYS,
    chinese_number,
    weekday_number,
)


@dataclass(frozen=True, slots=True)
class Schedule:
    cron: str
    # Empty if none was given.
    zone: str = ""


_REMEDY = "write days and a time, such as weekdays 9:00 Europe/Berlin, or five cron fields"
_LONGEST = 200
_START = datetime(2000, 1, 1, tzinfo=UTC)
_CRON_FIELD = re.compile(rf"(?:[\d*/,#?lw-]|{WEEKDAY}|{MONTH})+", re.IGNORECASE)
_GROUPS = {
    r"week ?days?|work(?:ing)? ?days?|business days?|工作日": range(5),
    r"weekends?|周末": range(5, 7),
}
_TIME = re.compile(r"(?<![\w+:/-])(\d\d?)(?:[:.h](\d\d)|h)? ?(?:([ap])\.?m\.?)?(?![\w:])")
_DAYS = re.compile(rf"\b({WEEKDAY})s?(?: ?(?:-|–|to|through|thru) ?({WEEKDAY})s?)?\b")
_FILLER = re.compile(
    r"\b(?:at|on|in|and|every|each|the|time|o'clock|(?:morn|even)ings?|afternoons?|nights?|weekly|week)(?![\w/])|[,&()]"
)
_DAILY = re.compile(r"\b(?:daily|every ?day|each day|every morning)\b")
_LATER_IN_THE_DAY = re.compile(r"\b(?:afternoon|evening|night)s?\b")
_SIMPLIFIED = str.maketrans("週點個兩禮時間鐘", "周点个两礼时间钟")
_WEEK = "(?:周|星期|礼拜)"
_CHINESE_DAYS = re.compile(
    rf"{_WEEK}([一二三四五六日天])(?:[到至~-]{_WEEK}?([一二三四五六日天]))?((?:、?[一二三四五六日](?![点十]))*)"
)
_CHINESE_NUMBER = re.compile(rf"(?:[{NUMERALS}]?十[{NUMERALS}]?|[{NUMERALS}两])(?=[点分])")
_CHINESE_TIME = re.compile(r"(早上?|早晨|上午|凌晨|中午|下午|傍晚|晚上?)? ?(\d\d?) ?(?:点[钟整]?|:)(半|\d\d?)?分?")
# A fixed offset would be an hour out for half the year, which nobody who writes "EST" wants.
_ABBREVIATIONS = {
    "UTC": "utc gmt z",
    "America/New_York": "et est edt eastern",
    "America/Chicago": "ct cdt central",
    "America/Denver": "mt mst mdt mountain",
    "America/Los_Angeles": "pt pst pdt pacific san_francisco seattle",
    "Europe/London": "bst uk",
    "Europe/Berlin": "cet cest",
    "Europe/Athens": "eet eest",
    "Asia/Kolkata": "india delhi new_delhi mumbai bangalore bengaluru",
    "Asia/Shanghai": "china beijing 北京 北京时间 上海",
    "Asia/Tokyo": "jst",
    "Australia/Sydney": "aest aedt",
}


def read_schedule(text: str) -> Schedule:
    if len(text) > _LONGEST:
        raise ValueError(f"that is too long for a schedule; {_REMEDY}")
    words = unicodedata.normalize("NFKC", text).strip().strip("`\"'“”.").replace("`", " ").split()
    fields = words[:5]
    if len(fields) == 5 and fields[0][0] in "*0123456789" and all(map(_CRON_FIELD.fullmatch, fields)):
        if words[5:] and _CRON_FIELD.fullmatch(words[5]):
            raise ValueError("cron takes five fields: minute, hour, day of month, month and day of week")
        cron, zone = " ".join(fields), " ".join(words[5:])
    elif "*" in text:
        raise ValueError(f"that is not five cron fields; {_REMEDY}")
    else:
        cron, zone = _read_phrase(_from_chinese(" ".join(words).casefold()))
        if close := _misspelt_day(zone):
            raise ValueError(f"“{zone}” is not a day of the week; did you mean {close}?")
    _check(cron)
    return Schedule(cron, read_zone(zone) if zone else "")


def _misspelt_day(left_over: str) -> str | None:
    days = [*(each.lower() for each in WEEKDAYS), "weekdays", "weekends"]
    close = get_close_matches(left_over, days, n=1, cutoff=0.75)
    return close[0] if close and left_over.replace(" ", "_") not in _zones() else None


def _from_chinese(phrase: str) -> str:
    """ "每周一晚上八点" as "monday 20:00"."""

    def days(found: re.Match[str]) -> str:
        def named(numerals: str) -> list[str]:
            return [WEEKDAYS[CHINESE_WEEKDAYS[each]].lower() for each in numerals if each != "、"]

        return f" {'-'.join(named(found[1] + (found[2] or '')))} {' '.join(named(found[3]))} "

    def clock(found: re.Match[str]) -> str:
        part, hour, minute = found[1] or "", int(found[2]), 30 if found[3] == "半" else int(found[3] or 0)
        if "晚" in part and hour == 12:
            hour = 0
        elif (("晚" in part or part == "下午") and hour < 12) or (part == "中午" and hour < 3):
            hour += 12
        return f" {hour:02}:{minute:02} "

    if not re.search("[一-鿿]", phrase):
        return phrase
    phrase = _CHINESE_DAYS.sub(days, phrase.translate(_SIMPLIFIED))
    phrase = _CHINESE_NUMBER.sub(lambda found: str(chinese_number(found[0])), phrase)
    phrase = _CHINESE_TIME.sub(clock, phrase).replace("每小时", " hourly ")
    phrase = re.sub(r"每周(?!末)", " weekly ", phrase)
    return re.sub(r"每[个天日]?(?!个?月)|[、和的。]", " ", phrase).replace("月", " month ")


def _read_phrase(phrase: str) -> tuple[str, str]:
    """The cron fields, and the words left over, which can only be a zone."""
    if re.search(r"\b(?:minutes?|mins?|seconds?)\b", phrase):
        raise ValueError(f"a schedule cannot fire more often than hourly; {_REMEDY}")
    if re.search(r"\b(?:other|(?:fortnight|biweek|month)ly|month|except|hours|\d+ (?:day|week)s)\b", phrase):
        raise ValueError(f"a phrase can only list days of the week and times; {_REMEDY}")
    rest, days = phrase, set[int]()
    for pattern, group in _GROUPS.items():
        rest, found = re.subn(pattern, " ", rest)
        days.update(group if found else ())
    for first, last in _DAYS.findall(rest):
        start = weekday_number(first)
        days.update((start + step) % 7 for step in range((weekday_number(last or first) - start) % 7 + 1))
    if not days and re.search(r"\bweek(?:ly)?\b", rest):
        raise ValueError("it names no day of the week; write one, such as monday 9:00")
    rest = _DAILY.sub(" ", _DAYS.sub(" ", rest))
    rest = re.sub(r"\bmidnight\b", "0:00", re.sub(r"\b(?:noon|midday)\b", "12:00", rest))
    rest, hourly = re.subn(r"\bhourly\b|\bevery hour\b", " ", rest)
    later = bool(_LATER_IN_THE_DAY.search(phrase)) and "morning" not in phrase
    times = {_time_of_day(match, later=later) for match in _TIME.finditer(rest)}
    if bool(times) == bool(hourly):
        raise ValueError(f"it needs {'either a time or hourly' if hourly else 'a time of day'}; {_REMEDY}")
    minutes = {minute for _, minute in times} or {0}
    if len(minutes) > 1:
        raise ValueError("several times must share their minutes, such as 9:30 and 17:30")
    hours = ",".join(map(str, sorted(hour for hour, _ in times))) or "*"
    weekdays = ",".join(map(str, sorted((day + 1) % 7 for day in days))) if 0 < len(days) < 7 else "*"
    zone = " ".join(_FILLER.sub(" ", _TIME.sub(" ", rest)).split())
    return f"{minutes.pop()} {hours} * * {weekdays.replace('1,2,3,4,5', '1-5')}", zone


def _time_of_day(match: re.Match[str], *, later: bool) -> tuple[int, int]:
    hour, minute, half = int(match[1]), int(match[2] or 0), match[3]
    if minute > 59 or hour > 23 or (half and not 1 <= hour <= 12):
        raise ValueError(f"{match[0].strip()} is not a time of day; write one such as 9:00, 17:30 or 5pm")
    if later and not half and 1 <= hour < 12 and match[1][0] != "0":
        half = "p"
    return hour % 12 + (12 if half == "p" else 0) if half else hour, minute


def _check(cron: str) -> None:
    try:
        slots = CronSim(cron, _START)
    except CronSimError as error:
        raise ValueError(
            f"{cron} can never fire ({str(error).lower()}); "
            "the fields are minute, hour, day of month, month and day of week"
        ) from None
    if len(slots.minutes) > 1:
        raise ValueError("a schedule cannot fire more often than hourly; give one minute, such as 0 9 * * *")
    if next(slots, None) is None:
        raise ValueError(f"{cron} can never fire; check its day and month")


def describe(cron: str) -> str:
    """Such as "weekdays at 09:00"."""
    slots = CronSim(cron, _START)
    _, _, day, month, weekday = cron.split()
    numbers = {number % 7 for number in slots.weekdays if isinstance(number, int)}
    if day != "*" or len(slots.minutes) > 1 or not re.fullmatch(r"[^#Ll]+", weekday):
        explained = slots.explain()
        return explained[0].lower() + explained[1:]
    names = [f"{name}s" for number, name in enumerate(WEEKDAYS, 1) if number % 7 in numbers]
    groups = {
        frozenset(range(7)): "every day",
        frozenset(range(1, 6)): "weekdays",
        frozenset({0, 6}): "weekends",
    }
    days = groups.get(frozenset(numbers), _listed(names))
    if month != "*":
        days += " in " + _listed(name for number, name in enumerate(MONTHS, 1) if number in slots.months)
    (minute,) = slots.minutes
    if len(slots.hours) == 24:
        return f"{days}, hourly at :{minute:02}"
    return f"{days} at {_listed(f'{hour:02}:{minute:02}' for hour in sorted(slots.hours))}"


def _listed(words: Iterable[str]) -> str:
    *most, last = words
    return f"{', '.join(most)} and {last}" if most else last


def read_zone(text: str) -> str:
    """The zone's proper name, from that name in any letter case, a city, or a whole-hour offset."""
    name = " ".join(text.split())[:_LONGEST]
    key = "".join(c for c in unicodedata.normalize("NFKD", name.casefold()) if not unicodedata.combining(c))
    if offset := re.fullmatch(r"(?:utc|gmt) ?([+-]) ?(\d\d?)(?::?00)?", key):
        # These zones are named with the sign reversed.
        key = f"etc/gmt{'-' if offset[1] == '+' else '+'}{int(offset[2])}"
    key = key.replace(" ", "_")
    zones = _zones()
    if key in zones:
        return zones[key]
    close = get_close_matches(key, zones, n=1, cutoff=0.8)
    remedy = f"did you mean {zones[close[0]]}?" if close else "write one such as Europe/Berlin, Tokyo or UTC"
    raise ValueError(f"“{name}” is not a time zone that I know; {remedy}")


@cache
def _zones() -> dict[str, str]:
    names = sorted(available_timezones() - {"localtime", "Factory"})
    # The first in order wins, which puts Australia/… and America/… ahead of old aliases such as US/….
    cities = {name.rpartition("/")[2].lower(): name for name in reversed(names) if not name.startswith("Etc/")}
    short = {word: zone for zone, words in _ABBREVIATIONS.items() for word in words.split()}
    return {name.lower(): name for name in names} | cities | short
