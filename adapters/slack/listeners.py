"""What Slack sends is stored before it is acknowledged. Bolt sorts commands, presses and forms, but not events."""

import asyncio
import json
import re
import uuid
from collections.abc import Callable
from datetime import UTC, datetime
from weakref import WeakValueDictionary

import structlog
from cachetools import LRUCache
from slack_bolt.async_app import AsyncAck, AsyncApp, AsyncBoltRequest
from slack_bolt.authorization import AuthorizeResult

from minutebook.adapters.platform_clock import PlatformClock
from minutebook.adapters.slack import blocks, forms, layout
from minutebook.adapters.slack.access import MAIN_COMMAND, PROPOSE_SHORTCUT
from minutebook.adapters.slack.directory import Directory, is_direct
from minutebook.adapters.slack.happenings import Happenings, channel_of
from minutebook.adapters.slack.messages import Reader, moment, thread_of
from minutebook.adapters.slack.web import SILENT, Json, Web
from minutebook.bot.events import Command, Event, HomeOpened, Reacted, Said
from minutebook.bot.ports.platform import Forms, Inbox, Place, PlatformError

log = structlog.get_logger()

_ANY = re.compile(".*")
# A mention comes twice, once under each type.
_TWINS = {"message": "app_mention", "app_mention": "message"}


class _Lane:
    def __init__(self) -> None:
        # Events reach the inbox in the order they came.
        self.order = asyncio.Lock()
        # Only so many wait there at once, so that a flood in one channel holds up no other.
        self.room = asyncio.Semaphore(128)


class Listeners:
    def __init__(
        self,
        web: Web,
        directory: Directory,
        inbox: Inbox,
        threads: LRUCache[Place, bool],
        now: Callable[[], float],
        clock: PlatformClock | None = None,
    ) -> None:
        self._web = web
        self._directory = directory
        self._inbox = inbox
        self._threads = threads
        self._clock = clock or PlatformClock(lambda: datetime.fromtimestamp(now(), UTC))
        self._reader = Reader(web, directory)
        self._happenings = Happenings(directory, self._reader, now)
        # For each of the latest, whether it came to be stored.
        self._mentions: LRUCache[tuple[object, ...], asyncio.Future[bool]] = LRUCache(256)
        self._lanes: WeakValueDictionary[tuple[str, str], _Lane] = WeakValueDictionary()

        # Not a method: Bolt would pass it `self` twice.
        async def authorize() -> AuthorizeResult:
            return AuthorizeResult(enterprise_id=None, team_id=directory.team, bot_token=web.bot_token)

        self._app = app = AsyncApp(
            name="minutebook",
            client=web.client,
            authorize=authorize,
            logger=SILENT,
            process_before_response=True,
            request_verification_enabled=False,
            ignoring_self_events_enabled=False,
            ssl_check_enabled=False,
            url_verification_enabled=False,
            attaching_function_token_enabled=False,
        )
        app.command(_ANY)(self._slash_command)
        app.action(re.compile(f"^({blocks.BUTTON}|{blocks.FORM_BUTTON}):"))(self._button)
        app.message_shortcut(PROPOSE_SHORTCUT)(self._shortcut)
        app.view_submission(forms.FORM)(self._form)
        app.error(self._failed)

    async def handle(self, payload: Json) -> bool | Json:
        """Whether to acknowledge, or what with. What no listener wants is acknowledged, or it would come again."""
        event = payload.get("event") or {}
        if event.get("type") in _TWINS and not event.get("subtype") and self._reader.is_own(event):
            return True
        # Commands and presses do not wait for a channel's events.
        lane = self._lanes.setdefault((payload.get("type", ""), channel_of(event)), _Lane())
        if not event:
            async with lane.order:
                response = await self._app.async_dispatch(AsyncBoltRequest(mode="socket_mode", body=payload))
            if response.status == 200 and response.body.startswith("{"):
                return dict(json.loads(response.body))
            return response.status < 500
        try:
            async with lane.room:
                await self._event(payload, lane.order)
        except Exception as error:
            await self._failed(error)
            return False
        return True

    async def _failed(self, error: Exception) -> None:
        # Another error's text may quote the message.
        cause = str(error) if isinstance(error, PlatformError) else type(error).__name__
        log.error("slack_event_not_stored", cause=cause)

    async def _event(self, body: Json, order: asyncio.Lock) -> None:
        """The inbox keeps the order from the moment it is called, so a burst shares its commits."""
        raw = body["event"]
        async with order:
            twin = self._mentions.get((_TWINS.get(raw["type"]), raw.get("channel"), raw.get("ts")))
            event = None if twin else await self._happenings.read(body)
        if twin and not await asyncio.shield(twin):
            event = await self._happenings.read(body)
        if not event:
            return
        if isinstance(event, Said | Reacted):
            self._clock.heard(event.at)
        stored = asyncio.get_running_loop().create_future()
        if isinstance(event, Said) and event.addressed:
            self._mentions[raw["type"], event.channel, event.id] = stored
        try:
            await self._store(event)
            stored.set_result(True)
        finally:
            if not stored.done():
                stored.set_result(False)

    async def _slash_command(self, ack: AsyncAck, body: Json) -> None:
        text, mentions = await self._reader.text(body.get("text") or "")
        if body["command"] != MAIN_COMMAND:
            text = f"{body['command'].removeprefix('/')} {text}".strip()
        if text.lower() != "propose" or not await self._try_view(body, _proposal_form(body, Place(body["channel_id"]))):
            command = Command(
                key=f"command:{body.get('trigger_id') or uuid.uuid4()}",
                channel=body["channel_id"],
                at=self._at(None),
                sender=body["user_id"],
                text=text or "help",
                mentions=mentions,
                token=body.get("response_url"),
            )
            await self._store(command)
        await ack()

    async def _button(self, ack: AsyncAck, body: Json, action: Json) -> None:
        container, message, sender = (
            body.get("container") or {},
            body.get("message") or {},
            body["user"]["id"],
        )
        channel = container.get("channel_id") or (body.get("channel") or {}).get("id")
        shown = None if container.get("is_ephemeral") else container.get("message_ts") or message.get("ts")
        command = Command(
            key=f"press:{sender}:{body.get('trigger_id') or action.get('action_ts') or uuid.uuid4()}",
            channel=channel or await self._directory.direct(sender),
            at=self._at(action.get("action_ts")),
            sender=sender,
            text=action["value"],
            thread=thread_of(message) or layout.thread_of_row(action.get("block_id") or ""),
            message=shown,
            token=body.get("response_url"),
        )
        if shown and command.thread:
            self._threads[Place(command.channel, command.thread)] = True
        if action["action_id"].startswith(blocks.FORM_BUTTON) and await self._try_form_of(body, command):
            await ack()
            return
        await self._store(command)
        if not channel:
            # The press was on the home page, which it has put out of date.
            await self._store(
                HomeOpened(key=f"{command.key}:home", channel=command.channel, at=command.at, sender=sender)
            )
        await ack()

    async def _shortcut(self, ack: AsyncAck, body: Json) -> None:
        channel, message = body["channel"]["id"], body["message"]
        text = await self._reader.seen(message)
        thread = thread_of(message) or (None if is_direct(channel) else message["ts"])
        await self._open(body, _proposal_form(body, Place(channel, thread), text))
        await ack()

    async def _form(self, ack: AsyncAck, body: Json, view: Json) -> None:
        origin = json.loads(view["private_metadata"])
        command = Command(
            key=f"form:{view.get('id') or uuid.uuid4()}",
            channel=origin["channel"],
            at=self._at(None),
            sender=body["user"]["id"],
            text=forms.command_in(view),
            thread=origin["thread"],
            token=origin["token"],
        )
        if isinstance(self._inbox, Forms) and (refusal := await self._inbox.refusal_of(command)):
            await ack(response_action="errors", errors=forms.errors(view, refusal))
            return
        await self._store(command)
        await ack()

    async def _try_form_of(self, body: Json, press: Command) -> bool:
        form = await self._inbox.form_for(press) if isinstance(self._inbox, Forms) else None
        if form is None or any(len(each.value) > forms.LONGEST_VALUE for each in form.inputs):
            return False
        return await self._try_view(body, forms.view(form, _origin(body, Place(press.channel, press.thread))))

    async def _try_view(self, body: Json, view: Json) -> bool:
        try:
            await self._open(body, view)
        except PlatformError as error:
            log.warning("slack_form_not_opened", cause=str(error))
            return False
        return True

    async def _open(self, body: Json, view: Json) -> None:
        await self._web.write("views.open", trigger_id=body.get("trigger_id"), view=view)

    async def _store(self, event: Event) -> None:
        if isinstance(event, Said) and event.thread:
            self._threads[Place(event.channel, event.thread)] = True
        await self._inbox.receive(event)

    def _at(self, ts: str | None) -> datetime:
        # Slash commands and forms carry no time.
        return moment(ts) if ts else self._clock.now()


def _origin(body: Json, place: Place) -> dict[str, str | None]:
    return {"channel": place.channel, "thread": place.thread, "token": body.get("response_url")}


def _proposal_form(body: Json, place: Place, text: str = "") -> Json:
    return layout.proposal_form(text, _origin(body, place))
