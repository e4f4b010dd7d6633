"""Personal memory and settings."""

import re
from collections.abc import Mapping, Sequence

from minutebook.bot.reply import Button, Reply
from minutebook.bot.wording.blocks import how
from minutebook.bot.wording.text import bullets, gist, paragraphs, plain, typed
from minutebook.storage.records.places import Profile
from minutebook.storage.records.talk import Note

KEPT_AT_HOME = "(kept on your own machine)"
# As later prompts get them.
SAVED, TAKEN_BACK = "I have saved that preference.", "(They have since taken that preference back.)"
_ABOUT_ONESELF = re.compile(r"(?:I|my|call me)\b|我(?!们|們)", re.IGNORECASE)
SETTING_NAMES = {"language": "language", "length": "answer length", "zone": "time zone"}
_SETTINGS = f"{typed('set language de')}, {typed('set length short')} or {typed('set timezone Europe/Berlin')}"


def remembered(note: Note) -> Reply:
    saved = f"Saved as your note {note.number}. I'll use it {_where(note)}. {typed(f'forget {note.number}')} erases it."
    if _ABOUT_ONESELF.match(note.text):
        return Reply(saved)
    return Reply(f"{saved}\nOnly you have this note. For a team decision, say {typed('propose TEXT')}.")


def _where(note: Note) -> str:
    if note.everywhere:
        return "whenever you talk to me, in any channel"
    if note.channel_id:
        return "when you talk to me here, or where everyone could have read this"
    return f"in our direct messages ({typed(f'remember everywhere {note.number}')} widens that)"


def shown(profile: Profile, notes: Sequence[Note], channels: Mapping[int | None, str]) -> Reply:
    def where(note: Note) -> str:
        name = channels.get(note.channel_id)
        return "everywhere" if note.everywhere else f"told in {plain('#' + name)}" if name else "private"

    settings = {"language": profile.language, "length": profile.length, "time zone": profile.zone}
    chosen = ", ".join(f"{name} {plain(value)}" for name, value in settings.items() if value)
    lines = bullets(f"**{note.number}** {gist(note.text, 0) or KEPT_AT_HOME} ({where(note)})" for note in notes)
    return Reply(
        paragraphs(
            f"**Your notes**\n{lines}" if notes else f"You have no notes. Add one with {typed('remember TEXT')}.",
            f"Your settings: {chosen}." if chosen else f"You have no settings. Try {_SETTINGS}.",
            f"{typed(f'forget {notes[0].number}')} erases a note." if notes else None,
        )
    )


def forgotten(number: int) -> Reply:
    return Reply(f"Your note {number} is erased.")


def all_forgotten() -> Reply:
    return Reply(
        "Your notes, settings, stored messages, drafts and unapproved proposals are erased, with all that I derived "
        "from them. Any tokens of yours are revoked, which cuts off your daemons and coding agents.\n"
        "What stays: your name and votes in the record of review, anything published in Git, work items too, earlier "
        "backups, and the chat service's own history. What you say from now on is stored as before."
    )


def credential_removed() -> Reply:
    return Reply(
        "That looks like a credential, so I have neither stored it nor shown it to my model. "
        "It is still in the chat: delete the message, and replace the credential if it is real."
    )


def credential_refused() -> Reply:
    return Reply(
        "That looks like it holds a credential, so I have saved none of it. Send it again without, "
        "and replace the credential if it is real."
    )


def no_such_note(number: int) -> Reply:
    return Reply(f"You have no note {number}. Say {typed('memory')} to see yours.")


def note_too_long(limit: int) -> Reply:
    return Reply(f"A note holds {limit:,} characters (`MINUTEBOOK_ITEM_CHARACTERS`). Shorten it.")


def setting_saved(name: str, value: str) -> Reply:
    if not value:
        return Reply(f"Your {name} is back to the default.")
    return Reply(f"Your {name} is now {plain(value)}, wherever we talk. {typed(f'set {name} default')} undoes it.")


def preferences_saved(settings: Mapping[str, str], note: Note | None) -> Reply:
    done = [f"Your {SETTING_NAMES[name]} is now {plain(value or 'the default')}." for name, value in settings.items()]
    if note:
        done.append(f"Saved as your note {note.number}: “{gist(note.text, 200)}” I'll use it {_where(note)}.")
    way = how(f"{typed('undo')} takes it back.")
    return Reply.of(f"{' '.join(done)} That applies only to you.", way, buttons=[Button("Undo", "undo")])


def undone(settings: Mapping[str, str], note: Note | None) -> Reply:
    done = [
        f"Your {SETTING_NAMES[name]} is back to {plain(value or 'the default')}." for name, value in settings.items()
    ]
    return Reply(" ".join(["Undone.", *done, *([forgotten(note.number).text] if note else [])]))


def nothing_to_undo() -> Reply:
    return Reply(
        f"You have no change of preference to undo. {typed('memory')} shows yours. "
        f"For the pack, say {typed('withdraw P4')} or {typed('revert r5')}."
    )


def bad_language() -> Reply:
    return Reply(f"That is not a language. Say {typed('set language de')} or {typed('set language German')}.")


def bad_length() -> Reply:
    return Reply(f"The length is `short`, `normal` or `long`. Say {typed('set length short')}.")


def bad_zone(cause: str) -> Reply:
    return Reply(f"I can't use that time zone: {plain(cause)}.")


def credential_in_file(name: str) -> str:
    return f"_{gist(name, 60)} seems to hold a credential, which I have left out. Replace it if it is real._"


def listening(on: bool) -> Reply:
    if on:
        return Reply(
            "I am listening here: I keep what is said as context, and may offer a draft when something seems "
            f"settled. {typed('listen off')} stops that."
        )
    return Reply(
        "I am not listening here: I keep only the threads that I am called into, and take no notes. "
        f"{typed('listen on')} changes that."
    )


def switched(name: str, on: bool) -> Reply:
    earlier = f"My notes on this channel are erased. Earlier messages stay stored; {typed('forget me')} erases yours."
    lead = f"{plain(name)} switched listening {'on' if on else 'off'}. {listening(on).text}"
    return Reply(paragraphs(lead, None if on else earlier))


def not_for_guests() -> Reply:
    return Reply("A guest cannot switch listening on or off. Ask a full member of this channel.")
