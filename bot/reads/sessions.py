"""What a session has to go on."""

from datetime import datetime

from minutebook.bot import hooks
from minutebook.bot.rules.actors import Person
from minutebook.storage.records.places import Channel
from minutebook.storage.records.talk import Message, Session
from minutebook.storage.tx import Tx

MOST_MESSAGES = 60


def session_messages(tx: Tx, session: Session, until: datetime) -> list[Message]:
    """Oldest first. They are read afresh each time, so an edit or a deletion reaches every session."""
    own = tx.messages.latest(session.thread_id, session.floor, until, MOST_MESSAGES)
    return sorted(tx.messages.among(session.carried), key=lambda message: message.at) + own


def branch_of_message(
    tx: Tx, person: Person, channel: Channel, project_id: int | None, current: Session | None = None
) -> tuple[str, int | None]:
    """The branch for this person's message, and the account that it follows, if it is not the channel's."""
    chosen = (choose(tx, person, channel, project_id, current) for choose in hooks.chooses_branch)
    return next(filter(None, chosen), (channel.branch, None))
