"""Downloading what people attach, and attaching the bot's own."""

import aiohttp
from yarl import URL

from minutebook.adapters.downloads import read_past, require_within
from minutebook.adapters.slack.web import Declined, Web, proxy, unreachable
from minutebook.bot.events import Attachment
from minutebook.bot.ports.platform import CannotAttach, File, Place, Rejected, Unavailable

_REDIRECTS, _MOST_REDIRECTS = (301, 302, 303, 307, 308), 5
_SIGN_IN = (
    "Slack would not hand over a file. The app probably lacks the files:read scope: "
    "update it from manifest.yml and reinstall it."
)
_UPLOADS_OFF = "This workspace does not let me upload this file. A Slack admin can allow it."
_CANNOT_ATTACH = {
    "missing_scope": "I may not attach files here yet. Whoever runs me can update the Slack app: "
    "`minutebook doctor` says how.",
    "file_upload_size_restricted": "The file is larger than this workspace allows. A Slack admin can raise the limit.",
    "storage_limit_reached": "This workspace has no room for more files. A Slack admin can make some.",
    "file_uploads_disabled": _UPLOADS_OFF,
    "file_uploads_except_images_disabled": _UPLOADS_OFF,
    "file_type_not_allowed": _UPLOADS_OFF,
    "slack_connect_file_upload_sharing_blocked": _UPLOADS_OFF,
}


async def upload(web: Web, place: Place, file: File) -> None:
    """Nobody sees the file until the last call, so a failure before it leaves nothing behind."""
    try:
        # This method takes no JSON.
        slot = await web.read("files.getUploadURLExternal", filename=file.name, length=len(file.content))
        await _send(web, slot["upload_url"], file.content)
        files = [{"id": slot["file_id"], "title": file.name}]
        await web.write("files.completeUploadExternal", files=files, channel_id=place.channel, thread_ts=place.thread)
    except Declined as error:
        if error.code in _CANNOT_ATTACH:
            raise CannotAttach(_CANNOT_ATTACH[error.code]) from None
        raise


async def _send(web: Web, address: str, content: bytes) -> None:
    if not web.trusts(address):
        raise Rejected("The address for an upload is not Slack's. Check SLACK_API_URL.")
    try:
        async with web.session.post(address, data=content, proxy=proxy(address), allow_redirects=False) as answer:
            if answer.status != 200:
                raise Unavailable(f"Slack's file server failed (HTTP {answer.status}).", unsure=False)
    except (aiohttp.ClientError, OSError) as error:
        raise Unavailable(str(unreachable("an upload", error)), unsure=False) from None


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
