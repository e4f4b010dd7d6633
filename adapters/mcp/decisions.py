"""Decisions as the tools give them back, and which of them bear on a text."""

import re
from collections.abc import Sequence
from datetime import date
from typing import Any

from minutebook.adapters.mcp.desk import Desk
from minutebook.bot.features.inspection.formats.diffs import as_diff
from minutebook.bot.features.inspection.rules.findings import files_under
from minutebook.bot.features.work.rules.permissions import covers, overlap
from minutebook.bot.formats.text import one_line
from minutebook.bot.reads.decisions import Found
from minutebook.bot.rules.relevance import ranked
from minutebook.storage.records.pack import Item, Kind
from minutebook.storage.search.words import sought

STANDS = "stands"
_NEAREST, _MOST_IN_FULL = 20, 30
# What follows an alternative's name is the reason against it.
_REASON = re.compile(r"[(（:：]|\s[-–—]\s")
_NAME = re.compile(r"(?<=[^\s.!?:] )[A-Z][A-Za-z0-9]+")


def status_of(found: Found, today: date) -> str:
    if found.declined:
        return "declined"
    if found.former and found.former.successors:
        return "replaced"
    if found.item.has_ended(today):
        return "ended"
    return "removed" if found.former else STANDS


def decision_view(found: Found, today: date) -> dict[str, Any]:
    """Without empty fields, since an agent's room is scarce."""
    record = found.item.record
    view = {
        "id": found.id,
        "status": status_of(found, today),
        "title": record.title,
        "text": found.item.text,
        "why": record.why,
        "instead_of": [*record.instead_of],
        "replaces": [f"D{number}" for number in record.replaces],
        "replaced_by": [f"D{number}" for number in found.former.successors] if found.former else [],
        "topic": record.topic,
        "paths": [*record.paths],
        "decided": "" if found.declined else str(found.item.decided or ""),
        "until": str(record.until or ""),
        "source": record.source,
    }
    return {key: value for key, value in view.items() if value}


def bounded(views: Sequence[dict[str, Any]]) -> dict[str, Any]:
    """A whole repository may have hundreds. Of the rest, only the ids."""
    more = [view["id"] for view in views[_MOST_IN_FULL:]]
    return {"decisions": [*views[:_MOST_IN_FULL]]} | ({"more": more} if more else {})


def about_pack(desk: Desk) -> dict[str, Any]:
    published = desk.published()
    return {"revision": published.pack.revision} | ({"warning": published.warning} if published.warning else {})


def with_successors(desk: Desk, found: Sequence[Found]) -> list[Found]:
    """Each replaced decision is followed by what took its place, which may share no word with it."""
    listed: dict[str, Found] = {}
    waiting = [*reversed(found)]
    while waiting:
        each = waiting.pop()
        if each.id not in listed:
            listed[each.id] = each
            numbers = each.former.successors if each.former else ()
            waiting += [new for number in reversed(numbers) for new in desk.find(f"D{number}", 1, by_meaning=False)]
    return [*listed.values()]


def turned_down(item: Item, text: str) -> list[str]:
    """The decision's alternatives that the text names, in full or by a name such as Redis."""
    said, names, chosen = set(sought(text)), _names(text), set(sought(item.text))

    def is_named(option: str) -> bool:
        name = _REASON.split(option)[0]
        own = set(sought(name)) - chosen
        return bool(own and (own <= said or own & names))

    return [*filter(is_named, item.record.instead_of)]


def _names(text: str) -> set[str]:
    return set(sought(" ".join(_NAME.findall(text))))


def _may_name(item: Item, text: str) -> bool:
    """In "use redis" and "Redis is our broker", no capital shows that it is a name."""
    options = " ".join(_REASON.split(option)[0] for option in item.record.instead_of)
    capitalised = " ".join(word for word in options.split() if not word.islower())
    return not set(sought(capitalised)).isdisjoint(sought(text))


def near(desk: Desk, text: str) -> list[Found]:
    """Those that more than a chance word ties to the text. First come any that turned down what it names."""
    found = desk.find(text, _NEAREST)
    matched = {match.position for match in ranked(text, [each.item.text for each in found])}
    kept = [
        each
        for at, each in enumerate(found)
        if at in matched or desk.is_close(each) or turned_down(each.item, text) or _may_name(each.item, text)
    ]
    return sorted(kept, key=lambda each: not turned_down(each.item, text))


def governing(desk: Desk, paths: Sequence[str]) -> dict[str, tuple[Found, list[str]]]:
    """By id: the standing decisions whose paths meet these, and which they meet. Each may be a folder or a pattern."""

    named = as_diff(paths=[*paths, *(f"{path}/" for path in paths)])

    def met_by(item: Item) -> list[str]:
        under = {name.removesuffix("/") for name in files_under(item, named)}
        own = [each.strip("/") for each in item.record.paths if not each.startswith("!")]
        return [path for path in paths if path in under or any(_reaches(path, each) for each in own)]

    return {
        item.id: (Found(item), met)
        for item in desk.published().pack.section(Kind.DECISION)
        if item.record.paths and not item.has_ended(desk.day)
        if (met := met_by(item))
    }


def _reaches(path: str, pattern: str) -> bool:
    return overlap(path, pattern) if "*" in path or "?" in path else covers(path, pattern)


def warning_line(found: Found, text: str, today: date) -> str:
    status, record = status_of(found, today), found.item.record
    line = f"- {found.id} ({status}): {one_line(found.item.text, 500)}"
    if record.why:
        line += f" Why: {one_line(record.why, 500)}"
    if status == STANDS and (options := turned_down(found.item, text)):
        line += f"\n  Warning: {found.id} rejected what your draft names: {one_line('; '.join(options), 500)}"
    elif record.instead_of:
        line += f"\n  Instead of: {one_line('; '.join(record.instead_of), 500)}"
    return line
