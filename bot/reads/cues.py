"""Finding the private question that a person is answering."""

from datetime import timedelta

from minutebook.bot.events import Said
from minutebook.bot.rules.actors import Person
from minutebook.storage.records.places import Channel
from minutebook.storage.records.remarks import Cue, CueKind
from minutebook.storage.records.review import Proposal
from minutebook.storage.tx import Tx

# How long a question stays fresh: it is not put again, and a direct message may be its answer.
FRESH = timedelta(days=1)
IN_WORDS = (CueKind.REASON, CueKind.CONCERN)


def cue_at(tx: Tx, person: Person, channel: Channel, message: str) -> Cue | None:
    posted = tx.posts.find(channel_id=channel.id, external_id=message) if channel.direct else None
    return tx.cues.find(key=posted.key, account_id=person.account.id) if posted else None


def was_asked(tx: Tx, person: Person, proposal: Proposal, kind: CueKind) -> bool:
    cues = tx.cues.where(account_id=person.account.id, proposal_id=proposal.id, version=proposal.version, kind=kind)
    return any(tx.now - cue.created_at < FRESH for cue in cues)


def awaiting_words(tx: Tx, person: Person, channel: Channel, said: Said) -> Cue | None:
    """The question that a direct message replies to, or else the latest that was there to read."""
    cues = [cue for cue in tx.cues.where(account_id=person.account.id) if cue.kind in IN_WORDS]
    if cues and (parent := said.reply_to.id if said.reply_to else said.thread):
        cue = cue_at(tx, person, channel, parent)
        return cue if cue in cues else None
    fresh = (cue for cue in reversed(cues) if tx.now - cue.created_at < FRESH)
    return next((cue for cue in fresh if tx.posts.find(key=cue.key, channel_id=channel.id)), None)
