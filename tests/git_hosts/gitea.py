"""The stand-ins' helpers, on a real Gitea."""

import base64
import secrets

import aiohttp

SCOPES = ["write:repository", "write:issue", "read:user"]


class RealGitea:
    kind = "gitea"

    def __init__(self, admin):
        self.admin, self.site, self.opened = admin, str(admin.origin()), 0

    async def __aenter__(self):
        self.session = aiohttp.ClientSession()
        self.owner, self.bot = await self._account(), await self._account()
        self.name = f"{self.owner.user}/shop"
        self.url, self.repo = f"{self.site}/{self.name}", f"repos/{self.name}"
        await self.add_repository("shop", private=True)
        self.token = await self.new_token(SCOPES)
        return self

    async def __aexit__(self, *_):
        await self.session.close()

    async def api(self, method, path, by=None, **body):
        async with self.session.request(method, (by or self.owner) / "api/v1" / path, json=body or None) as response:
            assert response.ok, await response.text()
            return await response.json() if response.content_type == "application/json" else None

    async def _account(self):
        user, password = f"u{secrets.token_hex(4)}", secrets.token_hex(8)
        account = {"username": user, "password": password, "email": f"{user}@example.test"}
        await self.api("POST", "admin/users", self.admin, must_change_password=False, **account)
        return self.admin.with_user(user).with_password(password)

    async def new_token(self, scopes):
        made = await self.api(
            "POST", f"users/{self.bot.user}/tokens", self.bot, name=secrets.token_hex(4), scopes=scopes
        )
        return made["sha1"]

    async def add_repository(self, name, private):
        await self.api("POST", "user/repos", name=name, auto_init=True, default_branch="main", private=private)
        await self.api("PUT", f"repos/{self.owner.user}/{name}/collaborators/{self.bot.user}", permission="write")
        return f"{self.site}/{self.owner.user}/{name}.git"

    async def open(self, path="a.py", text="one", title="A change", draft=False, fork=False):
        self.opened += 1
        branch, by = f"change-{self.opened}", self.bot if fork else self.owner
        if fork:
            await self.api("POST", f"{self.repo}/forks", by, name="shop")
        content = base64.b64encode(f"{text}\n".encode()).decode()
        await self.api("POST", f"repos/{by.user}/shop/contents/{path}", by, content=content, new_branch=branch)
        pull = {"head": f"{by.user}:{branch}" if fork else branch, "base": "main", "title": "WIP: " * draft + title}
        return (await self.api("POST", f"{self.repo}/pulls", by, **pull))["number"]

    async def close(self, number):
        await self.api("PATCH", f"{self.repo}/pulls/{number}", state="closed")

    async def comment(self, number, body, by_bot=False):
        await self.api("POST", f"{self.repo}/issues/{number}/comments", self.bot if by_bot else None, body=body)

    async def delete_comment(self, number, comment):
        await self.api("DELETE", f"{self.repo}/issues/comments/{comment}")

    async def bodies(self, number):
        return [each["body"] for each in await self.api("GET", f"{self.repo}/issues/{number}/comments")]

    async def status(self, head):
        [last] = (await self.api("GET", f"{self.repo}/commits/{head}/status"))["statuses"]
        return last["context"], last["status"], last["description"]

    async def publish(self):
        await self.api("PATCH", self.repo, private=False)
