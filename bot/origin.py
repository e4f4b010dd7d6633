"""Where a request came from, and so where its answer goes."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime

from minutebook.storage.records.places import Channel


@dataclass(frozen=True, slots=True)
class Origin:
    channel: Channel
    # By the platform's clock.
    at: datetime
    # The thread that it was made in, if any.
    thread: str | None = None
    # The message that made it. None for a slash command, a button or a reaction.
    message: str | None = None
    token: str | None = None
    # By card: when the platform says that it went up, or None if it has not.
    cards_up: Mapping[int, datetime | None] | None = field(default=None, compare=False)
    # Another app posted the message in its sender's name.
    through_app: bool = False
    # Its author pressed on a card that showed the text and its readers, so no second preview is needed.
    previewed: bool = False

    @property
    def reply_thread(self) -> str | None:
        """Outside a thread, an answer starts one under the message. A direct message is answered inline."""
        return self.thread or (None if self.channel.direct else self.message)

    @property
    def thread_key(self) -> str | None:
        """The `external_id` of its thread. A direct message is one thread, wherever in it one types."""
        return "" if self.channel.direct else self.reply_thread
