"""The person at the keyboard: who and where they are, and what the chat's own slash commands do."""

import mimetypes
import re
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from pathlib import Path

from minutebook.adapters.terminal.acts import NAME, Acts
from minutebook.adapters.terminal.platform import TerminalPlatform
from minutebook.adapters.terminal.pointing import buttons_named, emoji_named
from minutebook.adapters.terminal.screen import Screen
from minutebook.adapters.terminal.workspace import GENERAL, Message, Room
from minutebook.bot.events import APPROVE, PIN, REACTIONS, REJECT, Attachment
from minutebook.bot.formats.durations import read_duration, write_duration
from minutebook.bot.ports.platform import Place
from minutebook.bot.reply import Button
from minutebook.storage.records.places import Role, Visibility

_ROLES = {"admin": Role.ADMIN, "member": Role.TRUSTED, "guest": Role.GUEST}
_NUMBER = re.compile(r"[\[#]?(\d{1,9})\]?(?:\s+|$)")
_PATH = re.compile(r"""(?:"([^"]+)"|'([^']+)'|((?:\\ |\S)+))\s*""")
_RECAP = 10
_MOST_DAYS_AHEAD = 36_500


class Mistake(Exception):
    """Nothing was done. The text says why and what to type; with none, the command's usage is shown."""


@dataclass(frozen=True, slots=True)
class Control:
    usage: str
    summary: str
    run: Callable[["Seat", str], Awaitable[None]]


CONTROLS: dict[str, Control] = {}
_Run = Callable[["Seat", str], Awaitable[None]]


def _control(usage: str, summary: str) -> Callable[[_Run], _Run]:
    def declare(run: _Run) -> _Run:
        CONTROLS[usage.split()[0].removeprefix("/")] = Control(usage, summary, run)
        return run

    return declare


class Seat:
    def __init__(self, platform: TerminalPlatform, screen: Screen) -> None:
        self.who = "alice"
        self.place = Place(GENERAL)
        self.acts = Acts(platform)
        # The message that the current line sent, if it sent one.
        self.sent: Message | None = None
        self._bot = platform.name
        self._workspace = platform.workspace
        self._screen = screen

    @property
    def prompt(self) -> str:
        return f"{self.who} in {self._screen.where(self.place)} › "

    async def send(self, text: str, *, to_bot: bool, files: tuple[Attachment, ...] = ()) -> None:
        self.sent = await self.acts.say(self.who, self.place, text, to_bot=to_bot, files=files)
        self._screen.message(self.sent.model_copy(update={"text": text}))

    @_control("/as NAME [ROLE]", "be anyone, even someone new: admin, member or guest")
    async def be(self, rest: str) -> None:
        word, role = _split(rest.lower())
        name = _name(word)
        if name == self._bot.lower():
            raise Mistake(f"{self._bot} is the bot. Choose another name.")
        if role and role not in _ROLES:
            raise Mistake("A name is one word, and a role is admin, member or guest: /as dave guest")
        if name == "alice" and role not in ("", "admin"):
            raise Mistake("alice stays the admin. Try the role on someone else: /as dave guest")
        new = name not in self._workspace.people
        if new or role:
            await self.acts.set_role(name, _ROLES[role or "member"])
        self.who = self._screen.viewer = name
        room = self._room
        if room.visibility is Visibility.DIRECT:
            self.place = self.acts.direct(name)
        elif new and room.visibility is Visibility.PUBLIC:
            await self.acts.set_members(room, [*room.members, name])
        elif name not in room.members:
            self._screen.note(f"{name} is not in #{room.id}.")
            self._go_home()
        self._say_where(f", a new {role or 'member'}," if new else "")

    @_control("/join CHANNEL", "go to a channel; a new one is public")
    async def join(self, rest: str) -> None:
        name = _name(rest)
        room = self._workspace.rooms.get(name)
        if room is None:
            everyone = [p.id for p in self._workspace.people.values() if p.role is not Role.GUEST]
            room = await self.acts.create(self.who, name, Visibility.PUBLIC, everyone)
        self._enter(Place(self._open(room).id))

    @_control("/private CHANNEL [NAME…]", "make a private channel with these people")
    async def private(self, rest: str) -> None:
        word, others = _split(rest)
        if (name := _name(word)) in self._workspace.rooms:
            raise Mistake(f"#{name} exists already. Go there with /join {name}")
        await self.acts.create(self.who, name, Visibility.PRIVATE, self._people(others))
        self._enter(Place(name))

    @_control("/invite NAME…", "add people to this channel")
    async def invite(self, rest: str) -> None:
        await self._set_members([*self._room.members, *self._people(rest or "?")])

    @_control("/remove NAME…", "take people out of this private channel")
    async def remove(self, rest: str) -> None:
        leaving = self._people(rest or "?")
        if self._room.visibility is Visibility.PUBLIC:
            raise Mistake("Everyone can read a public channel. Make a private one with /private NAME")
        await self._set_members([name for name in self._room.members if name not in leaving])
        if self.who in leaving:
            self._go_home()
            self._say_where()

    @_control("/dm [TEXT]", "go to your direct message with the bot")
    async def direct(self, rest: str) -> None:
        self._enter(self.acts.direct(self.who))
        if rest:
            await self.send(rest, to_bot=True)

    @_control("/thread [N] [TEXT]", "go into the thread of message N, or of the latest")
    async def thread(self, rest: str) -> None:
        message, text = self._pointed(rest, lambda m: bool(m.place.thread) or not m.only_for)
        if message.place.channel.startswith("@"):
            raise Mistake("A direct message is one thread already. Just type.")
        self._enter(Place(message.place.channel, self._public(message).place.thread or message.id), not text)
        if text:
            await self.send(text, to_bot=not self.acts.opens_with_person(text))

    @_control("/back", "leave the thread, or the direct message")
    async def back(self, rest: str) -> None:
        if self.place.thread:
            self.place = Place(self.place.channel)
        else:
            self._go_home()
        self._say_where()

    @_control("/say TEXT", "talk without mentioning the bot")
    async def say(self, rest: str) -> None:
        if not rest:
            raise Mistake
        await self.send(rest, to_bot=False)

    @_control("/react [N] EMOJI", "react to message N, or to the latest card: yes, no, +1, pin, 1 to 10")
    async def react(self, rest: str) -> None:
        await self._react(rest, removed=False)

    @_control("/unreact [N] EMOJI", "take the reaction back")
    async def unreact(self, rest: str) -> None:
        await self._react(rest, removed=True)

    @_control("/press [N] LABEL", "press a button; the label's start is enough")
    async def press(self, rest: str) -> None:
        message, label = self._with_buttons(rest)
        if not message.buttons:
            raise Mistake(f"Message {message.number} has no buttons now.")
        fitting = buttons_named(message.buttons, label)
        if len(fitting) != 1:
            raise Mistake(f"Which button? There are: {', '.join(b.label for b in message.buttons)}.")
        await self.acts.press(self.who, message, fitting[0])

    @_control("/edit N TEXT", "change one of your messages")
    async def edit(self, rest: str) -> None:
        if not _NUMBER.match(rest):
            raise Mistake
        message, text = self._pointed(rest)
        if not text:
            raise Mistake
        if message.author != self.who:
            raise Mistake(f"Message {message.number} is not {self.who}'s. Only its author can edit it.")
        await self.acts.edit(message, text)
        self._screen.message(message, "edited")

    @_control("/delete N", "delete one of your messages; an admin, anyone's")
    async def delete(self, rest: str) -> None:
        if not _NUMBER.fullmatch(rest):
            raise Mistake
        message, _ = self._pointed(rest)
        if message.author != self.who and self._workspace.people[self.who].role is not Role.ADMIN:
            raise Mistake(f"Only its author or an admin can delete message {message.number}.")
        await self.acts.delete(message)
        self._screen.note(f"Message {message.number} is deleted.")

    @_control("/attach PATH [TEXT]", "send the bot a file")
    async def attach(self, rest: str) -> None:
        if not (match := _PATH.match(rest)):
            raise Mistake
        file = _attachment(match[1] or match[2] or match[3].replace("\\ ", " "))
        await self.send(rest[match.end() :], to_bot=True, files=(file,))

    @_control("/wait TIME", "move the clock on, such as 31m or 2d")
    async def wait(self, rest: str) -> None:
        try:
            duration = read_duration(rest)
        except ValueError as error:
            raise Mistake(f"How long? For /wait, {error}.") from None
        if (self._workspace.waited + duration).days > _MOST_DAYS_AHEAD:
            raise Mistake("The clock cannot be moved more than a hundred years in all.")
        self._workspace.wait(duration)
        self._screen.note(f"{write_duration(duration)} later. It is {self._workspace.now():%a %d %b %H:%M} UTC.")

    @_control("/who", "list the people and the channels")
    async def who_is_here(self, rest: str) -> None:
        roles = {role: word for word, role in _ROLES.items()}
        self._screen.note(", ".join(f"{p.id} ({roles[p.role]})" for p in self._workspace.people.values()))
        for room in self._workspace.rooms.values():
            if room.visibility is not Visibility.DIRECT:
                self._screen.note(f"#{room.id} ({room.visibility}): {', '.join(room.members)}")

    @property
    def _room(self) -> Room:
        return self._workspace.rooms[self.place.channel]

    def _open(self, room: Room) -> Room:
        if self.who in room.members:
            return room
        if room.visibility is Visibility.DIRECT:
            raise Mistake(f"That is in {room.members[0]}'s direct message. First: /as {room.members[0]}")
        raise Mistake(f"{self.who} is not in #{room.id}. One of its members can type /invite {self.who}")

    def _enter(self, place: Place, recap: bool = True) -> None:
        self.place = place
        if recap:
            first = self._workspace.messages.get(place.thread or "")
            for message in [*([first] if first else []), *self._workspace.within(place)[-_RECAP:]]:
                self._screen.recap(message)
        self._say_where()

    def _go_home(self) -> None:
        general = self.who in self._workspace.rooms[GENERAL].members
        self.place = Place(GENERAL) if general else self.acts.direct(self.who)

    def _say_where(self, about: str = "") -> None:
        self._screen.note(f"You are {self.who}{about} in {self._screen.where(self.place)}.")

    def _people(self, words: str) -> list[str]:
        names = [_name(word) for word in words.replace(",", " ").split()]
        for name in names:
            if name not in self._workspace.people:
                raise Mistake(f"Nobody is called {name}. /as {name} adds them.")
        return names

    async def _set_members(self, members: list[str]) -> None:
        if self._room.visibility is Visibility.DIRECT:
            raise Mistake("A direct message has one person. For more, make a channel: /private NAME bob")
        await self.acts.set_members(self._room, members)
        self._screen.note(f"In #{self._room.id}: {', '.join(self._room.members) or 'nobody'}.")

    def _pointed(
        self, rest: str, fits: Callable[[Message], bool] = bool, lacking: str = "message"
    ) -> tuple[Message, str]:
        """The message whose number comes first, or else this channel's latest that fits; and what follows."""
        if match := _NUMBER.match(rest):
            if (message := self._workspace.numbered(int(match[1]))) is None:
                raise Mistake(f"There is no message {match[1]}. Each has its number in [brackets].")
            self._open(self._workspace.rooms[message.place.channel])
            if message.only_for not in (None, self.who):
                raise Mistake(f"Only {message.only_for} sees message {message.number}.")
            return message, rest[match.end() :]
        if message := self._latest(self.place.channel, fits):
            return message, rest
        raise Mistake(f"{self.who} sees no {lacking} in this channel.")

    def _latest(self, channel: str, fits: Callable[[Message], bool]) -> Message | None:
        seen = (m for m in reversed(self._workspace.messages.values()) if m.only_for in (None, self.who))
        return next((message for message in seen if message.place.channel == channel and fits(message)), None)

    def _with_buttons(self, rest: str) -> tuple[Message, str]:
        """A button that this channel's latest buttons lack may be in the person's direct message."""
        if not _NUMBER.match(rest):
            for channel in (self.place.channel, f"@{self.who}"):
                message = self._latest(channel, lambda m: bool(m.buttons))
                if message and buttons_named(message.buttons, rest):
                    return message, rest
        return self._pointed(rest, lambda m: bool(m.buttons), "buttons")

    def _public(self, message: Message) -> Message:
        if message.only_for and not message.place.thread:
            raise Mistake(f"Message {message.number} is a private notice, which has no thread.")
        return message

    async def _react(self, rest: str, *, removed: bool) -> None:
        *number, word = rest.split() or [""]
        target = " ".join(number)
        if not (emoji := emoji_named(word)) or (target and not _NUMBER.fullmatch(target)):
            raise Mistake
        if emoji == PIN:
            message, _ = self._pointed(target, lambda m: bool(m.author))
        else:
            message, _ = self._pointed(target, lambda m: m.card and (not m.only_for or emoji in _presses(m)), "card")
        if message.only_for:
            if removed or not (button := _presses(message).get(emoji)):
                raise Mistake(f"Message {message.number} is a private notice, which takes no reactions.")
            await self.acts.press(self.who, message, button)
            return
        if (self.who in message.reactions.get(emoji, ())) != removed:
            raise Mistake(f"{self.who} has {'no' if removed else 'already put'} {emoji} on it.")
        await self.acts.react(self.who, message, emoji, removed=removed)
        self._screen.note(f"{self.who} {'took back' if removed else 'put'} {emoji} on message {message.number}.")
        if message.card and not removed and emoji not in REACTIONS:
            self._screen.note(f"Only {APPROVE} and {REJECT} are votes: /react yes")


def _split(text: str) -> tuple[str, str]:
    first, rest, *_ = [*text.split(maxsplit=1), "", ""]
    return first, rest


def _name(word: str) -> str:
    name = word.lower().lstrip("@#＠＃")
    if not re.fullmatch(NAME, name):
        raise Mistake
    return name


def _attachment(written: str) -> Attachment:
    try:
        path = Path(written).expanduser().absolute()
        size = path.stat().st_size if path.is_file() else None
    except (OSError, RuntimeError):
        size = None
    if size is None:
        raise Mistake(f'There is no file {written}. Put a path with spaces in "quotes".')
    return Attachment(path.name, str(path), size, mimetypes.guess_type(path.name)[0] or "")


def _presses(message: Message) -> dict[str, Button]:
    """What a reaction means on a private card of prepared commands, of which the core keeps no post."""
    verbs = {"do": APPROVE, "cancel": REJECT}
    return {emoji: button for button in message.buttons if (emoji := verbs.get(button.command.partition(" ")[0]))}
