"""The running daemon: one socket at a time, made anew whenever it drops."""

import asyncio
import random
from contextlib import suppress

from pydantic import BaseModel, ValidationError
from websockets.asyncio.client import ClientConnection
from websockets.exceptions import ConnectionClosed

from minutebook.adapters.cli.problem import Problem
from minutebook.adapters.daemon import protocol
from minutebook.adapters.daemon.checkout import Checkout
from minutebook.adapters.daemon.dialling import FAILURES, PAIR_AGAIN, cause_of, close_code, dial
from minutebook.adapters.daemon.files import Notes, Pairing
from minutebook.adapters.daemon.runner import Runner
from minutebook.adapters.daemon.tasks import until_one_ends
from minutebook.adapters.daemon.terminal import tell, visible
from minutebook.bot.features.agents.formats import Borrow, Hold, Lent

_LOOK_SECONDS = 0.2
_FIRST_PAUSE_SECONDS, _LONGEST_PAUSE_SECONDS = 0.2, 15
_ANSWERS_HELD = 200


class Daemon:
    def __init__(self, pairing: Pairing, checkout: Checkout, runner: Runner, notes: Notes) -> None:
        self._pairing, self._checkout, self._runner, self._notes = pairing, checkout, runner, notes
        self._branch = checkout.branch() or ""
        self._socket: ClientConnection | None = None
        self._welcomes = 0
        # The bot's answers that drew on the notes. They last as long as this process.
        self._answers: dict[int, str] = {}

    async def serve(self) -> None:
        """Until cancelled, or a `Problem` ends it. A command that is running is then ended too."""
        await until_one_ends(self._stay_connected(), self._watch_branch(), self._runner.work(self._send))

    async def _stay_connected(self) -> None:
        pause_seconds, said = _FIRST_PAUSE_SECONDS, ""
        while True:
            welcomes = self._welcomes
            try:
                await self._converse()
            except FAILURES as error:
                self._end_if_told(close_code(error))
                if self._welcomes > welcomes:
                    pause_seconds, said = _FIRST_PAUSE_SECONDS, ""
                if said != (cause := cause_of(error)):
                    tell(f"Not connected to {self._pairing.server}: {cause}. Trying again.")
                    said = cause
            # Every daemon loses a restarting bot at once, and they should not all come back at once.
            await asyncio.sleep(pause_seconds * random.uniform(0.5, 1))
            pause_seconds = min(pause_seconds * 2, _LONGEST_PAUSE_SECONDS)

    def _end_if_told(self, code: int | None) -> None:
        if code == protocol.REPLACED:
            raise Problem(
                f"Another daemon has connected with this one's token. If it is not yours, revoke it. {PAIR_AGAIN}"
            )
        if code == protocol.FORGOTTEN:
            self._notes.erase(self._notes.held())
        if code in (protocol.REVOKED, protocol.FORGOTTEN):
            kept = f" Your notes are still in {self._notes.folder}." if self._notes.held() else ""
            raise Problem(f"This daemon's token has been revoked.{kept} {PAIR_AGAIN}")

    async def _converse(self) -> None:
        async with dial(self._pairing.server, protocol.PATH, self._pairing.token) as socket:
            hello = protocol.Hello(branch=self._branch, started=not self._welcomes, keeps_notes=self._notes.keeping)
            self._socket = socket
            try:
                await socket.send(hello.model_dump_json())
                while True:
                    await self._obey(await socket.recv())
            finally:
                self._socket = None

    async def _obey(self, frame: str | bytes) -> None:
        try:
            answer = self._answer(protocol.ORDERS.validate_json(frame))
        except ValidationError:
            tell("The bot sent something that this daemon does not understand. Upgrade minutebook here.")
        except OSError as error:
            raise Problem(f"The daemon cannot use {error.filename or 'its files'}: {error.strerror}.") from None
        else:
            if answer:
                await self._send(answer)

    def _answer(self, order: protocol.Order) -> protocol.Report | None:
        notes = self._notes
        match order:
            case protocol.Welcome():
                self._welcomes += 1
                on = f", on {self._branch}" if self._branch else ""
                tell(visible(f"Connected as {order.person}, for {order.project}{on}."))
                if not notes.keeping and (held := notes.held()):
                    return protocol.HandBack(notes=notes.read(held))
            case protocol.Start():
                return self._runner.take(order)
            case protocol.Ask():
                return self._runner.result_of(order.key)
            case protocol.Stop():
                self._runner.stop(order.key)
            case protocol.Keep() if notes.keeping:
                notes.write(order.notes)
                return protocol.Holding(notes=notes.held())
            case protocol.Erase():
                notes.erase(order.notes)
                self._answers.clear()
            case Borrow():
                answers = {key: self._answers[key] for key in order.answers if key in self._answers}
                return Lent(loan=order.loan, notes=notes.read(order.notes), answers=answers)
            case Hold():
                self._answers[order.message] = order.answer
                if len(self._answers) > _ANSWERS_HELD:
                    del self._answers[next(iter(self._answers))]
        return None

    async def _watch_branch(self) -> None:
        """A branch counts once it has been seen twice, so one that a script only passes through is never reported."""
        last = None
        while True:
            seen = self._checkout.branch()
            if seen and seen == last and seen != self._branch:
                self._branch = seen
                await self._send(protocol.Branch(name=seen))
                tell(f"On {visible(seen)}.")
            last = seen
            await asyncio.sleep(_LOOK_SECONDS)

    async def _send(self, report: BaseModel) -> None:
        """What is lost with a socket is made good on the next: the greeting has the branch, and runs are asked for."""
        if self._socket:
            with suppress(ConnectionClosed):
                await self._socket.send(report.model_dump_json())
