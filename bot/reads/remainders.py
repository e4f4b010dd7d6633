"""Finding what `more` is to post, for an audience that may still read it."""

import hashlib
from datetime import timedelta

from minutebook.bot.origin import Origin
from minutebook.bot.reads.audience import audience, may_repeat
from minutebook.bot.reads.projects import visible_projects
from minutebook.bot.rules.actors import Person
from minutebook.storage.records.places import Channel
from minutebook.storage.records.remainders import Remainder
from minutebook.storage.tx import Tx

# A command can be given again for nothing. An answer cannot.
_OF_A_COMMAND, _OF_AN_ANSWER = timedelta(days=1), timedelta(days=7)


def has_expired(tx: Tx, rest: Remainder) -> bool:
    return tx.now - rest.at > (_OF_AN_ANSWER if rest.message_id else _OF_A_COMMAND)


def readers_of(tx: Tx, channel: Channel, account_id: int | None) -> str:
    """It changes with whatever decides what may be said here. `account_id` is a private reply's reader."""
    here = audience(tx, channel)
    people = {tx.accounts.get(account_id).person_id} if account_id else here.people
    # Any full member can read a public channel, so it matters only which guests do.
    readers = here.outsiders if here.public and not account_id else people & here.people
    projects = [sorted(visible_projects(tx, each)) for each in sorted(people)] if account_id or channel.direct else []
    state = (here.project_id, here.public, sorted(readers), projects)
    return hashlib.blake2s(repr(state).encode(), digest_size=12).hexdigest()


def remainder_for(tx: Tx, person: Person, origin: Origin) -> Remainder | None:
    """The latest in this thread, or else in this channel. Some platforms put private replies in a direct message."""
    channel, account_id = origin.channel, person.account.id
    found = [rest for rest in tx.remainders.where(channel_id=channel.id) if rest.account_id in (None, account_id)]
    if channel.direct:
        found += tx.remainders.where(account_id=account_id)
    elif origin.thread:
        found = [rest for rest in found if rest.thread == origin.thread] or [rest for rest in found if not rest.thread]
    return max((rest for rest in found if not has_expired(tx, rest)), key=lambda rest: rest.id, default=None)


def may_still_be_read(tx: Tx, rest: Remainder) -> bool:
    channel = tx.channels.get(rest.channel_id)
    if readers_of(tx, channel, rest.account_id) != rest.readers:
        return False
    message = tx.messages.find(id=rest.message_id) if rest.message_id else None
    if not (message and message.drawn_from):
        return True
    project_id = tx.sessions.get(message.session_id).project_id if message.session_id else None
    return set(message.drawn_from) <= may_repeat(tx, channel, project_id, message.drawn_from)
