"""What happens on a platform, in words that all platforms share. Every id is the platform's own."""

from dataclasses import dataclass
from datetime import datetime


@dataclass(frozen=True, slots=True)
class Mention:
    # Exactly as it stands in the message's text, such as "@Kim Lee".
    text: str
    id: str
    group: bool = False


@dataclass(frozen=True, slots=True)
class Attachment:
    name: str
    # Whatever the adapter needs to download it.
    source: str
    size: int
    media_type: str = ""


@dataclass(frozen=True, slots=True, kw_only=True)
class Event:
    # The same for every delivery of one happening, live or read from history, and for nothing else.
    key: str
    # Empty only where an event's own description says so.
    channel: str
    # The platform's time, not the time of arrival.
    at: datetime


@dataclass(frozen=True, slots=True, kw_only=True)
class Said(Event):
    """A message. The bot's own are never delivered, except by `Platform.thread`."""

    id: str
    # None outside a thread. An answer then goes to the thread named by this message's id.
    thread: str | None
    sender: str
    # What a reader sees: markup and escapes undone, other people's mentions as "@Name", and the
    # bot's own mention dropped from the start or the end.
    text: str
    # The message mentions the bot, or does whatever else its platform counts as speaking to it.
    addressed: bool = False
    # Other people and groups.
    mentions: tuple[Mention, ...] = ()
    attachments: tuple[Attachment, ...] = ()
    from_bot: bool = False
    own: bool = False
    # The message that it replies to, on a platform where a reply need not be in that message's thread.
    reply_to: "Said | None" = None
    # The sender's own part of `text`, if that goes on to quote what else the message shows, such as a forward.
    caption: str | None = None
    # Another app posted it in the sender's name, so it casts no vote.
    through_app: bool = False

    @property
    def own_words(self) -> str:
        """Only these can be a command."""
        return self.text if self.caption is None else self.caption


@dataclass(frozen=True, slots=True, kw_only=True)
class Command(Event):
    """A slash command, a button or a form. `channel` is the person's direct message if it came from none."""

    sender: str
    # The whole command, without a slash: "approve P4".
    text: str
    thread: str | None = None
    # The message whose button was pressed, if it is one that everyone can see.
    message: str | None = None
    mentions: tuple[Mention, ...] = ()
    # Whatever lets the adapter answer this privately. It comes back in `Platform.whisper`.
    token: str | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Reacted(Event):
    message: str
    sender: str
    # One of `REACTIONS`. Adapters drop all others.
    emoji: str
    removed: bool = False
    # Set by the core, for one that it found on a card rather than heard of. Its time is a guess.
    reread: bool = False
    # The message is the bot's own, as far as the platform says.
    on_own: bool = False


@dataclass(frozen=True, slots=True, kw_only=True)
class Edited(Event):
    """Its author changed a message's text. A link preview is no edit."""

    message: str
    text: str
    author: str | None = None
    # As in `Said`.
    caption: str | None = None

    @property
    def own_words(self) -> str:
        return self.text if self.caption is None else self.caption


@dataclass(frozen=True, slots=True, kw_only=True)
class Deleted(Event):
    message: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Invited(Event):
    inviter: str | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class ChannelChanged(Event):
    """A channel's members, name or visibility changed, or the bot lost it. The core reads it again."""

    # Set if all that changed is that this account joined or left. The core then reads only that.
    account: str | None = None
    left: bool = False
    # The id that the channel had until now, if the platform has changed it.
    old_id: str | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class AccountChanged(Event):
    """An account's name, role or groups changed. It has no channel. With no account, anyone's may have."""

    account: str | None = None
    # Set if only these accounts changed, and none of them came to read another channel by it.
    only: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True, kw_only=True)
class HomeOpened(Event):
    """Someone opened the bot's own page. `channel` is their direct message."""

    sender: str


APPROVE, REJECT = "✅", "❌"
# They look like a yes, and are never counted as one unconfirmed.
NODS = ("👍", "✔\ufe0f")
PIN = "📌"
NUMBERS = (*(f"{digit}\ufe0f\u20e3" for digit in range(1, 10)), "🔟")
REACTIONS = (APPROVE, REJECT, *NODS, PIN, *NUMBERS)
# The media type of a part of a message that is no file and has no words, such as a call.
WORDLESS = "application/x-wordless"
