"""An open question as typed: `TEXT [owner @kim] [by DATE] [criteria TEXT]`, the details in any order."""

import re
from dataclasses import dataclass
from datetime import date

from minutebook.bot.formats.dates import Ambiguous, NoSuchDay, NotADate, read_date
from minutebook.bot.formats.text import unquoted

# What each detail is labelled, in chat and in files.
LABELS = {
    "owner": r"owner|owned by|assignee|assigned to|responsible|dri|[负負][责責]人|[责責]任人|[决決]策人|跟[进進]人",
    "due": (
        r"due(?: date| by| on)?|deadline|by when|decide by|(?:decision|target) (?:date|by|due)|needed by"
        r"|(?:截止|到期)(?:日期?|[时時][间間])?|(?:[决決][定策]|完成|目[标標])(?:日期|[时時][间間]|期限)|(?:最[后後])?期限"
    ),
    "criteria": (
        r"(?:(?:decision|acceptance|success|resolution) )?criteri(?:a|on)"
        r"|(?:判断|判定|决策|验收|解决|完成)?[标標][准準]"
    ),
}
# Any label counts with its colon, and the commonest count without.
_DETAIL = re.compile(
    rf"(?<![^\s,，;；?？。|—])(?:(?P<label>{'|'.join(LABELS.values())}|by)\s*[:：]"
    r"|(?P<bare>(?:owner|decide by|by|due(?: date| on)?|criteria|deadline)(?=\s)|负责人|截止(?:日期|时间)?))\s*",
    re.IGNORECASE,
)
_SEPARATORS = " \n,，;；|—–"
_MENTION = r"@(?!(?:here|channel|everyone|room)\b)[^\s@,，;；?？()（）]{1,80}(?: [A-Z][^\W\d]{1,30}){0,2}"
_MENTION_FIRST = re.compile(rf"[\s—–-]*+[(（]?({_MENTION})[)）]?(.*)", re.DOTALL)
_MENTION_LAST = re.compile(rf"\s*+((?i:by |due )?[^@]{{1,80}}?)[\s,，]({_MENTION})")
_NAME_AND_MORE = re.compile(r"([^,，;；]{1,80}?)(?:[,，;；]|\s(?=\d|\S+前))\s*+(.+)")
_OWNER = re.compile(r"@\S[^\n?？]{0,80}|me|nobody", re.IGNORECASE)
_NAME = re.compile(r"\w[\w.-]{0,40}")
_BRACKETED = re.compile(rf"[(（]((?:by|{'|'.join(LABELS.values())})[^()（）]{{1,200}})[)）]\Z", re.IGNORECASE)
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

    Raises `Ambiguous` for a date with two readings, and `NotADate` for one after the question has ended
    or that the calendar lacks.
    """
    if bracketed := _BRACKETED.search(text):
        opened = _read(f"{text[: bracketed.start()]} {bracketed[1]}", today)
        if opened.text == unquoted(text[: bracketed.start()].strip()):
            return opened
    return _read_mention(text, today) or _read(text, today)


def owner_and_date(value: str, today: date) -> tuple[str, date | None]:
    """A date may follow a name with no label of its own: "Kim, 3 March"."""
    found = _NAME_AND_MORE.fullmatch(value)
    due = _date_in(found[2], today) if found else None
    return (found[1], due) if found and due else (value, None)


def _date_in(text: str, today: date) -> date | None:
    try:
        return read_date(re.sub(r"(?i)\A(?:due )?(?:by )?", "", text), today)
    except (NotADate, Ambiguous):
        return None


def _read_mention(text: str, today: date) -> Asked | None:
    """Someone named once the question has ended is its owner, if nothing but details stands with the name."""
    end = max(map(text.rfind, _ASKED)) + 1
    question, tail = text[:end], text[end:].rstrip(" .。")
    if first := _MENTION_FIRST.fullmatch(tail):
        owner, rest = first[1], first[2].strip(_SEPARATORS)
    elif (last := _MENTION_LAST.fullmatch(tail)) and _date_in(last[1], today):
        owner, rest = last[2], last[1]
    else:
        return None
    due = _date_in(rest, today)
    details = Asked("", due=due) if due else _read(rest, today)
    if details.text or details.owner:
        return None
    return Asked(unquoted(question.strip()), owner, details.due, details.criteria)


def _read(text: str, today: date) -> Asked:
    owner, due, criteria = None, None, None
    for detail in list(_DETAIL.finditer(text))[: -_MOST_TRIED - 1 : -1]:
        label = (detail["label"] or detail["bare"]).lower()
        word = next((name for name, pattern in LABELS.items() if re.fullmatch(pattern, label)), "due")
        before = text[: detail.start()].rstrip(_SEPARATORS).removesuffix(" -")
        value = text[detail.end() :].strip(_SEPARATORS)
        if word == "criteria":
            # "Which criteria do we use?" is a question, and has none.
            if criteria is not None or not value or value.endswith(_ASKED):
                continue
            criteria = value
        elif word == "owner":
            # Without an @ or a colon, a name counts only after the question: "who is the owner now" has none.
            value, when = (value.rstrip(".。"), due) if due else owner_and_date(value.rstrip(".。"), today)
            named = _NAME.fullmatch(value) and (detail["label"] or not before or before.endswith(_ASKED))
            if owner is not None or not (named or _OWNER.fullmatch(value)):
                continue
            owner, due = value, when
        else:
            # "Can we ship by friday?" asks about Friday. It is not due then.
            if due is not None or value.endswith(_ASKED):
                continue
            try:
                due = read_date(value.rstrip(".。"), today)
            except NotADate as error:
                if isinstance(error, NoSuchDay) or (label in ("by", "due") and (not before or before.endswith(_ASKED))):
                    raise
                continue
            before = re.sub(r"(?i)(?:^|\s)due$", "", before)
        text = before
    return Asked(unquoted(text.strip()), owner, due, criteria)
