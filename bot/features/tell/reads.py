"""Where a person may have a message carried to."""

from collections.abc import Callable
from datetime import timedelta

from minutebook.bot.features.tell import wording
from minutebook.bot.formats.text import slug
from minutebook.bot.ports.platform import Place
from minutebook.bot.reply import Refused
from minutebook.bot.rules.actors import Person
from minutebook.storage.records.places import Channel, Role, Visibility
from minutebook.storage.records.search import RelayedMessage
from minutebook.storage.tx import Tx

Link = Callable[[str, Place, str], str | None]
_RECENT = timedelta(days=30)


def access_destination(tx: Tx, person: Person, here: Channel, place: str, link: Link) -> tuple[Channel, str | None]:
    """A channel, and the thread in it if the place is a link."""
    channels = _channels_of(tx, person, here)
    if not place.startswith("#"):
        return _linked(tx, channels, place, link)
    wanted = place[1:].casefold()
    named = [each for each in channels if wanted in _names(each)]
    nearest = [each for each in named if each.installation == here.installation] or named
    if len(nearest) != 1:
        raise Refused(wording.ambiguous(place) if nearest else wording.no_such_place(place))
    return nearest[0], None


def _channels_of(tx: Tx, person: Person, here: Channel) -> list[Channel]:
    channels = tx.channels.among({seat.channel_id for seat in tx.memberships.of_person(person.id)})
    if person.role is Role.MEMBER and here.workspace:
        # A public channel's list may leave them out. The platform is asked before anything is sent.
        channels += tx.channels.where(
            installation=here.installation, workspace=here.workspace, visibility=Visibility.PUBLIC, present=True
        )
    return [each for each in dict.fromkeys(channels) if not each.direct]


def _names(channel: Channel) -> tuple[str, ...]:
    name = channel.name.removeprefix("#").casefold()
    return name, name.partition(":")[0], slug(name), channel.external_id.casefold()


def _linked(tx: Tx, channels: list[Channel], url: str, link: Link) -> tuple[Channel, str]:
    """Only an adapter knows what its links look like, so ours are made and compared."""
    wanted = url.partition("?")[0]
    for channel in channels:
        threads = {each.id: each.external_id for each in tx.threads.active(channel.id, tx.now - _RECENT)}
        for thread_id, message in (*threads.items(), *tx.messages.placed_in(threads)):
            root = threads[thread_id]
            ours = link(channel.installation, Place(channel.external_id, None if message == root else root), message)
            if ours and ours.partition("?")[0] == wanted:
                return channel, root
    raise Refused(wording.no_such_place(url))


def access_relay(tx: Tx, person: Person, number: int | None) -> RelayedMessage:
    """One's own, from wherever the private notice arrived. With no number, the latest."""
    for relay in reversed(tx.relays.where(person_id=person.id)):
        if number in (None, relay.id):
            return relay
    raise Refused(wording.none_waiting())
