"""Keeping what was seen of the repository's files, and using it on cards and in the digest."""

from collections.abc import Mapping
from dataclasses import replace
from datetime import timedelta

from minutebook.bot import hooks
from minutebook.bot.features.inspection.reads import MARK, STORED, Sighting, may_see_names, sighting_of
from minutebook.bot.features.inspection.rules.paths import key_of, suggested
from minutebook.bot.features.inspection.wording import paths as wording
from minutebook.bot.reads.digest import Edition
from minutebook.bot.reply import Reply
from minutebook.storage.records.pack import ItemChange, Kind
from minutebook.storage.records.places import Channel
from minutebook.storage.records.projects import Project
from minutebook.storage.records.review import Proposal
from minutebook.storage.tx import Tx

# Where no digest has been sent yet, or they are only ever asked for.
_NEWS_FOR = timedelta(days=7)


def record_sighting(tx: Tx, project: Project, seen: Sighting, matching: Mapping[str, bool]) -> None:
    before = sighting_of(tx, project).ceased
    ceased = {
        key: None if matches else before[key] or tx.now for key, matches in matching.items() if matches or key in before
    }
    tx.marks.set(MARK, str(project.id), STORED.dump_json(replace(seen, ceased=ceased)).decode())


@hooks.offers_on_card
def suggest_paths(tx: Tx, proposal: Proposal, channel: Channel) -> Reply | None:
    worded = [change for change in proposal.changes if change.after]
    if not proposal.proposer_id or len(worded) != 1 or not isinstance(change := worded[0], ItemChange):
        return None
    if change.before or change.item.kind is not Kind.DECISION or change.item.record.paths:
        return None
    project = tx.projects.get(proposal.project_id)
    patterns = suggested(change.item, sighting_of(tx, project).places)
    # Amending would clear the votes.
    if not patterns or tx.votes.on(proposal) or not may_see_names(tx, project, channel):
        return None
    return wording.suggestion(project, proposal, patterns)


@hooks.digest_section
def paths_that_lead_nowhere(tx: Tx, edition: Edition) -> str:
    if not any((ceased := sighting_of(tx, edition.project).ceased).values()):
        return ""
    digest = tx.digests.find(channel_id=edition.channel.id)
    since = digest.sent_at if digest and digest.sent_at else edition.now - _NEWS_FOR
    decisions = [
        decision
        for decision in tx.revisions.pack(edition.project).section(Kind.DECISION)
        if (at := ceased.get(key_of(decision))) and at > since and not decision.has_ended(edition.now.date())
    ]
    return wording.lead_nowhere(decisions) if decisions else ""
