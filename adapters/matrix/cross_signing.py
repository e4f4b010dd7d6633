"""Cross-signing the bot's device. Clients withhold room keys from one that is not, and hide what it says.

The bot gives an account its first cross-signing keys. It never replaces any: that would warn everyone who knows
the account, and undo the signatures of its other devices.
"""

import json
import os
import secrets
from dataclasses import dataclass
from pathlib import Path
from tempfile import NamedTemporaryFile
from urllib.parse import quote

from minutebook.adapters.matrix import secret_storage, signing
from minutebook.adapters.matrix.homeserver import Declined, Homeserver, Json, Unconfirmed, path
from minutebook.adapters.matrix.messages import mapping
from minutebook.bot.ports.platform import Rejected

_USES = ("master", "self_signing", "user_signing")
_SEED_BYTES = 32
_UNSIGNED = "The bot's Matrix device is not cross-signed, so clients may keep encrypted messages from it."
_REMEDY = (
    "Sign in to the bot's account in Element, set up recovery (reset the identity if its recovery key is lost), "
    "put the recovery key in MATRIX_RECOVERY_KEY, and restart the bot."
)


@dataclass(frozen=True, slots=True)
class Published:
    """What the server lists. Each is empty if there is none."""

    device: Json
    master: str
    self_signing: str


class CrossSigning:
    def __init__(self, server: Homeserver, folder: Path, recovery_key: str = "") -> None:
        self._server = server
        self._recovery_key = recovery_key
        # By account, not by device, so that a new token keeps the identity.
        name = quote(server.user, safe="")
        self._file = folder / f"{name}.signing"
        self._refusal = folder / f"{name}.refused"

    async def published(self) -> Published:
        user = self._server.user
        answer = await self._server.call("POST", path("keys", "query"), {"device_keys": {user: []}})
        master, self_signing = (
            next(iter(mapping(answer, kind, user, "keys").values()), "")
            for kind in ("master_keys", "self_signing_keys")
        )
        return Published(mapping(answer, "device_keys", user, self._server.device), master, self_signing)

    async def problem(self, published: Published) -> str | None:
        """Why the device is not signed, and will not be at the bot's next start. This changes nothing."""
        if signing.is_signed(published.device, self._server.user, published.self_signing):
            return None
        try:
            if published.master:
                await self._self_signing_seed(published)
            elif self._refusal.exists():
                raise Rejected(self._refusal.read_text(encoding="utf-8"))
            else:
                self._saved()
        except (Rejected, OSError) as error:
            return f"{_UNSIGNED} {error}"
        return None

    async def sign(self, identity: str) -> None:
        """Sign the device that has this Ed25519 key. `Rejected` has the remedy."""
        user, device, published = self._server.user, self._server.device, await self.published()
        if signing.is_signed(published.device, user, published.self_signing):
            return
        try:
            # Or a server could have keys of its own choosing signed.
            if not signing.is_signed(published.device, user, identity, device):
                raise Rejected(
                    "The server lists other keys for the bot's device. Log the bot in again and set the new token."
                )
            seed = await self._self_signing_seed(published) if published.master else await self._make_identity()
            body = {user: {device: signing.signed(published.device, user, seed)}}
            answer = await self._server.call("POST", path("keys", "signatures", "upload"), body)
            if failure := mapping(answer, "failures", user, device):
                raise Rejected(f"The server refused the signature ({failure.get('errcode')}). Tell its administrator.")
        except (Rejected, OSError) as error:
            raise Rejected(f"{_UNSIGNED} {error}") from None

    async def _self_signing_seed(self, published: Published) -> bytes:
        if self._recovery_key:
            seed = await secret_storage.read(self._server, "m.cross_signing.self_signing", self._recovery_key)
            cause = "MATRIX_RECOVERY_KEY does not open the account's present cross-signing keys."
            if seed and len(seed) == _SEED_BYTES and signing.public(seed) == published.self_signing:
                return seed
        else:
            cause = "The account has cross-signing keys that the bot does not hold."
        if (saved := self._saved()) and signing.public(saved["self_signing"]) == published.self_signing:
            return saved["self_signing"]
        raise Rejected(f"{cause} {_REMEDY}")

    async def _make_identity(self) -> bytes:
        # Saved first: published keys whose secret halves are lost can only be replaced by hand.
        user, seeds, body = self._server.user, self._saved() or self._save_new(), {}
        for use, seed in seeds.items():
            public = signing.public(seed)
            key: Json = {"user_id": user, "usage": [use], "keys": {f"ed25519:{public}": public}}
            body[f"{use}_key"] = key if use == "master" else signing.signed(key, user, seeds["master"])
        try:
            await self._server.call("POST", path("keys", "device_signing", "upload"), body)
        except Declined as error:
            if isinstance(error, Unconfirmed):
                cause = f"The server wants a sign-in by hand (interactive authentication) for new keys. {_REMEDY}"
            else:
                cause = f"The server refused its cross-signing keys ({error.code}). {_REMEDY}"
            # For `doctor`, which could only find out by publishing keys itself.
            self._refusal.write_text(cause, encoding="utf-8")
            raise Rejected(cause) from None
        self._refusal.unlink(missing_ok=True)
        return seeds["self_signing"]

    def _saved(self) -> dict[str, bytes]:
        try:
            saved = json.loads(self._file.read_bytes())
            seeds = {use: bytes.fromhex(saved[use]) for use in _USES}
            if all(len(seed) == _SEED_BYTES for seed in seeds.values()):
                return seeds
        except FileNotFoundError:
            return {}
        except (KeyError, TypeError, ValueError):
            pass
        raise Rejected(f"{self._file} is damaged. Restore it from a copy, or move it away, and restart the bot.")

    def _save_new(self) -> dict[str, bytes]:
        seeds = {use: secrets.token_bytes(_SEED_BYTES) for use in _USES}
        # Such a file is readable by its owner alone.
        with NamedTemporaryFile("w", dir=self._file.parent, encoding="utf-8", delete=False) as file:
            json.dump({use: seed.hex() for use, seed in seeds.items()}, file)
            file.flush()
            os.fsync(file.fileno())
        Path(file.name).replace(self._file)
        return seeds
