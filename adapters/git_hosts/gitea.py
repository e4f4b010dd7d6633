"""Gitea and Forgejo, whose API follows GitHub's."""

from contextlib import suppress
from functools import partial
from typing import Any

from minutebook.adapters.git_hosts.api import Declined
from minutebook.adapters.git_hosts.github import CANNOT_PUSH, GitHub
from minutebook.adapters.git_hosts.host import Checked
from minutebook.bot.ports.git_host import Audience, Missing

_BY_OWNER = {"private": Audience.PRIVATE, "limited": Audience.INTERNAL}


class Gitea(GitHub):
    NEEDS = "the scopes write:repository, write:issue and read:user"
    WRITE_GAP_SECONDS = 0
    PAGE = ("limit", 50)

    @staticmethod
    def root_of(site: str) -> str:
        return f"{site}/api/v1"

    def _audience(self, raw: Any) -> Audience:
        return Audience.PRIVATE if raw["private"] else _BY_OWNER.get(raw["owner"].get("visibility"), Audience.PUBLIC)

    async def _diff(self, number: int) -> str:
        return await self.api.diff(f"{self.path}/pulls/{number}.diff")

    async def _check(self) -> Checked:
        # A token cannot list its scopes. They are checked first, though, so an edit of number 0, which nothing has,
        # is refused for the scope or else finds nothing.
        trials = {
            "write:repository": partial(self.api.write, "PATCH", f"{self.path}/pulls/0"),
            "write:issue": partial(self.api.write, "PATCH", f"{self.path}/issues/0"),
            "read:user": partial(self.api.get, "user"),
        }
        lacking = []
        for scope, trial in trials.items():
            try:
                with suppress(Missing):
                    await trial()
            except Declined as error:
                if error.status == 403 and "scope" in error.said:
                    lacking.append(scope)
        if lacking:
            return Checked([f"The token lacks {' and '.join(lacking)}. Make a new one with {self.NEEDS}."])
        return Checked([] if (await self.api.get(self.path))["permissions"]["push"] else [CANNOT_PUSH])
