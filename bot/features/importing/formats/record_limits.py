"""Making a record fit to propose, so that one file cannot stop a whole import."""

from dataclasses import replace

from minutebook.bot.formats.credentials import has_credential, redact
from minutebook.bot.formats.record_lines import LONGEST_SOURCE
from minutebook.bot.formats.text import clean, one_line
from minutebook.storage.records.pack import Item

_CUT = "[…]"


def fitted(item: Item, longest: int) -> tuple[Item, list[str]]:
    """The item, and what had to be taken out of its record."""
    notes: dict[str, None] = {}

    def fit(text: str, room: int, name: str) -> str:
        text = clean(text)
        if has_credential(text):
            notes["taken without the lines that seem to hold a credential"] = None
            text = "\n".join(_CUT if has_credential(line) else line for line in redact(text).split("\n"))
        if len(text) > room:
            notes[f"taken without the end of its {name}, which may have {longest:,} characters"] = None
            text = text[: room - len(_CUT)] + _CUT if room > len(_CUT) else ""
        return text

    record, options, room = item.record, [], longest
    for option in record.instead_of:
        if text := fit(option, room, "options"):
            options.append(text)
            room -= len(text) + 2
    record = replace(
        record,
        why=fit(record.why, longest, "reasons"),
        context=fit(record.context, longest, "context"),
        instead_of=tuple(options),
        title=one_line(clean(record.title), LONGEST_SOURCE),
        source=one_line(clean(record.source), LONGEST_SOURCE),
    )
    return replace(item, record=record), list(notes)
