"""A daemon as the core knows it: the actions that its socket would call, with no socket."""

from dataclasses import dataclass

from minutebook.bot.features.agents.actions import daemons, runs, tokens
from minutebook.storage.records.daemons import Outcome, Stage
from tests.kit.daemons import SECRET, set_listener


@dataclass
class Paired:
    chat: object
    secret: str
    line: tuple = ()

    async def connect(self, branch="", started=False):
        daemon = await self._write(daemons.connect, self.secret, branch, started=started, keeps_notes=False)
        self.line = daemon.id, daemon.connection

    async def disconnect(self):
        await self._write(daemons.disconnect, *self.line)

    async def switch(self, branch):
        self.chat.platform.stamp()
        await self._write(daemons.report_branch, *self.line, branch)

    async def collect(self):
        return [run for run in await self._write(runs.collect_runs, *self.line) if run.stage is Stage.QUEUED]

    async def finish(self, run, output):
        await self._write(runs.record_result, *self.line, run.key, Outcome.EXITED, 0, output)

    async def _write(self, action, *arguments, **named):
        result = await self.chat.store.write(action, *arguments, **named)
        await self.chat.app.settle()
        return result


async def pair(chat, person, branch="main"):
    set_listener(chat)
    await person.dm.says("daemon pair")
    code = SECRET.search(chat.private(person).text)[0]
    paired = Paired(chat, await chat.store.write(tokens.pair, code, "laptop"))
    await paired.connect(branch, started=True)
    assert "is paired" in chat.private(person)
    return paired
