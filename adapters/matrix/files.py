"""Downloading an attachment from the bot's own homeserver, and nowhere else."""

import json
import re

from minutebook.adapters.downloads import read_past, require_within
from minutebook.adapters.matrix.homeserver import Declined, Homeserver, Json, Misdirected, path
from minutebook.adapters.matrix.messages import mapping, string
from minutebook.bot.events import Attachment
from minutebook.bot.ports.platform import Rejected

_ADDRESS = re.compile(r"mxc://([\w\[][\w.:\[\]-]*)/([\w-]+)", re.ASCII)
_NO_FILE = "The Matrix homeserver did not give the file. Check that /_matrix/client/v1/media reaches it."


async def download(server: Homeserver, attachment: Attachment, max_bytes: int) -> bytes:
    source = json.loads(attachment.source)
    address = _ADDRESS.fullmatch(string(source, "url"))
    if not address:
        raise Rejected("The attachment has no Matrix content address.")
    try:
        async with server.request("GET", path("media", "download", *address.groups(), version="v1")) as file:
            # Homeservers name a disposition for all that they serve, and a proxy's sign-in page does not.
            if file.content_type == "text/html" and "Content-Disposition" not in file.headers:
                raise Rejected(_NO_FILE)
            data = await read_past(file, max_bytes)
    except (Declined, Misdirected):
        raise Rejected(_NO_FILE) from None
    require_within(len(data), max_bytes)
    return _decrypt(data, source) if "key" in source else data


def _decrypt(data: bytes, source: Json) -> bytes:
    from nio import EncryptionError
    from nio.crypto import decrypt_attachment

    key, digest = string(mapping(source, "key"), "k"), string(mapping(source, "hashes"), "sha256")
    try:
        return bytes(decrypt_attachment(data, key, digest, string(source, "iv")))
    except (EncryptionError, ValueError):
        raise Rejected("The attachment does not match the key that came with it.") from None
