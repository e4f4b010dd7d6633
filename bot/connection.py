"""The core's end of one platform's connection."""

import asyncio
from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import datetime, timedelta
from functools import partial

from minutebook.bot import forms
from minutebook.bot.actions import directory, intake
from minutebook.bot.events import Command, Event
from minutebook.bot.formats.text import one_line
from minutebook.bot.ports import Platform
from minutebook.bot.ports.platform import FormRefusal, PacesReading, PlatformError
from minutebook.bot.reads.catching_up import reading_order
from minutebook.bot.reads.projects import person_in, project_id_of
from minutebook.bot.reply import Form
from minutebook.bot.rules.topics import text_of
from minutebook.bot.services import Services
from minutebook.bot.wording.projects import not_in_channel
from minutebook.bot.workers.inbox import route_talk
from minutebook.storage.records.places import Visibility
from minutebook.storage.store import StoreUnavailable
from minutebook.storage.tx import Tx

_BEAT = timedelta(seconds=15)
# Between two beats this far apart the clock was set, or the process stood still and its socket only looks alive.
_STALL = timedelta(minutes=1)
# Platforms wait 3 s for a form to open or close.
_FORM_SECONDS = 2


class Connection:
    """The `Inbox` port, and the record of how far the platform has been heard."""

    def __init__(self, services: Services, platform: Platform) -> None:
        self._store, self._clock, self._platform = services.store, services.clock, platform
        self._services, self._installation = services, platform.installation
        self._route_talk = partial(route_talk, services, platform)
        self._beat_at: datetime | None = None
        # From anything that may have lost an event until a catch-up is queued.
        self._missing = True
        # An event could not be stored, so no later one may be handled ahead of a catch-up.
        self._refused = False
        self._recovery: asyncio.Task[None] | None = None
        # The calls that wait for the database, and its count of failures when the earliest of them began.
        self._storing = self._failures = 0

    async def receive(self, *events: Event, remember: Mapping[str, str | None] | None = None) -> None:
        try:
            if self._refused:
                await self._recover()
            await self._keep(events, remember)
        except StoreUnavailable:
            self._refused = self._missing = True
            raise

    async def _recover(self) -> None:
        """A backlog shares one catch-up. With one for each event, reading every channel would crowd out the answers."""
        if self._recovery is None or self._recovery.done():
            self._recovery = asyncio.create_task(self._catch_up())
        await asyncio.shield(self._recovery)

    async def _keep(self, events: Sequence[Event], remember: Mapping[str, str | None] | None) -> None:
        if not self._storing:
            self._failures = self._store.failures
        failures = self._failures

        def keep(tx: Tx, at_once: bool) -> None:
            if self._store.failures != failures:
                raise StoreUnavailable("An event ahead of this one may not have been stored.")
            intake.receive(tx, self._installation, events, remember, self._route_talk if at_once else None)

        self._storing += 1
        try:
            # Several events must be put in order first.
            await self._store.write(keep, at_once=len(events) == 1)
        except StoreUnavailable:
            raise
        except Exception:
            # As a job it fails again, and is logged and apologised for.
            await self._store.write(keep, at_once=False)
        finally:
            self._storing -= 1

    async def recall(self, name: str) -> str | None:
        return await self._store.read(lambda tx: tx.marks.value(self._installation, f"adapter:{name}"))

    async def connected(self) -> None:
        if isinstance(self._platform, PacesReading):
            self._platform.line_up(await self._store.read(reading_order, self._installation))
        await self._catch_up()

    async def _catch_up(self) -> None:
        await self._store.write(intake.begin_catching_up, self._installation, self._beat_at)
        self._beat_at, self._missing, self._refused = self._clock.now(), False, False

    async def suggest(self, channel: str, account: str) -> Sequence[tuple[str, str]]:
        return await self._store.read(self._waiting, channel, account)

    async def form_for(self, press: Command) -> Form | None:
        with suppress(TimeoutError, PlatformError, StoreUnavailable):
            async with asyncio.timeout(_FORM_SECONDS):
                await self._meet(press)
                return await self._store.write(forms.form_for, self._services, self._installation, press)
        return None

    async def refusal_of(self, filled: Command) -> FormRefusal | None:
        with suppress(TimeoutError, PlatformError, StoreUnavailable):
            async with asyncio.timeout(_FORM_SECONDS):
                if not await self._meet(filled):
                    return FormRefusal(not_in_channel().text)
                return await self._store.write(forms.refusal_of, self._services, self._installation, filled)
        return None

    async def _meet(self, command: Command) -> bool:
        """A form may be someone's first word to the bot. False if the bot is not in its channel."""
        channel, account = await self._store.read(forms.known, self._installation, command)
        if not (channel and channel.present):
            return await self._platform.channel(command.channel) is not None
        if not account and (member := await self._platform.member(command.channel, command.sender)):
            if channel.visibility is Visibility.PUBLIC:
                await self._store.write(directory.save_member, channel, member)
            await self._store.write(directory.save_account, self._installation, member)
        return True

    async def beat(self) -> None:
        now = self._clock.now()
        if not self._platform.healthy:
            self._missing = True
        elif self._missing or self._beat_at is None or abs(now - self._beat_at) > _STALL:
            # It is back without having said so, and may have missed something.
            await self.connected()
        elif now - self._beat_at >= _BEAT:
            await self._store.write(intake.note_heard, self._installation)
            self._beat_at = now

    def _waiting(self, tx: Tx, channel_id: str, account_id: str) -> list[tuple[str, str]]:
        channel = tx.channels.find(installation=self._installation, external_id=channel_id)
        account = tx.accounts.find(installation=self._installation, external_id=account_id)
        project_id = channel and project_id_of(tx, channel, person_in(tx, channel, account) if account else None)
        waiting = tx.proposals.waiting(project_id) if project_id else []
        return [(f"P{each.number}", one_line(text_of(each.changes), 80)) for each in waiting]
