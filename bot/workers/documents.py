"""Reading a document off the event loop. One that could take any time or memory gets a process with a cap on both."""

import asyncio
import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import asdict
from datetime import date
from typing import Any

from minutebook.bot.formats.documents import causes
from minutebook.bot.formats.documents.passages import Document, Passage, Shape, Unreadable
from minutebook.bot.formats.documents.reading import is_packed, parse_document
from minutebook.bot.options import Options

_SECONDS = 60
_MEMORY_BYTES = 768 * 2**20
# Text up to this size is read sooner than a process starts.
_SMALL_BYTES = 200_000
# Two at once, however many people send files.
_READERS = ThreadPoolExecutor(2, "documents")


async def read_document(name: str, data: bytes, options: Options | None = None) -> Document:
    """Raises `Unreadable`."""
    options = options or Options()
    if len(data) > options.document_bytes:
        raise Unreadable(causes.too_large(options.document_bytes))
    if len(data) <= _SMALL_BYTES and not is_packed(data):
        return await asyncio.to_thread(parse_document, name, data, options.document_characters)
    return await asyncio.wrap_future(_READERS.submit(_read_apart, name, data, options.document_characters))


def _read_apart(name: str, data: bytes, characters: int) -> Document:
    # The child needs none of the bot's tokens.
    environment = {key: value for key, value in os.environ.items() if key in ("SYSTEMROOT", "LD_LIBRARY_PATH")}
    try:
        child = subprocess.run(
            [sys.executable, "-P", "-m", __name__],
            input=json.dumps([name, characters, _MEMORY_BYTES]).encode() + b"\n" + data,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=environment | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
            timeout=_SECONDS,
            check=True,
        )
    except subprocess.SubprocessError as error:
        raise Unreadable(causes.TOO_HARD) from error
    found = json.loads(child.stdout)
    if isinstance(found, str):
        raise Unreadable(found)
    passages = (
        Passage(**each | {"headings": tuple(each["headings"]), "day": _day(each), "shape": Shape(each["shape"])})
        for each in found["passages"]
    )
    return Document(name, tuple(passages), _day(found), found["warning"])


def _day(fields: dict[str, Any]) -> date | None:
    return date.fromisoformat(fields["day"]) if fields["day"] else None


def _child() -> None:
    name, characters, memory = json.loads(sys.stdin.buffer.readline())
    # Windows has no such limits, and macOS refuses the second. The one on time ends a child whose parent was killed.
    with suppress(ImportError, ValueError, OSError):
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_CPU, (_SECONDS, _SECONDS))
        resource.setrlimit(resource.RLIMIT_AS, (memory, memory))
    try:
        print(json.dumps(asdict(parse_document(name, sys.stdin.buffer.read(), characters)), default=str))
    except Unreadable as error:
        print(json.dumps(str(error)))


if __name__ == "__main__":
    _child()
