"""Offering a draft of what the listener noticed. A person decides what becomes of it."""

from dataclasses import replace
from datetime import timedelta

from minutebook.bot import hooks
from minutebook.bot.actions.drafts import add_draft
from minutebook.bot.actions.posting import new_key, post
from minutebook.bot.actions.queues import log
from minutebook.bot.origin import Origin
from minutebook.bot.reads.blackboard import contradicted, is_suggestion
from minutebook.bot.reads.drafts import wider_readers
from minutebook.bot.reads.projects import project_id_of
from minutebook.bot.rules.actors import System
from minutebook.bot.rules.blackboard import SURE
from minutebook.bot.wording import drafts as draft_wording
from minutebook.bot.wording import listening as wording
from minutebook.storage.records.blackboard import Finding, Offer, Source, Type
from minutebook.storage.records.pack import Item, ItemChange, Kind
from minutebook.storage.records.projects import Project
from minutebook.storage.tx import Tx

# A thread is offered a draft once it has been silent for a little, and before people have moved on.
_SILENCE, _STALE = timedelta(minutes=2), timedelta(hours=6)
# Where people do not use threads, each message is one, and "once a thread" would be no limit.
_BETWEEN_OFFERS = timedelta(minutes=30)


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
        offer = offer_draft(tx, finding, project, person_id, Origin(channel, tx.now, thread.external_id))
        tx.offers.update(offer, thread_id=thread.id)


def offer_draft(tx: Tx, finding: Finding, project: Project, person_id: int, origin: Origin) -> Offer:
    channel, thread, decision = origin.channel, origin.reply_thread, contradicted(tx, finding, project)
    after = replace(decision, text=finding.text) if decision else Item(Kind.DECISION, 0, finding.text)
    origin = Origin(channel, tx.now, thread)
    draft = add_draft(tx, person_id, project, [ItemChange(decision, after)], origin, by_model=True)
    shown, key = draft_wording.shown(draft, wider_readers(tx, project, channel)), new_key()
    post(tx, channel, thread, wording.offered(shown, decision), key=key)
    tx.findings.revise(finding, offered=True)
    log(tx, System(), "DraftOffered", project.id, finding=finding.id, draft=draft.id)
    return tx.offers.add(Offer(channel.id, None, tx.now, key, thread, draft.id, finding.id))


@hooks.messages_erased
def take_back_orphans(tx: Tx) -> None:
    """A draft and its post go with their finding. A proposal that someone made of one is theirs, and stays."""
    for offer in tx.offers.orphaned():
        tx.drafts.delete(id=offer.draft_id)
        for entry in tx.outbox.unfinished(subject=offer.key):
            tx.outbox.cancel(entry)
        post(tx, tx.channels.get(offer.channel_id), offer.thread, None, key=offer.key)
        tx.offers.update(offer, key="")
        tx.scrub = True
