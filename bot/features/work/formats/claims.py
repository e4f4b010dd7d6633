"""`CLAIMS.md`: who is working on which paths, and until when."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime

from minutebook.bot.features.work.formats.labelled import Unreadable, read_time, write_time
from minutebook.bot.features.work.formats.permissions import read_pattern
from minutebook.bot.formats.pack_text import read_who, write_who
from minutebook.storage.records.pack import Who

_HEAD = "# Claims\n\nClaim a path before you work on it. A claim whose time has passed counts for nothing.\n"
_BULLET = re.compile(r"\s*+[-*+]\s")
_LINE = re.compile(r"\s*+[-*+]\s++`(?P<path>[^`]++)`\s++until\s(?P<until>[^,]++),\s++by\s(?P<holder>.+)")


@dataclass(frozen=True, slots=True)
class Claim:
    path: str
    holder: Who
    until: datetime


def write_claims(claims: Iterable[Claim]) -> str:
    lines = sorted(f"- `{c.path}` until {write_time(c.until)}, by {write_who(c.holder)}\n" for c in claims)
    return _HEAD + ("\n" if lines else "") + "".join(lines)


def read_claims(text: str) -> list[Claim]:
    claims = []
    for number, line in enumerate(text.split("\n"), 1):
        if _BULLET.match(line):
            found = _LINE.fullmatch(line.rstrip())
            if not (found and (until := read_time(found["until"]))):
                raise Unreadable(f"Line {number} is no claim. Write: - `src/api` until 2027-03-31 17:00 UTC, by Kim")
            claims.append(Claim(read_pattern(found["path"]), read_who(found["holder"]), until))
    return claims
