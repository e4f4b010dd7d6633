"""Reaching the bot's HTTP server: always outward, and encrypted unless it is on this machine."""

import ssl
from urllib.parse import urlsplit

from websockets.asyncio.client import connect
from websockets.exceptions import ConnectionClosed, InvalidStatus, WebSocketException

from minutebook.adapters.cli.problem import Problem
from minutebook.adapters.daemon import protocol
from minutebook.adapters.daemon.files import Pairing
from minutebook.bot.formats.addresses import is_loopback, read_public_url
from minutebook.bot.formats.tokens import is_secret
from minutebook.storage.records.tokens import Use

PAIR_AGAIN = "Say `daemon pair` to the bot in a direct message, and run the line that it gives you."
# What a connection can fail with and be worth trying again.
FAILURES = (OSError, EOFError, WebSocketException)


class _Direct(connect):
    def process_redirect(self, exc: Exception) -> Exception:
        """A redirect would take the token to a host that was never checked."""
        return exc


def check_server(server: str) -> str:
    try:
        server = read_public_url("http" + server[2:] if server.startswith(("ws://", "wss://")) else server)
        parts = urlsplit(server)
        host, _ = parts.hostname or "", parts.port
    except ValueError:
        raise Problem("The server must be a URL such as https://bot.example.com. Copy it from the bot.") from None
    if parts.scheme != "https" and not is_loopback(host):
        raise Problem(
            f"The connection to {host} would not be encrypted, so it is refused. "
            "Use the HTTP server's https:// URL, or a tunnel to a port on this machine."
        )
    return server


def dial(server: str, path: str, secret: str) -> connect:
    server = check_server(server)
    return _Direct(
        f"ws{server.removeprefix('http')}{path}",
        additional_headers={"Authorization": f"Bearer {secret}"},
        # Through a proxy, "this machine" would be another one, reached in the clear.
        proxy=None if is_loopback(urlsplit(server).hostname or "") else True,
        compression=None,
        max_size=protocol.LARGEST_FRAME_BYTES,
        close_timeout=2,
    )


def cause_of(error: Exception) -> str:
    if isinstance(error, ssl.SSLCertVerificationError):
        return f"its certificate is not trusted ({error.verify_message}); SSL_CERT_FILE can name your own authority"
    if isinstance(error, InvalidStatus):
        return f"it answered HTTP {error.response.status_code}; check the URL, and that any proxy passes WebSockets"
    if isinstance(error, ConnectionClosed):
        return "the connection was closed"
    return "it does not answer"


def close_code(error: Exception) -> int | None:
    return error.rcvd.code if isinstance(error, ConnectionClosed) and error.rcvd else None


async def pair(server: str, code: str, name: str) -> Pairing:
    server = check_server(server)
    if not is_secret(code, Use.PAIRING):
        raise Problem(f"That is not a whole pairing code. {PAIR_AGAIN}")
    try:
        async with dial(server, protocol.PAIR_PATH, code) as socket:
            await socket.send(protocol.Pair(name=name).model_dump_json())
            paired = protocol.Paired.model_validate_json(await socket.recv())
    except FAILURES as error:
        if close_code(error) == protocol.REVOKED:
            raise Problem(f"That code has been used, revoked or has expired. {PAIR_AGAIN}") from None
        raise Problem(f"Cannot pair with {server}: {cause_of(error)}.") from None
    except ValueError:
        raise Problem(f"{server} did not answer as a minutebook server does. Check the URL.") from None
    return Pairing(server=server, token=paired.token, owner=paired.owner)
