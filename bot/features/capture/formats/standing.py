"""The notes with which minutes say that a marked line is empty, not agreed or taken back.

A miss here costs one line on a checklist, which a person drops.
"""

import re
from collections.abc import Sequence

from minutebook.bot.formats.text import narrow

_NOTHING = (
    r"none|nil|nothing|n/?a|tb[dca]|todo|x{2,}|pending|deferred|postponed|tabled|undecided|open|unknown|not yet|no|yes"
    r"|to be (?:decided|determined|confirmed|discussed|made)|on hold|not (?:made|taken|reached|decided)"
    r"|无|無|暂无|没有|待定|未定|暂缓|待讨论|待确认|なし|保留|없음|보류"
    r"|keine[rs]?|vertagt|offen|aucune?|néant|reportée?|ningun[oa]|pendiente|aplazad[oa]|nenhuma?|adiad[oa]|нет|отложено"
)
# Such a word alone, or with a remark after it. "None of the services may…" is a decision.
_BLANK = re.compile(
    rf"(?:{_NOTHING})(?:\W*$| ?[,;:(。–—]| -|\. | (?:yet|today|so far|for now|at this|this (?:week|time|meeting)"
    r"|made|taken|recorded|reached|until|till|pending|to (?:the )?next)\b)"
    r"|(?:there (?:were|was|are) )?no (?:new |formal |final |further |open )?"
    r"(?:decision|resolution|action|consensus|agreement|question)s?(?: items?)?"
    r"(?:\W*$|[,;.]| [-–—(]| (?:yet|today|this|on|at|was|were|made|taken|reached|recorded|needed|required)\b)"
    r"|(?:deferred|postponed|tabled) (?:to|for)\b|pending |(?:暂|尚)?[无未](?:决定|结论|决议|达成)|下次(?:会议)?再"
    r"|(?:add|list|record|describe|enter|type|write) (?:the |your |any |an? )?(?:key )?"
    r"(?:decision|action item)s?(?: here| made|\W*$)"
    r"|(?:decision|action item|action|item) ?\d*\W*$|what (?:was|did we) decided?\W*$",
    re.IGNORECASE,
)
_PLACEHOLDER = re.compile(r"\{+[^{}]*+\}+|\[[^][]*+\]|<[^<>]*+>|【[^【】]*+】|\([^()]*+\)")
_FALLEN = (
    r"rescinded|revoked|withdrawn|retracted|repealed|reversed|overturned|superseded|rejected|failed|defeated|lost"
    r"|not (?:carried|passed|adopted|approved|agreed)|已?(?:撤销|撤回|作废|废止|否决)|未通过"
)
_UNSETTLED = (
    r"proposed|proposal|draft|pending|deferred|postponed|tabled|tentative|tbd|open|needed|example|待定|草案|提议"
)
_NOT_IN_FORCE = re.compile(rf"\W*(?:motion )?(?:{_FALLEN}|{_UNSETTLED})(?![a-z])", re.IGNORECASE)
_NOT_AGREED = re.compile(
    rf"[(\[【](?:later |since )?(?:{_FALLEN}|proposed|draft|deferred)(?:[)\]】]|[ ,:][^()\[\]]{{0,80}}[)\]】]\W*$)"
    rf"|(?:[.;。]| [-–—]) ?(?:(?:the )?motion (?:was )?)?(?:{_FALLEN})[\W\d]*$"
    rf"|\A(?:{_FALLEN}|proposed|proposal|draft)(?:\W*$|:)",
    re.IGNORECASE,
)
_NUMBERED = r"(?:resolution|decision|决议|决定) ?(?:#|no\.? ?)?([a-z]?-?\d(?:[\d./-]{0,12}\d)?)"
_RESCINDS = re.compile(
    rf"(?<!not )(?<!not to )(?:\b(?:rescind|revok|repeal|withdraw|retract|overturn)(?:e|s|es|ed)? |撤销|废止)"
    rf"{_NUMBERED}|{_NUMBERED} ?(?:(?:is|was|has been) )?(?:hereby |later |now )?(?:{_FALLEN})",
    re.IGNORECASE,
)
_PUT_FORWARD = re.compile(r"\b(?:propos|should|could|might|whether|if\b|moved)|[?？]|提议|建议", re.I)
_CARRIED = re.compile(
    r"(?:^|[.;:,] ?|motion (?:was )?)(?:carried|carries|passed|passes|approved|adopted)\b", re.IGNORECASE
)
_PROPOSALS = re.compile(r"[\W\d]*+(?:proposed|draft|rejected|rescinded) (?:resolution|decision|motion)s\W*", re.I)
_TEMPLATE = re.compile(
    r"\W*(?:(?:meeting|minutes|notes|agenda|decision|weekly|entry)[ _-]+)*(?:template|模板|会议纪要模板)\W*(?:\(.*\))?",
    re.I,
)


def is_blank(text: str) -> bool:
    plain = narrow(text).strip()
    return bool(_BLANK.match(plain.lstrip("(_*"))) or not re.search(r"[^\W_]", _PLACEHOLDER.sub("", plain))


def is_not_in_force(status: str) -> bool:
    return bool(_NOT_IN_FORCE.match(status))


def is_not_agreed(text: str) -> bool:
    """By a note at its start or its end, such as "(rescinded)"."""
    return bool(_NOT_AGREED.search(narrow(text)))


def is_carried(lines: Sequence[str]) -> bool:
    """By the first of the lines after a motion that says how it ended."""
    for line in lines:
        if re.search(rf"\b(?:{_FALLEN}|tabled|fails)\b", line, re.IGNORECASE):
            return False
        if _CARRIED.search(line.strip()):
            return True
    return False


def rescinded_numbers(text: str) -> list[str]:
    plain = narrow(text)
    return [
        (found[1] or found[2]).lower()
        for found in _RESCINDS.finditer(plain)
        if not (_PUT_FORWARD.search(plain[max(0, found.start() - 60) : found.start()]) or plain.endswith("?"))
    ]


def is_put_forward(heading: str) -> bool:
    return bool(_PROPOSALS.fullmatch(heading))


def is_template(title: str) -> bool:
    return len(title) < 100 and bool(_TEMPLATE.fullmatch(title))
