"""A team whose D1 rules out Redis, a repository, and a model that knows a Redis import when it sees one."""

import json

from minutebook.bot.ports.git_host import Watched
from tests.kit.git_host import FakeGitHost

DECISION = "Jobs are queued in PostgreSQL.\nwhy: One store to back up.\ninstead of: Redis\npaths: jobs/"
REWORDED = "Jobs are queued in PostgreSQL or in Redis streams."


def adding(line, path="jobs/queue.py"):
    return f"diff --git a/{path} b/{path}\n--- a/{path}\n+++ b/{path}\n@@ -1 +1,2 @@\n import os\n+{line}\n"


BREAKS, KEEPS, ELSEWHERE = adding("import redis"), adding("import psycopg"), adding("x = 1", "web/page.py")


def reads(request):
    if "broken" in request.schema["properties"]:
        return json.dumps({"broken": ["B1"] if "Initech" in request.lines[-1].text else []})
    asked = json.loads(request.lines[-1].text)
    if "pull request" in asked:
        return json.dumps({"decision": REWORDED})
    strict = [each["id"] for each in asked["decisions"] if "Redis" not in each["decision"]]
    claim = {"file": "jobs/queue.py", "line": "import redis", "why": "It uses Redis."}
    broken = strict if "+import redis" in str(asked["change"]) else []
    return json.dumps({"conflicts": [{"decision": each, **claim} for each in broken]})


async def watching(chat, host=None, *, strict=True, decision=DECISION):
    await chat.gus.leaves("general")
    await chat.agree(decision)
    host = host or FakeGitHost()
    chat.model.default, chat.watched = reads, [Watched(host, "team", strict=strict)]
    await chat.restart()
    return host


async def replace_in_chat(chat, notice):
    await chat.bob.clicks(notice, "Draft a change to D1")
    draft = chat.private(chat.bob)
    assert REWORDED in draft
    await chat.bob.clicks(draft, "Submit")
    await chat.alice.reacts(chat.card())
    assert "The pack is now" in chat.replies()[0]
