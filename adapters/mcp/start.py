"""Choosing between the files and the bot. No `.env` is read: in a checkout, it could send the token anywhere."""

import getpass
import subprocess
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from minutebook.adapters.cli.problem import Problem
from minutebook.adapters.mcp import PATH, TOKEN, URL
from minutebook.adapters.mcp.files import CheckoutDesk
from minutebook.bot.formats import layout
from minutebook.bot.formats.text import clean, one_line
from minutebook.bot.formats.tokens import is_secret
from minutebook.storage.records.tokens import Use

if TYPE_CHECKING:
    from minutebook.adapters.mcp.bridge import Bridge


def bridge_from(environment: Mapping[str, str]) -> "Bridge | None":
    url, secret = (environment.get(name, "").strip() for name in (URL, TOKEN))
    if not (url or secret):
        return None
    if not (url and is_secret(secret, Use.MCP)):
        raise Problem(
            f"To reach the bot, set both {URL} and {TOKEN} to what `token mcp` gives you in a direct message. "
            "To work on the files, unset both."
        )
    from minutebook.adapters.daemon.dialling import check_server
    from minutebook.adapters.mcp.bridge import Bridge

    return Bridge(check_server(url).removesuffix(PATH) + PATH, secret)


def clone_around(folder: Path, project: str | None, person: str | None) -> CheckoutDesk:
    folder = folder.resolve()
    root = next((p for p in (folder, *folder.parents) if (p / layout.ROOT).is_dir() or (p / ".git").exists()), folder)
    slugs = layout.slugs(path.relative_to(root).as_posix() for path in root.glob(layout.pack_path("*")))
    if not slugs:
        raise Problem(
            f"There is no {layout.pack_path('<project>')} in {root}. Start in a clone of the team's repository, "
            f"or name one with --folder. To reach a running bot, set {URL} and {TOKEN}."
        )
    fitting = [slug for slug in slugs if project is None or slug.casefold() == project.casefold()]
    if len(fitting) != 1:
        cause = "This clone has several projects." if fitting else f"This clone has no project {project!r}."
        raise Problem(f"{cause} Name one of: {', '.join(slugs)}")
    return CheckoutDesk(root, fitting[0], one_line(clean(person or ""), 80) or _user(root))


def _user(root: Path) -> str:
    with suppress(OSError):
        found = subprocess.run(["git", "config", "user.name"], cwd=root, stdin=subprocess.DEVNULL, capture_output=True)
        if name := one_line(clean(found.stdout.decode(errors="replace")), 80):
            return name
    try:
        return getpass.getuser()
    except (OSError, KeyError):
        raise Problem("I can't tell whose agent this is. Give your name with --name.") from None
