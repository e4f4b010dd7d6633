"""Turning what a team already has into one proposal, and its export into stored history."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from minutebook.bot.actions.members import save_account
from minutebook.bot.actions.proposals import propose
from minutebook.bot.actions.queues import log
from minutebook.bot.features.importing.formats.found import Found
from minutebook.bot.features.importing.formats.history import PastChannel, PastMessage
from minutebook.bot.features.importing.rules import Plan, plan_import
from minutebook.bot.formats.credentials import redact
from minutebook.bot.formats.text import clean, one_line, slug
from minutebook.bot.options import Options
from minutebook.bot.ports.platform import Member
from minutebook.bot.reads.audience import is_archive
from minutebook.bot.reads.changes import check_changes
from minutebook.bot.reads.projects import project_id_of
from minutebook.bot.rules.actors import System
from minutebook.storage.records.places import Account, Channel, Membership, Role, Thread, Visibility
from minutebook.storage.records.projects import Project
from minutebook.storage.records.review import Proposal
from minutebook.storage.records.search import Archive
from minutebook.storage.records.talk import Message
from minutebook.storage.tx import Tx


def propose_import(tx: Tx, options: Options, project_id: int, found: Found) -> tuple[Plan, Proposal | None]:
    """Comparing and proposing share a transaction, so two imports at once add nothing twice."""
    project = tx.projects.get(project_id)
    waiting, history = tx.proposals.waiting(project_id), tx.revisions.after(project_id, 0)
    plan = plan_import(found, tx.revisions.pack(project), waiting, history, options.item_characters)
    changes = tuple(change for _, change in plan.changes)
    if not changes:
        return plan, None
    check_changes(tx, project, changes, options)
    return plan, propose(tx, System("an import"), project, changes)


@dataclass(frozen=True, slots=True)
class Authors:
    accounts: Mapping[str, Account]
    # When each person last asked to be forgotten. What they said before then stays forgotten.
    erased: Mapping[int, datetime]


def prepare_project(tx: Tx, name: str) -> Project:
    return tx.projects.add(Project(slug(name), name))


def save_authors(tx: Tx, installation: str, people: Iterable[Member]) -> Authors:
    """What the platform has said of an account is newer than any export."""
    accounts = {account.external_id: account for account in tx.accounts.where(installation=installation)}
    accounts |= {each.id: save_account(tx, installation, each) for each in people if each.id not in accounts}
    erasures = tx.events.where(name="PersonErased")
    return Authors(accounts, {int(each.details["person"] or 0): each.at for each in erasures})


def open_channel(
    tx: Tx, project_id: int, installation: str, workspace: str, past: PastChannel, people: Mapping[str, Member]
) -> tuple[Channel, int | None]:
    """The channel, and its project. One that the bot has been in keeps its own project and readers."""
    name, visibility = one_line(clean(past.name), 80), Visibility.PUBLIC if past.public else Visibility.PRIVATE
    channel = tx.channels.find(installation=installation, external_id=past.id) or tx.channels.add(
        Channel(installation, past.id, workspace, name, visibility, tx.now, present=False)
    )
    if not is_archive(channel):
        return channel, project_id_of(tx, channel)
    # An older export must not open up a channel that a newer one showed as private.
    if not past.public:
        channel = tx.channels.update(channel, visibility=visibility)
    tx.archives.delete(channel_id=channel.id)
    tx.archives.add(Archive(channel.id, project_id))
    tx.memberships.delete(channel_id=channel.id)
    for member in dict.fromkeys(past.members):
        if account := tx.accounts.find(installation=installation, external_id=member):
            tx.memberships.add(
                Membership(channel.id, account.id, people[member].role if member in people else Role.GUEST)
            )
    log(tx, System(), "HistoryImported", project_id, channel=channel.id)
    return channel, project_id


def save_days(
    tx: Tx, channel: Channel, days: Mapping[str, Sequence[PastMessage]], authors: Authors, characters: int
) -> int:
    """Returns how many messages were new. Each day is marked, so importing again brings back nothing erased since."""
    fresh: dict[str, PastMessage] = {}
    for day, messages in days.items():
        mark = f"imported:{channel.external_id}:{day}"
        done = tx.marks.value(channel.installation, mark)
        if new := [each for each in messages if not done or each.at > datetime.fromisoformat(done)]:
            tx.marks.set(channel.installation, mark, max(each.at for each in new).isoformat())
            fresh |= {each.id: each for each in new if _wanted(channel, each, authors)}
    stored = tx.messages.already_stored(channel.id, fresh)
    threads: dict[str, Thread] = {}
    rows = []
    for past in fresh.values():
        text = redact(clean(past.text)[:characters])
        if text and past.id not in stored:
            key = past.thread or past.id
            threads[key] = thread = threads.get(key) or _thread(tx, channel, key, past.at)
            account = authors.accounts.get(past.sender or "")
            author = one_line(clean(past.author), 80) or ("someone" if past.sender else "a bot")
            row = Message(channel.id, thread.id, past.id, None, author, text, past.at)
            rows.append(replace(row, account_id=account.id, author=account.name) if account else row)
    tx.messages.add_past(rows)
    return len(rows)


def _wanted(channel: Channel, message: PastMessage, authors: Authors) -> bool:
    account = authors.accounts.get(message.sender or "")
    erased = authors.erased.get(account.person_id) if account else None
    # From the day that it joined, the bot has kept all that it should.
    return (is_archive(channel) or message.at < channel.joined_at) and not (erased and message.at <= erased)


def _thread(tx: Tx, channel: Channel, key: str, at: datetime) -> Thread:
    # The thread may have gone on since, so the bot still reads it if it is called in.
    found = tx.threads.find(channel_id=channel.id, external_id=key)
    return found or tx.threads.add(Thread(channel.id, key, at, complete=False))
