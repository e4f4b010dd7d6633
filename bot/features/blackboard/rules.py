"""What is worth keeping on the blackboard, for how long, and when it is worth a word."""

import re
from collections.abc import Sequence
from datetime import datetime, timedelta

from minutebook.bot.formats.text import one_line, terms
from minutebook.storage.records.blackboard import Finding, Type
from minutebook.storage.records.talk import Message

LIFETIMES = {
    Type.OBSERVATION: timedelta(hours=24),
    Type.CANDIDATE: timedelta(days=7),
    Type.CONFLICT: timedelta(days=7),
    Type.SUMMARY: timedelta(days=90),
}
# The confidence that it takes to speak up in a thread, and to be listed in a digest.
SURE, LIKELY = 0.7, 0.4
JUDGE_EVERY = 50
TEXT_CHARACTERS, _SUMMARY_CHARACTERS = 300, 800
_FEWEST_TERMS = 4
_LABELS = {Type.CANDIDATE: "Seemed settled: ", Type.CONFLICT: "Went against a decision: "}

_NEGATION = re.compile(r"\b(?:no|not|never|nicht|keine?|pas)\b|n['’]t\b|不|ない", re.IGNORECASE)
_SLUR = re.compile(
    r"(?:\b[A-Z]\w{1,30}|\b(?:s?he|they))(?: is| are| was| seems|['’]s|['’]re)(?: \w{1,12}){0,2} "
    r"(?:lazy|incompetent|stupid|an idiot|a moron|clueless|arrogant|a jerk|a liar|dishonest)\b"
)


def noticed_at(finding: Finding) -> datetime:
    return finding.expires_at - LIFETIMES[finding.type]


def worth_hearing(messages: Sequence[Message]) -> bool:
    """Greetings and thanks are not worth a model call."""
    return len(terms(" ".join(message.text[:1000] for message in messages))) >= _FEWEST_TERMS


def confidence(kind: Type, text: str, stated: float, messages: Sequence[Message]) -> float:
    """The model's figure, lowered for a decision that nobody else was there to take up. 0 for an invention."""
    words = terms(text)
    said = terms(" ".join(f"{message.author} {message.text}" for message in messages))
    grounded = len(words & said) / len(words) if words else 0.0
    # A candidate comes with a checked quotation, and has to name a subject that the talk may only imply.
    if grounded < (0.25 if kind is Type.CANDIDATE else 0.5):
        return 0.0
    if kind is Type.CANDIDATE:
        weight = 1.0 if len({message.account_id for message in messages}) > 1 else 0.6
    else:
        weight = 0.5 + grounded / 2
    return round(min(max(stated, 0.0), 1.0) * weight, 2)


def repeats(one: str, other: str) -> bool:
    """Whether they say the same. One word that differs, such as a day or a "not", makes them two things."""
    fewer, more = sorted((terms(one), terms(other)), key=len)
    alike = bool(fewer) and fewer <= more and len(fewer) >= 0.6 * len(more)
    return alike and bool(_NEGATION.search(one)) == bool(_NEGATION.search(other))


def plainly_an_opinion(text: str) -> bool:
    """The cases that need no judge."""
    return bool(_SLUR.search(text))


def summarise(earlier: str, findings: Sequence[Finding]) -> tuple[str, list[Finding]]:
    """A summary with as many of the findings added as fit, the weightiest first, and those that it took."""
    lines, taken = earlier.splitlines(), []
    for finding in sorted(findings, key=lambda each: (each.type is Type.OBSERVATION, -each.confidence)):
        line = _LABELS.get(finding.type, "") + one_line(finding.text, 160)
        if line not in lines and len("\n".join([*lines, line])) <= _SUMMARY_CHARACTERS:
            lines.append(line)
            taken.append(finding)
    return "\n".join(lines), taken
