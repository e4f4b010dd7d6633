"""The digest: now, or on a schedule."""

from minutebook.bot.actions.digests import note_asked, set_digest
from minutebook.bot.actions.projects import access_side
from minutebook.bot.actions.queues import log
from minutebook.bot.commands.call import Call, OnlyTalk
from minutebook.bot.commands.declare import CHANGES, END, NO_STATEMENT, READS, TEXT, command
from minutebook.bot.commands.spelling import without_courtesy
from minutebook.bot.formats.schedules import read_schedule
from minutebook.bot.reads.digest import Edition, compose, zone_of
from minutebook.bot.reads.upkeep import all_upkeep
from minutebook.bot.reply import Refused, Reply
from minutebook.bot.rules.digest import DEFAULT_CRON
from minutebook.bot.rules.schedule import next_slot
from minutebook.bot.wording import digest as wording
from minutebook.bot.wording import previews
from minutebook.bot.wording.text import paragraphs
from minutebook.storage.records.places import Channel
from minutebook.storage.tx import Tx

TOPIC = "The pack"
_A_SCHEDULE = r"(?:every|daily|weekdays)\b|每|工作日|(?:on )?(?:week|mon|tues|wednes|thurs|fri)days?\b.*\d"


@command("digest", "Show the open questions and waiting proposals now", rf"(?:now)?{END}", effect=READS)
def now(call: Call) -> None:
    today = call.actor.local(call.tx.now)
    edition = Edition(call.project, call.origin.channel, today, None)
    upkeep = all_upkeep(call.tx, call.project, today.date())
    # A private one has no thread to reply in, and nor has one that only the model is shown.
    thread = call.origin.reply_thread if call.origin.message and not call.tx.rehearsing else None
    reply = compose(call.tx, edition, notify=False, upkeep=upkeep, repliable=thread is not None)
    if reply and thread:
        note_asked(call.tx, call.origin.channel, thread)
    call.answer(reply or wording.nothing_waits())
    if call.tx.rehearsing:
        # For the model, which may have been asked when it comes, or to change only its days.
        call.say(_present_schedule(call.tx, call.origin.channel))


def _present_schedule(tx: Tx, channel: Channel) -> Reply:
    digest = tx.digests.find(channel_id=channel.id)
    if not (digest and digest.cron):
        return wording.switched_off()
    zone = zone_of(tx, channel, digest)
    return wording.scheduled(digest.cron, zone, next_slot(digest.cron, zone, tx.now))


@command("digest on", "Have this channel's digest come on weekdays at 9:00, if it is off", rf"on{END}", effect=CHANGES)
def on(call: Call) -> None:
    digest = call.tx.digests.find(channel_id=call.origin.channel.id)
    _schedule(call, (digest and digest.cron) or DEFAULT_CRON, digest.zone if digest else "")


@command(
    "digest at weekdays 9:00 Europe/Berlin",
    "Schedule this channel's digest, with a phrase or five cron fields",
    rf"{NO_STATEMENT}(?:at\s+|(?={_A_SCHEDULE})){TEXT}",
    effect=CHANGES,
    means="in English; digest off, on",
    everyday=True,
)
def schedule(call: Call, text: str) -> None:
    try:
        chosen = read_schedule(without_courtesy(text))
    except ValueError as error:
        raise (OnlyTalk() if call.can_ask_the_model else Refused(wording.bad_schedule(str(error)))) from None
    _schedule(call, chosen.cron, chosen.zone)


def _schedule(call: Call, cron: str, zone: str) -> None:
    channel = call.origin.channel
    _, project = access_side(call.tx, call.actor, channel)
    old = call.tx.digests.find(channel_id=channel.id)
    until_now = previews.digest_until_now(old.cron, zone_of(call.tx, channel, old)) if old and old.cron else ""
    first = set_digest(call.tx, channel, cron, zone)
    assert first is not None
    zone = zone or zone_of(call.tx, channel, None)
    call.preview(paragraphs(previews.digest_at(cron, zone, first), until_now))
    log(call.tx, call.actor, "DigestScheduled", project.id, channel=channel.id)
    call.say(wording.scheduled(cron, zone, first))


@command("digest off", "Stop this channel's digest", rf"off{END}", effect=CHANGES)
def off(call: Call) -> None:
    _, project = access_side(call.tx, call.actor, call.origin.channel)
    call.preview(previews.DIGEST_OFF)
    set_digest(call.tx, call.origin.channel, "")
    log(call.tx, call.actor, "DigestStopped", project.id, channel=call.origin.channel.id)
    call.say(wording.switched_off())
