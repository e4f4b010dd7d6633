"""A feature's posts whose reactions mean something, and so must be read again after a gap."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime

from minutebook.bot import hooks
from minutebook.storage.records.places import Channel
from minutebook.storage.tx import Tx

# By an account's platform id and an emoji: whether it was last heard to be there, and when.
Heard = Mapping[tuple[str, str], tuple[bool, datetime]]


@dataclass(frozen=True, slots=True)
class Watched:
    key: str
    thread: str | None
    emojis: Sequence[str]
    heard: Heard


def watched_in(tx: Tx, channel: Channel) -> list[Watched]:
    return [each for hook in hooks.watches for each in hook(tx, channel)]
