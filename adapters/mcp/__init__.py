"""The pack and the work, as tools for a coding agent. Only `server` and `bridge` need the `mcp` package."""

from importlib.util import find_spec

from minutebook.adapters.cli.extras import needs_extra

PATH = "/mcp"
# Variables for `minutebook mcp` alone. They are not settings of the bot.
URL, TOKEN = "MINUTEBOOK_MCP_URL", "MINUTEBOOK_MCP_TOKEN"
NOT_INSTALLED = needs_extra("MCP", "mcp")
BAD_TOKEN = "The token is missing, unknown or revoked. For a new one, say `token mcp` to the bot in a direct message."


def installed() -> bool:
    return find_spec("mcp") is not None
