"""Status is code's to tell: which unsettled items some talk bears on, and which messages code answers alone."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum

from minutebook.bot.formats.text import terms
from minutebook.bot.rules.relevance import ranked
from minutebook.bot.rules.topics import ids_in, without_ids

MOST_LINES = 3
_SEARCHED_CHARACTERS = 2000
# An answer roams more widely than a question, so it must hold this much of an item.
_RESTATED = 0.5
_CODE = re.compile(r"```.*?(?:```|\Z)|`[^`\n]*`", re.DOTALL)
# "a P1 incident" is a kind of thing, and "D3.js" a file.
_NO_ITEM = re.compile(r"\ban? [DQBP]\d+\b|\b[DQBP]\d+\.[a-z]{1,4}\b", re.IGNORECASE)
_BRACKETED = re.compile(r"\[(?:[DQBP]\d{1,9}[,; ]{0,2}){1,8}\]")
_DECISION = re.compile(r"(?<![A-Za-z0-9])D\d{1,9}(?![A-Za-z0-9])")


class Section(StrEnum):
    AGREED = "agreed"
    PROPOSED = "proposed"
    OPEN = "open"
    PRIVATE = "private"


_SECTION_WORDS = {
    Section.AGREED: r"agree(?:d|ments?)?|decide|decided|decisions?|settled?|approved|决定|决议|达成|共识|決定",
    Section.PROPOSED: r"proposed|proposals?|pending|waiting|awaiting(?: approval)?|提案|提议|待批准",
    Section.OPEN: r"open(?: questions?)?|unresolved|undecided|unanswered|outstanding|未决|待定|未解决",
    Section.PRIVATE: r"(?:privacy )?boundaries|confidential|disclosed?|隐私边界",
}
_SECTION = {name: re.compile(rf"(?<![a-z])(?:{words})(?![a-z])") for name, words in _SECTION_WORDS.items()}
_ASKING = re.compile(r"\b(?:what|which|list|show|summari[sz]e|remind|recap|tell|any)\b|什么|哪些|何")
_BEYOND_A_LIST = re.compile(r"\b(?:why|when|who|how|where)\b")
_FILLER = re.compile(r"我们|目前|现在|已经|什么|哪些|问题|[了有还是的吗都只]")
_NO_TOPIC = terms(
    "list show summarise summarize remind recap tell far currently current moment today team project "
    "made make thing item question already actually exactly upon whats everything anything left"
)


def sections_asked(text: str) -> list[Section]:
    """The sections that "What have we agreed?" and its like ask for. None if it asks about a topic."""
    rest = text.casefold()
    if len(text) > 200 or not _ASKING.search(rest):
        return []
    asked = []
    for section in (Section.PROPOSED, Section.OPEN, Section.PRIVATE, Section.AGREED):
        rest, count = _SECTION[section].subn(" ", rest)
        asked += [section] if count else []
    return [] if terms(_FILLER.sub(" ", rest)) - _NO_TOPIC else sorted(asked, key=list(Section).index)


def asks_for_more(text: str) -> bool:
    """Whether it asks why, when, who or how, which a list of items does not answer."""
    return bool(_BEYOND_A_LIST.search(text.casefold()))


# All that a question about an item's status may hold besides ids. With any other word, the model is asked.
_STATUS_QUESTION = re.compile(
    r"(?:(?:so|is|are|was|were|has|have|had|did|do|does|what|whats|s|the|of|on|and|we|it|been|get|still|yet|already|now"
    r"|right|isn|wasn|t|please|ist|sind|wurde|schon|noch)\b|[是否已经經了吗嗎的还還被和没沒有么麼什]|[\W_])*+"
)
_STATUS = re.compile(
    r"\b(?:status|agreed?|approved?|decided|accepted|pass(?:ed)?|published|official|settled|rejected|withdrawn|blocked"
    r"|open|closed|pending|waiting|beschlossen|genehmigt|offen)\b|批准|通[过過]|[决決]定|同意|状态|狀態"
)


def items_asked(text: str) -> list[str]:
    """The ids that "is P2 agreed?" and its like ask about. None if the message says anything more."""
    if len(text) > 200 or not (ids := named(text)):
        return []
    rest, count = _STATUS.subn(" ", without_ids(text).casefold())
    return ids if count and _STATUS_QUESTION.fullmatch(rest) else []


@dataclass(frozen=True, slots=True)
class Objection:
    name: str
    # Empty where its words may not be shown.
    reason: str = ""


def named(text: str) -> list[str]:
    """What may be the ids of items, in order. Whether there are such items is for storage to say."""
    return _in_order(ids_in(_NO_ITEM.sub(" ", text)))


def cited(answer: str) -> list[str]:
    """What an answer surely means as ids. P99 and Q3 have other meanings, so they count only in brackets."""
    prose = _NO_ITEM.sub(" ", _CODE.sub(" ", answer))
    return _in_order(ids_in(" ".join(_BRACKETED.findall(prose) + _DECISION.findall(prose))))


def _in_order(ids: Iterable[str]) -> list[str]:
    return sorted(ids, key=lambda name: (name[0], int(name[1:])))


def sought_in(text: str, unsettled: Mapping[str, str], least_share: float = 0) -> list[str]:
    """The ids of the best few that a search for the text finds. `unsettled` has each item's text by its id."""
    if not (text and unsettled):
        return []
    ids, matches = list(unsettled), ranked(text[:_SEARCHED_CHARACTERS], list(unsettled.values()))
    return [ids[match.position] for match in matches if match.share >= least_share][:MOST_LINES]


def restated_in(answer: str, unsettled: Mapping[str, str]) -> list[str]:
    """The ids of the items that an answer puts into words, without naming them."""
    starts = range(0, len(answer), _SEARCHED_CHARACTERS // 2)
    found = (sought_in(answer[at : at + _SEARCHED_CHARACTERS], unsettled, _RESTATED) for at in starts)
    return list(dict.fromkeys(name for each in found for name in each))


def bearing_on(
    text: str, earlier: Sequence[tuple[str, str]], here: Iterable[str], unsettled: Mapping[str, str]
) -> list[str]:
    """The ids of the items that the model is to be shown, the likeliest first.

    `earlier` has the last messages with their answers, and `here` the ids of the thread's own proposals.
    """
    if not unsettled:
        return []
    found = sought_in(text, unsettled)
    sure = [name for name in dict.fromkeys([*named(text), *found, *here]) if name in unsettled]
    before = [
        name
        for said, answer in reversed(earlier)
        for name in (*named(f"{said}\n{answer}"), *sought_in(said, unsettled), *restated_in(answer, unsettled))
    ]
    before = [name for name in dict.fromkeys(before) if name in unsettled and name not in sure]
    return sure + before[: max(MOST_LINES - len(sure), 0)]
