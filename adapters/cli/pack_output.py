"""A project's pack, as the operator gets it."""

import json
from dataclasses import asdict
from typing import Any

from pydantic_core import to_jsonable_python

from minutebook.adapters.cli.choosing import choose_project
from minutebook.bot.formats.decision_file import status_of
from minutebook.bot.formats.pack import write_pack
from minutebook.bot.reads.proposals import pending
from minutebook.storage.records.pack import Item, Kind
from minutebook.storage.tx import Tx


def _ids(numbers: tuple[int, ...]) -> list[str]:
    return [f"D{number}" for number in numbers]


def printed(tx: Tx, name: str | None, as_json: bool) -> str:
    project = choose_project(tx, name)
    pack, waiting = tx.revisions.pack(project), pending(tx, project)
    today = tx.now.date()
    if not as_json:
        return write_pack(pack, waiting, today=today)

    def section(kind: Kind) -> list[dict[str, Any]]:
        details = ("owner", "due", "criteria") if kind is Kind.QUESTION else ()
        return [{key: getattr(item, key) for key in ("id", "text", *details)} for item in pack.section(kind)]

    def decision(item: Item) -> dict[str, Any]:
        record = {**asdict(item.record), "decided": item.decided, "replaces": _ids(item.record.replaces)}
        return {"id": item.id, "text": item.text, **record, "ended": item.has_ended(today)}

    header = ("title", "revision", "published", "purpose", "owner", "review_by")
    document = {
        "project": project.slug,
        **{key: getattr(pack, key) for key in header},
        "agreed": [decision(item) for item in pack.section(Kind.DECISION)],
        "proposed": [
            {"id": f"P{p.number}", "proposer": p.proposer, "awaiting": p.awaiting, "changes": p.changes}
            for p in waiting
        ],
        "open": section(Kind.QUESTION),
        "boundaries": section(Kind.BOUNDARY),
        "policy": pack.policy,
        "former": [
            {**decision(each.item), "status": status_of(each), "left": each.left, "replaced_by": _ids(each.successors)}
            for _, each in sorted(tx.revisions.former(project).items())
        ],
    }
    return json.dumps(to_jsonable_python(document), ensure_ascii=False, indent=2) + "\n"
