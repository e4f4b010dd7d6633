import json
from collections import defaultdict
from dataclasses import dataclass, field
from datetime import timedelta
from email.utils import format_datetime
from hashlib import sha1
from itertools import count

from aiohttp import web
from aiohttp.test_utils import TestServer

from tests.kit.clock import FakeClock

BOT, STRANGER = 7, 8


class HurriedClock(FakeClock):
    """Sleeping moves it."""

    async def sleep(self, seconds):
        self.advance(timedelta(seconds=seconds))


@dataclass
class Pull:
    number: int
    title: str
    head: str
    diff: str
    branch: str
    draft: bool = False
    fork: bool = False
    open: bool = True
    comments: list = field(default_factory=list)


class Refusal(Exception):
    def __init__(self, status, message, headers=None, **more):
        self.response = web.json_response({"message": message, **more}, status=status, headers=headers)


class StandIn:
    """One site, whose repository acme/shop has the pull requests. A subclass gives its `routes` and `admit`."""

    token = "secret-token-0123456789"

    def __init__(self, clock):
        self.clock, self.name = clock, "acme/shop"
        self.visibility = {self.name: "private"}
        self.pulls, self.statuses, self.ids = {}, defaultdict(list), count(100)
        # Each request's method and path, with the status that it got.
        self.requests = []
        # Responses to give before any other.
        self.upcoming = []
        # Where `Link` points, if not here.
        self.link_site = None

    async def __aenter__(self):
        app = web.Application(middlewares=[self._around])
        app.add_routes(self.routes())
        self._server = TestServer(app)
        await self._server.start_server()
        self.site = str(self._server.make_url("")).rstrip("/")
        self.url = f"{self.site}/{self.name}"
        return self

    async def __aexit__(self, *_):
        await self._server.close()

    @web.middleware
    async def _around(self, request, handler):
        try:
            if self.upcoming:
                response = self.upcoming.pop(0)
            elif request.headers.get("Authorization") != f"Bearer {self.token}":
                raise Refusal(401, "Bad credentials")
            else:
                self.admit(request)
                response = await handler(request)
        except Refusal as refusal:
            response = refusal.response
        if request.method == "GET" and response.status == 200:
            response.headers["ETag"] = tag = f'W/"{sha1(response.body).hexdigest()}"'
            if request.headers.get("If-None-Match") == tag:
                response = web.Response(status=304, headers={"ETag": tag})
        response.headers.setdefault("Date", format_datetime(self.clock.now(), usegmt=True))
        self.finish(response)
        self.requests.append((request.method, request.path, response.status))
        return response

    def finish(self, response):
        pass

    def repository_of(self, request):
        if (name := request.match_info["name"].lower()) not in self.visibility:
            raise Refusal(404, "Not Found")
        return name

    def pull_of(self, request):
        if self.repository_of(request) != self.name or not (pull := self.pulls.get(int(request.match_info["number"]))):
            raise Refusal(404, "Not Found")
        return pull

    def comment_of(self, request, pulls):
        wanted = int(request.match_info["id"])
        for pull in pulls:
            for comment in pull.comments:
                if comment["id"] == wanted:
                    return pull, comment
        raise Refusal(404, "Not Found")

    def page(self, request, items, usual):
        size, page = min(int(request.query.get("per_page", usual)), 100), int(request.query.get("page", 1))
        after = f"{self.link_site or self.site}{request.rel_url.update_query(page=page + 1)}"
        headers = {"Link": f'<{after}>; rel="next"'} if len(items) > page * size else {}
        text = json.dumps(items[(page - 1) * size : page * size])
        return web.Response(text=text, content_type="application/json", headers=headers)

    def add_comment(self, pull, author, body):
        pull.comments.append(comment := {"id": next(self.ids), "author": author, "body": body})
        return comment

    # What people do there, and see. The rig for a real Gitea has the same.

    async def open(self, path="a.py", text="one", title="A change", draft=False, fork=False):
        number, lines = len(self.pulls) + 1, text.splitlines()
        diff = f"diff --git a/{path} b/{path}\nnew file mode 100644\n--- /dev/null\n+++ b/{path}\n"
        diff += f"@@ -0,0 +1,{len(lines)} @@\n" + "".join(f"+{line}\n" for line in lines)
        head = sha1(f"{number}{diff}".encode()).hexdigest()
        self.pulls[number] = Pull(number, title, head, diff, f"change-{number}", draft, fork)
        return number

    async def close(self, number):
        self.pulls[number].open = False

    async def comment(self, number, body, by_bot=False):
        self.add_comment(self.pulls[number], BOT if by_bot else STRANGER, body)

    async def delete_comment(self, number, comment):
        self.pulls[number].comments = [each for each in self.pulls[number].comments if each["id"] != comment]

    async def bodies(self, number):
        return [each["body"] for each in self.pulls[number].comments]

    async def status(self, head):
        last = self.statuses[head][-1]
        return last["context"], last["state"].replace("failed", "failure"), last["description"]

    async def publish(self):
        self.visibility[self.name] = "public"

    async def add_repository(self, name, private):
        self.visibility[f"acme/{name}"] = "private" if private else "public"
        return f"{self.site}/acme/{name}.git"
