"""What the bot says, before a platform has had its way with it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum

from minutebook.storage.records.pack import Change

# A link to `mention:<platform id>` names an account. It notifies only if the reply lists the id.
MENTION_SCHEME = "mention:"
# The most that every platform shows under one post.
MOST_BUTTONS = 25


class Style(StrEnum):
    PLAIN = "plain"
    PRIMARY = "primary"
    DANGER = "danger"


@dataclass(frozen=True, slots=True)
class Input:
    # It is typed as the line `name: value`. Without a name, the value follows the command itself.
    name: str
    label: str
    value: str = ""
    example: str = ""
    required: bool = False
    multiline: bool = False


@dataclass(frozen=True, slots=True)
class Form:
    """Another way to type a long command. It is plain text, and the inputs that matter most come first."""

    title: str
    command: str
    inputs: tuple[Input, ...]
    submit: str = "Save"

    def filled(self, values: Mapping[str, str | None]) -> str:
        """The command that a submission is, from values by name. An input that was not shown keeps its value."""
        lines = []
        for each in self.inputs:
            value = (values.get(each.name, each.value) or "").strip()
            if value:
                lines.append(f"{each.name}: " + value.replace("\n", "\n  ") if each.name else value)
        return (f"{self.command} " + "\n".join(lines)).strip()


def fits_a_button(command: str) -> bool:
    """Discord keeps 100 characters for a button, of which its adapter needs a few."""
    return len(command) <= 90


@dataclass(frozen=True, slots=True)
class Button:
    """A shortcut for typing `command`. The reply's text says what to type where there are no buttons."""

    label: str
    # It must pass `fits_a_button`, and comes back as the text of a `Command` event.
    command: str
    style: Style = Style.PLAIN
    # A press opens it, where the platform can. Elsewhere `command` is sent, and its answer says what to type.
    form: Form | None = None


class Role(StrEnum):
    TITLE = "title"
    # The decision, on one line. Nothing on its card is more prominent.
    LEAD = "lead"
    BODY = "body"
    FIELD = "field"
    ROW = "row"
    SMALL = "small"
    # What to type or tap in place of the buttons. It is left out where they are drawn.
    HOW = "how"


@dataclass(frozen=True, slots=True)
class Block:
    """A part of a reply, in the same Markdown."""

    role: Role
    text: str
    # A field's name, or the small words above a lead.
    label: str = ""
    # A row's own.
    buttons: tuple[Button, ...] = ()


def as_markdown(blocks: Iterable[Block]) -> str:
    """People's words are quoted or indented, so that no line of theirs can pass for the bot's own."""
    text, last = "", None
    for block in blocks:
        role, piece = block.role, block.text
        if role is Role.TITLE:
            piece = f"**{piece}**"
        elif role is Role.LEAD:
            piece = f"{block.label}\n> {piece}".lstrip()
        elif role is Role.FIELD:
            piece = "> " + f"**{block.label}:** {piece}".replace("\n", "\n> ")
        elif role is Role.ROW:
            piece = "- " + piece.replace("\n", "\n  ")
        if last:
            text += "\n" if follows_closely(last, block) else "\n\n"
        text, last = text + piece, block
    return text


def follows_closely(above: Block, block: Block) -> bool:
    """On the next line, with no empty one between."""
    return (above.role, block.role) in _ON_THE_NEXT_LINE


_ON_THE_NEXT_LINE = {
    (Role.LEAD, Role.FIELD),
    (Role.FIELD, Role.FIELD),
    (Role.TITLE, Role.ROW),
    (Role.BODY, Role.ROW),
    (Role.ROW, Role.ROW),
    (Role.HOW, Role.HOW),
}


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
    # The same reply in parts, for a platform that can draw them. `text` and `buttons` are always the whole of it.
    blocks: tuple[Block, ...] = ()

    def __post_init__(self) -> None:
        # Whatever rewrites the text, such as an erasure, must not leave the old words behind in the blocks.
        if self.blocks and (
            as_markdown(self.blocks) != self.text
            or any(button not in self.buttons for block in self.blocks for button in block.buttons)
        ):
            object.__setattr__(self, "blocks", ())

    @classmethod
    def of(
        cls,
        *blocks: Block | str | None,
        buttons: Iterable[Button] = (),
        mentions: tuple[str, ...] = (),
        card: bool = False,
        reactions: tuple[str, ...] = (),
    ) -> "Reply":
        """A string is a paragraph of the body, and what is empty is left out. `buttons` go at the foot."""
        given = (Block(Role.BODY, each) if isinstance(each, str) else each for each in blocks)
        kept = tuple(each for each in given if each and each.text)
        in_rows = (button for each in kept for button in each.buttons)
        return cls(as_markdown(kept), (*in_rows, *buttons), mentions, card, reactions, kept)

    def drawn(self, *, buttons: bool) -> tuple[Block, ...]:
        """What to show, by whether the platform has buttons. A reply that is only text is one body."""
        if not self.blocks:
            return (Block(Role.BODY, self.text),)
        return tuple(each for each in self.blocks if not (each.role is Role.HOW and buttons and self.buttons))

    @property
    def foot(self) -> tuple[Button, ...]:
        """The buttons that are in no row."""
        in_rows = {button for block in self.blocks for button in block.buttons}
        return tuple(each for each in self.buttons if each not in in_rows)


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

    def __init__(self, shown: str, *, readers: str = "", command: str = "", changes: Sequence[Change] = ()) -> None:
        """`readers` says who would see it. `command` is a more exact form of the same command.

        `changes` are those that `shown` tells in full, so that the card can lead with a new item.
        """
        super().__init__(shown)
        self.shown, self.readers, self.command, self.changes = shown, readers, command, changes
