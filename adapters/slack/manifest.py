"""The Slack app's definition, and a check that an installed app matches it.

`python -m minutebook.adapters.slack.manifest > manifest.yml` writes the file again. Given the listener's public URL,
it writes the definition for HTTP mode.
"""

import json
import re
import sys
import unicodedata
from contextlib import suppress
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote

from minutebook.adapters.slack.access import EVENTS, MAIN_COMMAND, PROPOSE_SHORTCUT, REQUEST_PATH, SCOPES
from minutebook.bot.ports.platform import PlatformError


@dataclass(frozen=True, slots=True)
class Problem:
    setting: str
    # The cause and what to do, in sentences that name the setting.
    remedy: str

    def __str__(self) -> str:
        return self.remedy


def manifest(name: str, public_url: str = "") -> dict[str, Any]:
    """For Socket Mode, or with a URL for HTTP mode."""
    from minutebook.bot.commands import declared

    url = public_url and public_url.rstrip("/") + REQUEST_PATH
    requests = {"request_url": url} if url else {}
    commands = [
        (MAIN_COMMAND, "Run any command; help lists them", "COMMAND"),
        *((f"/{command.name}", command.summary, command.usage) for command in declared() if command.slash),
    ]
    return {
        "display_information": {"name": name, "description": "Keeps the team's decisions straight"},
        "features": {
            "app_home": {
                "home_tab_enabled": True,
                "messages_tab_enabled": True,
                "messages_tab_read_only_enabled": False,
            },
            "bot_user": {"display_name": _handle(name), "always_online": True},
            "shortcuts": [
                {
                    "name": "Propose as a decision",
                    "type": "message",
                    "callback_id": PROPOSE_SHORTCUT,
                    "description": "Put this message up for approval",
                }
            ],
            "slash_commands": [
                {"command": command, "description": summary, "should_escape": True}
                | ({"usage_hint": usage} if usage else {})
                | ({"url": url} if url else {})
                for command, summary, usage in commands
            ],
        },
        "oauth_config": {"scopes": {"bot": list(SCOPES)}},
        "settings": {
            "event_subscriptions": {"bot_events": sorted(EVENTS), **requests},
            "interactivity": {"is_enabled": True, **requests},
            "org_deploy_enabled": False,
            "socket_mode_enabled": not url,
            "token_rotation_enabled": False,
        },
    }


def _handle(name: str) -> str:
    """Slack makes a user name of the bot's display name, and refuses one that it cannot spell in ASCII."""
    letters = unicodedata.normalize("NFKD", name)
    return re.sub(r"[^A-Za-z0-9 ._-]", "", letters).strip() or "minutebook"


def create_link(name: str) -> str:
    """A page of Slack's that creates the app, filled in."""
    definition = json.dumps(manifest(name), separators=(",", ":"))
    return f"https://api.slack.com/apps?new_app=1&manifest_json={quote(definition, safe='')}"


def manifest_file(name: str, public_url: str = "") -> str:
    import yaml

    note = "# Made by `python -m minutebook.adapters.slack.manifest`. docs/slack.md says how to use it.\n"
    return note + yaml.safe_dump(manifest(name, public_url), sort_keys=False, allow_unicode=True, width=110)


async def check(
    bot_token: str, app_token: str, api_url: str | None = None, *, over_http: bool = False
) -> list[Problem]:
    """Try both tokens and the bot's scopes. An empty list means that all is well."""
    from minutebook.adapters.slack.web import BadToken, Web

    web = Web(bot_token, app_token, api_url)
    problems = []
    try:
        for attempt in (web.sign_in,) if over_http else (web.sign_in, web.socket_url):
            try:
                await attempt()
            except BadToken as error:
                problems.append(Problem(error.setting, str(error)))
    except PlatformError as error:
        problems.append(Problem("SLACK_API_URL", str(error)))
    finally:
        await web.close()
    if remedy := web.missing_scopes():
        problems.append(Problem("SLACK_BOT_TOKEN", remedy))
    return problems


async def advise(bot_token: str, api_url: str | None = None) -> list[str]:
    """What the current manifest would add to the installed app."""
    from minutebook.adapters.slack.web import Web

    web = Web(bot_token, "", api_url)
    try:
        with suppress(PlatformError):
            await web.sign_in()
    finally:
        await web.close()
    return web.optional_scopes()


if __name__ == "__main__":
    from minutebook.bot.options import Options

    address = "".join(sys.argv[1:2])
    if address and not address.startswith("https://"):
        sys.exit("Slack sends requests only to a URL that starts with https://.")
    print(manifest_file(Options().name, address), end="")
