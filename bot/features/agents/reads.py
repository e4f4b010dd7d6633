"""A person's tokens, daemons and runs. For someone who has paired no daemon, a turn makes no query here."""

from dataclasses import dataclass
from datetime import timedelta

from minutebook.bot import hooks
from minutebook.bot.features.agents import wording
from minutebook.bot.features.agents.rules import follows, foremost, is_connected
from minutebook.bot.formats.tokens import digest_of, is_secret
from minutebook.bot.reads.projects import person_in
from minutebook.bot.reply import Refused
from minutebook.bot.rules.actors import Agent, Person
from minutebook.storage.records.daemons import Daemon, Run
from minutebook.storage.records.places import Channel
from minutebook.storage.records.talk import Note, Session
from minutebook.storage.records.tokens import Token, Use
from minutebook.storage.tx import Tx

PAIRING_TIME = timedelta(minutes=10)


class BadToken(Exception):
    """Unknown, revoked, expired or meant for another use. Which, the bearer is not told."""


@dataclass(frozen=True, slots=True)
class Bearer:
    agent: Agent
    token: Token
    # The person's direct message. An agent sees what may be said there, and is heard from there.
    channel: Channel


def access_bearer(tx: Tx, secret: str, use: Use) -> Bearer:
    """Call it in each request's own transaction, so that a revocation holds at once."""
    token = tx.tokens.find(digest=digest_of(secret), use=use) if is_secret(secret, use) else None
    if token is None or has_expired(tx, token):
        raise BadToken
    channel = tx.channels.get(token.channel_id)
    return Bearer(Agent(person_in(tx, channel, tx.accounts.get(token.account_id)), token.id), token, channel)


def has_expired(tx: Tx, token: Token) -> bool:
    return token.use is Use.PAIRING and tx.now - token.created_at > PAIRING_TIME


class CutOff(Exception):
    """The socket no longer speaks for its daemon."""

    def __init__(self, *, revoked: bool) -> None:
        super().__init__()
        # Otherwise a newer socket has taken its place.
        self.revoked = revoked


def daemons_of(tx: Tx, person: Person, project_id: int | None) -> list[Daemon]:
    owned = tx.daemons.of_person(person.id) if person.profile.paired else []
    return [daemon for daemon in owned if daemon.project_id == project_id]


def reachable_daemon(tx: Tx, person: Person, project_id: int | None) -> Daemon | None:
    return foremost(daemon for daemon in daemons_of(tx, person, project_id) if is_connected(daemon, tx.now))


def leading_daemon(tx: Tx, person: Person, project_id: int | None) -> Daemon | None:
    """It need not be connected: a closed laptop is still on its branch."""
    return foremost(daemon for daemon in daemons_of(tx, person, project_id) if daemon.branch)


@hooks.chooses_branch
def branch_for(
    tx: Tx, person: Person, channel: Channel, project_id: int | None, current: Session | None = None
) -> tuple[str, int | None]:
    """The branch for this person's message, and the account that it follows, if it is not the channel's."""
    daemon, account_id = leading_daemon(tx, person, project_id), person.account.id
    if current is None or current.project_id != project_id:
        return (daemon.branch, account_id) if daemon else (channel.branch, None)
    if daemon is None:
        return (current.branch if current.branch_of else channel.branch), current.branch_of
    spoken = []
    if daemon.branch != current.branch and current.branch_of != account_id:
        spoken = [m.at for m in tx.messages.where(thread_id=current.thread_id, account_id=account_id) if m.session_id]
    if follows(current, account_id, daemon, max(spoken, default=None)):
        return daemon.branch, account_id
    return current.branch, current.branch_of


def access_daemon(tx: Tx, daemon_id: int, connection: str) -> Daemon:
    daemon = tx.daemons.find(id=daemon_id)
    if daemon is None or daemon.connection != connection:
        raise CutOff(revoked=daemon is None)
    return daemon


def access_run(tx: Tx, person: Person, number: int) -> Run:
    """Someone else's run is no more there than one that never was."""
    run = tx.runs.find(id=number)
    if run is None or tx.accounts.get(run.account_id).person_id != person.id:
        raise Refused(wording.no_such_run(number))
    return run


def key_of(note: Note) -> str:
    """A restored database may give an id out again, and the time tells the two notes apart."""
    return f"{note.id}-{note.at:%Y%m%d%H%M%S}"


def notes_of(tx: Tx, account_id: int) -> list[Note]:
    return tx.notes.where(person_id=tx.accounts.get(account_id).person_id)


def lenders(tx: Tx, person_id: int) -> list[Daemon]:
    return [daemon for daemon in tx.daemons.of_person(person_id) if daemon.keeps_notes and is_connected(daemon, tx.now)]
