"""What the contract needs from a platform's stand-in.

To add a platform, write `rigs/<platform>.py` with an async context manager `rig(folder)` that yields a
`Rig`. `folder` is empty and the test's own. The suite opens the adapter, listens and closes it.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Literal, Protocol

from minutebook.bot.ports.platform import Place, Platform

# What a platform may lack. The methods that serve only a lacking feature need not be written.
Feature = Literal[
    "attachments",
    "bots",
    "buttons",
    "closed directs",
    "commands",
    "deletions",
    "edits",
    "faults",
    "history",
    "home",
    "invitations",
    "membership",
    "permalinks",
    "previews",
    "reconnects",
    "redelivery",
    "sign-in page",
    "size limit",
    "streaming",
]


@dataclass(frozen=True)
class Shown:
    """One of the bot's messages as the platform holds it."""

    id: str
    # All its words, in the platform's own markup.
    text: str
    # The accounts that it notified, and any word (such as "everyone") for each group that it did.
    notified: frozenset[str] = frozenset()
    buttons: tuple[str, ...] = ()


class Rig(Protocol):
    """The bot is in `channel` with Alice and Bob, who are named so. Alice acts unless `by` says who."""

    platform: Platform
    channel: str
    alice: str
    bob: str
    # Each with the reason, which the skipped tests show.
    lacks: Mapping[Feature, str]

    def now(self) -> datetime:
        """The platform's time: after everything so far, and before whatever happens next."""

    def mention(self, account: str | None) -> str:
        """What stands in a message to mention Bob or, with None, the bot."""

    async def direct(self, account: str | None = None) -> str:
        """A person's direct message with the bot."""

    async def say(self, place: Place, text: str, *, by: str | None = None, to_bot: bool = False) -> str:
        """Send a message, with a mention of the bot before it if `to_bot`, and return its id.

        A place's thread is the id of a top-level message, which may have no replies yet.
        """

    async def react(self, place: Place, message: str, emoji: str, *, removed: bool = False) -> None:
        """Add or take back 🎉, 👍🏽 or one of `REACTIONS`."""

    async def posts(self, place: Place) -> list[Shown]:
        """The bot's messages that everyone sees in exactly this place, oldest first."""

    async def whispers(self, account: str) -> list[Shown]:
        """What the bot has told this person alone, by any means."""

    async def files(self, place: Place) -> list[tuple[str, bytes]]:
        """If the platform `AttachesFiles`: the name and content of the bot's files here, oldest first."""

    async def attach(self, place: Place, name: str, content: bytes) -> None:
        """attachments: send the bot a message with a file."""

    async def bot_says(self, place: Place, text: str, *, to_bot: bool = False) -> None:
        """bots: another bot sends a message, as `say` would."""

    async def press(self, place: Place, message: str, label: str) -> None:
        """buttons: press one."""

    async def accept(self, channel: str) -> None:
        """Alice does whatever it takes to read a direct channel that the bot has opened."""

    async def close_direct(self, channel: str) -> None:
        """closed directs: Bob, whose direct channel this is, can no longer be written to."""

    async def command(self, channel: str, text: str) -> None:
        """commands: use the platform's slash command, such as "approve P4"."""

    async def delete(self, place: Place, message: str) -> None:
        """deletions: delete a message, Alice's own or (as a moderator would) the bot's."""

    async def edit(self, place: Place, message: str, text: str) -> None:
        """edits: change a message's text."""

    def fail_next_post(self, how: Literal["rate limit", "server error", "answer lost"]) -> None:
        """faults: refuse it for a short while, fail it, or accept it and drop the connection."""

    async def open_home(self) -> None:
        """home: open the bot's page."""

    async def home(self) -> str:
        """home: the words on it."""

    async def invite_bot(self) -> str:
        """invitations: bring the bot into a new private channel, and return its id."""

    async def remove(self, account: str | None) -> None:
        """membership: take away a person's access to `channel`, or the bot's if None."""

    async def preview(self, place: Place, message: str) -> None:
        """previews: the platform adds a link preview to a message."""

    async def drop_connection(self) -> None:
        """reconnects: break the connection so that it cannot be resumed."""

    async def redeliver(self) -> None:
        """redelivery: deliver the latest message's event again."""

    def refuse_downloads(self) -> None:
        """sign-in page: from now on, answer downloads with status 200 and an HTML page."""
