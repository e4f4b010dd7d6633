"""What a revision or a proposal changes, word by word."""

from collections.abc import Iterable, Sequence
from datetime import date, timedelta

from minutebook.bot.features.report.wording.markup import Html, html, tag
from minutebook.bot.formats.calendar_words import MONTHS
from minutebook.bot.formats.durations import write_duration
from minutebook.bot.formats.word_diff import word_diff
from minutebook.bot.wording.changes import NOUNS
from minutebook.storage.records.facts import BranchChange
from minutebook.storage.records.pack import (
    Change,
    Item,
    ItemChange,
    Policy,
    PolicyChange,
    PurposeChange,
    Record,
    Who,
)

_TAGS = {"removed": "del", "added": "ins"}


def day(when: date) -> str:
    return f"{when.day} {MONTHS[when.month - 1]} {when.year}"


def names(people: Iterable[Who]) -> str:
    """Only names: an account's id is private, and a side is often named after a private channel."""
    return ", ".join(who.name for who in people)


def details(item: Item) -> list[str]:
    fields = {
        "Owner": item.owner and item.owner.name,
        "Due": item.due and day(item.due),
        "Criteria": item.criteria,
    }
    return [f"{label}: {value}" for label, value in fields.items() if value]


def _record_lines(record: Record) -> list[str]:
    fields = [
        ("Title", record.title),
        ("Why", record.why),
        *(("Instead of", option) for option in record.instead_of),
        ("Topic", record.topic),
        ("Paths", ", ".join(record.paths)),
        ("Replaces", ", ".join(f"D{number}" for number in record.replaces)),
        ("Decided", record.decided and day(record.decided)),
        ("Until", record.until and day(record.until)),
        ("Review", record.review and day(record.review)),
        ("Source", record.source),
        ("Context", record.context),
    ]
    return [f"{label}: {value}" for label, value in fields if value]


def _described(item: Item | None) -> str:
    return "\n".join([item.text, *details(item), *_record_lines(item.record)]) if item else ""


def rules(policy: Policy) -> list[str]:
    wait = write_duration(timedelta(seconds=policy.wait_seconds))
    lines = [
        f"Approvals needed: {policy.quorum}",
        f"Approvers: {names(policy.approvers) or 'full members (in open communities, moderators)'}",
        "Each side must approve" if policy.parties_each else "",
        f"Wait for objections: {wait}" if policy.wait_seconds else "",
        f"Owners: {names(policy.owners)}" if policy.owners else "",
        f"Review every {policy.review_days} days",
    ]
    return list(filter(None, lines))


def show_changes(changes: Sequence[Change], *, published: bool) -> Html:
    return html(_show(change, published) for change in changes)


def _show(change: Change, published: bool) -> Html:
    match change:
        case ItemChange():
            item = change.item
            subject = f"{NOUNS[item.kind]} {item.id}" if item.number else f"a new {NOUNS[item.kind]}"
            before, after = _described(change.before), _described(change.after)
        case PurposeChange():
            subject, before, after = "the purpose", change.before, change.after
        case BranchChange():
            subject = f"a {change.subject.type}"
            before, after = (each.text if each else "" for each in (change.before, change.after))
        case PolicyChange():
            subject = "the change rule" + (f", to mend a lock-out ({change.lockout})" if change.lockout else "")
            before, after = "\n".join(rules(change.before)), "\n".join(rules(change.after))
    verbs = (
        ("Changed", "Would change")
        if before and after
        else ("Added", "Would add")
        if after
        else ("Removed", "Would remove")
    )
    runs = (text if mark == "same" else tag(_TAGS[mark], text) for mark, text in word_diff(before, after))
    style = "p.text" if before and after else "p.text whole"
    return tag("div.change", tag("p.what", f"{verbs[not published]} {subject}"), tag(style, *runs, dir="auto"))
