"""A reply under the digest that answers a question or hands it on: "Q2: we go with Lisbon", "Q2 @lee"."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from minutebook.bot.formats.text import narrow

_LINE = re.compile(
    r"(?:(?:propose )?answer |question )?\**#?Q(?P<number>\d{1,9})\**(?:\s*(?P<colon>:)\**\s*|\s+)(?P<rest>\S.*)",
    re.IGNORECASE | re.DOTALL,
)
_DETAIL = re.compile(r"(?:owner|by|due|deadline)\b|负责人|截止", re.IGNORECASE)
_MOST_LINES = 5


@dataclass(frozen=True, slots=True)
class Meant:
    number: int
    # The likeliest first. "Q2: by train" has no date in it, and so is an answer.
    commands: tuple[str, ...]
    # False if it may as well begin a sentence: "Q2 by the way…".
    sure: bool = True


def read_reply(text: str, mentions: Sequence[str]) -> list[Meant]:
    """One for each line, or one for the whole. None for talk. `mentions` are as they stand in the text."""
    lines = [line for line in text.splitlines() if line.strip()]
    each = [_read(line, mentions) for line in lines] if len(lines) <= _MOST_LINES else [None]
    return list(filter(None, each if all(each) else [_read(text, mentions)]))


def _read(text: str, mentions: Sequence[str]) -> Meant | None:
    text = text.strip()
    if not (found := _LINE.fullmatch(narrow(text))) or found["rest"].endswith("?"):
        return None
    number, rest = int(found["number"]), text[found.start("rest") :]
    who = "|".join([*map(re.escape, sorted(mentions, key=len, reverse=True)), r"@\w[\w.-]*(?<!\.)"])
    if handed := re.fullmatch(rf"(?i)(?:(?:to|owner|->|→):? ?)?({who})(,? (?:by|due) .+?)?[.!]?", rest):
        return Meant(number, (f"question Q{number} owner {handed[1]}{(handed[2] or '').lstrip(',')}",))
    if re.match(who, rest):
        # It is said to that person.
        return None
    details = (f"question Q{number} {rest}",) if _DETAIL.match(rest) else ()
    if found["colon"]:
        return Meant(number, (*details, f"propose answer Q{number}: {rest}"))
    return Meant(number, details, sure=False) if details else None
