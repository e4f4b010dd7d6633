"""Making a backup safe to run: the world has gone on since it was taken."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime

from minutebook.bot import hooks
from minutebook.bot.actions.cards import refresh_cards
from minutebook.bot.actions.direct import WriteTo
from minutebook.bot.actions.forgetting import forget_person
from minutebook.bot.actions.memory import erase_note
from minutebook.bot.actions.proposals import replace_text
from minutebook.bot.actions.queues import log
from minutebook.bot.actions.repository import hold
from minutebook.bot.actions.retracting import retract_command, retract_message
from minutebook.bot.jobs import Answer, CatchUp, Discover, Post, Received, Whisper
from minutebook.bot.origin import Origin
from minutebook.bot.reads.ballots import RESTORED, lost_card_mark
from minutebook.bot.reads.connection import BEGAN, HEARD
from minutebook.bot.rules.actors import Person, System
from minutebook.bot.rules.review import changes_policy
from minutebook.storage.queries.upstream import save_upstream, upstream_of
from minutebook.storage.records.places import Role
from minutebook.storage.records.queues import Logged
from minutebook.storage.tx import Tx

_ERASURES = ("PersonErased", "NoteErased", "MessageErased")
_DONE_SINCE = tuple(job.__name__ for job in (Received, Answer, Post, Whisper, WriteTo, CatchUp, Discover))


def first_event(tx: Tx) -> Logged | None:
    """Two databases with the same one are the same installation, at different times."""
    return next(iter(tx.events.after(0, 1)), None)


def erasures_since(tx: Tx, taken_at: datetime) -> list[Logged]:
    hooks.load()
    return [
        event for name in (*_ERASURES, *hooks.REPEATS) for event in tx.events.where(name=name) if event.at >= taken_at
    ]


def repeat_erasures(tx: Tx, erasures: Sequence[Logged]) -> None:
    """Each goes into the log again, so that the next restore repeats it too."""
    hooks.load()
    for event in erasures:
        details = event.details
        match event.name:
            case "PersonErased":
                # They may have linked accounts since, and so be several people here.
                accounts = tx.accounts.among(int(each) for each in str(details.get("accounts", "")).split())
                for account in {account.person_id: account for account in accounts}.values():
                    forget_person(tx, Person(tx.people.get(account.person_id), account, Role.GUEST), tx.now)
            case "NoteErased" if note := tx.notes.find(id=details["note"]):
                erase_note(tx, note)
            case "MessageErased" if channel := tx.channels.find(id=details["channel"]):
                # An edit's new wording is not in the log, so the old one just goes.
                origin = Origin(channel, tx.now, message=str(details["message"]))
                retract_message(tx, origin, None)
                retract_command(tx, origin)
            case name if name in hooks.REPEATS:
                hooks.REPEATS[name](tx, event)
        tx.events.add(event)


def skip_to_now(tx: Tx) -> None:
    """The bot went on after the backup, so what was waiting then, and all that was said since, has been handled."""
    for box in (tx.inbox, tx.outbox):
        for entry in box.unfinished():
            if entry.kind in _DONE_SINCE:
                box.finish(entry)
    tx.timers.delete(kind=CatchUp.__name__)
    for mark in tx.marks.where(name=HEARD):
        for name in (HEARD, BEGAN):
            tx.marks.set(mark.installation, name, tx.now.isoformat())


@dataclass(frozen=True, slots=True)
class Outlived:
    """What the database that is being replaced knows of the cards that people can still see."""

    # By project: the last number given to a proposal. By project and number: its last version.
    numbers: Mapping[str, int] = field(default_factory=dict)
    versions: Mapping[tuple[str, int], int] = field(default_factory=dict)
    # By key: each card's installation, channel, thread and messages.
    cards: Mapping[str, tuple[str, str, str | None, Sequence[str]]] = field(default_factory=dict)


def outlived(tx: Tx) -> Outlived:
    projects = {project.id: project for project in tx.projects.where()}
    cards = {}
    for card in tx.cards.where():
        channel, parts = tx.channels.get(card.channel_id), tx.posts.where(key=card.key)
        messages = [part.external_id for part in parts if part.external_id]
        cards[card.key] = (channel.installation, channel.external_id, card.thread, messages)
    return Outlived(
        {project.slug: project.counters.get("P", 0) for project in projects.values()},
        {(projects[each.project_id].slug, each.number): each.version for each in tx.proposals.where()},
        cards,
    )


def reopen_review(tx: Tx, later: Outlived) -> None:
    """Objections and withdrawals may have been lost, so no approval from before the restore counts."""
    tx.marks.set("", RESTORED, tx.now.isoformat())
    for key, (installation, channel, thread, messages) in later.cards.items():
        if not tx.posts.find(key=key):
            for message, what in [(thread, "thread"), *((each, "card") for each in messages)]:
                if message:
                    tx.marks.set(installation, lost_card_mark(channel, message), what)
    for project in tx.projects.where():
        if (last := later.numbers.get(project.slug, 0)) > project.counters.get("P", 0):
            tx.projects.update(project, counters=project.counters | {"P": last})
        for proposal in tx.proposals.waiting(project.id):
            tx.votes.delete(proposal_id=proposal.id, approve=True)
            tx.timers.delete(key=f"wait:{proposal.id}")
            # A side that has left stays gone: that needs nobody's vote.
            proposal = tx.proposals.update(
                proposal, passed_at=None, by_act=proposal.by_act and changes_policy(proposal)
            )
            for card in tx.cards.standing(proposal):
                tx.posts.update_where({"key": card.key}, checksum="")
            if (version := later.versions.get((project.slug, proposal.number), 0)) > proposal.version:
                # The card that people last saw has another text.
                replace_text(tx, tx.proposals.update(proposal, version=version), proposal.changes)
            else:
                refresh_cards(tx, proposal)


def skip_numbers(tx: Tx) -> None:
    """A button such as `submit 3`, shown after the backup was taken, must not find something else under its number."""
    tx.drafts.skip_ids()
    tx.errands.skip_ids()
    # Any of them may have been carried out since.
    tx.errands.delete()
    for skip in hooks.restored:
        skip(tx)


def await_repositories(tx: Tx) -> None:
    """A repository may hold later revisions. Until it has been read, however long that takes, none is published."""
    for project in tx.projects.where():
        hold(tx, project)
        if project.repository:
            save_upstream(tx, replace(upstream_of(tx, project.id), stopped=True))
    log(tx, System(), "BackupRestored")
