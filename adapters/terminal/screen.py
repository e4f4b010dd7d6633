"""One screen shows every channel and every person's private notices, each marked with its place."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from rich.console import Console, Group
from rich.live import Live
from rich.spinner import Spinner
from rich.text import Text

from minutebook.adapters.terminal import render
from minutebook.adapters.terminal.workspace import Message, Workspace
from minutebook.bot.ports.platform import Place
from minutebook.bot.reply import Reply

_PREVIEW_LINES = 12
_UNREAD_SHOWN = 10


class Screen:
    def __init__(self, workspace: Workspace, name: str, console: Console) -> None:
        self._workspace = workspace
        self._name = name
        self._console = console
        # Who is at the keyboard.
        self.viewer = "alice"
        self._unshown: dict[str, Message] = {}
        self._first_unshown = max((message.number for message in workspace.messages.values()), default=0) + 1
        self._first_of_run = self._first_unshown

    def where(self, place: Place) -> str:
        room = f"DM with {self._name}" if place.channel.startswith("@") else f"#{place.channel}"
        if owner := self._someone_else(place):
            room = f"{owner}'s {room}"
        return f"{room} › thread {place.thread.rpartition('.')[2]}" if place.thread else room

    def _someone_else(self, place: Place) -> str | None:
        """Whose direct message this is, unless the viewer's."""
        return place.channel[1:] if place.channel.startswith("@") and place.channel[1:] != self.viewer else None

    def changed(self, message: Message) -> None:
        self._unshown[message.id] = message

    def unread(self, messages: list[Message], *, there: bool) -> None:
        """Point the viewer to their direct messages, showing those that came before this run."""
        for message in messages[-_UNREAD_SHOWN:]:
            if message.number < self._first_of_run:
                self.message(message, "unread")
        if messages and not there:
            numbers = " ".join(f"[{message.number}]" for message in messages[-_UNREAD_SHOWN:])
            count = "a direct message" if len(messages) == 1 else f"{len(messages)} direct messages"
            self.note(f"{self.viewer} has {count} from {self._name}: {numbers}. /dm goes there.", "yellow")

    def flush(self) -> bool:
        """Show what the bot has done, each message in its last state. Whether there was anything."""
        changes, self._unshown = sorted(self._unshown.values(), key=lambda message: message.number), {}
        for message in changes:
            known = message.number < self._first_unshown
            if message.id in self._workspace.messages:
                self.message(message, "updated" if known else "")
            elif known:
                self.note(f"{self._name} deleted message {message.number}.")
        self._first_unshown = max([self._first_unshown, *(message.number + 1 for message in changes)])
        return bool(changes)

    def message(self, message: Message, remark: str = "") -> None:
        remarks = [self.where(message.place), remark]
        if message.only_for:
            remarks.append(f"only {message.only_for} sees this")
        heading = Text.assemble(
            (f"[{message.number}] ", "dim"),
            (render.harmless(message.author or self._name), "bold" if message.author else "bold magenta"),
            (render.harmless("".join(f" · {part}" for part in remarks if part)), "dim"),
        )
        self.block(heading, self._body(message), "┃ " if message.card else "  ")

    def recap(self, message: Message) -> None:
        if message.id not in self._unshown:
            self.message(message, "earlier")

    def block(self, heading: Text, lines: Iterable[Text], margin: str = "  ") -> None:
        """The margin is on every line, so no text can pass for a heading."""
        self._print([Text(), heading, *self._beside(margin, lines)])

    def note(self, text: str, style: str = "dim") -> None:
        self._print(self._beside("· ", render.literal(text, style)))

    def lines(self, lines: Iterable[Text]) -> None:
        self._print(self._beside("", lines))

    @contextmanager
    def working(self) -> Iterator[None]:
        """On a real terminal, show the answer as it is written. `flush` then prints it for good."""
        if not self._console.is_terminal:
            yield
            return
        spinner = Spinner("dots", style="magenta")

        def preview() -> Group:
            # This runs on rich's own thread.
            latest = list(self._unshown.values())[-1:]
            lines = [line for message in latest for line in self._beside("  ", self._body(message))]
            return Group(*lines[-_PREVIEW_LINES:], spinner)

        with Live(get_renderable=preview, console=self._console, transient=True, refresh_per_second=8):
            yield

    def _body(self, message: Message) -> Iterator[Text]:
        reply = Reply(message.text, message.buttons, blocks=message.blocks)
        if message.author:
            yield from render.literal(message.text)
        else:
            yield from render.blocks(reply.drawn(buttons=True), styled=self._console.color_system is not None)
        for file in message.attachments:
            yield from render.literal(f"Attached: {file.name}", "dim")
        for emoji, people in message.reactions.items():
            if people:
                yield from render.literal(f"{emoji} {', '.join(people)}")
        if message.buttons:
            yield from self._buttons(message, reply)

    def _buttons(self, message: Message, reply: Reply) -> list[Text]:
        rows = render.buttons(reply.foot) or [Text()]
        first = f" /as {owner}, then" if (owner := self._someone_else(message.place)) else ""
        hint = f"{first} /press {message.number} {render.label(reply.buttons[0]).lower()}"
        rows[-1].append(hint if reply.foot else hint.lstrip(), "dim")
        return rows

    def _beside(self, margin: str, lines: Iterable[Text]) -> Iterator[Text]:
        for line in lines:
            # A pipe gets whole lines, which can be searched.
            wraps = self._console.is_terminal
            for piece in line.wrap(self._console, self._console.width - len(margin)) if wraps else [line]:
                shown = Text.assemble((margin, "magenta"), piece)
                shown.rstrip()
                yield shown

    def _print(self, lines: Iterable[Text]) -> None:
        self._console.print(Text("\n").join(lines), soft_wrap=True)
