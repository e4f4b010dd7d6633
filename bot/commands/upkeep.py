"""Dealing with ended decisions, due reviews, and questions whose owner has left."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import date

from minutebook.bot.actions import upkeep as actions
from minutebook.bot.actions.proposals import propose
from minutebook.bot.actions.submitting import send_changes
from minutebook.bot.commands.call import Call
from minutebook.bot.commands.declare import ASKED, CHANGES, END, READS, command
from minutebook.bot.reads.changes import check_changes
from minutebook.bot.reads.projects import access_project
from minutebook.bot.reads.upkeep import access_as_seen, all_upkeep, has_left, require_not_in_hand
from minutebook.bot.reply import Refused
from minutebook.bot.wording import previews
from minutebook.bot.wording import upkeep as wording
from minutebook.storage.records.pack import Item, ItemChange
from minutebook.storage.records.projects import Project

TOPIC = "The pack"
# A button names the project too, and ends with the item's seal: "team/D7.1c291ca3".
_PROJECT = r"(?:(?P<slug>[a-z0-9-]{1,50})/)?"
_DECISION, _QUESTION = (rf"{_PROJECT}#?(?P<item_id>{k}\d{{1,9}})(?:\.(?P<seal>[0-9a-f]{{8}}))?{END}" for k in "DQ")


def _project(call: Call, slug: str | None) -> Project:
    return access_project(call.tx, call.origin.channel, call.actor, slug) if slug else call.project


@command("upkeep", "Show ended decisions, due reviews, and questions whose owner has left", ASKED, effect=READS)
def upkeep(call: Call) -> None:
    found = all_upkeep(call.tx, call.project, call.today)
    call.answer_for_project(wording.listing(call.project, found, call.today) if found else wording.nothing_needed())


@command("retire D7", "Propose to take out a decision that no longer holds", _DECISION, effect=CHANGES)
def retire(call: Call, slug: str | None, item_id: str, seal: str | None) -> None:
    project = _project(call, slug)
    decision = access_as_seen(call.tx, project, item_id, seal)
    require_not_in_hand(call.tx, project, decision)
    _propose_removal(call, project, [decision])


@command(
    "retire ended",
    "Propose to take out every decision that has ended",
    rf"{_PROJECT}ended(?:\.(?P<day>\d{{4}}-\d\d-\d\d))?{END}",
    effect=CHANGES,
)
def retire_ended(call: Call, slug: str | None, day: str | None) -> None:
    project, today = _project(call, slug), call.today
    # A button goes by its digest's day, which may not be that of whoever presses it.
    with suppress(ValueError):
        today = date.fromisoformat(day or "")
    if not (ended := all_upkeep(call.tx, project, today).ended):
        raise Refused(wording.none_ended())
    _propose_removal(call, project, ended)


def _propose_removal(call: Call, project: Project, decisions: Sequence[Item]) -> None:
    """It holds nobody's new words, so even with several sides there is nothing to preview."""
    changes = [ItemChange(each, None) for each in decisions]
    if call.prepared:
        send_changes(call.tx, call.actor, project, changes, call.origin, call.options)
        return
    check_changes(call.tx, project, changes, call.options)
    propose(call.tx, call.actor, project, changes, call.origin)


@command("keep D7", "Answer a decision's review: it still holds", _DECISION, effect=CHANGES)
def keep(call: Call, slug: str | None, item_id: str, seal: str | None) -> None:
    project = _project(call, slug)
    decision = access_as_seen(call.tx, project, item_id, seal)
    require_not_in_hand(call.tx, project, decision)
    actions.keep(call.tx, call.actor, project, decision, call.today)
    call.preview(previews.keeping(decision))
    call.say(wording.kept(decision, call.actor.name))


@command("adopt Q2", "Become a question's owner", _QUESTION, effect=CHANGES)
def adopt(call: Call, slug: str | None, item_id: str, seal: str | None) -> None:
    project = _project(call, slug)
    question = access_as_seen(call.tx, project, item_id, seal)
    owner = question.owner
    if owner and owner.handle == call.actor.account.handle:
        raise Refused(wording.already_yours(question))
    if seal and owner and not has_left(call.tx, project, owner):
        raise Refused(wording.owner_is_back(question, owner.name))
    require_not_in_hand(call.tx, project, question)
    change = ItemChange(question, replace(question, owner=call.actor.who))
    send_changes(call.tx, call.actor, project, [change], call.origin, call.options, asking=True)
