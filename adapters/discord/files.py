"""Downloading what people attach. An address expires, so the message is read again for a fresh one."""

import aiohttp

from minutebook.adapters.discord.reader import files_of
from minutebook.adapters.discord.rest import Json, Rest
from minutebook.adapters.downloads import read_past, require_within
from minutebook.bot.events import Attachment
from minutebook.bot.ports.platform import Rejected, Unavailable


async def download(rest: Rest, attachment: Attachment, max_bytes: int) -> bytes:
    require_within(attachment.size, max_bytes)
    room, message_id, file_id = attachment.source.split("/")
    message = await rest.message(room, message_id)
    file = next((file for file in files_of(message or {}) if file["id"] == file_id), None)
    if file is None:
        raise Rejected("The file was deleted, or the bot lacks Read Message History in its channel.")
    return await _fetch(file, max_bytes)


async def _fetch(file: Json, max_bytes: int) -> bytes:
    try:
        # The address is signed. A session of its own keeps the token away from the file server.
        async with (
            aiohttp.ClientSession(timeout=aiohttp.ClientTimeout(total=60)) as session,
            session.get(file["url"], allow_redirects=False) as response,
        ):
            if response.status == 429 or response.status >= 500:
                raise Unavailable(f"Discord's file server answered with status {response.status}.")
            body = await read_past(response, max_bytes)
    except (aiohttp.ClientError, OSError) as error:
        raise Unavailable(f"Discord's file server could not be reached ({type(error).__name__}).") from None
    page = response.content_type == "text/html" and not file.get("content_type", "").startswith("text/html")
    if response.status == 200 and not page:
        require_within(len(body), max_bytes)
    if response.status != 200 or page or len(body) != file["size"]:
        raise Rejected(
            "Discord's file server sent something other than the file. Check that the bot has Read Message "
            "History in the channel, and that no proxy asks for a sign-in at cdn.discordapp.com."
        )
    return body
