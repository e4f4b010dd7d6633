"""facts.md. People edit it too, so any list reads as facts, and a change leaves all other lines as they are."""

import re
from collections.abc import Iterator, Sequence

from minutebook.bot.formats.comments import uncommented
from minutebook.bot.formats.credentials import redact
from minutebook.bot.formats.pack_text import read_line, read_text, write_line, write_text
from minutebook.bot.formats.text import clean
from minutebook.storage.records.facts import Fact

_HEADER = "# Facts\n\nWhat is known to be true on this branch. A fact is not a decision: those are in `PACK.md`."
_ENTRY = re.compile(r"(?:[-*+•]|\d{1,9}[.)])[ \t\xa0]+(?:\*\*F(\d{1,9}):?\*\*:? ?|F(\d{1,9}): ?)?(.*)")
_FIELD = re.compile(r"[ \t\xa0]++[-*+]\s(source|confirmed\sby):\s?(.*)", re.IGNORECASE)
_RULER = re.compile(r"[-*_ ]+")


def read_facts(text: str) -> tuple[Fact, ...]:
    """Whatever looks like a credential is left out of them."""
    return tuple(fact for fact, _ in _entries(text.splitlines()))


def with_fact(text: str, fact: Fact) -> str:
    """`text` is the file, which may be empty."""
    # Reading the whole file for each of a thousand facts would take long.
    if f"**{fact.id}**" in text and any(same_fact(each, fact) for each in read_facts(text)):
        return text
    lines = text.rstrip().splitlines()
    gap = [] if lines and lines[-1].startswith(("- ", "  ")) else [""]
    fields = (("Source", fact.source), ("Confirmed by", fact.confirmed_by))
    entry = [f"- **{fact.id}** {write_text(fact.text)}", *(f"  - {k}: {write_line(v)}" for k, v in fields if v)]
    return "\n".join([*(lines or [_HEADER]), *gap, *entry]) + "\n"


def without_fact(text: str, fact: Fact) -> str:
    lines = text.splitlines()
    gone = {at for each, span in _entries(lines) if same_fact(each, fact) for at in span}
    return "".join(f"{line}\n" for at, line in enumerate(lines) if at not in gone) if gone else text


def same_fact(one: Fact, other: Fact) -> bool:
    """A merge or a hand may give two facts one id, so the id alone does not tell."""
    return (one.number, one.text) == (other.number, other.text)


def _entries(lines: Sequence[str]) -> Iterator[tuple[Fact, range]]:
    """Each fact, and the lines that it takes up."""
    at, closer = 0, ""
    while at < len(lines):
        start, line = at, lines[at]
        at += 1
        if closer:
            closer = "" if closer in line else closer
        elif line.startswith(("```", "~~~")):
            closer = "" if line[:3] in line.lstrip(line[0]) else line[:3]
        elif line.startswith("<!--"):
            closer = "" if "-->" in line else "-->"
        elif (head := _ENTRY.fullmatch(line.rstrip())) and not _RULER.fullmatch(line):
            end = at
            while at < len(lines) and not lines[at][:1].strip():
                at += 1
                end = at if lines[at - 1].strip() else end
            if (fact := _fact(head, lines[start + 1 : end])).text:
                yield fact, range(start, end)


def _fact(head: re.Match[str], later: Sequence[str]) -> Fact:
    words, fields = [uncommented(head[3], "", set())[0] if "<!--" in head[3] else head[3]], {}
    for line in map(str.rstrip, later):
        if field := _FIELD.fullmatch(line):
            fields[field[1].lower().replace("\xa0", " ")] = redact(clean(read_line(field[2])))
        else:
            words.append(line.removeprefix("  "))
    text = redact(clean(read_text("\n".join(words))))
    return Fact(int(head[1] or head[2] or 0), text, fields.get("source", ""), fields.get("confirmed by", ""))
