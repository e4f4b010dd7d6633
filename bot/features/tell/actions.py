"""Carrying a message to another channel or thread. Only its author sends it."""

from datetime import datetime, timedelta

from minutebook.bot import hooks
from minutebook.bot.actions.posting import post, whisper
from minutebook.bot.actions.queues import log, queue, set_timer
from minutebook.bot.features.tell import wording
from minutebook.bot.features.tell.jobs import DropRelay, SendRelay
from minutebook.bot.features.tell.reads import Link, access_destination, access_relay
from minutebook.bot.origin import Origin
from minutebook.bot.rules.actors import Person
from minutebook.storage.records.search import RelayedMessage
from minutebook.storage.tx import Tx

_LIFETIME = timedelta(hours=1)


def offer_relay(tx: Tx, person: Person, origin: Origin, place: str, text: str, link: Link) -> None:
    to, thread = access_destination(tx, person, origin.channel, place, link)
    relay = tx.relays.add(
        RelayedMessage(person.id, origin.channel.id, origin.thread_key, origin.message, to.id, thread, text)
    )
    set_timer(tx, _timer(relay.id), tx.now + _LIFETIME, DropRelay(relay.id))
    if origin.previewed:
        confirm_relay(tx, person, origin, relay.id)
    else:
        whisper(tx, origin, person.account, wording.shown(relay, to, person.name))


def offered_at(tx: Tx, relay: RelayedMessage) -> datetime | None:
    timer = tx.timers.find(key=_timer(relay.id))
    return timer.due_at - _LIFETIME if timer else None


def confirm_relay(tx: Tx, person: Person, origin: Origin, number: int | None) -> None:
    relay = access_relay(tx, person, number)
    queue(tx, SendRelay(relay.id, person.account.id, origin.channel.id, origin.thread, origin.token))


def send_relay(tx: Tx, person: Person, origin: Origin, relay_id: int, *, allowed: bool) -> None:
    relay = tx.relays.find(id=relay_id)
    if relay is None:
        whisper(tx, origin, person.account, wording.none_waiting())
        return
    to = tx.channels.get(relay.to_channel_id)
    drop_relay(tx, relay.id)
    if allowed and to.present:
        post(tx, to, relay.to_thread, wording.carried(relay, person.name))
        log(tx, person, "MessageCarried", source=relay.channel_id, destination=to.id)
        whisper(tx, origin, person.account, wording.sent(relay, to))
    else:
        whisper(tx, origin, person.account, wording.may_not_post(to))


def drop_relay(tx: Tx, relay_id: int) -> None:
    tx.scrub |= bool(tx.relays.delete(id=relay_id))
    tx.timers.delete(key=_timer(relay_id))


def _timer(relay_id: int) -> str:
    return f"relay:{relay_id}"


@hooks.command_erased
def erase_relays(tx: Tx, origin: Origin) -> None:
    tx.scrub |= bool(tx.relays.delete(channel_id=origin.channel.id, message=origin.message))


@hooks.restored
def skip_numbers(tx: Tx) -> None:
    tx.relays.skip_ids()
