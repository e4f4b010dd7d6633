"""Reading an attachment from a platform's file server. Its declared size is only what the sender claims."""

from aiohttp import ClientResponse

from minutebook.bot.ports.platform import TooLarge


def require_within(size: int, max_bytes: int) -> None:
    if size > max_bytes:
        raise TooLarge(max_bytes)


async def read_past(response: ClientResponse, max_bytes: int) -> bytes:
    """The whole body, or just enough of it to show that it is too large."""
    body = bytearray()
    while len(body) <= max_bytes and (chunk := await response.content.read(max_bytes + 1 - len(body))):
        body += chunk
    return bytes(body)
