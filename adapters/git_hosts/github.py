"""GitHub, and GitHub Enterprise."""

from typing import Any, ClassVar

from minutebook.adapters.git_hosts.api import Declined
from minutebook.adapters.git_hosts.host import MARKER, Checked, Host
from minutebook.bot.ports.git_host import Audience, Comment, DiffTooLarge, HostUnavailable, Missing, PullRequest, State

CANNOT_PUSH = "The token's account cannot set a status. Give it write access to the repository."
_FINE_GRAINED = "write access to Pull requests and Commit statuses, and read access to Contents"


class GitHub(Host):
    NEEDS = f"the scope repo or, if it is fine-grained, {_FINE_GRAINED}"
    WRITE_GAP_SECONDS: ClassVar[float] = 1
    PAGE: ClassVar[tuple[str, int]] = ("per_page", 100)

    @staticmethod
    def root_of(site: str) -> str:
        hosted = site == "https://github.com" or site.endswith(".ghe.com")
        return site.replace("://", "://api.") if hosted else f"{site}/api/v3"

    def _path_of(self, name: str) -> str:
        return f"repos/{name}"

    def _audience(self, raw: Any) -> Audience:
        # An internal repository is also marked as private.
        if raw.get("visibility") == "internal":
            return Audience.INTERNAL
        return Audience.PRIVATE if raw["private"] else Audience.PUBLIC

    def _comment(self, number: int, raw: Any) -> Comment:
        return Comment(raw["id"], raw["body"].removeprefix(MARKER).strip(), raw["html_url"])

    async def _pull_requests(self) -> list[PullRequest]:
        return [
            PullRequest(
                number=raw["number"],
                title=raw["title"],
                link=raw["html_url"],
                head=raw["head"]["sha"],
                base=raw["base"]["ref"],
                draft=raw.get("draft", False),
            )
            for raw in await self.api.pages(f"{self.path}/pulls", *self.PAGE, state="open")
            if raw["head"]["sha"]
        ]

    async def _diff(self, number: int) -> str:
        try:
            return await self.api.diff(f"{self.path}/pulls/{number}", "application/vnd.github.diff")
        except Declined as error:
            if error.status == 406 or "taking too long" in error.said:
                raise DiffTooLarge(f"GitHub will not give the diff: {error.said}") from None
            if error.status == 422:
                raise HostUnavailable(str(error)) from None
            raise

    async def _comments(self, number: int) -> list[tuple[int | None, Any]]:
        found = await self.api.pages(f"{self.path}/issues/{number}/comments", *self.PAGE)
        # A deleted account's comments have no user.
        return [((raw["user"] or {}).get("id"), raw) for raw in found]

    async def _create_comment(self, number: int, body: str) -> Any:
        return await self.api.write("POST", f"{self.path}/issues/{number}/comments", body=body)

    async def _edit_comment(self, number: int, comment: int, body: str) -> Any:
        return await self.api.write("PATCH", f"{self.path}/issues/comments/{comment}", body=body)

    async def _set_status(self, head: str, state: State, fields: dict[str, str]) -> None:
        try:
            await self.api.write("POST", f"{self.path}/statuses/{head}", state=state.value, **fields)
        except Declined as error:
            if "No commit found" in error.said:
                raise Missing(str(error)) from None
            raise

    async def _check(self) -> Checked:
        checked, account = Checked(), await self.api.read("user")
        if (listed := account.headers.get("x-oauth-scopes")) is None:
            checked.doubts.append(f"GitHub does not say what this token may write. See that it has {_FINE_GRAINED}.")
        elif not await self._covered_by(listed.replace(",", " ").split()):
            return Checked(["The token lacks the scope repo. Add it on the token's page at GitHub."])
        if not (await self.api.get(self.path))["permissions"]["push"]:
            checked.problems.append(CANNOT_PUSH)
        return checked

    async def _covered_by(self, scopes: list[str]) -> bool:
        try:
            return "repo" in scopes or ("public_repo" in scopes and await self.audience() is Audience.PUBLIC)
        except Missing:
            return False
