"""Carrying a message to another channel or thread."""

from minutebook.bot.reply import Button, Reply, Style
from minutebook.bot.wording.blocks import how
from minutebook.bot.wording.search import place_name
from minutebook.bot.wording.text import gist, paragraphs, plain, quoted, typed
from minutebook.storage.records.places import Channel
from minutebook.storage.records.search import RelayedMessage


def _destination(relay: RelayedMessage, channel: Channel) -> str:
    return f"{'that thread in ' if relay.to_thread else ''}{plain(place_name(channel))}"


def shown(relay: RelayedMessage, channel: Channel, author: str) -> Reply:
    send, cancel = f"tell send {relay.id}", f"tell cancel {relay.id}"
    return Reply.of(
        f"I'll post this in {_destination(relay, channel)}, where everyone there can read it:",
        carried(relay, author).text,
        how(f"Nothing is sent until you say {typed(send)}. {typed(cancel)} drops it."),
        buttons=(Button("Send", send, Style.PRIMARY), Button("Cancel", cancel)),
    )


def carried(relay: RelayedMessage, author: str) -> Reply:
    return Reply(_passed_on(relay.text, author))


def _passed_on(text: str, author: str) -> str:
    return f"**{plain(author)}** asked me to pass this on:\n{quoted(plain(text))}"


def would_post(channel: Channel | None, place: str, thread: str | None, text: str, author: str) -> str:
    """With no channel, some who read the card may not know of it, so it is named only as the asker did."""
    where = f"{'that thread in ' if thread else ''}{plain(place_name(channel))}" if channel else plain(place)
    return paragraphs(f"Post this in {where}, where everyone there can read it:", _passed_on(text, author))


def sent(relay: RelayedMessage, channel: Channel) -> Reply:
    return Reply(f"Sent to {_destination(relay, channel)}.")


def dropped() -> Reply:
    return Reply("Dropped. Nothing was sent.")


def no_such_place(place: str) -> Reply:
    """The same whether it is hidden from them or not there."""
    what = f"a channel {gist(place, 80)}" if place.startswith("#") else "a recent thread at that link"
    return Reply(f"I can't find {what} that you and I are both in. Check it, join it, or invite me there.")


def ambiguous(place: str) -> Reply:
    return Reply(
        f"Several of your channels are called {gist(place, 80)}. Give the link to a message in the one you mean."
    )


def may_not_post(channel: Channel) -> Reply:
    return Reply(f"You can't post in {plain(place_name(channel))}, so I won't for you. Nothing was sent.")


def cannot_check() -> Reply:
    return Reply("I can't check just now whether you may post there, so nothing was sent. Try again in a moment.")


def none_waiting() -> Reply:
    return Reply(f"No such message of yours is waiting to be sent. Start again with {typed('tell #channel TEXT')}.")


def needs_the_words() -> Reply:
    return Reply(f"Give me the words to pass on: {typed('tell #channel TEXT')}.")
