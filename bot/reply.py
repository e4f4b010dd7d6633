"""What the bot says, before a platform has had its way with it."""

from dataclasses import dataclass
from enum import StrEnum

# A link to `mention:<platform id>` names an account. It notifies only if the reply lists the id.
MENTION_SCHEME = "mention:"


class Style(StrEnum):
    PLAIN = "plain"
    PRIMARY = "primary"
    DANGER = "danger"


@dataclass(frozen=True, slots=True)
class Button:
    """A shortcut for typing `command`. The reply's text says what to type where there are no buttons."""

    label: str
    # At most 90 characters. It comes back as the text of a `Command` event.
    command: str
    style: Style = Style.PLAIN


@dataclass(frozen=True, slots=True)
class Reply:
    """CommonMark with tables and strikethrough, in which a line break is kept and HTML is plain text.

    An adapter turns it into its platform's format. Whatever the text holds, it notifies nobody but
    the accounts in `mentions`.
    """

    text: str
    buttons: tuple[Button, ...] = ()
    mentions: tuple[str, ...] = ()
    # A card is set apart from ordinary talk, where the platform can.
    card: bool = False
    # Where there are no buttons, the bot puts these under the post, so that adding one is a single press.
    reactions: tuple[str, ...] = ()


class Refused(Exception):
    """A request that cannot be met. Nothing is written, and the asker privately gets the reply."""

    def __init__(self, reply: Reply) -> None:
        super().__init__(reply.text)
        self.reply = reply


class Withheld(Refused):
    """Even its reason tells of something that others here may not know of, so the model is not given it."""


class Unclear(Refused):
    """Two things fit. `question` asks which, for someone who spoke in plain words and can just answer."""

    def __init__(self, reply: Reply, question: str) -> None:
        super().__init__(reply)
        self.question = question


class Rehearsed(Exception):
    """Stops a command that is only being tried out, and says what it would do."""

    def __init__(self, shown: str, *, readers: str = "", command: str = "") -> None:
        """`readers` says who would see it. `command` is a more exact form of the same command."""
        super().__init__(shown)
        self.shown, self.readers, self.command = shown, readers, command
