import asyncio
import socket
import subprocess
import sys

import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus

from minutebook.adapters.cli.problem import Problem
from minutebook.adapters.cli.settings import Settings
from minutebook.adapters.daemon import protocol
from minutebook.adapters.daemon.dialling import dial, pair
from minutebook.adapters.server.http import listening
from minutebook.bot.formats.addresses import server_url

HELLO = protocol.Hello(branch="main", started=True, keeps_notes=False).model_dump_json()


async def closes_with(url, secret, *frames):
    with pytest.raises(ConnectionClosed) as closed:  # noqa: PT012
        async with dial(url, protocol.PATH, secret) as line:
            for frame in frames:
                await line.send(frame)
            while True:
                await line.recv()
    return closed.value.rcvd.code


@pytest.mark.parametrize(
    ("listen", "url"),
    [("80", "http://127.0.0.1:80"), (":80", "http://127.0.0.1:80"), ("[::]:80", "http://[::1]:80"), ("", "")],
)
def test_a_port_alone_means_loopback(listen, url):
    assert server_url(Settings(listen=listen).listen, "") == url


@pytest.mark.parametrize("given", [{"listen": "yes"}, {"listen": "70000"}, {"public_url": "https://a.example/$(x)"}])
def test_a_bad_address_is_explained(given):
    with pytest.raises(ValueError, match="write a"):
        Settings(**given)


@pytest.mark.slow
def test_the_listeners_libraries_are_not_loaded_while_it_is_off():
    code = "import sys, minutebook.adapters.cli.serving; sys.exit(bool({'uvicorn', 'starlette'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


async def test_a_port_in_use_and_a_missing_certificate_name_their_settings(chat, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(Problem, match=r"in use.*MINUTEBOOK_LISTEN"):
        await listening(chat.app, Settings(listen=str(taken.getsockname()[1]))).__aenter__()
    settings = Settings(listen="0", listen_certificate=str(tmp_path / "absent.pem"), public_url="https://a.example")
    with pytest.raises(Problem, match="MINUTEBOOK_LISTEN_CERTIFICATE"):
        await listening(chat.app, settings).__aenter__()


async def test_a_socket_is_closed_for_a_bad_token_a_bad_frame_or_a_newer_socket(site, chat):
    code = await site.code_for(chat.alice)
    assert await closes_with(site.url, code, HELLO) == protocol.REVOKED
    assert await closes_with(site.url, "nonsense", HELLO) == protocol.REVOKED
    token = (await pair(site.url, code, "laptop")).token
    await site.reply(chat.alice)
    with pytest.raises(Problem, match="has been used"):
        await pair(site.url, code, "another")

    for frame in ("{", b"\0", '{"kind": "result", "key": "../x", "outcome": "exited"}'):
        assert await closes_with(site.url, token, HELLO, frame) == 1008

    await site.until(lambda tx: tx.daemons.find(connection=None))
    older = asyncio.create_task(closes_with(site.url, token, HELLO))
    await site.until(lambda tx: not tx.daemons.find(connection=None))
    async with dial(site.url, protocol.PATH, token) as newer:
        await newer.send(HELLO)
        assert await older == protocol.REPLACED


async def test_a_daemon_follows_no_redirect():
    asked = []

    async def redirect(reader, writer):
        asked.append(await reader.readuntil(b"\r\n\r\n"))
        writer.write(b"HTTP/1.1 302 Found\r\nLocation: /elsewhere\r\nContent-Length: 0\r\n\r\n")
        writer.close()

    async with await asyncio.start_server(redirect, "127.0.0.1", 0) as server:
        with pytest.raises(InvalidStatus):
            await dial(f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}", protocol.PATH, "token")
    assert len(asked) == 1
