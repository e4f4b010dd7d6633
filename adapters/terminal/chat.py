"""The chat's loop: take a line, let the bot finish, show what it did."""

import asyncio
import re
from collections.abc import AsyncIterator, Iterator
from difflib import get_close_matches
from typing import NamedTuple

from rich.console import Console
from rich.text import Text

from minutebook.adapters.terminal import render
from minutebook.adapters.terminal.behind import Behind
from minutebook.adapters.terminal.platform import TerminalPlatform
from minutebook.adapters.terminal.screen import Screen
from minutebook.adapters.terminal.seat import CONTROLS, Mistake, Seat
from minutebook.adapters.terminal.workspace import GENERAL
from minutebook.bot.app import App
from minutebook.bot.commands import declared

# A path such as /etc/hosts is not a command.
_SLASH = re.compile(r"[/／]([A-Za-z-]*)(?=$|[\s:：])")
_QUIT = ("quit", "exit")
_FIRST_STEPS = (
    ("/propose We deploy on Tuesdays.", "alice proposes a decision"),
    ("/as bob", "someone else has to approve it"),
    ("/approve", "a new revision is committed to Git"),
    ("/pack", "read what the team has settled"),
)
_FIRST_WORDS = (
    ("We should deploy on Tuesdays.", "a card shows what would be proposed"),
    ("yes", "alice confirms it"),
    ("/as bob", "someone else has to approve it"),
    ("/react yes", "a new revision is committed to Git"),
    ("What did we decide, and why?", "ask in your own words"),
)


class Welcome(NamedTuple):
    heading: str
    # What to type, and what comes of it.
    steps: tuple[tuple[str, str], ...]


class Chat:
    def __init__(
        self, app: App, platform: TerminalPlatform, behind: Behind, console: Console, *, has_model: bool
    ) -> None:
        self._app = app
        self._platform = platform
        self._behind = behind
        self._has_model = has_model
        self._screen = Screen(platform.workspace, platform.name, console)
        self._bot_commands = ["minutebook", *(word for each in declared() for word in (each.name, *each.aliases))]
        self._busy = asyncio.Lock()
        self.seat = Seat(platform, self._screen)
        platform.on_change = self._screen.changed

    def words(self) -> Iterator[str]:
        """What Tab completes."""
        workspace = self._platform.workspace
        yield from (f"/{name}" for name in dict.fromkeys([*CONTROLS, *self._bot_commands, "quit"]))
        yield from (f"@{name}" for name in (self._platform.name, *workspace.people))
        yield from (f"#{name}" for name in workspace.rooms if not name.startswith("@"))

    async def run(self, lines: AsyncIterator[str], welcome: Welcome | None = None) -> None:
        async with self._busy:
            await self._behind.new_commits()
            await self._platform.deliver()
            if self._platform.workspace.new:
                await self.seat.acts.invite_bot(self.seat.who, GENERAL)
            await self._settle()
            self._welcome(welcome)
        async for line in lines:
            if line.strip().lower() in (f"/{word}" for word in _QUIT):
                return
            if line.strip():
                async with self._busy:
                    await self._take(line.strip())

    async def tick(self) -> None:
        """Timers also fire while nobody types."""
        if not self._busy.locked():
            async with self._busy:
                await self._app.tick()
                await self._app.settle()
                await self._show()

    async def _take(self, line: str) -> None:
        seat, slash = self.seat, _SLASH.match(line)
        seat.sent = None
        if slash:
            self._screen.lines([Text(), *render.literal(seat.prompt + line.replace("\n", " ⏎ "), "bold")])
            try:
                await self._command(slash[1].lower(), line[slash.end() :])
            except Mistake as mistake:
                self._screen.note(str(mistake) or f"Type {CONTROLS[slash[1].lower()].usage}", "yellow")
                return
        elif line.lower() in _QUIT:
            self._screen.note("To leave, type /quit.", "yellow")
            return
        else:
            await seat.send(line, to_bot=not seat.acts.opens_with_person(line))
        answered = await self._settle()
        if seat.sent and not answered:
            self._screen.note(f"{self._platform.name} stays out of it.")
        elif seat.sent and not self._has_model and (session := await self._behind.session(seat.sent)):
            self._screen.note(session)

    async def _command(self, name: str, rest: str) -> None:
        if name in CONTROLS:
            await CONTROLS[name].run(self.seat, rest.strip())
        elif name in ("help", "") and (not name or rest.strip(" /") in ("", *CONTROLS)):
            self._help()
        elif name in self._bot_commands:
            text = rest.strip() or "help" if name == "minutebook" else name + rest
            await self.seat.acts.command(self.seat.who, self.seat.place, text)
        else:
            close = get_close_matches(name, [*CONTROLS, *self._bot_commands, *_QUIT], 1)
            hint = f"Did you mean /{close[0]}?" if close else "/help lists the commands."
            raise Mistake(f"There is no /{name}. {hint}")

    async def _settle(self) -> bool:
        with self._screen.working():
            await self._app.settle()
            # After /wait, timers are due at once.
            await self._app.tick()
            await self._app.settle()
        return await self._show()

    async def _show(self) -> bool:
        shown = self._screen.flush()
        unread = self._platform.workspace.take_unread(self.seat.who)
        self._screen.unread(unread, there=self.seat.place.channel.startswith("@"))
        for title, diff in await self._behind.new_commits():
            self._screen.block(Text(render.harmless(title), "yellow"), render.diff(diff))
        return shown

    def _welcome(self, welcome: Welcome | None) -> None:
        name = self._platform.name
        screen = self._screen
        heading, steps = welcome or Welcome(
            f"A practice workspace. You are {self.seat.who} in #{GENERAL}. To settle something, type:",
            _FIRST_WORDS if self._has_model else _FIRST_STEPS,
        )
        screen.block(Text(heading, "bold"), _table(steps))
        screen.lines([Text()])
        screen.note(f"Anything else that you type goes to {name}. /help lists more, and /quit leaves.")
        if not welcome:
            screen.note("`make run ARGS=--practice` opens a made-up team that has a month of decisions.")
        if not self._has_model:
            screen.note("Free talk needs a model, which `minutebook init` connects. With one, plain words will do.")

    def _help(self) -> None:
        rows = [(control.usage, control.summary) for control in CONTROLS.values()]
        rows += [
            ("/quit", "leave; all is kept for next time"),
            ("/minutebook help", "the bot's own commands"),
        ]
        self._screen.lines(_table(tuple(rows)))


def _table(rows: tuple[tuple[str, str], ...]) -> list[Text]:
    width = max(len(typed) for typed, _ in rows)
    return [Text.assemble((typed.ljust(width + 2), "cyan"), (meaning, "dim")) for typed, meaning in rows]
