"""keeper.json: which channels a project's folder belongs to, so that a bot can tell its own from a namesake."""

import hashlib
import json
from dataclasses import dataclass

from minutebook.bot.formats import layout

_NOTE = "The channels that keep this folder, as hashes. The bot writes this file."


@dataclass(frozen=True, slots=True)
class Keeper:
    # Fingerprints.
    channels: tuple[str, ...]
    # None of them is private.
    public: bool


def keeper_path(slug: str) -> str:
    return f"{layout.folder(slug)}/keeper.json"


def fingerprint(installation: str, channel: str) -> str:
    """It means the same in any database, and does not give away a private channel's name."""
    return hashlib.sha256(f"{installation}/{channel}".encode()).hexdigest()[:16]


def write_keeper(keeper: Keeper) -> str:
    return json.dumps({"note": _NOTE, "public": keeper.public, "channels": keeper.channels}, indent=2) + "\n"


def read_keeper(data: bytes) -> Keeper | None:
    try:
        fields = json.loads(data)
        channels = tuple(each for each in fields["channels"] if isinstance(each, str) and each.isascii())
        return Keeper(channels, fields["public"] is True) if channels else None
    except (ValueError, TypeError, KeyError, RecursionError):
        return None
