"""Items as a model is shown them: found by search or by id, with their records, and marked with where they stand."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime

from minutebook.bot.formats.text import one_line
from minutebook.bot.persona.outline import outline_of
from minutebook.bot.reads.decisions import find_decisions
from minutebook.bot.reads.search import Meaning
from minutebook.bot.rules.ranking import subject
from minutebook.bot.rules.status import named
from minutebook.storage.records.pack import Approval, Former, Item, Kind, Pack, Record
from minutebook.storage.records.projects import Project
from minutebook.storage.records.review import Proposal
from minutebook.storage.tx import Tx

_FOUND, _MOST_NAMED = 8, 10
LABELS = {
    Kind.DECISION: "AGREED",
    Kind.QUESTION: "OPEN QUESTION, not decided",
    Kind.BOUNDARY: "NEVER DISCLOSE",
}


@dataclass(frozen=True, slots=True)
class Entry:
    item: Item
    former: Former | None = None
    # The proposal, if the item was only ever that.
    declined: Proposal | None = None
    # One for each wording, the first one first.
    approvals: tuple[Approval, ...] = ()

    @property
    def id(self) -> str:
        return f"P{self.declined.number}" if self.declined else self.item.id

    def is_newer_than(self, at: datetime) -> bool:
        if not self.approvals:
            return False
        if (decided := self.item.record.decided) and len(self.approvals) == 1:
            return decided > at.astimezone(UTC).date()
        return self.approvals[-1].at > at


def sought(tx: Tx, project: Project, pack: Pack, text: str, meaning: Meaning | None = None) -> tuple[Entry, ...]:
    """The decisions that a text names, and then those that it bears on, past ones too."""
    found = find_decisions(tx, project, text, meaning, _FOUND, past=True) if subject(text) else []
    ids = [name for name in named(text) if name[0] == "D"][:_MOST_NAMED]
    return by_id(tx, project, pack, ids, [Entry(each.item, each.former, each.declined) for each in found])


def by_id(tx: Tx, project: Project, pack: Pack, ids: Sequence[str], others: Sequence[Entry] = ()) -> tuple[Entry, ...]:
    """And then the `others`. A decision that was replaced comes with what stands in its place."""
    if not (ids or others):
        return ()
    standing, former = outline_of(pack).by_id, tx.revisions.former(project)
    entries: dict[str, Entry] = {}

    def find(name: str) -> Entry | None:
        if name in standing:
            return Entry(standing[name])
        left = former.get(int(name[1:])) if name[0] == "D" else None
        return Entry(left.item, left) if left else None

    for entry in filter(None, [*map(find, ids), *others]):
        entries.setdefault(entry.id, entry)
        line, seen = list(entry.former.successors) if entry.former else [], set()
        while line:
            if (number := line.pop()) not in seen and (successor := find(f"D{number}")):
                seen.add(number)
                if successor.former and successor.former.successors:
                    line += successor.former.successors
                else:
                    entries.setdefault(successor.id, successor)
    numbers = {name: entry.item.number for name, entry in entries.items() if name[0] == "D"}
    approvals = tx.revisions.approvals(project.id, list(numbers.values())) if numbers else {}
    return tuple(replace(entry, approvals=approvals.get(numbers.get(name, 0), ())) for name, entry in entries.items())


def item_line(item: Item, today: date | None = None) -> str:
    """An item of the pack, in brief."""
    until = item.record.until
    ended = item.has_ended(today or datetime.now(UTC).date())
    details = (
        f"owner {item.owner.name}" if item.owner else "",
        f"due {item.due}" if item.due else "",
        f"until {until}" if until and not ended else "",
        one_line(item.criteria),
    )
    extra = "; ".join(filter(None, details))
    label = f"ENDED on {until}, no longer holds" if ended else LABELS[item.kind]
    return f"{item.id} {label}: {one_line(item.text)}" + (f" ({extra})" if extra else "")


def entry_line(entry: Entry, today: date, characters: int) -> str:
    """With its record. `characters` is the most that any one field takes."""
    item, record = replace(entry.item, text=one_line(entry.item.text, 2 * characters)), entry.item.record
    if entry.declined:
        head = f"{entry.id} DECLINED, never agreed ({entry.declined.state}): {item.text}"
    elif former := entry.former:
        how = f"REPLACED by {_ids(former.successors)}" if former.successors else "REMOVED"
        head = f"{entry.id} {how} on {former.left}, no longer holds: {item.text}"
    else:
        head = item_line(item, today)
    first, last = (entry.approvals[0], entry.approvals[-1]) if entry.approvals else (None, None)
    fields = {
        "proposed": entry.declined and entry.declined.created_at.date(),
        "decided": item.kind is Kind.DECISION and not entry.declined and item.decided,
        "approved by": first and _names(first),
        "changed": last and last is not first and f"{last.at.date()}, approved by {_names(last) or 'nobody named'}",
        "until": entry.former and record.until,
        "replaces": not entry.declined and _ids(record.replaces),
    }
    return " | ".join([head, *_labelled(fields, characters), *record_fields(record, characters)])


def record_fields(record: Record, characters: int) -> list[str]:
    fields = {
        "why": record.why,
        "instead of": "; ".join(record.instead_of),
        "topic": record.topic,
        "review": record.review,
        "paths": ", ".join(record.paths),
        "source": record.source,
        "title": record.title,
        "context": record.context,
    }
    return _labelled(fields, characters)


def _labelled(fields: Mapping[str, object], characters: int) -> list[str]:
    return [f"{name}: {one_line(str(value), characters)}" for name, value in fields.items() if value]


def _ids(numbers: Iterable[int]) -> str:
    return ", ".join(f"D{number}" for number in numbers)


def _names(approval: Approval) -> str:
    return ", ".join(who.name for who in approval.approvers)
