"""What `minutebook import` asks, and what it shows."""

import sys
from collections import defaultdict
from collections.abc import Sequence

import typer

from minutebook.adapters.cli.problem import Problem
from minutebook.bot.features.importing.formats.decision_records import Record
from minutebook.bot.features.importing.formats.found import Found, Left
from minutebook.bot.features.importing.formats.handwritten import passed_over
from minutebook.bot.features.importing.formats.statuses import Standing
from minutebook.bot.features.importing.rules import Plan
from minutebook.bot.formats.text import clean, one_line
from minutebook.bot.wording.changes import NOUNS
from minutebook.bot.wording.text import counted
from minutebook.storage.records.pack import Change, Item, ItemChange, Kind, PurposeChange

_GIST = 100
_MOST_LINES = 20


def _gist(text: str) -> str:
    return one_line(" / ".join(filter(None, clean(text).split("\n"))), _GIST)


def has_terminal() -> bool:
    return sys.stdin.isatty() and sys.stdout.isatty()


def choose_records(records: Sequence[Record], *, ask: bool, take: bool) -> list[Record]:
    """A status that was not understood may well mean "rejected", so only a person takes such a record."""
    unstated = [record for record in records if record.standing is Standing.UNSTATED]
    chosen = unstated if take else []
    if not (ask or take) or not has_terminal():
        return chosen
    singly = [record for record in records if record.standing is Standing.UNCLEAR]
    if ask and len(unstated) > 1:
        print(f"{len(unstated)} records state no status:")
        for record in unstated:
            print(f"  {_gist(record.origin.file)}  {_gist(record.title)}")
        answer = ""
        while answer not in ("a", "n", "e"):
            answer = typer.prompt("Take all, none, or decide for each? [a/n/e]").strip().lower()[:1]
        chosen, unstated = (unstated if answer == "a" else []), (unstated if answer == "e" else [])
    return chosen + [record for record in (unstated if ask else []) + singly if _is_wanted(record)]


def _is_wanted(record: Record) -> bool:
    print(f"\n{_gist(record.origin.file)}: {_gist(record.title)}")
    print(f"  Status: {_gist(record.status) or 'none stated'}")
    print(f"  Decision: {_gist(' '.join(record.decision)) or 'none stated'}")
    return typer.confirm("Is it in force?", default=False)


def wants_checklist(found: Found) -> bool:
    """Short notes with a "Decisions" heading read as a pack too. With nobody to ask, that is what they are."""
    if not (passed_over(found) and has_terminal()):
        return False
    print("This could be a pack or notes. As a pack, only sections such as Agreed and Open are read.")
    return typer.confirm("Read it whole, as notes, and choose from a checklist?", default=True)


def show(found: Found, plan: Plan) -> None:
    if plan.changes:
        print(f"Taken ({len(plan.changes)}):")
    for origin, change in plan.changes:
        print(f"  {_gist(str(origin))}  {_described(change)}")
    by_reason: dict[str, list[Left]] = defaultdict(list)
    for left in sorted([*found.left, *plan.left]):
        by_reason[left.reason].append(left)
    if by_reason:
        print(f"Not taken ({sum(map(len, by_reason.values()))}):")
    for reason, group in by_reason.items():
        print(f"  {clean(reason[0].upper() + reason[1:])}:")
        # Every file is accounted for, but not every line of one.
        most = _MOST_LINES if len({left.origin.file for left in group}) == 1 else len(group)
        for left in group[:most]:
            print(f"    {_gist(str(left.origin))}  {_gist(left.text)}".rstrip())
        if group[most:]:
            print(f"    and {len(group[most:]):,} more, up to {_gist(str(group[-1].origin))}")
    if passed_over(found):
        print("If these are notes or minutes, `--capture` reads them whole.")
    if not (found.taken or found.purpose or found.retired or plan.changes):
        raise Problem(
            "Found nothing to import. A pack needs entries under a heading such as Agreed, Open or "
            "Privacy boundaries, and a decision record needs to be accepted. For notes, add `--capture`."
        )


def _described(change: Change) -> str:
    if isinstance(change, PurposeChange):
        return _gist(change.after)
    assert isinstance(change, ItemChange)
    item = change.item
    what = f"{'change' if change.after else 'remove'} {item.id}" if change.before else NOUNS[item.kind]
    fields = {"owner": item.owner and item.owner.name, "due": item.due, "criteria": item.criteria}
    details = [f"{label} {_gist(str(value))}" for label, value in fields.items() if value]
    link = f" / Record: {_gist(item.record.source)}" if item.record.source else ""
    details += _gained(change) if change.after else []
    return f"{what}: {_gist(item.text)}{link}" + (f" ({'; '.join(details)})" if details else "")


def _gained(change: ItemChange) -> list[str]:
    new, old = change.item.record, (change.before or Item(Kind.DECISION, 0, "")).record
    names = {
        "decided": f"decided {new.decided}",
        "why": "reasons",
        "instead_of": counted(len(new.instead_of), "other option"),
        "context": "context",
        "replaces": "replaces " + ", ".join(f"D{number}" for number in new.replaces),
    }
    return [said for name, said in names.items() if getattr(new, name) != getattr(old, name)]
