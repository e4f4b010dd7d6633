"""The many names that teams give to the sections of a pack, in English and Chinese."""

import re
from enum import Enum, auto
from functools import lru_cache

from minutebook.bot.features.importing.formats.outline import words
from minutebook.bot.features.importing.formats.statuses import Standing, standings_in


class Section(Enum):
    HEADER = auto()
    PURPOSE = auto()
    AGREED = auto()
    PROPOSED = auto()
    OPEN = auto()
    BOUNDARIES = auto()
    RULE = auto()
    RETIRED = auto()
    UNKNOWN = auto()


_EXACT = {
    Section.PURPOSE: r"purpose|goals?|目的|目[标標]|用途",
    Section.AGREED: (
        r"(?:what (?:we|is|s|we have|we ve) )?(?:agreed|decided|settled|confirmed|approved|accepted)"
        r"(?: upon| on| items| points| decisions| facts)?"
        r"|agreements|(?:key )?decisions(?: made| log)?|decision log"
        r"|已?(?:[达達]成的?)?(?:共[识識]|一致)"
        r"|已(?:[达達]成|同意|[确確][认認定]|[决決]定|商定|[约約]定|定|通[过過]|批准)|[决決][定策议議]"
    ),
    Section.PROPOSED: (
        r"(?:proposed|pending)(?: items| changes| decisions| approval)?"
        r"|proposals|suggestions|not (?:yet )?agreed"
        r"|under (?:discussion|review)|已?提[议議案]中?|建[议議]"
        r"|[拟擬][议議]中?|待(?:批准|[审審][批核]|[确確][认認])|草案"
    ),
    Section.OPEN: (
        r"(?:still )?(?:open|unresolved|outstanding"
        r"|undecided)(?: questions?| issues| items| points| decisions)?"
        r"|questions|to (?:be )?decided?|(?:[待未](?:解?[决決]定?|定|[讨討][论論]"
        r"|[议議])|[开開]放性?|悬而未决)的?(?:[问問][题題])?|[问問][题題]"
    ),
    Section.BOUNDARIES: (
        r"privacy(?: boundar(?:y|ies))?|boundaries|confidential(?:ity)?"
        r"|(?:do not|don t|never) (?:share|disclose)"
        r"|(?:[隐隱]私|保密)(?:[边邊]界|界[限线]|范围)?|[边邊]界"
    ),
    Section.RULE: (
        r"(?:change|update|approval) (?:rules?|policy|process|control)|how (?:to change this|this changes)"
        r"|(?:[变變]更|修改|更新|更改)(?:[规規][则則]|流程)"
    ),
    Section.RETIRED: (
        r"rejected|superseded|withdrawn|archived?"
        r"|deprecated|已?(?:拒[绝絕]|否[决決]|[废廢][弃棄])"
    ),
}
_MATTERS = r"(?:的?(?:事[项項]|[内內]容|[决決][定策]))?"
_NAMES = {section: re.compile(rf"(?:{pattern}){_MATTERS}") for section, pattern in _EXACT.items()}
# Tried in order on a longer heading, so that "Decisions to make" is never taken for "Decisions".
_HINTS = {
    Section.RULE: re.compile(r"\bchange rules?\b|[变變]更[规規][则則]"),
    Section.OPEN: re.compile(
        r"\b(?:questions?|unresolved|open(?! source)|decisions? (?:needed"
        r"|required|to (?:be )?ma[kd]e))\b|[问問][题題]|[待未]解?[决決]"
    ),
    Section.BOUNDARIES: re.compile(r"\bboundar(?:y|ies)\b|[边邊]界|(?:不[可得]|禁止)(?:公开|披露|透露|分享)"),
    Section.UNKNOWN: re.compile(
        r"\b(?:not|no|t|never|to|old|past|former|future|possible|upcoming|if|how|yet)\b|[不未待]"
    ),
    Section.AGREED: re.compile(r"\b(?:agreed|decided|decisions|settled)\b|共[识識]|已(?:[确確决決]|同意|[达達]成)"),
}


@lru_cache(maxsize=64)
def exactly_named(heading: str) -> Section | None:
    """The section, if the heading is one of its names, perhaps with a translation or a remark after it."""
    if len(heading) > 120:
        return None
    first, *rest = [part for part in map(words, re.split(r"[(（/|:：—–]| - ", heading)) if part] or [""]
    halves = [half.strip() for half in re.findall(r"[a-z][a-z ]*|[^a-z]+", first)]
    named = {next((s for s, name in _NAMES.items() if name.fullmatch(half)), None) for half in halves}
    section = named.pop() if len(named) == 1 else None
    # "Decisions (proposed)"
    return (_unsettled(" ".join(rest)) or section) if section is Section.AGREED else section


def loosely_named(heading: str) -> Section | None:
    phrase = words(heading)
    hinted = next((section for section, hint in _HINTS.items() if hint.search(phrase)), None)
    if hinted in (Section.OPEN, Section.BOUNDARIES, Section.RULE):
        return hinted
    return _unsettled(phrase) or (hinted if hinted is Section.AGREED else None)


def _unsettled(phrase: str) -> Section | None:
    standings = standings_in(phrase)
    if not standings or standings[0] is Standing.ACCEPTED:
        return None
    return Section.PROPOSED if standings[0] is Standing.PENDING else Section.RETIRED
