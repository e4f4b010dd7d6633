"""Steering the conversation."""

from minutebook.bot.actions import sessions
from minutebook.bot.commands.call import Call
from minutebook.bot.commands.declare import ASKED, CHANGES, END, PERSONAL, READS, command
from minutebook.bot.reads.audience import usable_notes
from minutebook.bot.reads.sessions import session_messages
from minutebook.bot.reply import Refused
from minutebook.bot.wording import previews
from minutebook.bot.wording import talk as wording

TOPIC = "Talking to me"


@command("new", "Start a fresh session: nothing said before comes back", slash=True, aliases=("clear",), effect=CHANGES)
def new(call: Call) -> None:
    call.preview(previews.START_AFRESH)
    sessions.start_afresh(call.tx, call.actor, call.origin)
    call.answer(wording.started_afresh())


@command("session", "Show what context is in use here, and why", ASKED, effect=READS)
def session(call: Call) -> None:
    tx, origin = call.tx, call.origin
    if origin.thread or origin.channel.direct:
        thread = tx.threads.find(channel_id=origin.channel.id, external_id=origin.thread_key)
        found = tx.sessions.get(thread.session_id) if thread and thread.session_id else None
    else:
        found = tx.sessions.last_started(origin.channel.id, call.actor.id)
        if found and found.starter_spoke_at and origin.at - found.starter_spoke_at > call.options.follow_up:
            found = None
    if found is None:
        call.whisper(wording.no_session())
        return
    pack = tx.revisions.pack(tx.projects.get(found.project_id)) if found.project_id else None
    messages, notes = session_messages(tx, found, origin.at), usable_notes(tx, call.actor, origin.channel)
    call.whisper(wording.session_shown(found, len(messages), pack, len(notes)))


@command("quiet", "Have me stay out of this thread until I am mentioned", rf"(?:please)?{END}", effect=CHANGES)
def quiet(call: Call) -> None:
    _require_thread(call, "quiet")
    call.preview(previews.QUIET)
    sessions.go_quiet(call.tx, call.origin)
    call.whisper(wording.gone_quiet())


@command("resume", "Have me answer you in this thread again", effect=PERSONAL)
def resume(call: Call) -> None:
    _require_thread(call, "resume")
    sessions.resume(call.tx, call.actor, call.origin)
    call.whisper(wording.resumed())


def _require_thread(call: Call, name: str) -> None:
    if call.origin.channel.direct:
        raise Refused(wording.always_answering())
    if call.origin.thread is None:
        raise Refused(wording.threads_only(name))
