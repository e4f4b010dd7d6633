"""A project's pack, as the operator gets it."""

import json
from typing import Any

from pydantic_core import to_jsonable_python

from minutebook.adapters.cli.choosing import choose_project
from minutebook.bot.formats.pack import write_pack
from minutebook.bot.reads.proposals import pending
from minutebook.storage.records.pack import Kind
from minutebook.storage.tx import Tx


def printed(tx: Tx, name: str | None, as_json: bool) -> str:
    project = choose_project(tx, name)
    pack, waiting = tx.revisions.pack(project), pending(tx, project)
    if not as_json:
        return write_pack(pack, waiting)

    def section(kind: Kind) -> list[dict[str, Any]]:
        details = ("owner", "due", "criteria") if kind is Kind.QUESTION else ()
        return [{key: getattr(item, key) for key in ("id", "text", *details)} for item in pack.section(kind)]

    header = ("title", "revision", "published", "purpose", "owner", "review_by")
    document = {
        "project": project.slug,
        **{key: getattr(pack, key) for key in header},
        "agreed": section(Kind.DECISION),
        "proposed": [
            {"id": f"P{p.number}", "proposer": p.proposer, "awaiting": p.awaiting, "changes": p.changes}
            for p in waiting
        ],
        "open": section(Kind.QUESTION),
        "boundaries": section(Kind.BOUNDARY),
        "policy": pack.policy,
    }
    return json.dumps(to_jsonable_python(document), ensure_ascii=False, indent=2) + "\n"
