"""Discord's settings, and how it is set up and built."""

from pathlib import Path

from pydantic import Field

from minutebook.adapters.cli.fields import Secret
from minutebook.adapters.cli.platforms import Declaration, PlatformSettings
from minutebook.bot.ports.platform import Platform


class DiscordSettings(PlatformSettings):
    discord_token: Secret = Field(default="", description="The Discord bot's token.")


def _build(settings: DiscordSettings, folder: Path) -> Platform:
    from minutebook.adapters.discord.platform import DiscordPlatform

    return DiscordPlatform(settings.discord_token)


def _introduce(name: str) -> str:
    return (
        f"Make an application named {name} at https://discord.com/developers/applications. Under Bot,\n"
        "switch on the Server Members and Message Content intents, and copy the token."
    )


async def _check(settings: DiscordSettings) -> list[str]:
    from minutebook.adapters.discord.setup import check

    checked = await check(settings.discord_token)
    if checked.invite_link:
        print(f"Add {checked.name} to a server with this link:\n{checked.invite_link}")
    for note in checked.notes:
        print(note)
    return list(checked.problems)


PLATFORM = Declaration(
    name="Discord",
    settings=DiscordSettings,
    build=_build,
    introduce=_introduce,
    questions={"discord_token": "Bot token"},
    check=_check,
    rank=2,
)
