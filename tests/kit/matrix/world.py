"""One test's corner of the server: its own accounts, and a way to the server for the bot."""

import asyncio
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from uuid import uuid4

import aiohttp

from minutebook.adapters.matrix.platform import MatrixPlatform
from tests.kit.matrix import synapse
from tests.kit.matrix.people import EncryptingPerson, Person
from tests.kit.matrix.proxy import Proxy


@asynccontextmanager
async def in_background(work):
    task = asyncio.create_task(work)
    try:
        yield
    finally:
        task.cancel()
        with suppress(asyncio.CancelledError):
            await task


class World:
    def __init__(self, stack, session, url, proxy, folder):
        self._stack, self._session, self._folder = stack, session, folder
        self.url, self.proxy = url, proxy

    async def person(self, name, *, encrypting=False):
        username = f"{name.lower()}-{uuid4().hex[:8]}"
        request = {"username": username, "password": "test-only", "auth": {"type": "m.login.dummy"}}
        async with self._session.post(f"{self.url}/_matrix/client/v3/register", json=request) as answer:
            assert answer.ok, await answer.text()
            account = await answer.json()
        person = (EncryptingPerson if encrypting else Person)(self._session, self.url, name, account)
        await person.call("PUT", "profile", person.id, "displayname", body={"displayname": name})
        if encrypting:
            await person.start()
            self._stack.push_async_callback(person.client.close)
        return person

    async def another_device(self, person):
        request = {
            "type": "m.login.password",
            "identifier": {"type": "m.id.user", "user": person.id},
            "password": "test-only",
        }
        return Person(self._session, self.url, person.name, await person.call("POST", "login", body=request))

    def platform(self, bot, keys="keys", **options):
        """An adapter for this account. Another with the same `keys` is the same bot, restarted."""
        platform = MatrixPlatform(self.proxy.url, bot.token, self._folder / keys, **options)
        self._stack.push_async_callback(platform.close)
        return platform

    @asynccontextmanager
    async def listening(self, bot, inbox, **options):
        """One run of an adapter. The inbox outlives it, as the database would."""
        platform, connections = self.platform(bot, **options), inbox.connections
        await platform.open()
        async with in_background(platform.listen(inbox)):
            await inbox.until(lambda: inbox.connections > connections and "sync" in inbox.notes)
            yield platform


@asynccontextmanager
async def matrix_world(folder):
    url = synapse.url()
    async with AsyncExitStack() as stack:
        session = await stack.enter_async_context(aiohttp.ClientSession())
        proxy = await stack.enter_async_context(Proxy(session, url))
        yield World(stack, session, url, proxy, folder)
