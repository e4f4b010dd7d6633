"""The real listener on loopback, real checkouts, and real daemons, each a process with a terminal of its own."""

import asyncio
import os
import pty
import re
import subprocess
import sys
from contextlib import AsyncExitStack, suppress

from minutebook.adapters.cli.settings import Settings
from minutebook.adapters.server.http import listening

MAIN = "from minutebook.adapters.cli.main import main; main()"
SECRET = re.compile(r"mb[pdm]_[0-9a-f]{40}")
PATIENCE_SECONDS = 30


def set_listener(chat, listen="8750", **more):
    """What the core knows of it. Nothing is bound."""
    chat.options = chat.app.services.options = chat.options.model_copy(update={"listen": listen, **more})


def git(folder, *arguments, check=True):
    who = ["-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"]
    return subprocess.run(["git", *who, *arguments], cwd=folder, check=check, capture_output=True, text=True).stdout


def new_checkout(folder):
    folder.mkdir()
    git(folder, "init", "-b", "main")
    git(folder, "commit", "--allow-empty", "-m", "Begin")
    return folder


class Wire:
    """Stands between the daemons and the listener, so that their connections can be cut."""

    def __init__(self):
        self.onward = None
        self.open = asyncio.Event()
        self.open.set()
        self._ends = set()

    def cut(self):
        """Nothing gets through until `open` is set."""
        self.open.clear()
        for end in self._ends:
            end.transport.abort()

    async def carry(self, reader, writer):
        await self.open.wait()
        with suppress(OSError):
            far_reader, far_writer = await asyncio.open_connection("127.0.0.1", self.onward)
            self._ends |= {writer, far_writer}
            await asyncio.gather(self._copy(reader, far_writer), self._copy(far_reader, writer))
        writer.close()

    async def _copy(self, reader, writer):
        with suppress(OSError):
            while data := await reader.read(65_536):
                writer.write(data)
        writer.close()


class Machine:
    """Someone's daemon, and what its terminal shows."""

    def __init__(self, checkout, home):
        self.checkout, self.home, self.screen = checkout, home, ""
        self.process = self._keyboard = None
        self._read = 0
        self._changed = asyncio.Event()

    async def start(self, *arguments):
        self._keyboard, terminal = pty.openpty()
        command = [sys.executable, "-c", MAIN, "daemon", "--home", str(self.home), *arguments]
        self.process = await asyncio.create_subprocess_exec(
            *command, cwd=self.checkout, stdin=terminal, stdout=terminal, stderr=terminal
        )
        os.close(terminal)
        asyncio.get_running_loop().add_reader(self._keyboard, self._look)

    def _look(self):
        try:
            self.screen += os.read(self._keyboard, 65_536).decode(errors="replace")
        except OSError:
            asyncio.get_running_loop().remove_reader(self._keyboard)
        self._changed.set()

    async def shows(self, text):
        """Waits for it to appear after whatever was last waited for."""
        with suppress(TimeoutError):
            async with asyncio.timeout(PATIENCE_SECONDS):
                while text not in self.screen[self._read :]:
                    self._changed.clear()
                    await self._changed.wait()
        assert text in self.screen[self._read :], self.screen
        self._read = self.screen.index(text, self._read) + len(text)

    def types(self, line):
        os.write(self._keyboard, f"{line}\n".encode())

    async def stop(self, kill=False):
        if self._keyboard is not None:
            with suppress(ProcessLookupError):
                (self.process.kill if kill else self.process.terminate)()
            await self.process.wait()
            asyncio.get_running_loop().remove_reader(self._keyboard)
            os.close(self._keyboard)
            self._keyboard = None


class Site(AsyncExitStack):
    """The chat's bot with its listener on."""

    def __init__(self, chat):
        super().__init__()
        self.chat, self.wire, self.url = chat, Wire(), ""
        self._committed = asyncio.Event()

    async def open(self, app=None):
        """With another app, the sockets are on that replica."""
        wire = await asyncio.start_server(self.wire.carry, "127.0.0.1", 0)
        self.callback(wire.close)
        self.url = f"http://127.0.0.1:{wire.sockets[0].getsockname()[1]}"
        set_listener(self.chat, "0", public_url=self.url)
        app = app or self.chat.app
        self.wire.onward = (await self.enter_async_context(listening(app, Settings(listen="0")))).port
        loop, after_commit = asyncio.get_running_loop(), app.store.after_commit
        app.store.after_commit = lambda tx: (after_commit(tx), loop.call_soon_threadsafe(self._committed.set))

    async def until(self, query):
        """Waits for a write that makes the query true."""
        async with asyncio.timeout(PATIENCE_SECONDS):
            while not self.chat.read(query):
                await self._committed.wait()
                self._committed.clear()

    async def reply(self, person):
        """The next reply, which only this person can see."""
        await self.chat.until(lambda: person.platform.unread)
        sent = person.platform.unread.popleft()
        assert sent.to == person.id or sent.place.channel == f"dm-{person.id}", f"not private: {sent.text}"
        return sent

    async def code_for(self, person):
        await person.dm.says("daemon pair")
        return SECRET.search((await self.reply(person)).text)[0]

    async def machine(self, person, *arguments, checkout=None):
        """Pairs as the bot says to, and waits for the connection."""
        checkout = checkout or new_checkout(self.chat.home / f"{person.id}-checkout")
        machine = Machine(checkout, self.chat.home / f"{person.id}-home")
        await person.dm.says("daemon pair")
        line = re.search(r"minutebook daemon (.*)", (await self.reply(person)).text)[1]
        await machine.start(*line.split(), *arguments)
        self.push_async_callback(machine.stop)
        await machine.shows("Connected as")
        assert "is paired" in await self.reply(person)
        return machine

    async def switch(self, machine, branch):
        git(machine.checkout, "checkout", "-B", branch)
        await self.until(lambda tx: tx.daemons.find(branch=branch))
