"""What the hosts have in common."""

from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Coroutine, Sequence
from dataclasses import dataclass, field
from functools import wraps
from typing import Any, ClassVar, Concatenate, ParamSpec, TypeVar
from urllib.parse import urlsplit

from minutebook.adapters.git_hosts.api import Api, Declined
from minutebook.adapters.git_hosts.naming import Repository, key_of, read_repository
from minutebook.bot.ports.git_host import (
    MAX_COMMENT_CHARACTERS,
    MAX_DESCRIPTION_CHARACTERS,
    Audience,
    Comment,
    HostRefused,
    Missing,
    PullRequest,
    State,
)
from minutebook.storage.git.address import host_and_path

STATUS_NAME = "minutebook"
MARKER = "<!-- minutebook -->"
_P = ParamSpec("_P")
_T = TypeVar("_T")


@dataclass(slots=True)
class Checked:
    """Each line has its remedy."""

    problems: list[str] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)


def _parsing(
    call: "Callable[Concatenate[Host, _P], Awaitable[_T]]",
) -> "Callable[Concatenate[Host, _P], Coroutine[Any, Any, _T]]":
    """JSON of another shape becomes a `HostError`."""

    @wraps(call)
    async def guarded(host: "Host", /, *arguments: _P.args, **named: _P.kwargs) -> _T:
        try:
            return await call(host, *arguments, **named)
        except (LookupError, TypeError, AttributeError) as error:
            raise host.api.strange() from error

    return guarded


class Host(ABC):
    # What a token must be allowed, to end the sentence "The token needs…".
    NEEDS: ClassVar[str]
    WRITE_GAP_SECONDS: ClassVar[float] = 0

    def __init__(self, repository: Repository, api: Api) -> None:
        self.repository, self.api = repository, api
        self.url, self.name = repository.url, repository.name
        self.path = self._path_of(repository.name)
        self._account: int | None = None

    async def close(self) -> None:
        await self.api.close()

    @_parsing
    async def pull_requests(self) -> Sequence[PullRequest]:
        # One that is opened between two pages pushes another onto both.
        return list({each.number: each for each in await self._pull_requests()}.values())

    @_parsing
    async def diff(self, number: int) -> str:
        return await self._diff(number)

    @_parsing
    async def find_comment(self, number: int) -> Comment | None:
        account = await self._own_account()
        for author, raw in await self._comments(number):
            if author == account and raw["body"].startswith(MARKER):
                return self._comment(number, raw)
        return None

    @_parsing
    async def create_comment(self, number: int, text: str) -> Comment:
        return self._comment(number, await self._create_comment(number, self._body(text)))

    @_parsing
    async def edit_comment(self, number: int, comment: int, text: str) -> Comment:
        return self._comment(number, await self._edit_comment(number, comment, self._body(text)))

    @_parsing
    async def set_status(self, head: str, state: State, description: str, link: str = "") -> None:
        # GitHub refuses a character that takes four bytes, as most emoji do.
        line = " ".join("".join(each for each in description if ord(each) <= 0xFFFF).split())
        if len(line) > MAX_DESCRIPTION_CHARACTERS:
            line = line[: MAX_DESCRIPTION_CHARACTERS - 1] + "…"
        fields = {"context": STATUS_NAME, "description": line}
        # GitLab refuses a longer link, and each host one that is not to the web.
        if link.startswith(("https://", "http://")) and len(link) <= 255:
            fields["target_url"] = link
        await self._set_status(head, state, fields)

    @_parsing
    async def audience(self) -> Audience:
        return self._audience(await self.api.get(self.path))

    @_parsing
    async def audience_of(self, remote: str) -> Audience | None:
        host, path = host_and_path(remote)
        site = self.repository.site
        # An address for SSH has neither the website's port nor its path.
        web = remote.startswith(("http://", "https://"))
        start = f"{key_of(site) if web else urlsplit(site).hostname}/"
        if not (key := key_of(f"{host}/{path}")).startswith(start):
            return None
        try:
            other = read_repository(f"{self.repository.kind}+{site}//{key.removeprefix(start)}")
            return self._audience(await self.api.get(self._path_of(other.name)))
        except (ValueError, HostRefused):
            return None

    @_parsing
    async def check(self) -> Checked:
        """Tries the token, and changes nothing."""
        try:
            await self.api.get("user")
        except Missing:
            # Each kind of host has this, so the site is of another kind.
            raise self.api.strange() from None
        except Declined as error:
            # For a 403 the host's own check can name the scope.
            if error.status != 403:
                raise
        checked = await self._check()
        if not checked.problems:
            await self._own_account()
            await self._pull_requests()
            if (await self.api.get(self.path)).get("archived"):
                checked.problems.append("It is archived. Unarchive it, or take it out of MINUTEBOOK_WATCH.")
        return checked

    async def _own_account(self) -> int:
        if self._account is None:
            self._account = (await self.api.get("user"))["id"]
        return self._account

    def _body(self, text: str) -> str:
        if not text.strip() or len(text) > MAX_COMMENT_CHARACTERS:
            raise HostRefused(f"A comment must have 1 to {MAX_COMMENT_CHARACTERS:,} characters.")
        # In front, where an unclosed code block cannot make it show.
        return f"{MARKER}\n\n{text.strip()}"

    @staticmethod
    @abstractmethod
    def root_of(site: str) -> str: ...

    @abstractmethod
    def _path_of(self, name: str) -> str: ...

    @abstractmethod
    def _audience(self, raw: Any) -> Audience: ...

    @abstractmethod
    def _comment(self, number: int, raw: Any) -> Comment: ...

    @abstractmethod
    async def _pull_requests(self) -> list[PullRequest]: ...

    @abstractmethod
    async def _diff(self, number: int) -> str: ...

    @abstractmethod
    async def _comments(self, number: int) -> list[tuple[int | None, Any]]:
        """Oldest first, each after its author's id."""

    @abstractmethod
    async def _create_comment(self, number: int, body: str) -> Any: ...

    @abstractmethod
    async def _edit_comment(self, number: int, comment: int, body: str) -> Any: ...

    @abstractmethod
    async def _set_status(self, head: str, state: State, fields: dict[str, str]) -> None: ...

    @abstractmethod
    async def _check(self) -> Checked: ...
