"""Slack's settings, and how it is set up and built."""

from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, Field

from minutebook.adapters.cli.fields import Secret, Url
from minutebook.adapters.cli.platforms import Declaration, PlatformSettings
from minutebook.bot.ports.platform import Platform


def _starting(prefix: str, kind: str) -> AfterValidator:
    def check(value: str) -> str:
        # With rotation on, Slack puts "xoxe." in front.
        if value and not value.removeprefix("xoxe.").startswith(prefix):
            raise ValueError(f"use the {kind}, which starts with {prefix}")
        return value

    return AfterValidator(check)


class SlackSettings(PlatformSettings):
    slack_bot_token: Annotated[Secret, _starting("xoxb-", "Bot User OAuth Token")] = Field(
        default="", description="Slack's Bot User OAuth Token (`xoxb-…`)."
    )
    slack_app_token: Annotated[Secret, _starting("xapp-", "app-level token")] = Field(
        default="", description="Slack's app-level token (`xapp-…`), for Socket Mode."
    )
    slack_signing_secret: Secret = Field(
        default="", description="Slack's Signing Secret, for HTTP mode. Unused if `SLACK_APP_TOKEN` is set."
    )
    slack_api_url: Url = Field(default="https://slack.com/api/", description="Slack's API, for GovSlack or a proxy.")

    @property
    def slack_over_http(self) -> bool:
        return bool(self.slack_bot_token and self.slack_signing_secret and not self.slack_app_token)


def _together(settings: SlackSettings, listening: bool) -> tuple[str, ...]:
    if not settings.slack_over_http:
        return "slack_bot_token", "slack_app_token"
    if not listening:
        raise ValueError(
            "SLACK_BOT_TOKEN is set, but SLACK_APP_TOKEN is not. Set it, for Socket Mode, "
            "or set MINUTEBOOK_LISTEN to take Slack's events over HTTP with SLACK_SIGNING_SECRET."
        )
    return ()


def _build(settings: SlackSettings, folder: Path) -> Platform:
    from minutebook.adapters.slack.platform import SlackPlatform

    return SlackPlatform(
        settings.slack_bot_token, settings.slack_app_token, settings.slack_api_url, over_http=settings.slack_over_http
    )


def _introduce(name: str) -> str:
    from minutebook.adapters.slack.manifest import create_link

    return (
        f"1. Create the app with this link:\n\n{create_link(name)}\n\n"
        "2. Under Install App, install it, and copy the Bot User OAuth Token.\n"
        "3. Under Basic Information > App-Level Tokens, make one with the scope connections:write."
    )


async def _check(settings: SlackSettings) -> list[str]:
    from minutebook.adapters.slack.manifest import check

    tokens = settings.slack_bot_token, settings.slack_app_token
    return list(map(str, await check(*tokens, settings.slack_api_url, over_http=settings.slack_over_http)))


async def _advise(settings: SlackSettings) -> list[str]:
    from minutebook.adapters.slack.manifest import advise

    return await advise(settings.slack_bot_token, settings.slack_api_url)


PLATFORM = Declaration(
    name="Slack",
    settings=SlackSettings,
    together=_together,
    build=_build,
    introduce=_introduce,
    questions={"slack_bot_token": "Bot token (xoxb-...)", "slack_app_token": "App-level token (xapp-...)"},
    check=_check,
    advise=_advise,
    then="type `/invite @{name}` in a Slack channel",
    rank=1,
)
