"""Work as the tools give it back. The keys are the names of the tools' arguments."""

from typing import Any

from minutebook.bot.features.work.formats.claims import Claim
from minutebook.bot.features.work.formats.handoffs import Handoff
from minutebook.bot.features.work.formats.items import Field, WorkItem
from minutebook.bot.features.work.formats.labelled import write_time
from minutebook.bot.features.work.rules.today import Later


def key_of(name: Field) -> str:
    return name.replace(" ", "_")


def item_view(item: WorkItem, later: Later | None = None) -> dict[str, Any]:
    view: dict[str, Any] = {"id": item.id, **{key_of(name): item[name] for name in Field}}
    view |= {"owner": item.owner.name if item.owner else "", "origin": item.origin}
    view["updated"] = write_time(item.updated) if item.updated else ""
    if item.disputes:
        view["disputed"] = {key_of(name): value for name, value in item.disputes.items()}
    if later:
        view["stale"] = (
            f"Something happened at {write_time(later.at)}, after this status was set "
            f"({f'{later.event} {later.subject}'.strip()}). Check it, or ask, before you rely on it."
        )
    return view


def card_view(card: Handoff) -> dict[str, Any]:
    terms, granted = card.terms, card.terms.permissions
    return {
        "id": card.id,
        "from": terms.giver.name,
        "to": terms.receiver.name,
        "task": terms.task,
        "basis": terms.basis,
        "done_criteria": terms.done_criteria,
        "deadline": str(terms.deadline),
        "permissions": {"read": [*granted.read], "write": [*granted.write], "actions": [*granted.actions]},
        "under": terms.under,
        "state": card.state.value,
        "reason": card.reason,
        "opened": f"W{card.opened}" if card.opened else "",
    }


def claim_view(claim: Claim) -> dict[str, str]:
    return {"path": claim.path, "holder": claim.holder.name, "until": write_time(claim.until)}
