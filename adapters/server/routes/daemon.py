"""Where daemons pair and connect. A token is checked before anything is read from its bearer."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager, suppress

import structlog
from pydantic import ValidationError
from starlette import status
from starlette.routing import BaseRoute, WebSocketRoute
from starlette.websockets import WebSocket, WebSocketDisconnect, WebSocketState

from minutebook.adapters.daemon import protocol
from minutebook.adapters.server.daemon_line import Line, branch_name
from minutebook.adapters.server.site import Site, bearer_secret
from minutebook.bot.features.agents.actions import daemons, tokens
from minutebook.bot.features.agents.reads import BadToken, Bearer, CutOff, access_bearer, notes_of
from minutebook.bot.services import Services
from minutebook.storage.records.tokens import Use
from minutebook.storage.store import StoreUnavailable

logger = structlog.get_logger()
_GREETING_SECONDS = 10
Talk = Callable[[Services, WebSocket, Bearer, str], Awaitable[int]]


@asynccontextmanager
async def routes(site: Site) -> AsyncIterator[Sequence[BaseRoute]]:
    yield [
        WebSocketRoute(protocol.PAIR_PATH, _endpoint(site.app.services, Use.PAIRING, _pair)),
        WebSocketRoute(protocol.PATH, _endpoint(site.app.services, Use.DAEMON, _serve)),
    ]


def _endpoint(services: Services, use: Use, talk: Talk) -> Callable[[WebSocket], Awaitable[None]]:
    """`talk` is given the first frame, and returns the code to close with."""

    async def endpoint(socket: WebSocket) -> None:
        # Refused with a code of ours, a daemon can tell a revocation from a proxy's bad day.
        await socket.accept()
        try:
            bearer = await services.store.read(access_bearer, bearer_secret(socket), use)
            async with asyncio.timeout(_GREETING_SECONDS):
                greeting = await socket.receive_text()
            code = await talk(services, socket, bearer, greeting)
        except BadToken:
            code = protocol.REVOKED
        except (ValidationError, KeyError, TimeoutError) as error:
            # Starlette's answer to a binary frame is a KeyError.
            logger.warning("a daemon broke the protocol, and was hung up on", cause=type(error).__name__)
            code = status.WS_1008_POLICY_VIOLATION
        except StoreUnavailable:
            code = status.WS_1013_TRY_AGAIN_LATER
        except WebSocketDisconnect:
            return
        if socket.client_state is socket.application_state is WebSocketState.CONNECTED:
            with suppress(WebSocketDisconnect):
                await socket.close(code)

    return endpoint


async def _pair(services: Services, socket: WebSocket, bearer: Bearer, greeting: str) -> int:
    name = protocol.Pair.model_validate_json(greeting).name
    secret = await services.store.write(tokens.pair, bearer_secret(socket), name)
    await socket.send_text(protocol.Paired(token=secret, owner=bearer.agent.person.account.handle).model_dump_json())
    return status.WS_1000_NORMAL_CLOSURE


async def _serve(services: Services, socket: WebSocket, bearer: Bearer, greeting: str) -> int:
    store, hello = services.store, protocol.Hello.model_validate_json(greeting)
    daemon = await store.write(
        daemons.connect,
        bearer_secret(socket),
        branch_name(hello.branch),
        started=hello.started,
        keeps_notes=hello.keeps_notes,
    )
    assert daemon.connection
    try:
        project = await store.read(lambda tx: tx.projects.get(daemon.project_id))
        await socket.send_text(
            protocol.Welcome(person=bearer.agent.person.name, project=project.title).model_dump_json()
        )
        await Line(services, socket, daemon).serve()
    except CutOff as cut:
        if not cut.revoked:
            return protocol.REPLACED
        return protocol.REVOKED if await store.read(notes_of, daemon.account_id) else protocol.FORGOTTEN
    finally:
        await store.write(daemons.disconnect, daemon.id, daemon.connection)
    return status.WS_1000_NORMAL_CLOSURE
