"""A time as people type it ("tomorrow at 3pm", "in 2 hours", "明天下午三点"), before or after their own words."""

import re
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from zoneinfo import ZoneInfo

from minutebook.bot.formats.calendar_words import MONTH, NUMERALS, WEEKDAY, chinese_number
from minutebook.bot.formats.dates import NoSuchDay, NotADate, read_date
from minutebook.bot.formats.durations import read_duration
from minutebook.bot.formats.schedules import read_zone
from minutebook.bot.formats.text import narrow

# Where a day is named and no time.
MORNING = time(9)


class BadTime(ValueError):
    """It was plainly meant as a time. The text says what is wrong with it."""


@dataclass(frozen=True, slots=True)
class Wish:
    # In UTC.
    at: datetime
    text: str
    # False if it could as well ask about the past: "remind me about the call on monday".
    sure: bool


_LONGEST_TIME = 70
_HAN = "\u4e00-\u9fff"
# A time begins and ends with one of these.
_TOKEN = re.compile(rf"[{_HAN}]|[^\s,:;{_HAN}]+(?::\d\d[^\s,:;{_HAN}]*)*")
_LEAD = re.compile(r"[\s,:;–—-]*(?:(?P<word>to|that|about|of)(?:[\s:]+|$))?", re.IGNORECASE)
_REPEATING = re.compile(
    rf"\b(?:every|each) (?:other |\d+ )?(?:{WEEKDAY}|(?:week|work)?day|week|month|year|hour|morning|evening)s?\b"
    r"|^(?:daily|weekly|monthly)(?= (?:at|on|to)\b)|^每(?:[天日周月]|个?(?:星期|月))",
    re.IGNORECASE,
)
# Left over after a day, it would make the reminder come in the morning instead.
_UNREAD_CLOCK = re.compile(r"\d[\d:.–-]* ?[ap]m\b", re.IGNORECASE)
# "Morning standup", "Sun Microsystems".
_ALSO_A_WORD = re.compile("morning|afternoon|evening|night|sun|sat", re.IGNORECASE)
# After one of these, a day belongs to the sentence: "book a room for friday".
_GOVERNS = re.compile(r"\b(?:for|from|of|since|until|till|to|about|before|after|last|next|the)$", re.IGNORECASE)
_HOURS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve")
_COUNTS = {"half an": "0.5", "a half": "0.5", "an": "1", "a couple of": "2", "a": "1"} | {
    word: str(count)
    for count, word in [
        *enumerate(_HOURS, 1),
        *((15, "fifteen"), (20, "twenty"), (30, "thirty"), (45, "forty-five"), (40, "forty")),
    ]
}
_COUNT = re.compile(rf"\b(?:{'|'.join(_COUNTS)})\b")
_SPELT_HOUR = re.compile(rf"(?:(?<=\bat )|(?<=\bpast ))(?:{'|'.join(_HOURS)})\b")
_NUMERAL = re.compile(rf"(?<![周期拜])(?:[{NUMERALS}]?十[{NUMERALS}]?|[{NUMERALS}两])(?=个|[点分]|小时)")
_AHEAD = re.compile(
    r"(?:in|after) (?:about )?(?P<a>.+?)(?:'? time)?|(?P<b>.+) from now|(?P<c>.+?)[之以]?后|过(?P<d>.+)"
)
_CHINESE_UNITS = {"个半小时": ".5h", "半个小时": "30m", "半小时": "30m", "个小时": "h", "小时": "h", "分钟": "m"}
_CLOCKS = [
    re.compile(pattern)
    for pattern in (
        r"(?:\bat |@ ?)?(?<![\d:.])(?P<hour>\d\d?)(?:[:.](?P<minute>\d\d))? ?(?P<half>[ap])\.?m\b\.?",
        r"(?:\bat |@ ?)?(?<![\d:.])(?P<hour>\d\d?)[:h](?P<minute>\d\d)(?![\d:])",
        r"(?:\bat )?\b(?P<minute>half|(?:a )?quarter) past (?P<hour>\d\d?)\b",
        r"\bat (?P<hour>[0-2]\d)(?P<minute>[0-5]\d)(?!\S)",
        r"(?:\bat )?\b(?P<hour>\d\d?) o['’]?clock",
        r"(?:\bat |@ ?)(?P<hour>\d\d?)(?:\.(?P<minute>\d\d))?(?!\S)",
        r"(?P<hour>\d\d?) ?点(?:钟|整| ?(?P<minute>半|[一三]刻|\d\d(?!\d)|\d(?=分))分?)?",
    )
]
_MINUTES = {"half": 30, "quarter": 15, "a quarter": 15, "半": 30, "一刻": 15, "三刻": 45}
# A part of the day: the hour that it stands for alone, and what it leaves of the date.
_PARTS = [
    (re.compile(pattern), hour, rest)
    for pattern, hour, rest in (
        (r"\bthis morning|今早", 9, "today"),
        (r"\bthis afternoon", 14, "today"),
        (r"\bthis evening", 18, "today"),
        (r"\btonight|今晚", 20, "today"),
        ("明早", 9, "明天"),
        ("明晚", 20, "明天"),
        (r"\bfirst thing(?: in the morning)?|\b(?:in the )?morning|早上|早晨|上午|凌晨", 9, ""),
        (r"\b(?:at )?(?:noon|midday|lunch ?time)|中午", 12, ""),
        (r"\bafter lunch", 14, ""),
        (r"\b(?:in the )?afternoon|下午", 14, ""),
        (r"\b(?:at )?(?:eod|cob|(?:the )?end of (?:the )?day)|下班前?", 17, ""),
        (r"\b(?:in the )?evening|傍晚", 18, ""),
        (r"\b(?:at )?midnight", 24, ""),
        (r"\b(?:at )?night|晚上", 20, ""),
    )
]
# In capitals, or "at 3pm et cetera" would have one.
_ZONE = re.compile(
    r" \(?((?i:utc|gmt)(?:[+-]\d\d?)?|[A-Z]{2,4}|[A-Z][a-z]+/[A-Za-z_/]+|[A-Za-z]+(?= time))(?: time)?\)?$"
)
_TRADITIONAL = str.maketrans("點後個兩鐘時過", "点后个两钟时过")


def read_wish(text: str, now: datetime) -> Wish | None:
    """`now` is in the writer's zone. None if no time stands at either end. Raises `BadTime` or `Ambiguous`."""
    text = text.strip()
    if (wish := _time_first(text, now)) is None:
        return _time_last(text, now)
    # "Today to call Kim at 3pm", once the morning has gone.
    later = _time_last(wish.text, now) if wish.at <= now else None
    days = {each.astimezone(now.tzinfo).date() for each in (wish.at, later.at)} if later else set()
    return replace(later, sure=wish.sure) if later and len(days) == 1 else wish


def _time_first(text: str, now: datetime) -> Wish | None:
    plain = narrow(text)
    if _REPEATING.match(plain):
        raise _only_once()
    for end in reversed([each.end() for each in _TOKEN.finditer(plain) if each.end() <= _LONGEST_TIME]):
        if at := _moment(plain[:end], now):
            words, lead = _own_words(text[end:])
            # "明天的会议" is tomorrow's meeting.
            if words.startswith("的"):
                return None
            if not lead and (unread := _UNREAD_CLOCK.match(narrow(words))):
                raise _no_time_of_day(unread[0])
            return Wish(at, words, bool(lead) or not (_asks(words) or _ALSO_A_WORD.fullmatch(plain[:end])))
    return None


def _time_last(text: str, now: datetime) -> Wish | None:
    plain = narrow(text)
    for start in [each.start() for each in _TOKEN.finditer(plain) if 0 < each.start() >= len(plain) - _LONGEST_TIME]:
        repeat = _REPEATING.match(plain, start)
        if repeat and (not (rest := plain[repeat.end() :].strip(" .!?")) or _moment(rest, now)):
            raise _only_once()
        if at := _moment(plain[start:], now):
            before = plain[:start].rstrip(" ,:;–—-")
            words, lead = _own_words(text[: len(before)])
            return None if _GOVERNS.search(before) or (_asks(text) and not lead) else Wish(at, words, lead == "to")
    return None


def read_time(text: str, now: datetime) -> datetime | None:
    """For a text that is only a time."""
    return _moment(narrow(text), now) if len(text) <= _LONGEST_TIME else None


def _only_once() -> BadTime:
    return BadTime("a reminder comes once, and cannot repeat; give the first time, such as monday at 9am")


def _no_time_of_day(typed: str) -> BadTime:
    return BadTime(f"“{typed.strip()}” is not a time of day; write one such as 9:00, 17:30 or 5pm")


def _asks(words: str) -> bool:
    return words.endswith(("?", "？", "吗"))


def _own_words(text: str) -> tuple[str, str]:
    """Without the word that joins them to "remind me", and that word."""
    lead = _LEAD.match(narrow(text))
    assert lead is not None
    return text[lead.end() :].strip(), (lead["word"] or "").lower()


def _moment(typed: str, now: datetime) -> datetime | None:
    typed = " ".join(typed.replace(",", " ").split()).rstrip(".!?。")
    if named := _ZONE.search(typed):
        with suppress(ValueError):
            zone = ZoneInfo(read_zone(named[1]))
            return _in_zone(typed[: named.start()], now.astimezone(zone), needs_a_clock=True)
    return _in_zone(typed, now)


def _in_zone(typed: str, now: datetime, *, needs_a_clock: bool = False) -> datetime | None:
    phrase = _NUMERAL.sub(_digits, typed.casefold().translate(_TRADITIONAL))
    phrase = re.sub(r"\b(?:at (?:around|about)|around) (?=\d)", "at ", re.sub(r"^(?:by |在)", "", phrase))
    phrase = _SPELT_HOUR.sub(lambda hour: _COUNTS[hour[0]], phrase)
    if not needs_a_clock and (length := _length(phrase)):
        return now.astimezone(UTC) + length
    clock = next(filter(None, (pattern.search(phrase) for pattern in _CLOCKS)), None)
    rest, part = f"{phrase[: clock.start()]} {phrase[clock.end() :]}" if clock else phrase, None
    for pattern, hour, left in _PARTS:
        rest, found = pattern.subn(f" {left} ", rest, count=1)
        if found:
            part = hour
            break
    rest = " ".join(rest.split())
    day = _day(rest, now.date()) if rest else None
    if (rest and not day) or not (clock or part or day) or (needs_a_clock and not (clock or part)):
        return None
    times = _times(clock, part) if clock else [timedelta(hours=part or MORNING.hour)]
    days = [day] if day else [now.date(), now.date() + timedelta(1)]
    moments = [_at(each, since_midnight, now.tzinfo) for each in days for since_midnight in times]
    return next((each for each in moments if each > now), moments[0])


def _at(day: date, since_midnight: timedelta, zone: tzinfo | None) -> datetime:
    try:
        return (datetime.combine(day, time(), zone) + since_midnight).astimezone(UTC)
    except OverflowError:
        raise BadTime("that date is out of range") from None


def _digits(found: re.Match[str]) -> str:
    return str(chinese_number(found[0]))


def _length(phrase: str) -> timedelta | None:
    """Hours and minutes. Whole days are dates."""
    if not (found := _AHEAD.fullmatch(phrase)):
        return None
    length = re.sub(r"(hour)s? and a half", r"\1 30m", found[found.lastgroup or 0])
    length = _COUNT.sub(lambda count: _COUNTS[count[0]], length).replace(" and ", " ")
    for unit, short in _CHINESE_UNITS.items():
        length = length.replace(unit, short)
    with suppress(ValueError):
        return read_duration(length) if re.search(r"\d ?[hms]", length) else None
    return None


def _day(phrase: str, today: date) -> date | None:
    # A due date may be any of these. Here they would take words from the text: "March figures", "the 2nd draft".
    if re.fullmatch(rf"(?:the )?(?:{MONTH}|\d\d?(?:st|nd|rd|th)|weekend)|before .*|.*(?:前|完成|定| the| on)", phrase):
        return None
    # The "on" of "turn it on tomorrow" is the text's too.
    if re.fullmatch("on (?:today|tomorrow)", phrase):
        return None
    if any(pattern.search(phrase) for pattern in (*_CLOCKS, *(pattern for pattern, _, _ in _PARTS))):
        return None
    try:
        return read_date(re.sub(r"^at (?=the end)", "", phrase), today)
    except NoSuchDay:
        raise BadTime(f"“{phrase.removeprefix('on ')}” is not on the calendar; check the day and the month") from None
    except NotADate:
        return None


def _times(clock: re.Match[str], part: int | None) -> list[timedelta]:
    """What the clock may mean, the likeliest first. Nobody means three in the night by "at 3"."""
    typed, half = clock["hour"], clock.groupdict().get("half")
    hour, minutes = int(typed), clock.groupdict().get("minute") or "0"
    minute = _MINUTES.get(minutes) or int(minutes)
    if minute > 59 or hour > 23 or (half and not 1 <= hour <= 12):
        raise _no_time_of_day(clock[0])
    if half:
        hours = [hour % 12 + 12 * (half == "p")]
    elif hour > 12 or typed[0] == "0":
        hours = [hour]
    elif part:
        hours = [hour + 12 if (part >= 14 and hour < 12) or (part >= 20) or (part == 12 and hour < 3) else hour]
    else:
        hours = [hour + 12] if hour < 7 else [hour, hour + 12] if hour < 12 else [hour]
    return [timedelta(hours=each, minutes=minute) for each in hours]
