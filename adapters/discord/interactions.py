"""Slash commands, buttons and forms. Discord drops any that is not acknowledged within three seconds."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial

import structlog
from discord import AppCommandType, InteractionResponseType, InteractionType
from discord.utils import snowflake_time

from minutebook.adapters.discord import forms, render, slash
from minutebook.adapters.discord.directory import Directory, Room
from minutebook.adapters.discord.permissions import User
from minutebook.adapters.discord.posts import EPHEMERAL
from minutebook.adapters.discord.reader import Reader
from minutebook.adapters.discord.rest import Json, Rest
from minutebook.bot.events import Command
from minutebook.bot.ports.platform import Forms, Inbox

log = structlog.get_logger()

Job = Callable[[], Awaitable[None]]

# How long an acknowledgement waits for the inbox.
PATIENCE_SECONDS = 2.0
_ECHO = 1900


class Interactions:
    def __init__(
        self, rest: Rest, directory: Directory, reader: Reader, inbox: Inbox, queue: Callable[[Job], None]
    ) -> None:
        self._rest, self._directory, self._reader = rest, directory, reader
        self._inbox, self._queue = inbox, queue

    def take(self, payload: Json) -> Job:
        """Put any command in line with the other events, and return the job that answers Discord."""
        data, kind = payload["data"], payload["type"]
        room = self._directory.note_room(payload["channel"], payload.get("guild_id"))
        if kind == InteractionType.autocomplete.value:
            return partial(self._complete, payload, room)
        if kind == InteractionType.component.value:
            text = render.button_command(data["custom_id"])
            if render.opens_form(data["custom_id"]) and isinstance(self._inbox, Forms):
                return partial(self._offer_form, self._inbox, payload, room, text)
        elif kind == InteractionType.modal_submit.value:
            text = slash.submitted(data)
        elif data["type"] == AppCommandType.message.value:
            return partial(self._offer_message, payload, room)
        elif (text := slash.typed(data).strip() or "help").lower() == slash.PROPOSE:
            return partial(self._answer, payload, InteractionResponseType.modal, slash.form())
        return self._line_up(payload, room, text, PATIENCE_SECONDS)

    def _line_up(self, payload: Json, room: Room, text: str, seconds: float) -> Job:
        stored = asyncio.Event()
        self._queue(partial(self._store, payload, room, text, stored))
        return partial(self._acknowledge, payload, text, stored, seconds)

    async def _store(self, payload: Json, room: Room, text: str, stored: asyncio.Event) -> None:
        await self._inbox.receive(await self._command(payload, room, text))
        stored.set()

    async def _command(self, payload: Json, room: Room, text: str) -> Command:
        resolved = payload["data"].get("resolved", {})
        names = {
            account: User.read(user, resolved.get("members", {}).get(account)).name
            for account, user in resolved.get("users", {}).items()
        }
        read, pressed = await self._reader.text(text, room.guild, names), payload.get("message")
        return Command(
            key=f"interaction:{payload['id']}",
            channel=room.place.channel,
            at=snowflake_time(int(payload["id"])),
            sender=_sender(payload),
            text=read.text,
            thread=room.place.thread,
            message=pressed["id"] if pressed and not pressed.get("flags", 0) & EPHEMERAL else None,
            mentions=read.mentions,
            token=payload["token"],
        )

    async def _acknowledge(self, payload: Json, text: str, stored: asyncio.Event, seconds: float) -> None:
        try:
            await asyncio.wait_for(stored.wait(), seconds)
        except TimeoutError:
            # Discord never sends it again, and it stays in line here, so the answer can still follow.
            log.warning("discord.interaction_not_yet_stored", interaction=payload["id"])
        if payload["type"] == InteractionType.component.value:
            await self._answer(payload, InteractionResponseType.deferred_message_update)
            return
        # "Thinking" would hang there when the answer is public. An echo also keeps the words of a refusal.
        echo = {
            "content": render.shorten(f"-# /{text.strip()}", _ECHO),
            "flags": EPHEMERAL | render.NO_PREVIEWS,
            "allowed_mentions": {"parse": []},
        }
        await self._answer(payload, InteractionResponseType.channel_message, echo)

    async def _offer_form(self, inbox: Forms, payload: Json, room: Room, text: str) -> None:
        form = None
        # Half of the patience is kept for the press, whose answer then says what to type.
        with suppress(TimeoutError):
            async with asyncio.timeout(PATIENCE_SECONDS / 2):
                form = await inbox.form_for(await self._command(payload, room, text))
        if form and forms.fits(form):
            await self._answer(payload, InteractionResponseType.modal, forms.modal(form))
        else:
            await self._line_up(payload, room, text, PATIENCE_SECONDS / 2)()

    async def _offer_message(self, payload: Json, room: Room) -> None:
        data = payload["data"]
        said = await self._reader.said(data["resolved"]["messages"][data["target_id"]], room)
        await self._answer(payload, InteractionResponseType.modal, slash.form(said.text if said else ""))

    async def _complete(self, payload: Json, room: Room) -> None:
        wanted = slash.wants_ids(slash.typed(payload["data"]))
        waiting = await self._inbox.suggest(room.place.channel, _sender(payload)) if wanted else ()
        choices = slash.choices(payload["data"], waiting)
        await self._answer(payload, InteractionResponseType.autocomplete_result, {"choices": choices})

    async def _answer(self, payload: Json, kind: InteractionResponseType, data: Json | None = None) -> None:
        await self._rest.call(
            "POST",
            "/interactions/{webhook_id}/{webhook_token}/callback",
            {"type": kind.value} | ({"data": data} if data else {}),
            webhook_id=payload["id"],
            webhook_token=payload["token"],
        )


def _sender(payload: Json) -> str:
    return str(payload.get("member", payload)["user"]["id"])
