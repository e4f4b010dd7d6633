"""Telling a meeting's notes from a decision record or a pack. They are for capture to read."""

import re
from pathlib import PurePosixPath

from minutebook.bot.features.importing.formats.outline import Line, read_field, split_front_matter, words
from minutebook.bot.features.importing.formats.record_sections import DECISION, labelled
from minutebook.bot.features.importing.formats.record_status import body_status
from minutebook.bot.formats.documents.days import day_in

_ATTENDANCE = re.compile(
    r"(?:\w+ )?(?:present|attendees|attendance|attending|regrets|apologies|absent)|scribe(?: ?s)?|note ?takers?|agenda"
    r"|(?:参会|与会|出席|缺席|记录)(?:人员?|者)?|议程|teilnehmer|anwesend|présents|asistentes"
)
_TITLED = re.compile(
    r"\b(?:minutes|(?:meeting|call) (?:notes|summary)|transcript)\b|会[议議](?:纪要|记录|紀要|記錄)|議事録"
)
_RECORD_NUMBER = re.compile(r"(?:adr|\d{1,5}[-_. ])", re.IGNORECASE)
_TOP_LINES = 60


def looks_like_minutes(file: str, text: str) -> bool:
    """A record too may list who was there, but it has two of these: a number, a status, and just one decision."""
    name = PurePosixPath(file).stem
    front, body = split_front_matter(text)
    lines = [labelled(line) for line in body if not (line.comment or line.code)]
    top = [line for line in lines if line.text][:_TOP_LINES]
    dated = day_in(name) is not None
    numbered = not dated and bool(_RECORD_NUMBER.match(name))
    stated = any(body_status(lines)) or any(_label(line) == "status" for line in front)
    one_decision = sum(bool(DECISION.fullmatch(words(line.text))) for line in lines if line.level) == 1
    if stated + numbered + one_decision >= 2:
        return False
    if any(_ATTENDANCE.fullmatch(_label(line)) for line in (*front, *top)):
        return True
    title = top[0].text if top else ""
    if _TITLED.search(words(f"{name} {title}")) and (dated or day_in(title) or not (one_decision or numbered)):
        return True
    # Its date would pass for a record's number, and for its title.
    return dated and not stated and not (one_decision and bool(top[0].level) and not day_in(title))


def _label(line: Line) -> str:
    return read_field(line.text)[0] or (words(line.text) if line.level or len(line.text) < 20 else "")
