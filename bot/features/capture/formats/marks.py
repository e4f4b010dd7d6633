"""The labels that minutes put on a decision, an action or an open question. They are notation, not ordinary words."""

import re
from dataclasses import dataclass
from enum import Enum, auto

from minutebook.bot.features.capture.rules.candidates import Sort
from minutebook.bot.formats.text import narrow


class Aside(Enum):
    """A label on something that is no candidate itself."""

    REASON = auto()
    STATUS = auto()
    MOTION = auto()
    RESCINDED = auto()
    # MeetBot's, which takes back the mark before it.
    UNDO = auto()


_NAMES: dict[Sort | Aside, str] = {
    Sort.DECISION: r"(?:(?:key|final|main|team|board|group|summary of) )?(?:decision|resolution|agreement)s?"
    r"(?: (?:made|taken|reached|adopted|passed|log))?|(?:further |it (?:was|is) |we )?(?:resolved|decided|agreed)"
    r"(?: unanimously| further| items)?|what we (?:decided|agreed)|motion (?:carried|passed)"
    r"|(?:会议|會議|最终|主要)?(?:决定|決定|决议|決議|决策|決策|结论|結論)(?:事项|事項)?|결정(?: ?사항)?"
    r"|beschluss|beschlüsse|entscheidung(?:en)?|décisions?|decisi[oó]n(?:es)?|acuerdos?|decisão|decisões|решение|решили",
    Sort.WORK: r"(?:summary of |new )?action(?:s|[ -]items?| points?)?|to[ -]?dos?|next steps?|follow[ -]ups?"
    r"|待办(?:事项)?|待辦(?:事項)?|行动项|行动计划|后续行动",
    Sort.QUESTION: r"(?:open|unresolved|outstanding) (?:questions?|issues?)"
    r"|(?:待定|待决|遗留|未决|待解决|待确认)(?:问题|事项)",
    Aside.REASON: r"why|reasons?|rationale|原因|理由",
    Aside.STATUS: r"status|result|outcome|vote|状态|结果",
    Aside.MOTION: r"motion|moved",
    Aside.RESCINDED: r"rescinded|revoked|withdrawn|撤销|撤回",
}
_NUMBER = r"(?:[ -]?(?:#|no\.? ?)?(?P<number>[a-z]?-?\d[\d./-]{0,12}?|[一二三四五六七八九十]{1,2}))?"
_NOTE = r"(?: ?\((?P<note>[^()]{1,60})\))?"
_LABELS = {
    kind: re.compile(
        rf"(?P<open>[\[【])?(?:{names}){_NUMBER}{_NOTE}(?(open)[\]】]:?|(?: ?:| [-–—] |\.?$))", re.IGNORECASE
    )
    for kind, names in _NAMES.items()
}
# The wording of a board's or a council's minutes, which needs no colon.
_FORMAL = re.compile(
    r"(?:\b(?:(?:BE IT )?(?:FURTHER )?RESOLVED(?: FURTHER| UNANIMOUSLY)?)"
    r"|\b[Ii]t was (?:unanimously )?(?:resolved|AGREED)"
    r"|^(?:Be it )?(?:[Ff]urther )?[Rr]esolved|^AGREED)(?:,? (?i:that)\b:?|,? (?=(?i:to) )|:|, )"
)
# A motion that names its mover first. People also move house, so a bare "moved" needs a seconder.
_MOVED = re.compile(
    r"(?:(?:(?:a )?motion(?: was)?(?: made| moved)?|(?:it was )?moved) by [^:;]{1,120}?"
    r"|(?=.{0,600}\bseconded\b)[^:;]{1,60}? (?:moved|made a motion)(?:(?:,| and) [^:;]{0,40}?seconded[^:;]{0,40}?)?)"
    r",? (?:that:? |(?=to ))",
    re.IGNORECASE,
)
_COMMANDS: dict[str, Sort | Aside] = {
    **dict.fromkeys(("agreed", "agree", "accepted", "decision"), Sort.DECISION),
    "action": Sort.WORK,
    "undo": Aside.UNDO,
}
_COMMAND = re.compile(rf"#({'|'.join(_COMMANDS)})(?::? |$)", re.IGNORECASE)
_SPEAKER = re.compile(
    r"(?:\[?(?:\d{4}-\d\d-\d\d[T ])?\d\d?:\d\d(?::\d\d)?Z?\]? )?"
    r"(?:<[@+ ]?(?P<nick>[^<>]{1,60})> |(?P<name>[^\s:]{1,30}(?: [^\s:]{1,30}){0,2}): )?"
)
# Emoji and ticks, and the numbers of an agenda.
_ORNAMENT = re.compile(
    r"(?:\[[ xX]\] |[^\w\[【#<`\"'“‘「(]{1,6}|\d{1,2}(?:\.\d{1,2})*[.)、]? |[一二三四五六七八九十]、)*+"
)
# Later in a line, a label counts only at the start of a sentence. The shortest, such as 决定:甲, has four characters.
_LATER = re.compile(r"(?<=[.!?;] )(?=[A-Z])|(?<=[。;])(?=[^。;]{4})|(?<=[→⇒] )|(?<=[-=]> )|(?<= [-–—] )(?=[A-Z])")
# What stands in front of a label that is only put forward, or shown.
_UNSETTLED = re.compile(
    r"\b(?:propos|draft|suggest|example|e\.g|template|format|topic|agenda)|提议|建议|示例|议题", re.I
)


@dataclass(frozen=True, slots=True)
class Mark:
    kind: Sort | Aside
    # Empty if the label stands alone, as a heading does.
    text: str
    number: str = ""
    # What follows the label in brackets.
    note: str = ""
    speaker: str = ""


def label_of(text: str) -> Sort | Aside | None:
    """For a text that is a label and no more."""
    found = _at_start(text.strip())
    return found.kind if found and not found.text else None


def read_marks(text: str) -> list[Mark]:
    """A line may hold several: "Decision: use Go. Action: Di ports the parser." """
    plain = narrow(text)
    cuts = [0, *(at.end() for at in _LATER.finditer(plain) if _has_colon_label(text[at.end() : at.end() + 100]))]
    parts = [text[start:stop].strip() for start, stop in zip(cuts, [*cuts[1:], len(text)], strict=True)]
    first = _first(parts[0])
    if not first and _UNSETTLED.search(parts[0][:40]):
        return []
    return [each for each in (first, *map(_at_start, parts[1:])) if each]


def _has_colon_label(text: str) -> bool:
    found = _at_start(text)
    return bool(found and found.text)


def _first(text: str) -> Mark | None:
    if found := _at_start(text):
        return found
    plain = narrow(text)
    lead = _SPEAKER.match(plain)
    if lead and lead.end() and not _UNSETTLED.search(lead[0]):
        found = _at_start(text[lead.end() :])
        # "Bob: agreed" and "Bob: Agreed - but later" are only talk.
        if found and (found.kind is Aside.UNDO or (found.text and _is_deliberate(plain[lead.end() :]))):
            return Mark(found.kind, found.text, found.number, found.note, lead["nick"] or lead["name"] or "")
    formal = _FORMAL.search(plain)
    if formal and not re.search(r"(?i:\b(?:not|if|whether)\b)|NOT|[`\"“]", plain[: formal.start()][-40:]):
        return None if _UNSETTLED.match(plain) else Mark(Sort.DECISION, text[formal.end() :].strip())
    if moved := _MOVED.match(plain):
        return Mark(Aside.MOTION, text[moved.end() :].strip())
    return None


def _is_deliberate(text: str) -> bool:
    return text.startswith("#") or (":" in text[:30] and not text.startswith(("Agreed", "agreed")))


def _at_start(text: str) -> Mark | None:
    plain = narrow(text)
    ornament = _ORNAMENT.match(plain)
    start = ornament.end() if ornament else 0
    if command := _COMMAND.match(plain, start):
        return Mark(_COMMANDS[command[1].lower()], text[command.end() :].strip())
    for kind, label in _LABELS.items():
        if found := label.match(plain, start):
            rest = text[found.end() :].strip()
            # "Agreed - but not this week" is a reply.
            if kind is Sort.DECISION and found[0].lower().startswith("agreed ") and found[0].endswith(" "):
                return None
            return Mark(kind, rest, found["number"] or "", found["note"] or "")
    return None
