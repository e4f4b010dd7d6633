"""Downloading what people attach."""

import aiohttp
from yarl import URL

from minutebook.adapters.downloads import read_past, require_within
from minutebook.adapters.slack.web import Web, proxy, unreachable
from minutebook.bot.events import Attachment
from minutebook.bot.ports.platform import Rejected, Unavailable

_REDIRECTS, _MOST_REDIRECTS = (301, 302, 303, 307, 308), 5
_SIGN_IN = (
    "Slack would not hand over a file. The app probably lacks the files:read scope: "
    "update it from manifest.yml and reinstall it."
)


async def download(web: Web, attachment: Attachment, max_bytes: int) -> bytes:
    require_within(attachment.size, max_bytes)
    if not web.trusts(attachment.source):
        raise Rejected("The file is not kept in Slack, or is hidden from apps. Upload it instead.")
    try:
        answer, content = await _fetch(web, attachment.source, max_bytes)
    except (aiohttp.ClientError, OSError) as error:
        raise unreachable("a download", error) from None
    # A sign-in page comes with status 200. Only its size tells it from a web page that someone attached.
    if answer.content_type == "text/html" and len(content) != attachment.size:
        raise Rejected(_SIGN_IN)
    require_within(len(content), max_bytes)
    return content


async def _fetch(web: Web, address: str, max_bytes: int) -> tuple[aiohttp.ClientResponse, bytes]:
    """aiohttp drops the token at any other host, but Enterprise Grid redirects to one of Slack's that needs it."""
    trusted = True
    for _ in range(_MOST_REDIRECTS + 1):
        trusted = trusted and web.trusts(address)
        headers = {"Authorization": f"Bearer {web.bot_token}"} if trusted else {}
        async with web.session.get(address, headers=headers, proxy=proxy(address), allow_redirects=False) as answer:
            if answer.status not in _REDIRECTS:
                _check_status(answer.status)
                return answer, await read_past(answer, max_bytes)
            try:
                target = answer.url.join(URL(answer.headers["Location"])).with_user(None)
            except (KeyError, ValueError):
                break
            if target.scheme not in ("https", answer.url.scheme):
                break
            address = str(target)
    raise Rejected("Slack's redirects do not lead to the file. Upload it again.")


def _check_status(status: int) -> None:
    if status == 429 or status >= 500:
        raise Unavailable(f"Slack's file server failed (HTTP {status}).", unsure=False)
    if status in (401, 403):
        raise Rejected(_SIGN_IN)
    if status != 200:
        raise Rejected(f"Slack no longer has the file (HTTP {status}).")
