"""📌 on any message asks for a draft. Under a checklist, a number ticks and ✅ presses the main button."""

from minutebook.bot import hooks
from minutebook.bot.actions.posting import whisper
from minutebook.bot.actions.queues import queue, rank_at
from minutebook.bot.events import APPROVE, NUMBERS, PIN, REJECT, Command, Reacted
from minutebook.bot.features.capture.actions.beginning import begin
from minutebook.bot.features.capture.actions.erasing import erase
from minutebook.bot.features.capture.reads import listed
from minutebook.bot.features.capture.rules.checklist import PAGE, on_page
from minutebook.bot.features.capture.wording import replies
from minutebook.bot.jobs import Received
from minutebook.bot.origin import Origin
from minutebook.bot.reads.projects import access_project
from minutebook.bot.reply import Refused
from minutebook.bot.rules.actors import Person
from minutebook.storage.records.captures import Capture, Phase
from minutebook.storage.records.places import Channel
from minutebook.storage.tx import Tx


@hooks.reacted
def react(tx: Tx, person: Person, channel: Channel, event: Reacted) -> bool:
    posted = tx.posts.find(channel_id=channel.id, external_id=event.message)
    if event.emoji == PIN:
        if not (posted or event.on_own or event.reread):
            _pin(tx, person, channel, event)
        return True
    capture = tx.captures.find(key=posted.key) if posted else None
    if capture and (text := _meant(tx, capture, event)):
        # As a press, since only a command can send anything for review.
        text, thread = f"capture {capture.id} {text}", None if capture.pinned else capture.thread
        press = Command(
            key=event.key, channel=event.channel, at=event.at, sender=event.sender, text=text, thread=thread
        )
        queue(tx, Received.of(channel.installation, press), rank=rank_at(event.at))
    return capture is not None


def _meant(tx: Tx, capture: Capture, event: Reacted) -> str | None:
    if capture.phase is not Phase.READY:
        meanings = {APPROVE: "go", REJECT: "cancel"}
        return None if event.removed else meanings.get(event.emoji)
    rows = listed(tx, capture)
    if event.emoji in NUMBERS:
        named = (row for row in on_page(rows, capture.page) if NUMBERS[(row.number - 1) % PAGE] == event.emoji)
        return next((f"{'untick' if event.removed else 'tick'} {row.number}" for row in named), None)
    meanings = {APPROVE: f"submit v{capture.edition}", REJECT: f"drop {rows[0].number}" if len(rows) == 1 else ""}
    return None if event.removed else meanings.get(event.emoji)


def _pin(tx: Tx, person: Person, channel: Channel, event: Reacted) -> None:
    earlier = tx.captures.find(account_id=person.account.id, channel_id=channel.id, pinned=event.message)
    if earlier and event.removed:
        erase(tx, earlier)
    if earlier or event.removed:
        return
    message = tx.messages.find(channel_id=channel.id, external_id=event.message)
    root = tx.threads.get(message.thread_id).external_id if message else event.message
    origin = Origin(channel, event.at, None if channel.direct else root)
    try:
        project = access_project(tx, channel, person)
        begin(tx, person, project, origin, replies.pin_name(channel), pinned=event.message)
    except Refused as refusal:
        whisper(tx, Origin(channel, event.at), person.account, refusal.reply)
