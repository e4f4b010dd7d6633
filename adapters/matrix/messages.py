"""What a Matrix message says. Any client can send any JSON, so no field's type is taken on trust."""

import json
import re
from collections import Counter
from collections.abc import Container
from dataclasses import dataclass
from datetime import UTC, datetime
from html import unescape
from typing import Any
from urllib.parse import unquote

from minutebook.adapters.addressing import opens
from minutebook.adapters.matrix.homeserver import Json
from minutebook.adapters.matrix.render import USER_ID
from minutebook.adapters.matrix.room import Room
from minutebook.adapters.reactions import known
from minutebook.bot.events import Attachment, Mention
from minutebook.bot.formats.quotations import with_quotation

COMMAND_PREFIX = "!"
_COMMAND = re.compile(rf"{COMMAND_PREFIX}([a-z]+(?=[\s:：]|$)|[\u4e00-\u9fff]+)", re.IGNORECASE)
_FILE_TYPES = ("m.file", "m.image", "m.audio", "m.video")
_TEXT_TYPES = ("m.text", "m.notice", "m.emote")
_UNSTABLE_POLL = "org.matrix.msc3381.poll.start"
# The events that show in a room as something said.
SPOKEN = ("m.room.message", "m.sticker", "m.poll.start", _UNSTABLE_POLL)
# Few clients mark a forward. The others send a copy, which looks the same as typing.
_FORWARDED = ("m.forwarded", "com.famedly.app.forwarded")
_TARGET = r"https://matrix\.to/#/((?:@|%40)[^\s\"'<>()?/]{1,765})"
_PILL = re.compile(rf"<a\s[^<>]{{0,200}}?href=[\"']{_TARGET}[^<>]{{0,200}}>([^<>]{{1,300}})</a>")
_MARKDOWN_PILL = re.compile(rf"\[[^\[\]\n]{{1,300}}\]\({_TARGET}\)")
_QUOTED = re.compile(r"> (?:\* )?<@.*\n(?:>.*\n)*\n?")
_MOST_MENTIONS = 100
# Other servers stamp their own events, and one far in the future would move the catch-up cursor there.
_CLOCK_SKEW_SECONDS = 60


def mapping(value: Any, *names: str) -> Json:
    """The object at a path, or an empty one."""
    for name in names:
        value = value.get(name) if isinstance(value, dict) else None
    return value if isinstance(value, dict) else {}


def string(source: Json, name: str) -> str:
    value = source.get(name)
    return value.encode(errors="replace").decode() if isinstance(value, str) else ""


def sent_at(event: Json) -> datetime:
    latest = datetime.now(UTC).timestamp() + _CLOCK_SKEW_SECONDS
    return datetime.fromtimestamp(min(max(event["origin_server_ts"], 0) / 1000, latest), UTC)


def relation(event: Json) -> Json:
    return mapping(event, "content", "m.relates_to")


def related(event: Json, kind: str) -> str | None:
    """The event that this one is in the thread of, replaces or annotates."""
    found = relation(event)
    return string(found, "event_id") or None if found.get("rel_type") == kind else None


def replied_to(event: Json) -> str | None:
    """The message that the sender chose to reply to. In a thread, clients also fake one for old readers."""
    found = relation(event)
    faked = found.get("is_falling_back") and related(event, "m.thread")
    return None if faked else string(mapping(found, "m.in_reply_to"), "event_id") or None


def emoji_of(event: Json) -> str | None:
    is_reaction = event["type"] == "m.reaction" and related(event, "m.annotation")
    return known(string(relation(event), "key")) if is_reaction else None


@dataclass(frozen=True, slots=True)
class Words:
    text: str
    addressed: bool
    mentions: tuple[Mention, ...]
    attachments: tuple[Attachment, ...]
    caption: str | None = None


def read(content: Json, room: Room, commands: Container[str]) -> Words | None:
    """A message's content as a reader sees it, or None if it shows nothing."""
    kind, body = content.get("msgtype"), string(content, "body")
    attachments: tuple[Attachment, ...] = ()
    if kind in _FILE_TYPES:
        attachments = (_attachment(content),)
        # The body is a caption only where the file's name stands apart from it.
        body = "" if body == attachments[0].name else body
    elif kind not in _TEXT_TYPES:
        shown = _untyped(content)
        return Words(with_quotation("", shown), False, (), (), caption="") if shown else None
    if any(mark in content for mark in _FORWARDED):
        return Words(with_quotation("", body), False, (), attachments, caption="")
    if "m.in_reply_to" in mapping(content, "m.relates_to") and (quoted := _QUOTED.match(body)):
        body = body[quoted.end() :]

    listed = mapping(content, "m.mentions").get("user_ids")
    notified = [name for name in listed if isinstance(name, str)] if isinstance(listed, list) else []
    text, named = _name_mentions(body, string(content, "formatted_body"), notified, room)
    text, called = _drop_address(text.strip(), room, mentioned=room.bot in (*named, *notified))
    command = _COMMAND.match(text)
    if command and command[1].lower() in commands:
        text, called = text.removeprefix(COMMAND_PREFIX), True
    mentions = tuple(Mention(f"@{room.name_of(account)}", account) for account in named if account != room.bot)
    return Words(text, called, mentions, attachments)


def _untyped(content: Json) -> str:
    """A poll, a sticker or a place. For a kind that it does not know, a client shows the body."""
    kind, body = string(content, "msgtype"), string(content, "body")
    if poll := mapping(content, "m.poll") or mapping(content, _UNSTABLE_POLL):
        answers = poll["answers"] if isinstance(poll.get("answers"), list) else []
        choices = (f"- {text}" for answer in answers if (text := _text_block(mapping(answer))))
        return "\n".join([f"Poll: {_text_block(mapping(poll, 'question'))}", *choices])
    if not kind:
        return f"[sticker: {body}]" if body and ("url" in content or "file" in content) else ""
    if kind == "m.location" and (place := string(content, "geo_uri")) not in body:
        return f"{body} ({place})"
    return "" if kind.startswith("m.key.") else body


def _text_block(block: Json) -> str:
    forms = map(mapping, block["m.text"]) if isinstance(block.get("m.text"), list) else ()
    plain = (string(form, "body") for form in forms if form.get("mimetype", "text/plain") == "text/plain")
    return next(plain, "") or string(block, "org.matrix.msc1767.text") or string(block, "body")


def _attachment(content: Json) -> Attachment:
    info = mapping(content, "info")
    size = info.get("size")
    return Attachment(
        name=string(content, "filename") or string(content, "body") or "file",
        source=json.dumps(mapping(content, "file") or {"url": string(content, "url")}),
        size=size if isinstance(size, int) and size > 0 else 0,
        media_type=string(info, "mimetype"),
    )


def _name_mentions(body: str, html: str, notified: list[str], room: Room) -> tuple[str, list[str]]:
    """Write each mention as "@Name", and list the accounts.

    A client puts a mention in the body as a bare name, an id or a Markdown link. Only the link in the
    HTML tells a bare name from an ordinary word.
    """
    body = _MARKDOWN_PILL.sub(lambda link: unquote(link[1]), body)
    pills = [
        (unescape(label).strip(), unquote(target))
        for target, label in _PILL.findall(html.rpartition("</mx-reply>")[2])[:_MOST_MENTIONS]
    ]
    pills = [(label, account) for label, account in pills if label and USER_ID.fullmatch(account)]
    bare = Counter(pills)
    spellings = {f"@{room.chosen_name(account)}": account for account in notified[:_MOST_MENTIONS]}
    spellings |= {f"@{label.removeprefix('@')}": account for label, account in pills}
    spellings |= {account: account for account in (room.bot, *spellings.values())}
    choices = sorted({*spellings, *(label for label, _ in pills)}, key=len, reverse=True)
    named: dict[str, None] = {}

    def rename(found: re.Match[str]) -> str:
        pill = next((pill for pill, left in bare.items() if left and pill[0] == found[0]), None)
        if pill:
            bare[pill] -= 1
        account = pill[1] if pill else spellings.get(found[0])
        if account is None:
            return found[0]
        named[account] = None
        return f"@{room.name_of(account)}"

    # Only ASCII letters make a word go on: Chinese and Japanese put no space round a name.
    pattern = rf"(?<![\w/@])(?:{'|'.join(map(re.escape, choices))})(?![.:-]?\w)"
    return re.sub(pattern, rename, body, flags=re.ASCII), list(named)


def _drop_address(text: str, room: Room, *, mentioned: bool) -> tuple[str, bool]:
    """The text without the bot's name at either end, and whether it speaks to the bot."""
    name = room.name_of(room.bot)
    before, named, after = text.partition(f"@{name}")
    if mentioned and named and opens(before, after):
        text = named + after
    # Typed out, with no link, it counts too. A namesake in the room changes `name`, and so stops that.
    start = re.match(rf"(?:@{re.escape(name)}(?![.:-]?\w)[:,，：]?|{re.escape(name)}:(?!\S))\s*", text, re.I | re.A)
    if start:
        return text[start.end() :], True
    return text.removesuffix(f"@{name}").rstrip() if mentioned else text, mentioned
