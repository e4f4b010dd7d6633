"""Files, to and from the bot's own homeserver, and nowhere else."""

import json
import re
from urllib.parse import urlencode

from minutebook.adapters.downloads import read_past, require_within
from minutebook.adapters.matrix.homeserver import Declined, Homeserver, Json, Misdirected, path
from minutebook.adapters.matrix.messages import mapping, string
from minutebook.bot.events import Attachment
from minutebook.bot.ports.platform import CannotAttach, File, Rejected

_ADDRESS = re.compile(r"mxc://([\w\[][\w.:\[\]-]*)/([\w-]+)", re.ASCII)
_NO_FILE = "The Matrix homeserver did not give the file. Check that /_matrix/client/v1/media reaches it."
_UPLOAD = "/_matrix/media/v3/upload"
_UPLOAD_SECONDS = 120
_TOO_LARGE = "The file is larger than my Matrix homeserver takes. Its administrator can raise the limit on uploads."
_REFUSED = "My Matrix homeserver refused the file. Its administrator can allow my account to upload."


async def upload(server: Homeserver, file: File, *, encrypted: bool) -> Json:
    """The content of a message that holds the file. Of an encrypted one, the server learns only the size."""
    content: Json = {
        "msgtype": "m.file",
        "body": file.name,
        "filename": file.name,
        "info": {"mimetype": file.media_type, "size": len(file.content)},
        "m.mentions": {},
    }
    if not encrypted:
        target = f"{_UPLOAD}?{urlencode({'filename': file.name})}"
        return content | {"url": await _store(server, target, file.content, file.media_type)}
    from nio.crypto import encrypt_attachment

    sealed, key = encrypt_attachment(file.content)
    return content | {"file": {"url": await _store(server, _UPLOAD, sealed, "application/octet-stream"), **key}}


async def _store(server: Homeserver, target: str, data: bytes, media_type: str) -> str:
    try:
        async with server.request("POST", target, data, _UPLOAD_SECONDS, media_type) as answer:
            return str(json.loads(await answer.read())["content_uri"])
    except Declined as declined:
        raise CannotAttach(_TOO_LARGE if declined.status == 413 else _REFUSED) from None
    except (ValueError, KeyError, TypeError):
        raise Misdirected from None


async def download(server: Homeserver, attachment: Attachment, max_bytes: int) -> bytes:
    source = json.loads(attachment.source)
    address = _ADDRESS.fullmatch(string(source, "url"))
    if not address:
        raise Rejected("The attachment is not stored on Matrix. Upload the file itself.")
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
        raise Rejected("The attachment cannot be decrypted with the key that came with it. Upload it again.") from None
