"""Dates as people type them: "friday", "3 March", "in 2 weeks", "2027-03-03", "下周五".

Whatever follows the word "by" is tried here, so the whole text must be a date, and a refusal is cheap.
"""

import calendar
import re
import unicodedata
from collections.abc import Callable
from contextlib import suppress
from datetime import date, datetime, time, timedelta

from minutebook.bot.formats.calendar_words import (
    CHINESE_WEEKDAYS,
    MONTH,
    WEEKDAY,
    chinese_number,
    month_number,
    weekday_number,
)


class NotADate(ValueError):
    def __init__(self) -> None:
        super().__init__("that is not a date; write one such as friday, 3 March, in 2 weeks or 2027-03-03")


class NoSuchDay(NotADate):
    """It can only have been meant as a date, as "31 February" was."""

    def __init__(self) -> None:
        ValueError.__init__(self, "that is not a date; the calendar has no such day")


class Ambiguous(ValueError):
    def __init__(self, readings: tuple[date, ...]) -> None:
        super().__init__(f"that could be {' or '.join(map(str, readings))}; write the one you mean")
        self.readings = readings


def read_date(text: str, today: date) -> date:
    """The date meant. Unless its year is written, it is never before today."""
    if len(text) > _LONGEST:
        raise NotADate
    phrase = _plain(text)
    try:
        readings = _readings(phrase, today) or _in_another_language(phrase, today)
    except (ValueError, OverflowError):
        raise NotADate from None
    if not readings:
        raise NoSuchDay if _is_written_as_a_day(phrase) else NotADate
    if len(set(readings)) > 1:
        raise Ambiguous(tuple(sorted(set(readings))))
    return readings[0]


def read_past_date(text: str, today: date, *, since: bool = False) -> date:
    """Unless its year is written, it is never after today. With `since`, a week or a month stands for its first day."""
    if len(text) > _LONGEST:
        raise NotADate
    try:
        # A due date's "this week" is its end.
        phrase = _plain(re.sub(r"(?i)^this (?=(?:week|month|quarter|year)\W*$)", "", text.strip()))
        readings = set(_past_readings(phrase, today, since))
    except (ValueError, OverflowError):
        readings = set()
    if not readings:
        raise NoSuchDay if _is_written_as_a_day(_plain(text)) else NotADate
    past = sorted(each for each in readings if each <= today)
    if len(past) > 1:
        raise Ambiguous(tuple(past))
    return min(readings)


_LONGEST = 80
_FRIDAY = 4
_COUNTS = {"a": 1, "an": 1, "a couple of": 2} | {
    word: count
    for count, word in enumerate(
        ["one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve"], 1
    )
}
_DAYS_AHEAD = {
    **dict.fromkeys(["today", "tonight", "今天", "今日", "今晚"], 0),
    **dict.fromkeys(["tomorrow", "tmrw", "tmr", "明天", "明日", "明晚", "明早"], 1),
    **dict.fromkeys(["day after tomorrow", "后天"], 2),
    "大后天": 3,
}
_SHORT_FOR = {
    "eow": "end of week",
    "eom": "end of month",
    "eoq": "end of quarter",
    "eoy": "end of year",
    **{f"{unit} end": f"end of {unit}" for unit in ("month", "quarter", "year")},
    **{f"{unit}-end": f"end of {unit}" for unit in ("month", "quarter", "year")},
    **{f"this {unit}": f"end of {unit}" for unit in ("week", "month", "quarter", "year")},
    **dict.fromkeys(["本周", "这周"], "end of week"),
    **dict.fromkeys(["周末", "本周末", "这周末", "weekend", "this weekend"], "this sunday"),
    **dict.fromkeys(["月底", "月末", "本月", "本月底", "这个月底"], "end of month"),
    **dict.fromkeys(["下月底", "下个月底"], "end of next month"),
    **dict.fromkeys(["年底", "年末", "今年底", "今年年底"], "end of year"),
    **dict.fromkeys(["下周", "下星期", "下个星期"], "next week"),
    **dict.fromkeys(["下月", "下个月"], "next month"),
}
_UNITS = {"d": "day", "w": "week", "天": "day", "日": "day", "周": "week", "星期": "week", "月": "month"}
_SIMPLIFIED = str.maketrans("週後個這兩號禮內‐‑–", "周后个这两号礼内---")
_END_OF_DAY = r"eod|cob|eob|end of (?:business )?day|close of business|下班"
_CLOCK = r"(?:at |@ ?)?(?:\d\d?(?:[:.]\d\d)? ?[ap]\.?m\.?|\d\d?:\d\d(?::\d\d)?|\d\d?h\d\d|noon|midnight)"
# A due date is a day as its writer named it, so the zone moves nothing.
_ZONE = (
    r"\(?(?:(?:utc|gmt)(?: ?[+-]\d\d?(?::?\d\d)?)?|[+-]\d\d:?\d\d|(?:[pmce]|ak|h|a[ecw]|nz)[sd]?t|[cew]es?t"
    r"|[bijk]st|sgt|hkt|brt|msk|aoe|(?:pacific|mountain|central|eastern)(?: time)?|[a-z]+ time"
    r"|(?:africa|america|asia|australia|europe|pacific)/[a-z_]+)\)?"
)
_TIME_BEFORE = re.compile(rf"^(?:{_END_OF_DAY}|{_CLOCK})(?: ?{_ZONE})? (?:on )?|^北京[时時][间間]")
_TIME_AFTER = re.compile(
    rf"(?: (?:{_END_OF_DAY}|{_CLOCK}|morning|afternoon|evening|night)(?: ?{_ZONE})?| (?:utc|aoe)|t\d\d:[\d:.+z-]+)$"
)
_CHINESE_TIME = re.compile(
    r"(?:(?:[上中下]午|[早晚]上|凌晨)?(?:\d\d?:\d\d|(?:\d\d?|十?[一二两三四五六七八九]|十)[点點时時](?:半|整|\d\d?分?)?)"
    r"|[上中下]午|[早晚]上|下班)$"
)
_WEEKDAY_AFTER = re.compile(rf" ?\((?:{WEEKDAY}|(?:周|星期)[一二三四五六日天])\)")
_CHINESE_NUMBER = re.compile(r"([一二两三四五六七八九]?十)?([一二两三四五六七八九])?(?=个?[天日周星月号])")
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
_YEAR = r"(?P<year>(?:19|20|21)\d\d)"


def _plain(text: str) -> str:
    text = unicodedata.normalize("NFKC", text).casefold().translate(_SIMPLIFIED)
    words = [word for word in text.replace(",", " ").split() if word != "the"]
    text = " ".join(words).strip("*_`\"'“”?!。 ")
    # The last dot of "3.4." is what tells a date from a number.
    if not re.fullmatch(r"\d\d\.\d\d\.", text):
        text = text.rstrip(".")
    text = re.sub(r"^(?:on|before) |(?:之前|以前|前)(?:[决決确確]定|完成)?$| at (?:very )?latest$", "", text)
    text = _WEEKDAY_AFTER.sub("", text)
    if re.fullmatch(rf"(?:{_END_OF_DAY})(?: {_ZONE})?", text):
        return "today"
    if re.search("[一-鿿]", text):
        text = _CHINESE_NUMBER.sub(_digits, _CHINESE_TIME.sub("", text).replace(" ", ""))
    text = _TIME_AFTER.sub("", _TIME_BEFORE.sub("", text))
    return _SHORT_FOR.get(text, text)


def _digits(match: re.Match[str]) -> str:
    return str(chinese_number(match[0])) if match[0] else ""


def _readings(phrase: str, today: date) -> list[date]:
    if phrase in _DAYS_AHEAD:
        return [today + timedelta(_DAYS_AHEAD[phrase])]
    for pattern, read in _FORMS:
        if match := pattern.fullmatch(phrase):
            return read({name: value for name, value in match.groupdict().items() if value}, today)
    return []


def _in_week(today: date, weeks_ahead: int, weekday: int) -> date:
    return today + timedelta(weeks=weeks_ahead, days=weekday - today.weekday())


def _in_month(start: date, months_ahead: int, day: int = 31) -> date:
    year, month = divmod(start.year * 12 + start.month - 1 + months_ahead, 12)
    return date(year, month + 1, min(day, calendar.monthrange(year, month + 1)[1]))


def _weekday(parts: dict[str, str], today: date) -> list[date]:
    name, which = parts["weekday"], parts.get("which")
    weekday = CHINESE_WEEKDAYS[name] if name in CHINESE_WEEKDAYS else weekday_number(name)
    # Nobody calls today by its name, so a bare "friday" on a Friday is a week away.
    coming = today + timedelta((weekday - today.weekday()) % 7 or 7)
    match which:
        case "next":
            return [coming, _in_week(today, 1, weekday)]
        case "next week" | "下" | "下下":
            return [_in_week(today, 2 if which == "下下" else 1, weekday)]
        case "this" | "this week" | "本" | "这" if weekday == today.weekday():
            return [today]
    return [coming]


def _ahead(parts: dict[str, str], today: date) -> list[date]:
    count = _COUNTS.get(parts.get("count", "a")) or int(parts["count"])
    unit = _UNITS.get(parts["unit"], parts["unit"])
    if unit in ("month", "year"):
        return [_in_month(today, count * (12 if unit == "year" else 1), today.day)]
    if unit in ("business day", "working day"):
        days = (today + timedelta(ahead) for ahead in range(2 * count + 3))
        return [[day for day in days if day == today or day.weekday() <= _FRIDAY][count]]
    return [today + timedelta(count * {"day": 1, "week": 7, "fortnight": 14}[unit])]


def _end_of(parts: dict[str, str], today: date) -> list[date]:
    ahead = int("next" in parts)
    if parts["unit"] == "week":
        friday = _in_week(today, ahead, _FRIDAY)
        return [friday if friday >= today else _in_week(today, 0, 6)]
    months = {"month": 1, "quarter": 3, "year": 12}[parts["unit"]]
    return [_in_month(today, -today.month % months + ahead * months)]


def _on_calendar(today: date, year: str | None, month: int, day: int) -> list[date]:
    # 29 February can be eight years away.
    years = [int(year) + (2000 if len(year) == 2 else 0)] if year else range(today.year, today.year + 9)
    for candidate in years:
        with suppress(ValueError):
            if (found := date(candidate, month, day)) >= today or year:
                return [found]
    return []


def _day_and_month(parts: dict[str, str], today: date) -> list[date]:
    month = int(parts["month"]) if parts["month"].isdigit() else month_number(parts["month"])
    return _on_calendar(today, parts.get("year"), month, int(parts["day"]))


def _either_order(parts: dict[str, str], today: date) -> list[date]:
    first, second, year = int(parts["first"]), int(parts["second"]), parts.get("year")
    return _on_calendar(today, year, first, second) + _on_calendar(today, year, second, first)


def _day_alone(parts: dict[str, str], today: date) -> list[date]:
    day = int(parts["day"])
    candidates = (_in_month(today, ahead, day) for ahead in range(int("next" in parts), 4))
    return [found for found in candidates if found.day == day and found >= today][:1]


def _whole_month(parts: dict[str, str], today: date) -> list[date]:
    name = parts.get("month", "")
    month = 3 * int(parts["quarter"]) if not name else int(name) if name.isdigit() else month_number(name)
    year = int(parts.get("year", today.year + (month < today.month)))
    first = date(year, month, 1)
    last = _in_month(first, 0)
    # "By March" is before it starts for some people, and before it ends for others.
    return [last] if "end" in parts or first < today else [first, last]


_COUNT = rf"(?P<count>\d{{1,3}}|{'|'.join(_COUNTS)})"
_UNIT = r"(?P<unit>(?:business |working )?day|week|fortnight|month|year|d|w)s?"
_NAMED_DAY = rf"(?:(?:{WEEKDAY})\.? )?"
_FORMS: list[tuple[re.Pattern[str], Callable[[dict[str, str], date], list[date]]]] = [
    (re.compile(pattern), read)
    for pattern, read in [
        (rf"(?:(?P<which>(?:this|next)(?: week)?) |(?:this )?coming )?(?P<weekday>{WEEKDAY})", _weekday),
        (rf"(?P<weekday>{WEEKDAY}) (?:of )?(?P<which>(?:this|next) week)", _weekday),
        (r"(?P<which>本|这|下|下下)?个?(?:周|星期|礼拜)(?P<weekday>[一二三四五六日天1-7])", _weekday),
        (rf"(?:in|within) {_COUNT} ?{_UNIT}(?:'? time)?", _ahead),
        (rf"{_COUNT} {_UNIT} from (?:now|today)", _ahead),
        (r"next (?P<unit>week|month)", _ahead),
        (r"(?P<count>\d{1,3})个?(?P<unit>天|日|周|星期|月)[之以]?[后内]", _ahead),
        (r"end of (?:this |(?P<next>next) )?(?P<unit>week|month|quarter|year)", _end_of),
        (rf"{_NAMED_DAY}{_YEAR}[-/. ](?P<month>\d\d?|{MONTH})[-/. ]{_DAY}", _day_and_month),
        (rf"{_NAMED_DAY}{_DAY}(?: of |\. |[-/ ])?(?P<month>{MONTH})\.?(?:[-/ ]{_YEAR})?", _day_and_month),
        (rf"{_DAY}[-/](?P<month>{MONTH})[-/](?P<year>\d\d)", _day_and_month),
        (rf"{_NAMED_DAY}(?P<month>{MONTH})\.? ?{_DAY}(?: {_YEAR})?", _day_and_month),
        (rf"(?:{_YEAR}年)?(?P<month>\d\d?)月(?P<day>\d\d?)[日号]?", _day_and_month),
        # Wherever dates are written with dots, the day comes first.
        (rf"(?P<day>\d\d?)\. ?(?P<month>\d\d?)\. ?{_YEAR}", _day_and_month),
        (r"(?P<day>\d\d)\.(?P<month>\d\d)\.(?P<year>\d\d)?", _day_and_month),
        (r"(?!24/7$)(?P<first>\d\d?)/(?P<second>\d\d?)(?:/(?P<year>(?:20)?\d\d))?", _either_order),
        (rf"(?P<first>\d\d?)-(?P<second>\d\d?)-{_YEAR}", _either_order),
        (r"(?P<day>\d\d?)(?:st|nd|rd|th)(?: of (?:this |(?P<next>next) )?month)?", _day_alone),
        (r"(?:本月|(?P<next>下个?月))?(?P<day>\d\d?)[号日]", _day_alone),
        (rf"(?P<end>end of) (?:(?P<month>{MONTH})|q(?P<quarter>[1-4]))(?: {_YEAR})?", _whole_month),
        (rf"(?:{_YEAR}年)?(?P<month>\d\d?)月(?P<end>底|末)", _whole_month),
        # Alone, May and Jan are as likely to be people.
        (rf"(?!\w{{3}}$)(?P<month>{MONTH})(?: {_YEAR})?", _whole_month),
    ]
]


def _is_written_as_a_day(phrase: str) -> bool:
    """Numbers alone must be a near miss, since "50/50" and "20.14.01" are no dates."""
    for pattern, read in _FORMS if any(map(str.isdigit, phrase)) else ():
        if read is _either_order and (found := pattern.fullmatch(phrase)):
            low, high = sorted((int(found["first"]), int(found["second"])))
            return 1 <= low <= 12 and high <= 31
        if read is _day_and_month and (found := pattern.fullmatch(phrase)):
            if not found["month"].isdigit() or "月" in phrase or len(found["year"] or "") == 4:
                return True
            return 1 <= int(found["month"]) <= 12 and 1 <= int(found["day"]) <= 31
    return False


_DAYS_BACK = {
    **dict.fromkeys(["today", "this", "今天", "今日"], 0),  # "This morning" has lost its time of day by now.
    **dict.fromkeys(["yesterday", "last", "昨天", "昨日"], 1),
    **dict.fromkeys(["day before yesterday", "前天"], 2),
}
_PAST_WEEKDAY = re.compile(
    rf"(?:(?P<which>last(?: week)?|this(?: past| week)?) |(?P<chinese>上|本|这)?个?(?:周|星期|礼拜))?"
    rf"(?P<weekday>{WEEKDAY}|(?<=[周期拜])[一二三四五六日天])(?: (?:of )?(?P<week>last|this) week)?"
)
_AGO = re.compile(rf"{_COUNT} ?(?P<unit>day|week|fortnight|month|year|d|w)s? ago")
_PERIOD = re.compile(
    r"(?:(?P<edge>start|beginning|end) of )?(?:(?:(?P<last>last)|this) )?(?P<unit>week|month|quarter|year)"
    rf"|(?:(?P<month_edge>start|beginning|end) of |last )?(?P<month>{MONTH})(?: {_YEAR})?"
)


def _past_readings(phrase: str, today: date, since: bool) -> list[date]:
    if phrase in _DAYS_BACK:
        return [today - timedelta(_DAYS_BACK[phrase])]
    if found := _PAST_WEEKDAY.fullmatch(phrase):
        return _past_weekday(found, today)
    if found := _AGO.fullmatch(phrase):
        count = _COUNTS.get(found["count"]) or int(found["count"])
        return _ahead({"count": str(-count), "unit": found["unit"]}, today)
    if found := _PERIOD.fullmatch(phrase):
        first, last = _period(found, today)
        edge = found["edge"] or found["month_edge"]
        if edge == "end":
            return [last]
        return [first] if since or edge in ("start", "beginning") else [first, min(last, today)]
    # The next such day after this day last year is the latest one that has come.
    year_ago = _in_month(today, -12, today.day) + timedelta(1)
    starts = {_day_and_month: year_ago, _either_order: year_ago}
    starts[_day_alone] = _in_month(today, -1, today.day) + timedelta(1)
    for pattern, read in _FORMS:
        if read in starts and (found := pattern.fullmatch(phrase)):
            return read({name: value for name, value in found.groupdict().items() if value}, starts[read])
    return _in_another_language(phrase, year_ago) if phrase[:1].isdigit() else []


def _past_weekday(found: re.Match[str], today: date) -> list[date]:
    name = found["weekday"]
    weekday = CHINESE_WEEKDAYS[name] if name in CHINESE_WEEKDAYS else weekday_number(name)
    latest = today - timedelta((today.weekday() - weekday) % 7 or 7)
    match f"{found['week']} week" if found["week"] else found["which"] or found["chinese"]:
        case "last":
            return [latest, _in_week(today, -1, weekday)]
        case "last week" | "上":
            return [_in_week(today, -1, weekday)]
        case "this" | "this week" | "本" | "这" if weekday == today.weekday():
            return [today]
    return [latest]


def _period(found: re.Match[str], today: date) -> tuple[date, date]:
    """The first and last days of a week, a month, a quarter or a year."""
    back = int(bool(found["last"]))
    if found["unit"] == "week":
        return _in_week(today, -back, 0), _in_week(today, -back, 6)
    if found["month"]:
        month = month_number(found["month"])
        first = date(int(found["year"] or today.year - (month > today.month)), month, 1)
        return first, _in_month(first, 0)
    months = {"month": 1, "quarter": 3, "year": 12}[found["unit"]]
    first = _in_month(today, -((today.month - 1) % months) - back * months, 1)
    return first, _in_month(first, months - 1)


_LANGUAGES = ["de", "fr", "es", "pt", "it", "nl"]
_FOREIGN = re.compile(
    r"\d\d?(?:\.|er|º|o)? (?:de )?"
    r"(?:j[aä]n|[ef]ne|gen|f[eé][bv]|m[aä]a?r|a[bpv]r|m[ae][iy]|mag|ju[inl]|giu|lug|a[ogu][uûgo]|se[pt]|o[cktu]t|"
    r"nov|d[eéi][cz])[^\W\d]{0,7}(?: (?:de )?20\d\d)?"
    r"|(?:mon|diens|donners|frei|sams|sonn)tag|mittwoch|(?:über)?morgen|heute"
    r"|(?:lun|mar|mercre|jeu|vendre|same)di|dimanche|demain"
    r"|lunes|martes|mi[eé]rcoles|jueves|viernes|s[aá]bado|mañana|amanhã|domani"
)


def _in_another_language(phrase: str, today: date) -> list[date]:
    if not _FOREIGN.fullmatch(phrase) or re.search(rf"\b(?:{MONTH})\b", phrase):
        return []
    import dateparser  # Slow to load, and so the last resort.

    settings = {"RELATIVE_BASE": datetime.combine(today, time()), "PREFER_DATES_FROM": "future"}
    found = dateparser.parse(phrase, languages=_LANGUAGES, settings=settings)
    # Given a day that the month lacks, dateparser takes the number for a year.
    day = re.match(r"\d+", phrase)
    return [found.date()] if found and (not day or found.day == int(day[0])) else []
