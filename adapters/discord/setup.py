"""What `minutebook init` and `minutebook doctor` need to know about a Discord application."""

from collections.abc import AsyncIterator
from dataclasses import dataclass

from discord import ApplicationFlags, Permissions
from discord.utils import oauth_url

from minutebook.adapters.discord.permissions import ATTACH, NEEDED, VIEW, Guild, User, missing, union
from minutebook.adapters.discord.rest import Json, Rest
from minutebook.bot.ports.platform import PlatformError

PORTAL = "https://discord.com/developers/applications"
# An intent shows as one flag for a verified application, and as another for the rest.
_INTENTS = {
    "Message Content Intent": ApplicationFlags(gateway_message_content=True, gateway_message_content_limited=True),
    "Server Members Intent": ApplicationFlags(gateway_guild_members=True, gateway_guild_members_limited=True),
}
_TEXT_CHANNEL = 0


@dataclass(frozen=True, slots=True)
class Checked:
    # The bot's name and the link that adds it to a server. Both are empty if the token does not work.
    name: str = ""
    invite_link: str = ""
    # Each names a cause and its remedy.
    problems: tuple[str, ...] = ()
    # What may well be meant, such as a channel that the bot can read but not write in.
    notes: tuple[str, ...] = ()


def invite_link(application: str) -> str:
    permissions = Permissions(union(NEEDED.values()) | ATTACH)
    return oauth_url(application, permissions=permissions, scopes=("bot", "applications.commands"))


def intent_problems(application: Json) -> list[str]:
    return [
        f"Discord's {name} is off. Switch it on under Privileged Gateway Intents at {PORTAL}/{application['id']}/bot."
        for name, flags in _INTENTS.items()
        if not application.get("flags", 0) & flags.value
    ]


async def check(token: str) -> Checked:
    """Try a token, its intents and its permissions in each server. Never raises, and changes nothing."""
    rest = Rest(token)
    try:
        user, application = await rest.sign_in()
    except PlatformError as error:
        return Checked(problems=(str(error),))
    link = invite_link(application["id"])
    problems, notes = intent_problems(application), []
    if application.get("interactions_endpoint_url"):
        problems.append(
            "Discord sends slash commands and buttons to another server. Clear Interactions Endpoint URL "
            f"at {PORTAL}/{application['id']}/information."
        )
    try:
        guilds = [guild["id"] async for guild in rest.pages("/users/@me/guilds", 200)]
        if not guilds:
            notes.append(f"The bot is in no Discord server yet. Add it with {link}")
        for guild_id in guilds:
            guild = Guild(await rest.call("GET", "/guilds/{guild_id}", guild_id=guild_id))
            member = await rest.call("GET", "/guilds/{guild_id}/members/{user}", guild_id=guild_id, user=user["id"])
            bot = User.read(user, member)
            if lacking := missing(guild.permissions(bot)):
                problems.append(
                    f"In {guild.name}, the bot lacks {', '.join(lacking)}. Grant that to its role under "
                    f"Server Settings > Roles, or add it again with {link}"
                )
            else:
                notes += [note async for note in _channel_notes(rest, guild, bot)]
            if not guild.permissions(bot) & ATTACH:
                notes.append(
                    f"In {guild.name}, the bot lacks Attach Files, so `report` cannot attach the report. "
                    "Grant that to its role under Server Settings > Roles."
                )
    except PlatformError as error:
        problems.append(str(error))
    finally:
        await rest.close()
    return Checked(user["username"], link, tuple(problems), tuple(notes))


async def _channel_notes(rest: Rest, guild: Guild, bot: User) -> AsyncIterator[str]:
    channels = await rest.call("GET", "/guilds/{guild_id}/channels", guild_id=guild.id)
    for channel in channels:
        held = guild.permissions(bot, channel.get("permission_overwrites", ()))
        if channel["type"] == _TEXT_CHANNEL and held & VIEW and (lacking := missing(held)):
            yield (
                f"In #{channel['name']} of {guild.name}, the bot lacks {', '.join(lacking)}. To use it "
                "there, allow that under Edit Channel > Permissions."
            )
