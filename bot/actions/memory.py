"""Personal memory and settings. None of it goes to Git."""

from minutebook.bot import hooks
from minutebook.bot.actions.digests import follow_owners_zone
from minutebook.bot.actions.queues import log
from minutebook.bot.actions.sessions import open_turns, restart_turns
from minutebook.bot.origin import Origin
from minutebook.bot.reply import Refused
from minutebook.bot.rules.actors import Person
from minutebook.bot.wording import memory as wording
from minutebook.storage.records.projects import Bookmark, Project
from minutebook.storage.records.talk import Note
from minutebook.storage.tx import Tx


def remember(tx: Tx, person: Person, origin: Origin, text: str, *, everywhere: bool = False) -> Note:
    notes = tx.notes.where(person_id=person.id)
    number = max((note.number for note in notes), default=0) + 1
    # Nobody else reads a slash command, so one typed in a channel is as private as a direct message.
    private = origin.channel.direct or origin.message is None
    told_in = None if private else origin.channel.id
    if same := [note for note in notes if (note.text, note.channel_id, note.everywhere) == (text, told_in, everywhere)]:
        return same[0]
    note = tx.notes.add(Note(person.id, number, text, tx.now, told_in, source_of(origin), everywhere))
    log(tx, person, "NoteSaved", note=note.id)
    for tell in hooks.notes_changed:
        tell(tx, person.id)
    return note


def source_of(origin: Origin) -> str | None:
    return origin.message and f"{origin.channel.id}/{origin.message}"


def access_note(tx: Tx, person: Person, number: int) -> Note:
    note = tx.notes.find(person_id=person.id, number=number)
    if note is None:
        raise Refused(wording.no_such_note(number))
    return note


def use_everywhere(tx: Tx, person: Person, number: int) -> Note:
    note = tx.notes.update(access_note(tx, person, number), everywhere=True)
    log(tx, person, "NoteWidened", note=note.id)
    return note


def erase_note(tx: Tx, note: Note) -> None:
    """With it go the stored answers that may repeat it."""
    tx.notes.delete(id=note.id)
    for tell in hooks.notes_changed:
        tell(tx, note.person_id)
    for account in tx.accounts.where(person_id=note.person_id):
        for message in tx.messages.answered_with_notes(account.id):
            if note.id in message.note_ids:
                tx.messages.update(message, answer="", note_ids=())
    restart_turns(tx, [(entry, turn) for entry, turn in open_turns(tx) if turn.person_id == note.person_id])
    tx.scrub = True


def forget(tx: Tx, person: Person, number: int) -> None:
    note = access_note(tx, person, number)
    erase_note(tx, note)
    log(tx, person, "NoteErased", note=note.id)


def change_setting(tx: Tx, person: Person, name: str, value: str) -> None:
    tx.people.update(person.profile, **{name: value})
    log(tx, person, "SettingChanged", setting=name)
    if name == "zone":
        follow_owners_zone(tx)


def work_in(tx: Tx, person: Person, project_id: int) -> None:
    if person.profile.project_id != project_id:
        tx.people.update(person.profile, project_id=project_id)


def last_read(tx: Tx, person: Person, project: Project, origin: Origin) -> int:
    """As it was before this message, whose turn may be run again."""
    asked, _, revision = (tx.marks.value("", f"caught-up:{person.id}") or "").rpartition(" ")
    if origin.message and asked == f"{project.id} {source_of(origin)}":
        return int(revision)
    bookmark = tx.bookmarks.find(person_id=person.id, project_id=project.id)
    return bookmark.revision if bookmark else 0


def catch_up(tx: Tx, person: Person, project: Project, origin: Origin) -> None:
    before = last_read(tx, person, project, origin)
    tx.marks.set("", f"caught-up:{person.id}", f"{project.id} {source_of(origin)} {before}")
    mark_read(tx, person, project)


def mark_read(tx: Tx, person: Person, project: Project) -> None:
    if not tx.bookmarks.update_where({"person_id": person.id, "project_id": project.id}, revision=project.revision):
        tx.bookmarks.add(Bookmark(person.id, project.id, project.revision))
