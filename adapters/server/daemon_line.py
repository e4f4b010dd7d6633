"""One daemon's socket. The database is the truth, so this may be on another replica than the job that rings it."""

import asyncio
from collections import deque

from pydantic import BaseModel
from starlette.websockets import WebSocket

from minutebook.adapters.daemon import protocol
from minutebook.adapters.daemon.tasks import until_one_ends
from minutebook.bot.features.agents.actions import daemons, runs
from minutebook.bot.features.agents.formats import RELAYED, Borrow, Lent
from minutebook.bot.features.agents.jobs import topic_of
from minutebook.bot.features.agents.reads import access_daemon, key_of, notes_of
from minutebook.bot.features.agents.rules import HEARTBEAT
from minutebook.bot.formats.text import clean, one_line
from minutebook.bot.services import Services
from minutebook.storage.bus import LOOK
from minutebook.storage.records.daemons import Daemon, Stage

_LOANS_AT_ONCE = 32


def branch_name(reported: str) -> str:
    return one_line(clean(reported))


class Line:
    def __init__(self, services: Services, socket: WebSocket, daemon: Daemon) -> None:
        assert daemon.connection
        self._services, self._socket, self._daemon = services, socket, daemon
        # Every action is given these, and refuses once the token is revoked or a newer socket has come.
        self._as = daemon.id, daemon.connection
        self._told: dict[str, Stage] = {}
        self._notes: set[tuple[str, bool]] | None = None
        self._loans: deque[str] = deque(maxlen=_LOANS_AT_ONCE)

    async def serve(self) -> None:
        """Until the socket closes, or `CutOff` is raised."""
        async with self._services.relay.listening(topic_of(self._daemon.account_id)) as heard:
            await until_one_ends(self._beat(heard), self._pass_on(heard), self._hear())

    async def _beat(self, heard: asyncio.Queue[str]) -> None:
        while True:
            heard.put_nowait(LOOK)
            await self._services.clock.sleep(HEARTBEAT.total_seconds())

    async def _pass_on(self, heard: asyncio.Queue[str]) -> None:
        while True:
            if (said := await heard.get()) == LOOK:
                await self._send_runs()
                await self._send_notes()
            elif self._daemon.keeps_notes:
                await self._services.store.read(access_daemon, *self._as)
                if isinstance(relayed := RELAYED.validate_json(said), Borrow):
                    self._loans.append(relayed.loan)
                await self._send(relayed)

    async def _send_runs(self) -> None:
        unfinished = await self._services.store.write(runs.collect_runs, *self._as)
        for run in unfinished:
            told = self._told.get(run.key)
            if run.stage is Stage.QUEUED:
                start = protocol.Start(key=run.key, number=run.id, command=run.command, suggested=run.suggested)
                await self._send(start)
                continue
            if run.stage is Stage.STOPPING and told is not Stage.STOPPING:
                await self._send(protocol.Stop(key=run.key))
            if told is None:
                await self._send(protocol.Ask(key=run.key))
        self._told = {run.key: run.stage for run in unfinished}

    async def _send_notes(self) -> None:
        if self._daemon.keeps_notes:
            notes = await self._services.store.read(notes_of, self._daemon.account_id)
            if (state := {(key_of(note), bool(note.text)) for note in notes}) != self._notes:
                self._notes = state
                await self._send(protocol.Keep(notes={key_of(note): note.text for note in notes if note.text}))

    async def _hear(self) -> None:
        store = self._services.store
        async for frame in self._socket.iter_text():
            match report := protocol.REPORTS.validate_json(frame):
                case protocol.Branch():
                    await store.write(daemons.report_branch, *self._as, branch_name(report.name))
                case protocol.Result():
                    await store.write(
                        runs.record_result, *self._as, report.key, report.outcome, report.status, report.output
                    )
                case protocol.Holding():
                    if erased := await store.write(daemons.release_notes, *self._as, report.notes):
                        await self._send(protocol.Erase(notes=erased))
                case protocol.HandBack():
                    await store.write(daemons.take_back_notes, *self._as, report.notes)
                    await self._send(protocol.Erase(notes=list(report.notes)))
                # A daemon can speak on no topic but that of a loan that it was asked for.
                case Lent() if report.loan in self._loans:
                    self._loans.remove(report.loan)
                    await self._services.relay.send(report.loan, report.model_dump_json())

    async def _send(self, order: BaseModel) -> None:
        await self._socket.send_text(order.model_dump_json())
