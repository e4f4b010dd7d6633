"""The whole loop against a real Gitea, which `.ci/gitea` starts."""

import asyncio
import base64

import pytest

from minutebook.adapters.git_hosts.naming import read_repository
from minutebook.adapters.git_hosts.opening import open_hosts
from minutebook.adapters.scheduler.clock import SystemClock
from tests.features.pulls.story import replace_in_chat, watching
from tests.repository.test_gitea import SITE, gitea  # noqa: F401

pytestmark = pytest.mark.skipif(not SITE.host, reason="TEST_GITEA_URL is not set; see .ci/gitea")


async def merge(site):
    """Gitea's answer, once it has worked out whether the branches can be merged."""
    url = site.site / "api/v1" / site.repo / "pulls/1/merge"
    async with asyncio.timeout(30):
        while True:
            async with site.session.post(url, json={"Do": "merge"}) as response:
                if "try again later" not in (text := await response.text()):
                    return response.status, text
            await asyncio.sleep(0.2)


async def test_a_conflict_blocks_the_merge_until_the_team_replaces_the_decision(chat, gitea):  # noqa: F811
    scopes = ["write:repository", "write:issue", "read:user"]
    token = await gitea.api("POST", f"users/{gitea.user}/tokens", name="bot", scopes=scopes)
    (host,) = open_hosts({read_repository(f"gitea+{SITE.origin() / gitea.user}/shop"): token["sha1"]}, SystemClock())
    await watching(chat, host)
    rule = {"enable_push": False, "enable_status_check": True, "status_check_contexts": ["minutebook"]}
    await gitea.api("POST", f"{gitea.repo}/branch_protections", rule_name="main", **rule)
    code = base64.b64encode(b"import os\nimport redis\n").decode()
    await gitea.api("POST", f"{gitea.repo}/contents/jobs/queue.py", content=code, new_branch="faster")
    pull = await gitea.api("POST", f"{gitea.repo}/pulls", head="faster", base="main", title="Faster jobs")

    async def shown():
        (comment,) = await gitea.api("GET", f"{gitea.repo}/issues/1/comments")
        (status,) = (await gitea.api("GET", f"{gitea.repo}/commits/{pull['head']['sha']}/status"))["statuses"]
        return comment, status["status"]

    # The bot dies once Gitea has the comment, and before it has that on record.
    create, sent = host.create_comment, asyncio.Event()

    async def create_and_die(*arguments):
        await create(*arguments)
        sent.set()
        await asyncio.Future()

    host.create_comment = create_and_die
    chat.clock.advance(chat.watched[0].every)
    await chat.app.tick()
    await asyncio.wait_for(sent.wait(), 30)
    await chat.stop()
    host.create_comment = create
    await chat.start()
    await chat.wait("1m")

    first, state = await shown()
    assert state == "failure"
    assert all(each in first["body"] for each in ("D1", "One store to back up", "jobs/queue.py:2", "import redis"))
    refusal, cause = await merge(gitea)
    assert (refusal, "status checks" in cause.lower()) == (405, True), cause

    await replace_in_chat(chat, notice := chat.reply())
    second, state = await shown()
    assert (second["id"], state) == (first["id"], "success")
    assert "conflict" not in second["body"]
    assert await merge(gitea) == (200, "")
    await chat.wait("1m")
    assert "no longer conflicts with D1" in notice
    await host.close()
