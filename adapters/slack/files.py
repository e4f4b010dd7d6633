"""Downloading what people attach."""

import aiohttp

from minutebook.adapters.downloads import read_past, require_within
from minutebook.adapters.slack.web import Web, proxy, unreachable
from minutebook.bot.events import Attachment
from minutebook.bot.ports.platform import Rejected, Unavailable

_SIGN_IN = (
    "Slack would not hand over a file. The app probably lacks the files:read scope: "
    "update it from manifest.yml and reinstall it."
)


async def download(web: Web, attachment: Attachment, max_bytes: int) -> bytes:
    require_within(attachment.size, max_bytes)
    if not web.trusts(attachment.source):
        raise Rejected("The file is not kept in Slack, or is hidden from apps. Upload it instead.")
    headers = {"Authorization": f"Bearer {web.bot_token}"}
    try:
        async with web.session.get(attachment.source, headers=headers, proxy=proxy(attachment.source)) as answer:
            _check_status(answer.status)
            content = await read_past(answer, max_bytes)
    except (aiohttp.ClientError, OSError) as error:
        raise unreachable("a download", error) from None
    # A sign-in page comes with status 200. Only its size tells it from a web page that someone attached.
    if answer.content_type == "text/html" and len(content) != attachment.size:
        raise Rejected(_SIGN_IN)
    require_within(len(content), max_bytes)
    return content


def _check_status(status: int) -> None:
    if status == 429 or status >= 500:
        raise Unavailable(f"Slack's file server failed (HTTP {status}).", unsure=False)
    if status in (401, 403):
        raise Rejected(_SIGN_IN)
    if status != 200:
        raise Rejected(f"Slack no longer has the file (HTTP {status}).")
