"""Personal memory and settings. Every answer is private."""

import re

from minutebook.bot.actions import forgetting, memory, preferences
from minutebook.bot.commands.call import Call, OnlyTalk
from minutebook.bot.commands.declare import ASKED, CHANGES, END, NUMBER, PERSONAL, READS, TEXT, command
from minutebook.bot.formats.schedules import read_zone
from minutebook.bot.formats.text import unquoted
from minutebook.bot.reply import Refused
from minutebook.bot.wording import memory as wording
from minutebook.bot.wording import previews

TOPIC = "About you"
_NOTE = rf"(?!everywhere #?\d+{END}$)(?P<everywhere>everywhere\b)?[\s:：,]*(?:that\s+)?{TEXT}"
_VALUE = r"(?:\s*[:：=]\s*|\s+to\s+|\s+)(?P<value>\S.{0,60}?)(?:,? please)?[.!。]?"
_LANGUAGE = re.compile(r"[^\W\d_]{2,20}(?:[ _-][^\W_]{2,20})?")
# "Remember that…" and "remember we…" may bring a decision. The model can tell, and shows a card for either.
_MAYBE_THE_TEAMS = re.compile(
    r"remember[\s:：,]*(?:that|we|our|the team)\b(?! (?:I|my)\b)|.{0,12}(?:我们|我們|咱)", re.IGNORECASE
)
_LENGTHS = {
    "short": "short",
    "brief": "short",
    "long": "long",
    "detailed": "long",
    "normal": "",
    "default": "",
}


@command(
    "remember TEXT",
    "Keep a note about yourself. Begin with `everywhere` to let me use it in any channel",
    # "Remember when we met?" is conversation.
    rf"(?!(?:when|how|what|who|where|why|that time|the time)\b)(?!.*[?？]$){_NOTE}",
    loose=_NOTE,
    effect=CHANGES,
    means="a note about them",
    everyday=True,
)
def remember(call: Call, everywhere: str | None, text: str) -> None:
    if call.can_ask_the_model and not everywhere and _MAYBE_THE_TEAMS.match(call.text):
        raise OnlyTalk
    if len(text) > call.options.item_characters:
        raise Refused(wording.note_too_long(call.options.item_characters))
    private = call.origin.channel.direct or call.origin.message is None
    call.preview(previews.note(unquoted(text), everywhere=bool(everywhere), private=private))
    note = memory.remember(call.tx, call.actor, call.origin, unquoted(text), everywhere=bool(everywhere))
    call.whisper(wording.remembered(note))


@command(
    "remember everywhere 2", "Let me use a note of yours in any channel", rf"everywhere #?{NUMBER}{END}", effect=CHANGES
)
def widen(call: Call, number: str) -> None:
    note = memory.access_note(call.tx, call.actor, int(number))
    call.preview(previews.note_everywhere(note.number, note.text if call.origin.channel.direct else ""))
    call.whisper(wording.remembered(memory.use_everywhere(call.tx, call.actor, int(number))))


@command(
    "memory", "Show your notes and settings, to you alone", ASKED, effect=READS, means="their notes", everyday=True
)
def show(call: Call) -> None:
    notes = call.tx.notes.where(person_id=call.actor.id)
    channels = call.tx.channels.among({note.channel_id for note in notes if note.channel_id})
    call.whisper(wording.shown(call.actor.profile, notes, {channel.id: channel.name for channel in channels}))


@command(
    "forget 2", "Erase one of your notes", rf"(?:note )?#?{NUMBER}{END}", effect=CHANGES, means="2 is the note's number"
)
def forget(call: Call, number: str) -> None:
    call.preview(previews.note_erased(memory.access_note(call.tx, call.actor, int(number)).number))
    memory.forget(call.tx, call.actor, int(number))
    call.whisper(wording.forgotten(int(number)))


@command("forget me", "Erase your notes, settings and stored messages", rf"me{END}", effect=PERSONAL)
def forget_me(call: Call) -> None:
    call.preview(previews.FORGET_ME)
    forgetting.forget_person(call.tx, call.actor, call.origin.at)
    call.whisper(wording.all_forgotten())


@command(
    "set language de",
    "Choose the language of my answers to you",
    rf"(?:my )?lang(?:uage)?{_VALUE}",
    effect=CHANGES,
    means="a language's code",
)
def set_language(call: Call, value: str) -> None:
    if not _LANGUAGE.fullmatch(value):
        raise Refused(wording.bad_language())
    _set(call, "language", "language", "" if value.lower() in ("default", "auto") else value)


@command(
    "set length short", "Choose how long they are: short, normal or long", rf"(?:my )?length{_VALUE}", effect=CHANGES
)
def set_length(call: Call, value: str) -> None:
    if value.lower() not in _LENGTHS:
        raise Refused(wording.bad_length())
    _set(call, "length", "length", _LENGTHS[value.lower()])


@command(
    "set timezone Europe/Berlin",
    "Choose your time zone",
    rf"(?:my )?(?:time ?zone|zone|tz){_VALUE}",
    effect=CHANGES,
    means="an IANA zone",
)
def set_zone(call: Call, value: str) -> None:
    try:
        zone = "" if value.lower() == "default" else read_zone(value)
    except ValueError as error:
        raise Refused(wording.bad_zone(str(error))) from None
    _set(call, "zone", "timezone", zone)


@command("undo", "Take back your last change of a setting or preference", loose=rf"(?:that|it)?{END}", effect=CHANGES)
def undo(call: Call) -> None:
    if last := preferences.last_change(call.tx, call.actor):
        note = call.tx.notes.find(id=last.note_id) if last.note_id else None
        call.preview(previews.undo(last.before, note.number if note else None))
    call.whisper(preferences.undo(call.tx, call.actor))


def _set(call: Call, field: str, name: str, value: str) -> None:
    call.preview(previews.setting(field, value))
    preferences.change_settings(call.tx, call.actor, {field: value})
    call.whisper(wording.setting_saved(name, value))
