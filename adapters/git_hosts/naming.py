"""How the operator names repositories and their tokens. The settings load this, so it imports no HTTP client."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from urllib.parse import urlsplit

from minutebook.bot.formats.text import slug

_KINDS = {"github": "github", "gitlab": "gitlab", "gitea": "gitea", "forgejo": "gitea"}
_SITES = {"github.com": "github", "gitlab.com": "gitlab", "codeberg.org": "gitea", "gitea.com": "gitea"}
_SEGMENT = re.compile(r"(?!\.+$)[\w.-]+", re.ASCII)
_EXAMPLE = "https://github.com/acme/shop"


@dataclass(frozen=True, slots=True)
class Repository:
    kind: str
    # The host's front page, which may be under a path.
    site: str
    name: str

    @property
    def url(self) -> str:
        return f"{self.site}/{self.name}"

    @property
    def key(self) -> str:
        return key_of(self.url)


def key_of(url: str) -> str:
    """The same for every way of writing one address."""
    return re.sub("/+", "/", url.lower().rpartition("://")[2]).rstrip("/").removesuffix(".git").removeprefix("www.")


def entries(text: str) -> list[str]:
    return re.sub(r" ?= ?", "=", " ".join(text.replace(",", " ").split())).split()


def read_repository(text: str) -> Repository:
    """An error never quotes the text, in which someone may have put a token."""
    try:
        parts = urlsplit(text)
        host, port = (parts.hostname or "").removeprefix("www."), parts.port
    except ValueError:
        raise ValueError(f"give the repository's web address, such as {_EXAMPLE}") from None
    prefix, _, scheme = parts.scheme.rpartition("+")
    if scheme not in ("http", "https") or not re.fullmatch(r"[\w-]+(\.[\w-]+)*|[\da-f:]+", host) or port == 0:
        raise ValueError(f"give the repository's web address, such as {_EXAMPLE}")
    if "@" in parts.netloc or parts.query:
        raise ValueError("an address holds a user, a token or a query; put the token in MINUTEBOOK_WATCH_TOKEN")
    known = "github" if host.endswith(".ghe.com") else _SITES.get(host)
    if not (kind := _KINDS.get(prefix) if prefix else known):
        raise ValueError(f"say what {host} runs: put github+, gitlab+, gitea+ or forgejo+ before {scheme}://")
    if known and (kind, scheme) != (known, "https"):
        raise ValueError(f"begin the address with just https://{host}")
    path = parts.path.rstrip("/").removesuffix(".git")
    # GitLab's groups nest, so only a doubled slash can show where a site under a path ends.
    under, _, name = path.rpartition("//")
    if kind == "gitea" and not under and not known:
        under = path.rsplit("/", 2)[0]
        name = path.removeprefix(under)
    segments = name.strip("/").split("/")
    shaped = len(segments) == 2 or (kind == "gitlab" and len(segments) > 2 and "-" not in segments)
    if not shaped or not all(map(_SEGMENT.fullmatch, [*segments, *filter(None, under.split("/"))])):
        raise ValueError(f"an address at {host} must end with the repository's owner and name, as in {_EXAMPLE}")
    return Repository(kind, f"{scheme}://{host if known else parts.netloc.lower()}{under}", "/".join(segments))


def read_watched(text: str) -> dict[Repository, str]:
    """Each repository with its project."""
    watched: dict[Repository, str] = {}
    for entry in entries(text):
        project, equals, address = entry.partition("=")
        if not equals or not project or slug(project) != project.lower():
            raise ValueError(f"write PROJECT=ADDRESS, such as team={_EXAMPLE}; `minutebook project list` has the names")
        repository = read_repository(address)
        if any(repository.key == each.key for each in watched):
            raise ValueError(f"{repository.url} is named twice; give each repository one project")
        watched[repository] = project.lower()
    return watched


def read_tokens(text: str) -> dict[str, str]:
    """By the start of the addresses that each is for, which is "" for a lone token."""
    pairs = [entry.rpartition("=") for entry in entries(text)]
    tokens = {key_of(where): token for where, _, token in pairs}
    if len(tokens) < len(pairs) or not all(tokens.values()) or ("" in tokens and len(tokens) > 1):
        raise ValueError("write one token, or HOST=TOKEN once for each host, with commas between")
    return tokens


def choose_tokens(repositories: Sequence[Repository], tokens: dict[str, str]) -> dict[Repository, str]:
    if "" in tokens and len({each.site for each in repositories}) > 1:
        raise ValueError(
            "MINUTEBOOK_WATCH names several hosts, and one host must not see another's token. "
            "Write MINUTEBOOK_WATCH_TOKEN as HOST=TOKEN for each, with commas between."
        )
    chosen = {}
    for each in repositories:
        fitting = [where for where in tokens if not where or f"{each.key}/".startswith(f"{where}/")]
        if not fitting:
            form = f"add {key_of(each.site)}=TOKEN to" if tokens else "put it in"
            raise ValueError(f"There is no token for {each.url}. Make one, and {form} MINUTEBOOK_WATCH_TOKEN.")
        chosen[each] = tokens[max(fitting, key=len)]
    return chosen
