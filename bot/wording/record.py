"""A decision's record, and what is wrong with one."""

from collections.abc import Sequence
from datetime import date

from minutebook.bot.formats.record_lines import MOST_PATHS, BadField, Label, Problem
from minutebook.bot.reply import Reply
from minutebook.bot.wording.text import day, fenced, formatted, gist, listed, paragraphs, plain, typed
from minutebook.storage.records.pack import Record


def fields(record: Record) -> dict[str, str]:
    """Those that are given, by the name that they are shown under."""
    values = {
        Label.TITLE: plain(record.title),
        Label.WHY: formatted(record.why),
        Label.INSTEAD_OF: "; ".join(map(formatted, record.instead_of)),
        Label.CONTEXT: formatted(record.context),
        Label.TOPIC: plain(record.topic),
        Label.PATHS: ", ".join(map(_code, record.paths)),
        Label.REPLACES: listed([f"D{number}" for number in record.replaces], most=len(record.replaces)),
        Label.UNTIL: record.until and day(record.until),
        Label.REVIEW: record.review and day(record.review),
        Label.DECIDED: record.decided and day(record.decided),
        Label.SOURCE: formatted(record.source),
    }
    return {label.capitalize(): value for label, value in values.items() if value}


def differing(before: Record, after: Record) -> list[str]:
    old, new = fields(before), fields(after)
    return [name for name in {**new, **old} if old.get(name) != new.get(name)]


def changed(before: Record, after: Record) -> list[str]:
    old, new = fields(before), fields(after)
    return [
        f"**{name}:** " + (f"{old[name]} → {new.get(name, 'none')}" if name in old else new[name])
        for name in differing(before, after)
    ]


def _code(text: str) -> str:
    return plain(text) if "`" in text else f"`{text}`"


def bad_field(error: BadField, text: str = "") -> Reply:
    """`text` is given back, ready to copy."""
    again = text and f"Nothing is proposed. Here is your text, to mend and send again:\n{fenced(text)}"
    return Reply(paragraphs(cause(error), again))


def cause(error: BadField) -> str:
    name, details = f"`{error.label}`", error.details
    match error.problem:
        case Problem.EMPTY:
            return f"{name} is empty. Fill it in, or write `{error.label}: none`."
        case Problem.TOO_LONG:
            return f"{name} is too long: it may have {details[0]:,} characters. Shorten it, and link to the rest."
        case Problem.NOT_A_DATE:
            return f"I can't read the date in {name}. Write one like `5 January` or `2027-01-05`."
        case Problem.TWO_DATES:
            return _two_dates(error.label, [each for each in details if isinstance(each, date)])
        case Problem.BAD_PATTERN:
            return (
                f"I can't use “{gist(str(details[0]), 80)}” in {name}. Give up to {MOST_PATHS} patterns as in a "
                "`.gitignore`, from the repository's root, such as `src/queue/**, deploy/*.yml`."
            )
        case Problem.NOT_AN_ID:
            return f"{name} takes the ids of decisions, such as `replaces: D3, D4`."
        case Problem.UNKNOWN_ID:
            return f"{name} names {details[0]}, and the pack has no such other decision. `pack` shows the ids."
        case Problem.NO_RECORD:
            return f"Only a new or changed decision has a place for {name}. Leave it out, and say it under the card."


def _two_dates(label: Label, readings: Sequence[date]) -> str:
    days, forms = [day(each) for each in readings], [f"`{label}: {each}`" for each in readings]
    return f"The date in `{label}` could be {listed(days, 'or')}. Write {listed(forms, 'or')}."


def which_decision() -> Reply:
    return Reply(
        "That proposal has several decisions or none, so I can't tell whose record to change. "
        f"Send all its text again with {typed('amend P4: TEXT')}."
    )
