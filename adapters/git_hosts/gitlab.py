"""GitLab, where a pull request is a merge request and a comment is a note."""

import re
from typing import Any
from urllib.parse import quote

from minutebook.adapters.git_hosts.api import Declined
from minutebook.adapters.git_hosts.host import MARKER, Checked, Host
from minutebook.bot.ports.git_host import (
    Audience,
    Comment,
    DiffTooLarge,
    HostRefused,
    HostUnavailable,
    Missing,
    PullRequest,
    State,
)

_STATES = {State.PENDING: "pending", State.SUCCESS: "success", State.FAILURE: "failed"}
_DEVELOPER = 30
_LEAST_VERSION = (17, 9)
_TOO_OLD = "This GitLab gives no raw diff. Upgrade it to {}.{} or later.".format(*_LEAST_VERSION)
# GitLab runs a note's line such as "/merge" as a command, unless a space leads it.
_COMMAND, _SHIELDED = re.compile(r"(?m)^(?= */\w)"), re.compile(r"(?m)^ (?= */\w)")


class GitLab(Host):
    NEEDS = "the scope api, and the role Developer"

    @staticmethod
    def root_of(site: str) -> str:
        return f"{site}/api/v4"

    def _path_of(self, name: str) -> str:
        return f"projects/{quote(name, safe='')}"

    def _request(self, number: int) -> str:
        return f"{self.path}/merge_requests/{number}"

    def _audience(self, raw: Any) -> Audience:
        # A public project can keep its code and merge requests for members.
        if raw.get("repository_access_level") == "private":
            return Audience.PRIVATE
        return Audience[raw["visibility"].upper()]

    def _body(self, text: str) -> str:
        # GitLab drops carriage returns before it looks for commands.
        return _COMMAND.sub(" ", super()._body(text).replace("\r", ""))

    def _comment(self, number: int, raw: Any) -> Comment:
        text = _SHIELDED.sub("", raw["body"]).removeprefix(MARKER).strip()
        return Comment(raw["id"], text, f"{self.url}/-/merge_requests/{number}#note_{raw['id']}")

    async def _pull_requests(self) -> list[PullRequest]:
        return [
            PullRequest(
                number=raw["iid"],
                title=raw["title"],
                link=raw["web_url"],
                head=raw["sha"],
                base=raw["target_branch"],
                draft=raw["draft"],
            )
            for raw in await self.api.pages(f"{self.path}/merge_requests", "per_page", 100, state="opened")
            if raw["sha"]
        ]

    async def _diff(self, number: int) -> str:
        request = await self.api.get(self._request(number))
        if not request["diff_refs"]:
            raise HostUnavailable(f"GitLab has not yet prepared the diff of merge request {number}.")
        # Such as "1000+". Past its limits GitLab may cut a diff short, and say nothing.
        if (request["changes_count"] or "").endswith("+"):
            raise DiffTooLarge(f"Merge request {number} is past GitLab's limits for a diff.")
        try:
            return await self.api.diff(f"{self._request(number)}/raw_diffs")
        except Missing:
            raise HostRefused(_TOO_OLD) from None

    async def _comments(self, number: int) -> list[tuple[int | None, Any]]:
        found = await self.api.pages(f"{self._request(number)}/notes", "per_page", 100, sort="asc")
        return [(raw["author"]["id"], raw) for raw in found if not raw["system"]]

    async def _create_comment(self, number: int, body: str) -> Any:
        return await self.api.write("POST", f"{self._request(number)}/notes", body=body)

    async def _edit_comment(self, number: int, comment: int, body: str) -> Any:
        return await self.api.write("PUT", f"{self._request(number)}/notes/{comment}", body=body)

    async def _set_status(self, head: str, state: State, fields: dict[str, str]) -> None:
        try:
            await self._post_status(head, state, fields)
        except Missing:
            # A fork's commit is on no branch here, and a status needs a ref.
            if not (number := next((each.number for each in await self._pull_requests() if each.head == head), 0)):
                raise
            await self._post_status(head, state, {**fields, "ref": f"refs/merge-requests/{number}/head"})

    async def _post_status(self, head: str, state: State, fields: dict[str, str]) -> None:
        try:
            await self.api.write("POST", f"{self.path}/statuses/{head}", state=_STATES[state], **fields)
        except Declined as error:
            # It is pending already.
            if not (state is State.PENDING and "Cannot transition status" in error.said):
                raise

    async def _check(self) -> Checked:
        if "api" not in (await self.api.get("personal_access_tokens/self"))["scopes"]:
            return Checked([f"The token lacks the scope api. Make a new one with {self.NEEDS}."])
        checked, version = Checked(), (await self.api.get("version"))["version"]
        if tuple(map(int, re.findall(r"\d+", version)[:2])) < _LEAST_VERSION:
            checked.problems.append(_TOO_OLD)
        roles = [each["access_level"] for each in (await self.api.get(self.path))["permissions"].values() if each]
        if not roles:
            checked.doubts.append("GitLab names no role for the token's account here. See that it is a Developer.")
        elif max(roles) < _DEVELOPER:
            checked.problems.append("The token's account cannot set a status. Give it the role Developer.")
        return checked
