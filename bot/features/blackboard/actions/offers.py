"""Offering drafts of what the listener has noticed. A person decides what becomes of them."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta

from minutebook.bot import hooks
from minutebook.bot.actions.drafts import add_draft
from minutebook.bot.actions.posting import new_key, post
from minutebook.bot.actions.queues import log
from minutebook.bot.features.blackboard import wording
from minutebook.bot.features.blackboard.reads import (
    contradicted,
    is_suggestion,
)
from minutebook.bot.features.blackboard.rules import (
    SURE,
)
from minutebook.bot.origin import Origin
from minutebook.bot.reads.drafts import wider_readers
from minutebook.bot.reads.projects import project_id_of
from minutebook.bot.rules.actors import System
from minutebook.bot.wording import drafts as draft_wording
from minutebook.storage.records.blackboard import Finding, Offer, Source, Type
from minutebook.storage.records.pack import Item, ItemChange, Kind
from minutebook.storage.records.projects import Project
from minutebook.storage.tx import Tx

# A thread is offered a draft once it has been silent for a little, and before people have moved on.
_SILENCE, _STALE = timedelta(minutes=2), timedelta(hours=6)
# Where people do not use threads, each message is one, and "once a thread" would be no limit.
_BETWEEN_OFFERS = timedelta(minutes=30)
_MOST_BESIDES = 4


def offer_in_threads(tx: Tx) -> None:
    """Whatever is passed over here is left for the digest."""
    for kind in (Type.CONFLICT, Type.CANDIDATE):
        for finding in reversed(tx.findings.where(source=Source.CHANNEL, type=kind, offered=False)):
            if finding.confidence >= SURE and finding.thread_id:
                _offer_in_thread(tx, finding, finding.thread_id)


def _offer_in_thread(tx: Tx, finding: Finding, thread_id: int) -> None:
    thread = tx.threads.get(thread_id)
    if thread.quiet or not _SILENCE <= tx.now - thread.last_at <= _STALE or tx.offers.find(thread_id=thread.id):
        return
    channel = tx.channels.get(thread.channel_id)
    if tx.messages.count(thread_id=thread.id) == 1 and tx.offers.any_since(channel.id, tx.now - _BETWEEN_OFFERS):
        return
    if not (channel.present and finding.project_id and finding.project_id == project_id_of(tx, channel)):
        return
    project, last = tx.projects.get(finding.project_id), tx.messages.get(max(tx.citations.of(finding)))
    if last.account_id and is_suggestion(tx, finding, project):
        person_id = tx.accounts.get(last.account_id).person_id
        origin = Origin(channel, tx.now, thread.external_id)
        offer = offer_draft(tx, finding, project, person_id, origin, _settled_with(tx, finding, project))
        tx.offers.update(offer, thread_id=thread.id)


def _settled_with(tx: Tx, finding: Finding, project: Project) -> list[Finding]:
    """A thread gets one offer, so that holds its other decisions too."""
    others = tx.findings.where(
        source=Source.CHANNEL, type=Type.CANDIDATE, thread_id=finding.thread_id, project_id=project.id, offered=False
    )
    sure = [each for each in others if each.id != finding.id and each.confidence >= SURE]
    return [each for each in sure if is_suggestion(tx, each, project)][-_MOST_BESIDES:]


def _as_change(tx: Tx, finding: Finding, project: Project) -> ItemChange:
    decision = contradicted(tx, finding, project)
    return ItemChange(
        decision, replace(decision, text=finding.text) if decision else Item(Kind.DECISION, 0, finding.text)
    )


def take_up(tx: Tx, finding: Finding, project: Project) -> ItemChange:
    """For someone who has its words before them on a card, and needs no draft."""
    tx.findings.revise(finding, offered=True)
    return _as_change(tx, finding, project)


def offer_draft(
    tx: Tx, finding: Finding, project: Project, person_id: int, origin: Origin, besides: Sequence[Finding] = ()
) -> Offer:
    channel, thread, key = origin.channel, origin.reply_thread, new_key()
    findings = sorted([finding, *besides], key=lambda each: each.id)
    changes = [_as_change(tx, each, project) for each in findings]
    draft = add_draft(tx, person_id, project, changes, Origin(channel, tx.now, thread), by_model=True)
    shown = draft_wording.shown(draft, wider_readers(tx, project, channel))
    post(tx, channel, thread, wording.offered(shown, contradicted(tx, finding, project)), key=key)
    offers = {}
    # One row each, so that the draft goes with any of them.
    for each in findings:
        tx.findings.revise(each, offered=True)
        log(tx, System(), "DraftOffered", project.id, finding=each.id, draft=draft.id)
        offers[each.id] = tx.offers.add(Offer(channel.id, None, tx.now, key, thread, draft.id, each.id))
    return offers[finding.id]


@hooks.messages_erased
def take_back_orphans(tx: Tx) -> None:
    """A draft and its post go with their finding. A proposal that someone made of one is theirs, and stays."""
    for offer in {each.key: each for each in tx.offers.orphaned()}.values():
        tx.drafts.delete(id=offer.draft_id)
        for entry in tx.outbox.unfinished(subject=offer.key):
            tx.outbox.cancel(entry)
        post(tx, tx.channels.get(offer.channel_id), offer.thread, None, key=offer.key)
        tx.offers.update_where({"key": offer.key}, key="")
        tx.scrub = True
