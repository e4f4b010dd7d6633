"""Forks, and whether what they rest on may still be used where they were asked for."""

from collections.abc import Sequence

from minutebook.bot.features.clones import wording
from minutebook.bot.reads.facts import knowledge_of
from minutebook.bot.reads.projects import project_id_of, visible_projects
from minutebook.bot.reads.search import still_usable
from minutebook.bot.reply import Refused
from minutebook.storage.records.clones import Fork
from minutebook.storage.records.places import Channel
from minutebook.storage.records.talk import Message
from minutebook.storage.tx import Tx


def asker_id(tx: Tx, fork: Fork) -> int:
    account_id = tx.messages.get(fork.message_id).account_id
    assert account_id is not None
    return tx.accounts.get(account_id).person_id


def running_for(tx: Tx, person_id: int) -> list[Fork]:
    return [fork for fork in tx.forks.where(running=True) if asker_id(tx, fork) == person_id]


def access_fork(tx: Tx, channel: Channel, number: int) -> Fork:
    """Only in its own channel, and only while everyone there may read what it drew on."""
    fork = tx.forks.find(id=number, channel_id=channel.id)
    if fork is None or not may_be_told(tx, fork):
        raise Refused(wording.no_such_fork())
    return fork


def citable(tx: Tx, fork_id: int, *, at_the_fork: bool) -> dict[str, str]:
    """The text of the pack's items and the branch's facts, by id."""
    fork = tx.forks.find(id=fork_id)
    if fork is None or fork.project_id is None:
        return {}
    items = tx.revisions.pack(tx.projects.get(fork.project_id), fork.revision if at_the_fork else None).items
    facts = knowledge_of(tx, fork.project_id, fork.branch).facts
    return {item.id: item.text for item in items} | {fact.id: fact.text for fact in facts if fact.id}


def may_be_told(tx: Tx, fork: Fork, more: Sequence[Message] = ()) -> bool:
    """The asking message's answer carries the channels that the clones have drawn on so far."""
    sources = [tx.messages.get(fork.message_id), *more]
    return still_usable(tx, tx.channels.get(fork.channel_id), fork.project_id, sources)


def in_its_project(tx: Tx, fork: Fork) -> bool:
    channel = tx.channels.get(fork.channel_id)
    if channel.direct:
        return fork.project_id in (None, *visible_projects(tx, asker_id(tx, fork)))
    return project_id_of(tx, channel) == fork.project_id
