"""Gathering a digest, and knowing a reply to one."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import datetime

import structlog

from minutebook.bot import hooks
from minutebook.bot.events import Said
from minutebook.bot.reads import repository
from minutebook.bot.reads.projects import owner_of, person_of
from minutebook.bot.reads.proposals import tallied
from minutebook.bot.reply import Reply
from minutebook.bot.rules.digest import agenda, newly_due
from minutebook.bot.rules.upkeep import Upkeep
from minutebook.bot.wording import digest as wording
from minutebook.bot.wording.troubles import section_left_out
from minutebook.bot.wording.upkeep import listing
from minutebook.storage.connections import as_unavailable
from minutebook.storage.records.pack import Item
from minutebook.storage.records.places import Channel
from minutebook.storage.records.projects import Digest, Project
from minutebook.storage.tx import Tx

logger = structlog.get_logger()
_KEY = "digest-"


@dataclass(frozen=True, slots=True)
class Edition:
    """The digest that is being written."""

    project: Project
    # Where it will be read. A section may show only what this audience may see.
    channel: Channel
    # In the digest's zone.
    now: datetime
    # The last digest. None when everything is wanted: once a week, and on request.
    since: datetime | None


Section = Callable[[Tx, Edition], str]
# Told of each section by its name, with what it raised, if anything.
Report = Callable[[str, Exception | None], None]
_SECTIONS = hooks.digest_section


@hooks.digest_section
def _branch_behind(tx: Tx, edition: Edition) -> str:
    project = edition.project
    grown = edition.since is None or tx.revisions.since(project.id, edition.since)
    return repository.digest_line(tx, project) if grown else ""


@hooks.digest_section
def _push_refused(tx: Tx, edition: Edition) -> str:
    return repository.refusal_line(tx, edition.project.id)


def zone_of(tx: Tx, channel: Channel, digest: Digest | None) -> str:
    """The digest's own; or that of an owner whom the policy names here; or that of the side's owner."""
    if digest and digest.zone:
        return digest.zone
    if channel.side_id is None:
        return "UTC"
    side = tx.sides.get(channel.side_id)
    named = tx.revisions.pack(tx.projects.get(side.project_id)).policy.owners
    accounts = (tx.accounts.by_handle(who.handle) for who in named)
    here = [a for a in accounts if a and tx.memberships.find(channel_id=channel.id, account_id=a.id)]
    zones = (person_of(tx, a).known_zone for a in (*here, owner_of(tx, side)) if a)
    return next(filter(None, zones), "UTC")


def compose(
    tx: Tx,
    edition: Edition,
    *,
    notify: bool,
    report: Report = lambda name, error: None,
    upkeep: Upkeep | None = None,
    repliable: bool = True,
) -> Reply | None:
    """None when there is nothing to say."""
    project, channel, since = edition.project, edition.channel, edition.since
    pack, waiting = tx.revisions.pack(project), tx.proposals.waiting(project.id)
    digest = tx.digests.find(channel_id=channel.id)
    published = tx.revisions.since(project.id, digest.sent_at or channel.joined_at) if digest else []
    voted = {each.id for each in waiting if since and any(v.changed_at > since for v in tx.votes.on(each))}
    found = agenda(pack, waiting, voted, published, edition.now, since)
    sections = list(dict.fromkeys(text for section in _SECTIONS if (text := _written(tx, section, edition, report))))
    if not (found or sections or upkeep):
        return None
    due = newly_due(found.questions[: wording.MOST_LINES], edition.now, since) if notify else []
    proposals = tallied(tx, project, list(found.proposals[: wording.MOST_LINES]))
    listed = listing(project, upkeep, found.today) if upkeep else None
    pinged = _owners_here(tx, channel, due)
    return wording.digest(pack, found, proposals, edition.now, pinged, sections, listed, project, repliable)


def _written(tx: Tx, section: Section, edition: Edition, report: Report) -> str:
    name = section.__name__.strip("_")
    try:
        with tx.savepoint():
            text = section(tx, edition)
    except Exception as error:
        if as_unavailable(error):
            raise
        logger.exception("a section of the digest failed and is left out", section=name)
        report(name, error)
        return section_left_out()
    report(name, None)
    return text


def _owners_here(tx: Tx, channel: Channel, questions: Iterable[Item]) -> dict[str, str]:
    """From each question's id to its owner's id in the channel, if they are in it."""
    seats = {seat.person_id: seat.external_id for seat in tx.memberships.in_channel(channel.id)}
    owners = {each.id: tx.accounts.by_handle(each.owner.handle) for each in questions if each.owner}
    return {key: seats[owner.person_id] for key, owner in owners.items() if owner and owner.person_id in seats}


def digest_key(random: str) -> str:
    """The key of a scheduled digest's post, by which replies to it are known."""
    return _KEY + random


def asked_mark(channel: Channel, thread: str) -> tuple[str, str]:
    """Set where someone asked for a digest, and got it in this thread."""
    return channel.installation, f"digest in:{channel.id}/{thread}"


def is_under_digest(tx: Tx, channel: Channel, said: Said) -> bool:
    """In its thread, or a reply to it where a reply need be in no thread."""
    if channel.direct or channel.side_id is None:
        return False
    parent = said.reply_to
    for message in filter(None, (said.thread, (parent.thread or parent.id) if parent and parent.own else None)):
        posted = tx.posts.find(channel_id=channel.id, external_id=message)
        if (posted and posted.key.startswith(_KEY)) or tx.marks.value(*asked_mark(channel, message)):
            return True
    return False
