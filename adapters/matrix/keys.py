"""End-to-end encryption, on nio's Olm machine. One process at a time may hold a device's keys."""

import asyncio
from pathlib import Path
from typing import Any
from urllib.parse import quote
from uuid import uuid4

import structlog
from filelock import FileLock, Timeout

from minutebook.adapters.cli.extras import needs_extra
from minutebook.adapters.matrix.homeserver import Homeserver, Json, path
from minutebook.adapters.matrix.messages import mapping, relation
from minutebook.adapters.matrix.room import Room
from minutebook.bot.ports.platform import Rejected, Unavailable

log = structlog.get_logger()

_NOT_INSTALLED = needs_extra("An encrypted Matrix room", "e2e")
_NOT_OURS = (
    "The keys of MATRIX_ACCESS_TOKEN's device are not in {folder}: another client uses the token, or the "
    "folder was lost. For encrypted rooms, log the bot in again and set the new token."
)


def installed() -> bool:
    from nio.crypto import ENCRYPTION_ENABLED

    return bool(ENCRYPTION_ENABLED)


class Keys:
    def __init__(self, server: Homeserver, folder: Path, recovery_key: str = "") -> None:
        self._server = server
        self._folder = folder
        self._recovery_key = recovery_key
        self._signing_due = True
        self._olm: Any = None
        self._file_lock = FileLock(folder / "keys.lock", thread_local=False)
        self._lock = asyncio.Lock()
        self._foreign = False
        # The devices that each room's current key was made for.
        self._audiences: dict[str, set[tuple[str, str]]] = {}

    @property
    def problem(self) -> str | None:
        """Why encrypted rooms cannot work until the operator acts."""
        if not installed():
            return _NOT_INSTALLED
        return _NOT_OURS.format(folder=self._folder) if self._foreign or not self._server.device else None

    @property
    def held(self) -> bool:
        return self._olm is not None

    async def take(self) -> None:
        """Load the device's keys, making and publishing them the first time."""
        if self._olm or self.problem:
            return
        from nio.crypto import Olm
        from nio.store import SqliteStore

        user, device = self._server.user, self._server.device
        published = await self._server.call("POST", path("keys", "query"), {"device_keys": {user: [device]}})
        self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        try:
            self._file_lock.acquire(blocking=False)
        except Timeout:
            raise Unavailable(f"Another process is using the Matrix keys in {self._folder}.") from None
        name = quote(f"{user}-{device}.db", safe="")
        self._olm = Olm(user, device, SqliteStore(user, device, str(self._folder), database_name=name))
        identity = mapping(published, "device_keys", user, device, "keys").get(f"ed25519:{device}")
        if identity not in (None, self._olm.account.identity_keys["ed25519"]):
            # Publishing ours over them would break the other client, and no one's app would accept it.
            self._foreign = True
            self.release()
            log.error("matrix.keys_unusable", remedy=self.problem)

    def release(self) -> None:
        if self._olm:
            self._olm.store.database.close()
        self._olm = None
        self._signing_due = True
        self._audiences.clear()
        self._file_lock.release(force=True)

    def require(self) -> None:
        if self.problem:
            raise Rejected(self.problem)
        if not self._olm:
            raise Unavailable(
                "Only the replica that listens to Matrix can work in an encrypted room.",
                retry_seconds=1,
                unsure=False,
            )

    async def absorb(self, sync: Json) -> None:
        """Save the room keys that a sync brought, and leave the server enough one-time keys."""
        if not self._olm:
            return
        from nio import KeysUploadResponse, ToDeviceEvent

        olm = self._olm
        for event in mapping(sync, "to_device").get("events", []):
            if event.get("type") == "m.room.encrypted":
                try:
                    olm.handle_to_device_event(ToDeviceEvent.parse_event(event))
                except (ValueError, KeyError, TypeError, AttributeError) as error:
                    log.warning("matrix.bad_room_key", sender=event.get("sender"), cause=type(error).__name__)
        for accounts in mapping(sync, "device_lists").values():
            olm.tracked_users.difference_update(accounts)
            self._signing_due |= self._server.user in accounts
        olm.uploaded_key_count = mapping(sync, "device_one_time_keys_count").get("signed_curve25519", 0)
        if olm.should_upload_keys:
            keys = olm.share_keys()
            # Saved first: a published key whose secret half is lost makes messages unreadable.
            olm.save_account()
            answer = await self._server.call("POST", path("keys", "upload"), keys)
            olm.handle_response(KeysUploadResponse.from_dict(answer))
        if olm.wedged_devices:
            await self._mend_sessions()
        if self._signing_due:
            await self._cross_sign()

    async def _cross_sign(self) -> None:
        """A failure stops nothing: plain rooms work without it, and so do lenient clients."""
        from minutebook.adapters.matrix.cross_signing import CrossSigning

        identity = self._olm.account.identity_keys["ed25519"]
        try:
            await CrossSigning(self._server, self._folder, self._recovery_key).sign(identity)
        except Unavailable as error:
            log.warning("matrix.cross_signing_put_off", cause=str(error))
            return
        except Rejected as error:
            log.error("matrix.not_cross_signed", remedy=str(error))
        self._signing_due = False

    async def _mend_sessions(self) -> None:
        """Start afresh with devices whose messages no longer decrypt, as after a restored backup."""
        olm = self._olm
        await self._claim(olm.get_users_for_key_claiming())
        olm.wedged_devices.clear()
        while olm.outgoing_to_device_messages:
            message = olm.outgoing_to_device_messages.pop()
            await self._send_to_devices(message.type, message.as_dict())

    def decrypt(self, room_id: str, event: Json) -> Json:
        """The event in the clear, or as it came if there is no key for it."""
        if event["type"] != "m.room.encrypted" or not self._olm:
            return event
        from nio import EncryptionError, MegolmEvent

        try:
            sealed = MegolmEvent.from_dict(event)
            if not isinstance(sealed, MegolmEvent):
                return event
            clear = self._olm.decrypt_megolm_event(sealed, room_id).source
            # The relation that counts is the one that the server saw.
            content = {**clear["content"], "m.relates_to": relation(event)}
            return {**event, "type": clear["type"], "content": content}
        except (EncryptionError, ValueError, KeyError, TypeError):
            return event

    async def encrypt(self, room: Room, content: Json) -> Json:
        """The content of an `m.room.encrypted` event that the room's devices, and no others, can read."""
        async with self._lock:
            self.require()
            olm, accounts = self._olm, sorted(room.key_holders)
            await self._learn_devices(accounts)
            devices = {
                (account, device.id) for account in accounts for device in olm.device_store.active_user_devices(account)
            }
            if devices != self._audiences.get(room.id) or olm.should_share_group_session(room.id):
                self._audiences.pop(room.id, None)
                await self._share_new_key(room.id, accounts)
                self._audiences[room.id] = devices
            sealed: Json = olm.group_encrypt(room.id, {"type": "m.room.message", "content": content})
        return sealed | {name: content[name] for name in ("m.relates_to",) if name in content}

    async def _learn_devices(self, accounts: list[str]) -> None:
        from nio import KeysQueryResponse

        unknown: Json = {account: [] for account in accounts if account not in self._olm.tracked_users}
        if unknown:
            answer = await self._server.call("POST", path("keys", "query"), {"device_keys": unknown})
            self.require()
            self._olm.handle_response(KeysQueryResponse.from_dict({"failures": {}, **answer}))

    async def _share_new_key(self, room_id: str, accounts: list[str]) -> None:
        olm = self._olm
        await self._claim(olm.get_missing_sessions(accounts))
        olm.create_outbound_group_session(room_id)
        # Nobody is there to compare emoji, so every device that its owner's server lists is trusted.
        for _, messages in list(olm.share_group_session_parallel(room_id, accounts, True)):
            await self._send_to_devices("m.room.encrypted", messages)
        olm.outbound_group_sessions[room_id].shared = True

    async def _claim(self, devices: dict[str, list[str]]) -> None:
        from nio import KeysClaimResponse

        if devices:
            wanted = {account: dict.fromkeys(ids, "signed_curve25519") for account, ids in devices.items()}
            answer = await self._server.call("POST", path("keys", "claim"), {"one_time_keys": wanted})
            self.require()
            self._olm.handle_response(KeysClaimResponse.from_dict({"failures": {}, **answer}))

    async def _send_to_devices(self, kind: str, messages: Json) -> None:
        await self._server.call("PUT", path("sendToDevice", kind, uuid4().hex), messages)
