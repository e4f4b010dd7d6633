"""Gateway events, put into the inbox one at a time in the order in which they came."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from functools import partial

import structlog
from discord.utils import snowflake_time

from minutebook.adapters.discord import slash
from minutebook.adapters.discord.directory import Directory, Room
from minutebook.adapters.discord.gateway import Gateway
from minutebook.adapters.discord.history import emoji_of
from minutebook.adapters.discord.interactions import Interactions, Job
from minutebook.adapters.discord.permissions import VIEW, User, missing
from minutebook.adapters.discord.reader import Reader
from minutebook.adapters.discord.rest import Json, Rest
from minutebook.adapters.reactions import matters_anywhere
from minutebook.bot.events import AccountChanged, ChannelChanged, Deleted, Invited, Reacted
from minutebook.bot.ports.platform import Inbox, PlatformError, Rejected

log = structlog.get_logger()

# Between tries of an event that could not be read or stored.
PAUSES = (0.1, 1.0, 5.0, 15.0)
# A payload of a shape that is not expected fails in these ways, and would fail again.
_MALFORMED = (LookupError, TypeError, ValueError, AttributeError)


@dataclass(frozen=True, slots=True)
class Arrival:
    """Discord gives most events no id and no time, so their place in the stream stands in."""

    key: str
    at: datetime


class Listener:
    def __init__(
        self,
        rest: Rest,
        directory: Directory,
        reader: Reader,
        inbox: Inbox,
        application: str,
        now: Callable[[], datetime],
        heard: Callable[[datetime], None] = lambda at: None,
    ) -> None:
        """`now` is Discord's time, and `heard` is told each time that Discord has stamped on an event."""
        self._rest, self._directory, self._reader, self._inbox = rest, directory, reader, inbox
        self._application, self._now, self._heard = application, now, heard
        self._gateway = Gateway(rest.client)
        self._line: asyncio.Queue[Job] = asyncio.Queue()
        self._interactions = Interactions(rest, directory, reader, inbox, self._line.put_nowait)
        self._tasks: set[asyncio.Task[None]] = set()
        self._away: set[str] = set()
        self._registered = self._stuck = False

    @property
    def healthy(self) -> bool:
        return self._gateway.live and not self._stuck

    async def run(self) -> None:
        handlers: dict[str, Callable[[Json, Arrival], Awaitable[None]]] = {
            "MESSAGE_CREATE": self._said,
            "MESSAGE_UPDATE": self._edited,
            "MESSAGE_DELETE": self._deleted,
            "MESSAGE_DELETE_BULK": self._deleted,
            "MESSAGE_REACTION_ADD": partial(self._reacted, removed=False),
            "MESSAGE_REACTION_REMOVE": partial(self._reacted, removed=True),
            "MESSAGE_REACTION_REMOVE_ALL": self._cleared,
            "MESSAGE_REACTION_REMOVE_EMOJI": self._cleared,
            "CHANNEL_CREATE": self._created,
            "THREAD_CREATE": self._created,
            "CHANNEL_UPDATE": self._updated,
            "THREAD_UPDATE": self._updated,
            "CHANNEL_DELETE": self._room_changed,
            "THREAD_DELETE": self._room_changed,
            "THREAD_MEMBERS_UPDATE": self._thread_members,
            "GUILD_CREATE": self._guild_arrived,
            "GUILD_DELETE": self._guild_left,
            "GUILD_UPDATE": self._roles,
            "GUILD_ROLE_UPDATE": self._roles,
            "GUILD_ROLE_DELETE": self._roles,
            "GUILD_ROLE_CREATE": self._role_created,
            "GUILD_MEMBER_ADD": partial(self._member, new=True),
            "GUILD_MEMBER_UPDATE": self._member,
            "GUILD_MEMBER_REMOVE": self._member,
        }
        self._gateway.hand_over(
            {event: partial(self._queue, handler) for event, handler in handlers.items()}
            | {"READY": self._ready, "RESUMED": self._resumed, "INTERACTION_CREATE": self._interaction}
        )
        self._spawn(self._work)
        try:
            await self._gateway.run()
        finally:
            self._directory.follow(False)
            for task in self._tasks:
                task.cancel()
            await asyncio.gather(*self._tasks, return_exceptions=True)

    def _queue(self, handler: Callable[[Json, Arrival], Awaitable[None]], payload: Json) -> None:
        if handler == self._said:
            self._note_time(payload)
        self._line.put_nowait(partial(handler, payload, Arrival(self._gateway.position, self._now())))

    def _note_time(self, payload: Json) -> None:
        with suppress(*_MALFORMED):
            self._heard(snowflake_time(int(payload["id"])))

    def _ready(self, _: Json) -> None:
        """A new session. Unlike a resumed one, it replays nothing that was missed."""
        self._gateway.live = True
        self._directory.follow(True)
        self._line.put_nowait(self._inbox.connected)
        if not self._registered:
            self._spawn(self._register)

    def _resumed(self, _: Json) -> None:
        self._gateway.live = True

    def _interaction(self, payload: Json) -> None:
        self._note_time(payload)
        try:
            self._spawn(self._interactions.take(payload))
        except _MALFORMED as error:
            log.error("discord.event_unreadable", error=type(error).__name__)

    def _spawn(self, job: Job) -> None:
        async def guarded() -> None:
            try:
                await job()
            except Exception as error:
                log.warning("discord.request_failed", error=_cause(error))

        task = asyncio.create_task(guarded())
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)

    async def _register(self) -> None:
        await self._rest.call("PUT", "/applications/{app}/commands", slash.tree(), app=self._application)
        self._registered = True

    async def _work(self) -> None:
        while True:
            job, tries = await self._line.get(), 0
            while not await self._try(job, last=tries >= len(PAUSES) - 1):
                self._stuck = True
                await asyncio.sleep(PAUSES[min(tries, len(PAUSES) - 1)])
                tries += 1
            self._stuck = False

    async def _try(self, job: Job, *, last: bool) -> bool:
        """Whether the job is over. Discord sends nothing twice, so an inbox that is down is waited for."""
        try:
            await job()
        except Exception as error:
            log.error("discord.event_failed", error=_cause(error))
            if isinstance(error, (Rejected, *_MALFORMED)):
                return True
            if not (last and await self._inbox_works()):
                return False
            # One event must not hold up the rest. Catching up will read what it can.
            if job != self._inbox.connected:
                self._line.put_nowait(self._inbox.connected)
        return True

    async def _inbox_works(self) -> bool:
        try:
            await self._inbox.receive(remember={"last_failure": self._now().isoformat()})
        except Exception:
            return False
        return True

    async def _said(self, message: Json, _: Arrival) -> None:
        if message["author"]["id"] != self._directory.bot:
            room = await self._directory.open_room(message["channel_id"])
            if said := await self._reader.said(message, room):
                await self._inbox.receive(said)

    async def _edited(self, message: Json, _: Arrival) -> None:
        if message.get("edited_timestamp") and message["author"]["id"] != self._directory.bot:
            room = await self._directory.open_room(message["channel_id"])
            await self._inbox.receive(await self._reader.edited(message, room))

    async def _deleted(self, payload: Json, arrival: Arrival) -> None:
        channel = (await self._directory.open_room(payload["channel_id"])).place.channel
        await self._inbox.receive(
            *(
                Deleted(key=f"deletion:{message}", channel=channel, at=arrival.at, message=message)
                for message in (payload["ids"] if "ids" in payload else [payload["id"]])
            )
        )

    async def _reacted(self, payload: Json, arrival: Arrival, *, removed: bool) -> None:
        emoji, bot = emoji_of(payload["emoji"]), self._directory.bot
        # Discord names a message's author when a reaction is added, and not when it is removed.
        author = payload.get("message_author_id")
        if emoji and payload["user_id"] != bot and (author in (None, bot) or matters_anywhere(emoji)):
            room = await self._directory.open_room(payload["channel_id"])
            vote = Reacted(
                key=f"reaction:{arrival.key}",
                channel=room.place.channel,
                at=arrival.at,
                message=payload["message_id"],
                sender=payload["user_id"],
                emoji=emoji,
                removed=removed,
                on_own=author == bot,
            )
            await self._inbox.receive(vote)

    async def _cleared(self, payload: Json, _: Arrival) -> None:
        """Discord does not say whose reactions a moderator cleared, but catching up counts them again."""
        if "emoji" not in payload or emoji_of(payload["emoji"]):
            message = await self._rest.message(payload["channel_id"], payload["message_id"])
            if message and message["author"]["id"] == self._directory.bot:
                await self._inbox.connected()

    async def _created(self, payload: Json, arrival: Arrival) -> None:
        room = self._directory.note_room(payload)
        if not (room.text and room.guild and (guild := await self._directory.guild(room.guild))):
            return
        # The nearest that Discord has to an invitation: a private channel that lets the bot in by name.
        overwrites = room.overwrites
        let_in = [guild.bot_roles.get(each["id"], each["id"]) for each in overwrites if int(each["allow"]) & VIEW]
        if self._directory.bot in let_in and not guild.open_to_all(overwrites):
            await self._inbox.receive(Invited(key=f"invitation:{room.id}", channel=room.id, at=arrival.at))

    async def _updated(self, payload: Json, arrival: Arrival) -> None:
        await self._room_changed(payload, arrival)
        await self._created(payload, arrival)

    async def _room_changed(self, payload: Json, arrival: Arrival) -> None:
        room = self._directory.note_room(payload)
        if room.is_channel:
            under = [each for each in self._directory.known_channels(room.guild) if each.parent == room.id]
            await self._changed([room, *under], arrival)

    async def _thread_members(self, payload: Json, arrival: Arrival) -> None:
        if (room := await self._directory.room(payload["id"])) and room.private_thread:
            await self._changed([room], arrival)

    async def _guild_arrived(self, payload: Json, arrival: Arrival) -> None:
        if payload.get("unavailable"):
            self._away.add(payload["id"])
            return
        guild = self._directory.note_guild(payload)
        rooms = [self._directory.note_room(each, guild.id) for each in payload["channels"]]
        for thread in payload.get("threads", ()):
            self._directory.note_room(thread, guild.id)
        if guild.id in self._away:
            await self._inbox.connected()
            self._away.discard(guild.id)
        # The bot is usually added before it first runs, so a note, not the event, says that this is new.
        note = f"greeted:{guild.id}"
        if await self._inbox.recall(note) or not (bot := await self._directory.user(guild.id, self._directory.bot)):
            return
        usable = [
            (room.id != payload.get("system_channel_id"), each.get("position", 0), room.id)
            for room, each in zip(rooms, payload["channels"], strict=True)
            if room.text and guild.open_to_all(room.overwrites) and not missing(guild.permissions(bot, room.overwrites))
        ]
        if usable:
            channel = min(usable)[-1]
            invited = Invited(key=f"invitation:{channel}", channel=channel, at=arrival.at)
            await self._inbox.receive(invited, remember={note: channel})

    async def _guild_left(self, payload: Json, arrival: Arrival) -> None:
        if payload.get("unavailable"):
            self._away.add(payload["id"])
        else:
            await self._changed(self._directory.known_channels(payload["id"]), arrival)

    async def _role_created(self, payload: Json, _: Arrival) -> None:
        self._directory.forget_guild(payload["guild_id"])

    async def _roles(self, payload: Json, arrival: Arrival) -> None:
        guild = payload.get("guild_id") or payload["id"]
        self._directory.forget_guild(guild)
        # A change to @everyone can make any channel public or private.
        everyone = payload.get("role", {}).get("id") == guild
        rooms = self._directory.known_channels(guild) if everyone else await self._directory.private_channels(guild)
        await self._changed(rooms, arrival)
        await self._inbox.receive(AccountChanged(key=f"roles:{arrival.key}", channel="", at=arrival.at))

    async def _member(self, payload: Json, arrival: Arrival, *, new: bool = False) -> None:
        account = payload["user"]["id"]
        user = User.read(payload["user"], payload) if "roles" in payload else None
        self._directory.note_member(payload["guild_id"], account, user)
        # Discord does not say which roles changed, so any private channel may have gained or lost a reader.
        await self._changed(await self._directory.private_channels(payload["guild_id"], user if new else None), arrival)
        changed = AccountChanged(key=f"member:{arrival.key}", channel="", at=arrival.at, account=account)
        await self._inbox.receive(changed)

    async def _changed(self, rooms: Iterable[Room], arrival: Arrival) -> None:
        await self._inbox.receive(
            *(ChannelChanged(key=f"channel:{room.id}:{arrival.key}", channel=room.id, at=arrival.at) for room in rooms)
        )


def _cause(error: Exception) -> str:
    # Any other error's text may quote a message.
    return str(error) if isinstance(error, PlatformError) else type(error).__name__
