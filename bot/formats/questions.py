"""An open question as typed: `TEXT [owner @kim] [by DATE] [criteria TEXT]`, the details in any order."""

import re
from dataclasses import dataclass
from datetime import date

from minutebook.bot.formats.dates import NotADate, read_date
from minutebook.bot.formats.text import unquoted

_DETAIL = re.compile(
    r"(?<![^\s,，;；?？])(?:(owner|by|due|criteria|deadline)(?:\s*[:：]\s*|\s+)|(负责人|截止(?:日期|时间)?|标准(?=[:：]))[:：]?\s*)",
    re.IGNORECASE,
)
_SYNONYMS = {"负责人": "owner", "标准": "criteria"}
_OWNER = re.compile(r"@\S[^\n?？]{0,80}|me|nobody", re.IGNORECASE)
_NAME = re.compile(r"\w[\w.-]{0,40}")
_BRACKETED = re.compile(r"[(（]((?:owner|by|due|deadline|负责人|截止)[^()（）]{1,200})[)）]\Z", re.IGNORECASE)
_ASKED = ("?", "？")
_MOST_TRIED = 8


@dataclass(frozen=True, slots=True)
class Asked:
    text: str
    # A name, "me" or "nobody".
    owner: str | None = None
    due: date | None = None
    criteria: str | None = None


def read_question(text: str, today: date) -> Asked:
    """A word that brings no owner or date, as in "sort by name", stays part of the text.

    Raises `Ambiguous` for a date with two readings, and `NotADate` for one after the question has ended.
    """
    if bracketed := _BRACKETED.search(text):
        opened = _read(f"{text[: bracketed.start()]} {bracketed[1]}", today)
        if opened.text == unquoted(text[: bracketed.start()].strip()):
            return opened
    return _read(text, today)


def _read(text: str, today: date) -> Asked:
    owner, due, criteria = None, None, None
    for detail in list(_DETAIL.finditer(text))[: -_MOST_TRIED - 1 : -1]:
        word, before = _SYNONYMS.get(detail[2]) or (detail[1] or "deadline").lower(), text[: detail.start()]
        before = before.rstrip(" \n,，;；")
        value = text[detail.end() :].strip(" \n,，;；")
        if word == "criteria":
            # "Which criteria do we use?" is a question, and has none.
            if criteria is not None or not value or value.endswith(_ASKED):
                continue
            criteria = value
        elif word == "owner":
            # Without its @, a name counts only once the question has ended: "who is the owner now" has none.
            value = value.rstrip(".。")
            named = _NAME.fullmatch(value) and (not before or before.endswith(_ASKED))
            if owner is not None or not (named or _OWNER.fullmatch(value)):
                continue
            owner = value
        else:
            # "Can we ship by friday?" asks about Friday. It is not due then.
            if due is not None or value.endswith(_ASKED):
                continue
            try:
                due = read_date(value.rstrip(".。"), today)
            except NotADate:
                if word != "deadline" and (not before or before.endswith(_ASKED)):
                    raise
                continue
            before = re.sub(r"(?i)(?:^|\s)due$", "", before)
        text = before
    return Asked(unquoted(text.strip()), owner, due, criteria)
