import re

from aiohttp import web

from tests.kit.git_hosts.server import BOT, Refusal, StandIn

# The name is one segment, so a slash in it must be escaped.
PROJECT = "/api/v4/projects/{name}"
REQUEST = PROJECT + "/merge_requests/{number}"


class GitLabStandIn(StandIn):
    kind = "gitlab"

    def __init__(self, clock):
        super().__init__(clock)
        self.scopes, self.role, self.version = ["api"], 30, "18.4.1-ee"
        # The quick actions that notes have run, and the merge requests whose diff is not ready.
        self.commands, self.preparing = [], set()

    def routes(self):
        return [
            web.get("/api/v4/user", self._giving(lambda: {"id": BOT})),
            web.get("/api/v4/version", self._giving(lambda: {"version": self.version})),
            web.get("/api/v4/personal_access_tokens/self", self._giving(lambda: {"scopes": self.scopes})),
            web.get(PROJECT, self._project),
            web.get(PROJECT + "/merge_requests", self._requests),
            web.get(REQUEST, self._request),
            web.get(REQUEST + "/raw_diffs", self._diff),
            web.get(REQUEST + "/notes", self._notes),
            web.post(REQUEST + "/notes", self._create),
            web.put(REQUEST + "/notes/{id}", self._edit),
            web.post(PROJECT + "/statuses/{sha}", self._status),
        ]

    def admit(self, request):
        if request.method != "GET" and "api" not in self.scopes:
            raise Refusal(403, "", error="insufficient_scope", scope="api")

    def _giving(self, make):
        async def handler(request):
            return web.json_response(make())

        return handler

    def _shown(self, pull):
        return {
            "id": pull.number + 5000,
            "iid": pull.number,
            "title": pull.title,
            "web_url": f"{self.url}/-/merge_requests/{pull.number}",
            "draft": pull.draft,
            "sha": pull.head,
            "source_branch": pull.branch,
            "target_branch": "main",
            "source_project_id": 2 if pull.fork else 1,
            "target_project_id": 1,
        }

    def _note(self, note):
        return {"id": note["id"], "body": note["body"], "author": {"id": note["author"]}, "system": False}

    async def _body(self, request):
        body = (await request.json())["body"].replace("\r", "")
        if not body.strip() or len(body) > 1_000_000:
            raise Refusal(400, "400 Bad request - Note is invalid")
        command = re.compile(r"(?mi)^/(merge|close|approve)\b.*\n?")
        self.commands += command.findall(body)
        return command.sub("", body).rstrip()

    async def _project(self, request):
        permissions = {"project_access": {"access_level": self.role}, "group_access": None}
        visibility = self.visibility[self.repository_of(request)]
        return web.json_response({"visibility": visibility, "permissions": permissions})

    async def _requests(self, request):
        self.repository_of(request)
        states = {"opened": [True], "closed": [False], "all": [True, False]}
        if not (wanted := states.get(request.query.get("state", "all"))):
            raise Refusal(400, "", error="state does not have a valid value")
        return self.page(request, [self._shown(p) for p in reversed(self.pulls.values()) if p.open in wanted], 20)

    async def _request(self, request):
        pull = self.pull_of(request)
        made = {"diff_refs": {"head_sha": pull.head}, "changes_count": "1+" if pull.diff.count("\n") > 50_000 else "1"}
        return web.json_response(self._shown(pull) | (dict.fromkeys(made) if pull.number in self.preparing else made))

    async def _diff(self, request):
        pull = self.pull_of(request)
        if self.version.startswith("16."):
            raise Refusal(404, "", error="404 Not Found")
        lines = [] if pull.number in self.preparing else pull.diff.splitlines(keepends=True)
        return web.Response(text="".join(lines[:50_000]))

    async def _notes(self, request):
        notes = [self._note(each) for each in self.pull_of(request).comments]
        return self.page(request, notes if request.query.get("sort") == "asc" else notes[::-1], 20)

    async def _create(self, request):
        note = self.add_comment(self.pull_of(request), BOT, await self._body(request))
        return web.json_response(self._note(note), status=201)

    async def _edit(self, request):
        _, note = self.comment_of(request, [self.pull_of(request)])
        if note["author"] != BOT:
            raise Refusal(403, "403 Forbidden")
        note["body"] = await self._body(request)
        return web.json_response(self._note(note))

    async def _status(self, request):
        sha, status = request.match_info["sha"], await request.json()
        if self.role < 30:
            raise Refusal(403, "403 Forbidden")
        if status["state"] not in ("pending", "running", "success", "failed", "canceled", "skipped"):
            raise Refusal(400, "", error="state does not have a valid value")
        if not (pull := next((each for each in self.pulls.values() if each.head == sha), None)):
            raise Refusal(404, "404 Commit Not Found")
        if pull.fork and "ref" not in status and not self.statuses[sha]:
            raise Refusal(404, "404 References for commit Not Found")
        for name in ("description", "target_url"):
            if len(status.get(name, "")) > 255:
                raise Refusal(400, {name: ["is too long (maximum is 255 characters)"]})
        last = self.statuses[sha][-1]["state"] if self.statuses[sha] else None
        if (last, status["state"]) in [("pending", "pending"), ("running", "pending"), ("running", "running")]:
            raise Refusal(400, f"Cannot transition status via :enqueue from :{last}")
        self.statuses[sha].append(status)
        return web.json_response(status, status=201)
