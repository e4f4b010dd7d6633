"""Replies under a digest. Nobody called the bot, so the most that it does is to offer a card."""

from collections.abc import Sequence
from contextlib import suppress

from minutebook.bot.actions import errands
from minutebook.bot.commands import rehearsal
from minutebook.bot.commands.call import Call
from minutebook.bot.commands.grammar import intended, is_command
from minutebook.bot.events import Said
from minutebook.bot.formats.digest_replies import Meant, read_reply
from minutebook.bot.reads.digest import is_under_digest
from minutebook.bot.reads.presses import answered_by_yes
from minutebook.bot.reply import Refused
from minutebook.bot.wording.waiting import no_longer_open
from minutebook.storage.records.pack import Kind
from minutebook.storage.records.places import Thread


def offer_card(call: Call, said: Said) -> bool:
    """False if it is only talk, or is not under a digest."""
    found = read_reply(call.text, [each.text for each in call.mentions])
    if not found or (said.addressed and is_command(call.text)):
        return False
    if not is_under_digest(call.tx, call.origin.channel, said):
        return False
    try:
        commands = [command for each in found if (command := _command_for(call, each))]
        if commands:
            offer(call, commands)
    except Refused as refusal:
        call.whisper(refusal.reply)
        return True
    return bool(commands)


def press_meant(call: Call, said: Said, thread: Thread) -> str | None:
    """A "yes" presses their card if all can see it, and nobody has spoken since: it may answer a colleague."""
    if intended(call.text)[0] != "assent":
        return None
    errand = answered_by_yes(call.tx, call.actor, call.origin, call.options.follow_up, said.reply_to)
    if not (errand and errand.key):
        return None
    last = [] if said.reply_to else call.tx.messages.where(thread_id=thread.id)[-1:]
    return f"do {errand.id}" if all(each.external_id == errand.message for each in last) else None


def offer(call: Call, commands: Sequence[str], *, private: bool = False) -> None:
    """A card for another question may wait in the same thread, and stays."""
    preview = rehearsal.preview(call, commands, by_model=True)
    errands.offer(call.tx, call.actor, call.origin, preview, call.mentions, private=private, replaces=False)


def _command_for(call: Call, meant: Meant) -> str | None:
    if not call.pack.find(Kind.QUESTION, meant.number):
        # "Q3: sales are up" is about a quarter, unless there has been such a question.
        if meant.sure and call.tx.revisions.touching(call.project.id, Kind.QUESTION, meant.number):
            raise Refused(no_longer_open(f"Q{meant.number}"))
        return None
    for command in meant.commands:
        last_hope = meant.sure and command == meant.commands[-1]
        with suppress(rehearsal.NoSuchForm, *(() if last_hope else (Refused,))):
            rehearsal.preview(call, [command], by_model=True)
            return command
    return None
