"""One message of a Slack export, read as a live one is."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from minutebook.adapters.slack.content import content_of
from minutebook.adapters.slack.messages import as_seen, is_from_an_app, is_spoken, moment, thread_of, whole
from minutebook.bot.features.importing.formats.history import PastMessage
from minutebook.bot.ports.platform import Member
from minutebook.storage.records.places import Role


@dataclass(frozen=True, slots=True)
class Names:
    people: Mapping[str, Member]
    # Only the public ones: a private channel's name is not for every reader.
    channels: Mapping[str, str]

    def of(self, target: str) -> str | None:
        if target.startswith("#"):
            return self.channels.get(target[1:])
        return self.people[target[1:]].name if target.startswith("@") and target[1:] in self.people else None


def read_message(message: dict[str, Any], names: Names, left_out: Counter[str] | None = None) -> PastMessage | None:
    """None for a notice such as a join, for an earlier wording of a message, and for anything malformed.

    `left_out` counts those, and the parts of a message that are not read.
    """
    left_out = Counter() if left_out is None else left_out
    try:
        if message.get("hidden") or not is_spoken(message):
            left_out["Slack notice" if message.get("subtype") or message.get("hidden") else "malformed message"] += 1
            return None
        at, member = moment(str(message["ts"])), names.people.get(message.get("user") or "")
        from_bot = is_from_an_app(message) and (member is None or member.role is Role.BOT)
        content = content_of(message)
        files = (f"[file: {file.get('title') or file.get('name') or 'unnamed'}]" for file in content.files)
        shown = "\n".join([as_seen(content.shown, names.of), *files]).strip()
        text = whole(as_seen(content.words, names.of), shown, from_bot=from_bot)
        profile = message.get("bot_profile") or message.get("user_profile") or {}
        author = profile.get("display_name") or profile.get("name") or message.get("username")
        author = member.name if member and not from_bot else author
        sender, thread = None if from_bot else str(message["user"]), thread_of(message)
    except (ArithmeticError, AttributeError, KeyError, RecursionError, TypeError, ValueError):
        left_out["malformed message"] += 1
        return None
    left_out.update({"attached file": len(content.files), "picture or other wordless block": len(content.unread)})
    return PastMessage(str(message["ts"]), thread and str(thread), sender, str(author or ""), text, at)
