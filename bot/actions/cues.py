"""Asking one person, in private, what they meant. Nothing here casts a vote."""

from minutebook.bot import hooks
from minutebook.bot.actions.direct import channel_of_post, write_to
from minutebook.bot.actions.posting import new_key, post, whisper
from minutebook.bot.origin import Origin
from minutebook.bot.reads.changes import undoing
from minutebook.bot.reads.cues import IN_WORDS, was_asked
from minutebook.bot.reads.proposals import roster_for, tally
from minutebook.bot.reply import Refused, Reply
from minutebook.bot.rules.actors import Actor, Person
from minutebook.bot.rules.review import LIFETIME
from minutebook.bot.wording import cues as wording
from minutebook.bot.wording.cards import exact_id
from minutebook.storage.records.places import Channel
from minutebook.storage.records.remarks import Cue, CueKind
from minutebook.storage.records.review import Proposal, State
from minutebook.storage.tx import Tx


def offer_approval(tx: Tx, person: Person, proposal: Proposal, origin: Origin, *, buttons: bool) -> None:
    """It shows the present text, and its press approves no other."""
    project = tx.projects.get(proposal.project_id)
    voters = roster_for(tx, project, [proposal], person.id)
    standing = tally(tx, proposal, voters)
    publishes = standing.decisive and not voters.policy.wait_seconds
    publishes = publishes and any(voter.person_id == person.id for voter in standing.awaited)
    reply = wording.confirm_approval(project, proposal, publishes=publishes, buttons=buttons)
    instead = wording.not_counted(person.account, proposal)
    _ask(tx, person, proposal, origin, CueKind.APPROVAL, reply, instead, buttons=buttons)


@hooks.review_begun
def follow_amendment(tx: Tx, proposal: Proposal, before: Proposal | None) -> None:
    if before:
        _lapse(tx, proposal, before.version)


@hooks.review_ended
def follow_ending(tx: Tx, proposal: Proposal, actor: Actor | None, channel: Channel | None) -> None:
    _lapse(tx, proposal, proposal.version)


def _lapse(tx: Tx, proposal: Proposal, version: int) -> None:
    for cue in tx.cues.where(proposal_id=proposal.id, version=version, kind=CueKind.APPROVAL):
        if cue.key and (channel := channel_of_post(tx, cue.key)):
            reply = wording.lapsed(tx.projects.get(proposal.project_id), proposal)
            post(tx, channel, None, reply, key=cue.key, update=True)


def offer_revert(tx: Tx, person: Person, proposal: Proposal, origin: Origin, *, buttons: bool) -> bool:
    """False if there is nothing that a revert could undo."""
    if proposal.state is not State.PUBLISHED or proposal.revision is None:
        return False
    project = tx.projects.get(proposal.project_id)
    try:
        changes = undoing(tx, project, proposal.revision)
    except Refused:
        return False
    reply = wording.offer_revert(project, proposal, changes, buttons=buttons)
    instead = wording.how_to_revert(person.account, proposal)
    _ask(tx, person, proposal, origin, CueKind.REVERT, reply, instead, buttons=buttons)
    return True


def ask_why(tx: Tx, person: Person, proposal: Proposal, origin: Origin) -> None:
    if not was_asked(tx, person, proposal, CueKind.REASON):
        reply = wording.ask_why(tx.projects.get(proposal.project_id), proposal)
        _ask(tx, person, proposal, origin, CueKind.REASON, reply, wording.how_to_say_why(person.account, proposal))


def take_as_answered(tx: Tx, cue: Cue) -> None:
    tx.cues.delete(id=cue.id)


def stop_asking_why(tx: Tx, person: Person, proposal: Proposal) -> None:
    for account in tx.accounts.where(person_id=person.id):
        tx.cues.delete(account_id=account.id, proposal_id=proposal.id, kind=CueKind.REASON)


def ask_concern(tx: Tx, person: Person, proposal: Proposal, origin: Origin, lead: str = "") -> None:
    reply = wording.ask_concern(tx.projects.get(proposal.project_id), proposal, lead)
    _ask(tx, person, proposal, origin, CueKind.CONCERN, reply, wording.how_to_raise(person.account, proposal))


def offer_concern(tx: Tx, person: Person, proposal: Proposal, origin: Origin, refusal: Reply, *, buttons: bool) -> None:
    """For an objection from someone who has no vote."""
    if buttons:
        project = tx.projects.get(proposal.project_id)
        whisper(tx, origin, person.account, wording.offer_concern(project, proposal, refusal))
    else:
        ask_concern(tx, person, proposal, origin, refusal.text)


def _ask(
    tx: Tx,
    person: Person,
    proposal: Proposal,
    origin: Origin,
    kind: CueKind,
    reply: Reply,
    instead: Reply,
    *,
    buttons: bool = False,
) -> None:
    """A button can be pressed on a passing notice. A reaction or an answer needs a post in a direct message."""
    account, channel = person.account, origin.channel
    for old in tx.cues.where(account_id=account.id):
        if tx.now - old.created_at > LIFETIME or (
            kind in IN_WORDS and (old.kind, old.proposal_id) == (kind, proposal.id)
        ):
            tx.cues.delete(id=old.id)
    exact = exact_id(tx.projects.get(proposal.project_id), proposal)
    command = f"{kind} {exact}:" if kind in IN_WORDS else reply.buttons[0].command
    passing = buttons and bool(origin.token or not channel.direct)
    key = None if passing else new_key()
    tx.cues.add(Cue(kind, proposal.id, proposal.version, account.id, command, key, tx.now))
    if passing:
        whisper(tx, origin, account, reply)
    elif channel.direct and kind not in IN_WORDS:
        post(tx, channel, origin.reply_thread, reply, key=key)
    else:
        otherwise = None if channel.direct else (origin.reply_thread, instead)
        write_to(tx, account, reply, beside=channel, key=key, otherwise=otherwise)
