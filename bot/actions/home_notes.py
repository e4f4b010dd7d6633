"""Notes kept on a person's own machine.

Of such a note the server keeps a row with no text. That row still numbers it, passes the audience rule, and is what
`forget` erases.
"""

from collections.abc import Collection, Mapping

from minutebook.bot import hooks
from minutebook.bot.actions.queues import log, queue
from minutebook.bot.daemon_jobs import Ring
from minutebook.bot.formats.text import clean
from minutebook.bot.reads.daemons import access_daemon
from minutebook.bot.reads.home_notes import key_of, notes_of
from minutebook.bot.rules.actors import System
from minutebook.storage.tx import Tx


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
