"""A daemon's life: pairing, its connection, its branch and its end, and the notes that it keeps."""

from collections.abc import Collection, Mapping

from minutebook.bot import hooks
from minutebook.bot.actions.posting import new_key, say
from minutebook.bot.actions.queues import log, queue
from minutebook.bot.features.agents import wording
from minutebook.bot.features.agents.actions.runs import abandon_runs
from minutebook.bot.features.agents.jobs import Ring
from minutebook.bot.features.agents.reads import access_bearer, access_daemon, key_of, notes_of
from minutebook.bot.features.agents.rules import foremost
from minutebook.bot.formats.text import clean
from minutebook.bot.origin import Origin
from minutebook.bot.rules.actors import Agent, System
from minutebook.storage.records.daemons import Daemon
from minutebook.storage.records.talk import Session
from minutebook.storage.records.tokens import Token, Use
from minutebook.storage.tx import Tx


def add_daemon(tx: Tx, agent: Agent, token: Token) -> None:
    daemon = tx.daemons.add(Daemon(token.id, token.account_id, token.project_id, tx.now))
    tx.people.update(agent.person.profile, paired=True)
    log(tx, agent, "DaemonPaired", token.project_id, daemon=daemon.id, token=token.id)


def connect(tx: Tx, secret: str, branch: str, *, started: bool, keeps_notes: bool) -> Daemon:
    """The new socket displaces any older one, which may be dead without knowing it."""
    (daemon,) = tx.daemons.where(token_id=access_bearer(tx, secret, Use.DAEMON).token.id)
    if daemon.connection:
        queue(tx, Ring(daemon.account_id))
    daemon = tx.daemons.update(daemon, connection=new_key(), seen_at=tx.now, keeps_notes=keeps_notes)
    if started or (branch and branch != daemon.branch):
        _come_forward(tx, daemon, branch or daemon.branch)
    return daemon


def disconnect(tx: Tx, daemon_id: int, connection: str) -> None:
    tx.daemons.update_where({"id": daemon_id, "connection": connection}, connection=None, seen_at=tx.now)


def report_branch(tx: Tx, daemon_id: int, connection: str, branch: str) -> None:
    """No session is touched. The next message finds the change, so there and back again is no switch."""
    daemon = access_daemon(tx, daemon_id, connection)
    if branch and branch != daemon.branch:
        _come_forward(tx, daemon, branch)


def _come_forward(tx: Tx, daemon: Daemon, branch: str) -> None:
    person_id = tx.accounts.get(daemon.account_id).person_id
    before = foremost(each for each in _in_project(tx, person_id, daemon.project_id) if each.branch)
    switched_at = before and (before.switched_at if before.branch == branch else tx.now)
    tx.daemons.update(daemon, branch=branch, active_at=tx.now, switched_at=switched_at)
    if branch and before is None:
        # Learning where someone already is must not look like a switch.
        for session in _own_sessions(tx, daemon, person_id):
            account = tx.accounts.find(
                person_id=person_id, installation=tx.channels.get(session.channel_id).installation
            )
            tx.sessions.update(session, branch=branch, branch_of=account and account.id)


def _own_sessions(tx: Tx, daemon: Daemon, person_id: int) -> list[Session]:
    still_open = {"project_id": daemon.project_id, "archived": False, "branch_of": None}
    direct_id = tx.tokens.get(daemon.token_id).channel_id
    return tx.sessions.where(starter_id=person_id, **still_open) + tx.sessions.where(channel_id=direct_id, **still_open)


def _in_project(tx: Tx, person_id: int, project_id: int) -> list[Daemon]:
    return [daemon for daemon in tx.daemons.of_person(person_id) if daemon.project_id == project_id]


@hooks.session_started
def announce_switch(tx: Tx, origin: Origin, session: Session, earlier: Session | None) -> None:
    """`earlier` is the session that the message would have joined, or taken its context from."""
    if session.branch_of and earlier and earlier.project_id == session.project_id and earlier.branch != session.branch:
        say(tx, origin, wording.switched(session.branch))


def drop_daemon(tx: Tx, token: Token) -> None:
    daemon = tx.daemons.find(token_id=token.id)
    if daemon is None:
        return
    abandon_runs(tx, daemon)
    tx.daemons.delete(id=daemon.id)
    queue(tx, Ring(daemon.account_id))
    person_id = tx.accounts.get(daemon.account_id).person_id
    tx.people.update_where({"id": person_id}, paired=bool(tx.daemons.of_person(person_id)))
    if not _in_project(tx, person_id, daemon.project_id):
        # Their sessions go back to the channel's branch, with no reset.
        for account in tx.accounts.where(person_id=person_id):
            for session in tx.sessions.where(branch_of=account.id, project_id=daemon.project_id, archived=False):
                tx.sessions.update(session, branch=tx.channels.get(session.channel_id).branch, branch_of=None)


@hooks.notes_changed
def tell_keepers(tx: Tx, person_id: int) -> None:
    for account_id in {daemon.account_id for daemon in tx.daemons.of_person(person_id) if daemon.keeps_notes}:
        queue(tx, Ring(account_id))


def release_notes(tx: Tx, daemon_id: int, connection: str, held: Collection[str]) -> list[str]:
    """Drop the text of the notes that a daemon has safely. Returns those of them that have been erased here."""
    daemon = access_daemon(tx, daemon_id, connection)
    notes = {key_of(note): note for note in notes_of(tx, daemon.account_id)}
    moved = {notes[key].id for key in held if key in notes and notes[key].text}
    for note_id in moved:
        tx.notes.update_where({"id": note_id}, text="")
        log(tx, System(), "NoteTakenHome", note=note_id, daemon=daemon.id)
    if moved:
        # Earlier answers may repeat them.
        for account in tx.accounts.where(person_id=tx.accounts.get(daemon.account_id).person_id):
            for message in tx.messages.answered_with_notes(account.id):
                if moved.intersection(message.note_ids):
                    tx.messages.update(message, answer="")
        tx.scrub = True
    return [key for key in held if key not in notes]


def take_back_notes(tx: Tx, daemon_id: int, connection: str, texts: Mapping[str, str]) -> None:
    daemon = access_daemon(tx, daemon_id, connection)
    for note in notes_of(tx, daemon.account_id):
        if not note.text and (text := clean(texts.get(key_of(note), ""))):
            tx.notes.update(note, text=text)
            log(tx, System(), "NoteHandedBack", note=note.id, daemon=daemon.id)
