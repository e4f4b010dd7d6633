"""What a chat service would keep on its servers: people, channels, messages and the time."""

import asyncio
import secrets
import sqlite3
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, Field

from minutebook.bot.events import Attachment, Mention
from minutebook.bot.formats.credentials import redact
from minutebook.bot.ports.platform import Place
from minutebook.bot.reply import Block, Button
from minutebook.storage.records.places import Role, Visibility

GENERAL = "general"
_FIRST_PEOPLE = {"alice": Role.ADMIN, "bob": Role.TRUSTED, "carol": Role.TRUSTED}


class Row(BaseModel):
    id: str


class Person(Row):
    role: Role


class Room(Row):
    """A channel's id is its name. A direct message's is "@" and its person."""

    visibility: Visibility
    members: list[str]
    # In a direct message, the numbers of the bot's posts that its person has not been told of.
    unread: list[int] = []


class Message(Row):
    # What people type to point at it.
    number: int
    place: Place
    at: datetime
    # None for the bot, whose text is Markdown.
    author: str | None
    text: str
    addressed: bool = False
    mentions: tuple[Mention, ...] = ()
    attachments: tuple[Attachment, ...] = ()
    key: str = ""
    card: bool = False
    buttons: tuple[Button, ...] = ()
    notifies: tuple[str, ...] = ()
    blocks: tuple[Block, ...] = ()
    only_for: str | None = None
    reactions: dict[str, list[str]] = {}


class State(Row):
    # Ids stay unique even if this file is lost and the bot's database is not.
    salt: str = Field(default_factory=lambda: secrets.token_hex(4))
    last_number: int = 0
    waited: timedelta = timedelta()


R = TypeVar("R", bound=Row)


class Workspace:
    """Also the chat's `Clock`: real time, plus whatever has been waited."""

    def __init__(self, file: Path) -> None:
        if not file.exists():
            file.touch(0o600)
        # Where the files that the bot attaches are saved.
        self.files = file.absolute().parent / "files"
        self._db = sqlite3.connect(file, isolation_level=None)
        self._db.execute("PRAGMA secure_delete=ON")
        self._db.execute("CREATE TABLE IF NOT EXISTS rows (kind, id, json, PRIMARY KEY (kind, id))")
        self.people, self.rooms, self.messages = self._load(Person), self._load(Room), self._load(Message)
        states = self._load(State)
        self._state = states.get("") or State(id="")
        self._last_time = datetime.min.replace(tzinfo=UTC)
        self.new = not states
        if self.new:
            self._db.execute("BEGIN")
            for name, role in _FIRST_PEOPLE.items():
                self.save(Person(id=name, role=role))
            self.save(Room(id=GENERAL, visibility=Visibility.PUBLIC, members=list(_FIRST_PEOPLE)))
            self.save(self._state)
            self._db.execute("COMMIT")

    def close(self) -> None:
        self._db.close()

    def now(self) -> datetime:
        # No two things happen at once, however coarse the system's clock.
        self._last_time = max(datetime.now(UTC) + self.waited, self._last_time + timedelta(microseconds=1))
        return self._last_time

    async def sleep(self, seconds: float) -> None:
        await asyncio.sleep(seconds)

    @property
    def waited(self) -> timedelta:
        return self._state.waited

    def wait(self, duration: timedelta) -> None:
        self._state.waited += duration
        self.save(self._state)

    def write(self, place: Place, author: str | None, text: str, **details: object) -> Message:
        self._state.last_number = number = self._state.last_number + 1
        self.save(self._state)
        fields = {"id": self._id(number), "number": number, "place": place, "at": self.now()}
        message = Message.model_validate(fields | {"author": author, "text": text} | details)
        self.save(message)
        return message

    def direct(self, who: str) -> Room:
        if (name := f"@{who}") not in self.rooms:
            self.save(Room(id=name, visibility=Visibility.DIRECT, members=[who]))
        return self.rooms[name]

    def take_unread(self, who: str) -> list[Message]:
        room = self.rooms.get(f"@{who}")
        if room is None or not room.unread:
            return []
        numbers, room.unread = room.unread, []
        self.save(room)
        return [message for number in numbers if (message := self.numbered(number))]

    def numbered(self, number: int) -> Message | None:
        return self.messages.get(self._id(number))

    def within(self, place: Place) -> list[Message]:
        """What everyone sees in exactly this place, oldest first."""
        return [m for m in self.messages.values() if m.place == place and not m.only_for]

    def save(self, row: Row) -> None:
        match row:
            case Person():
                self.people[row.id] = row
            case Room():
                self.rooms[row.id] = row
            case Message():
                self.messages[row.id] = row
                # As on Slack, a private notice does not outlast the window that showed it.
                if row.only_for:
                    return
                if (text := redact(row.text)) != row.text:
                    row = row.model_copy(update={"text": text, "blocks": ()})
        self._db.execute(
            "INSERT INTO rows VALUES (?, ?, ?) ON CONFLICT (kind, id) DO UPDATE SET json = excluded.json",
            (type(row).__name__, row.id, row.model_dump_json(exclude_defaults=isinstance(row, Message))),
        )

    def erase(self, message: Message) -> None:
        self._db.execute("DELETE FROM rows WHERE kind = ? AND id = ?", (Message.__name__, message.id))
        del self.messages[message.id]

    def rewrite(self) -> None:
        """`secure_delete` misses the copies that rows leave when they move between pages."""
        self._db.execute("VACUUM")

    def _id(self, number: int) -> str:
        return f"{self._state.salt}.{number}"

    def _load(self, kind: type[R]) -> dict[str, R]:
        rows = self._db.execute("SELECT id, json FROM rows WHERE kind = ? ORDER BY rowid", (kind.__name__,))
        return {row_id: kind.model_validate_json(json) for row_id, json in rows}
