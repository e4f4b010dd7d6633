"""Each command is declared once, here or in a feature. Help and the platforms' menus come from that."""

from functools import cache

from minutebook.bot import hooks
from minutebook.bot.commands.declare import Declared


@cache
def declared() -> tuple[Declared, ...]:
    hooks.load()
    return tuple(sorted(hooks.COMMANDS.values(), key=lambda command: command.name))
