from datetime import timedelta

from aiohttp import web

from tests.kit.git_hosts.server import BOT, Refusal, StandIn

REPO = "/api/v3/repos/{name:[^/]+/[^/]+}"


def invalid(message):
    return Refusal(422, "Validation Failed", errors=[{"code": "custom", "message": message}])


class GitHubStandIn(StandIn):
    kind = "github"

    def __init__(self, clock):
        super().__init__(clock)
        # None for a fine-grained token.
        self.scopes, self.can_push = ["repo"], True
        self.remaining, self.reset_at, self._written_at = 5000, clock.now() + timedelta(hours=1), None

    def routes(self):
        return [
            web.get("/api/v3/user", self._user),
            web.get(REPO, self._repository),
            web.get(REPO + "/pulls", self._pulls),
            web.get(REPO + "/pulls/{number}", self._pull),
            web.get(REPO + "/issues/{number}/comments", self._comments),
            web.post(REPO + "/issues/{number}/comments", self._create),
            web.patch(REPO + "/issues/comments/{id}", self._edit),
            web.post(REPO + "/statuses/{sha}", self._status),
        ]

    def admit(self, request):
        now = self.clock.now()
        if now >= self.reset_at:
            self.remaining, self.reset_at = 5000, now + timedelta(hours=1)
        if not self.remaining:
            raise Refusal(403, f"API rate limit exceeded for user ID {BOT}.")
        if request.method != "GET":
            if self._written_at and now - self._written_at < timedelta(seconds=1):
                raise Refusal(403, "You have exceeded a secondary rate limit.", {"Retry-After": "60"})
            self._written_at = now
        unscoped = "/repos/" in request.path and self.scopes is not None and "repo" not in self.scopes
        if unscoped and (request.method != "GET" or self.visibility[self.repository_of(request)] != "public"):
            raise Refusal(404, "Not Found")

    def finish(self, response):
        if response.status != 304:
            self.remaining = max(self.remaining - 1, 0)
        response.headers["X-RateLimit-Remaining"] = str(self.remaining)
        response.headers["X-RateLimit-Reset"] = str(int(self.reset_at.timestamp()))
        if self.scopes is not None:
            response.headers["X-OAuth-Scopes"] = ", ".join(self.scopes)

    def _shown(self, pull):
        return {
            "number": pull.number,
            "title": pull.title,
            "html_url": f"{self.url}/pull/{pull.number}",
            "draft": pull.draft,
            "head": {"sha": pull.head, "ref": pull.branch, "repo": {"id": 2 if pull.fork else 1}},
            "base": {"ref": "main", "repo": {"id": 1}},
        }

    def _comment(self, pull, comment):
        link = f"{self.url}/pull/{pull.number}#issuecomment-{comment['id']}"
        return {"id": comment["id"], "body": comment["body"], "user": {"id": comment["author"]}, "html_url": link}

    async def _body(self, request):
        body = (await request.json())["body"]
        if not body.strip() or len(body) > 65_536:
            raise invalid("Body is too long (maximum is 65536 characters)" if body.strip() else "Body cannot be blank")
        return body

    async def _user(self, request):
        return web.json_response({"id": BOT, "login": "bot"})

    async def _repository(self, request):
        visibility = self.visibility[self.repository_of(request)]
        return web.json_response(
            {"private": visibility != "public", "visibility": visibility, "permissions": {"push": self.can_push}}
        )

    async def _pulls(self, request):
        self.repository_of(request)
        wanted = {"open": [True], "closed": [False], "all": [True, False]}[request.query.get("state", "open")]
        return self.page(request, [self._shown(p) for p in reversed(self.pulls.values()) if p.open in wanted], 30)

    async def _pull(self, request):
        pull = self.pull_of(request)
        if request.headers["Accept"] != "application/vnd.github.diff":
            return web.json_response(self._shown(pull))
        if pull.diff.count("\n") > 20_000:
            errors = [{"resource": "PullRequest", "field": "diff", "code": "too_large"}]
            raise Refusal(406, "Sorry, the diff exceeded the maximum number of lines (20000)", errors=errors)
        return web.Response(text=pull.diff)

    async def _comments(self, request):
        pull = self.pull_of(request)
        return self.page(request, [self._comment(pull, each) for each in pull.comments], 30)

    async def _create(self, request):
        pull = self.pull_of(request)
        return web.json_response(
            self._comment(pull, self.add_comment(pull, BOT, await self._body(request))), status=201
        )

    async def _edit(self, request):
        pull, comment = self.comment_of(request, self.pulls.values())
        comment["body"] = await self._body(request)
        return web.json_response(self._comment(pull, comment))

    async def _status(self, request):
        sha, status = request.match_info["sha"], await request.json()
        if not self.can_push:
            raise Refusal(404, "Not Found")
        if sha not in {each.head for each in self.pulls.values()}:
            raise Refusal(422, f"No commit found for SHA: {sha}")
        if status["state"] not in ("error", "failure", "pending", "success"):
            raise invalid("state is not included in the list")
        if len(status["description"]) > 140:
            raise invalid("description is too long (maximum is 140 characters)")
        if any(ord(each) > 0xFFFF for each in status["description"]):
            raise invalid("description doesn't accept 4-byte Unicode")
        if not status.get("target_url", "http").startswith("http"):
            raise invalid("target_url must use http(s) scheme")
        if len(self.statuses[sha]) >= 1000:
            raise invalid("This SHA and context has reached the maximum number of statuses.")
        self.statuses[sha].append(status)
        return web.json_response(status, status=201)
