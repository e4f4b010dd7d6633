"""Against a real Gitea, which `.ci/gitea` starts. TEST_GITEA_URL has an administrator's name and password."""

import asyncio
import base64
import os
import re
import secrets
import subprocess

import aiohttp
import pytest
from yarl import URL

from minutebook.adapters.cli.project_work import connect
from minutebook.bot.reads.repository import digest_line
from tests.repository.team import git
from tests.repository.test_faults import diagnosis
from tests.repository.test_rules import lacking, new_key, restart_with

SITE = URL(os.environ.get("TEST_GITEA_URL", ""))
pytestmark = pytest.mark.skipif(not SITE.host, reason="TEST_GITEA_URL is not set; see .ci/gitea")


class Gitea:
    """A new account, with a repository."""

    def __init__(self, session):
        self.session, self.user, self.password = session, f"u{secrets.token_hex(4)}", secrets.token_hex(8)
        self.site = SITE.with_user(self.user).with_password(self.password)
        self.email, self.repo = f"{self.user}@example.test", f"repos/{self.user}/shop"

    async def api(self, method, path, site=None, **body):
        async with self.session.request(method, (site or self.site) / "api/v1" / path, json=body or None) as response:
            assert response.ok, await response.text()
            return await response.json() if response.content_type == "application/json" else await response.text()

    async def page(self, url, **form):
        async with self.session.request("POST" if form else "GET", url, data=form or None) as response:
            assert response.ok
            return await response.text()

    async def sign_in(self):
        await self.page(SITE.origin() / "user/login", user_name=self.user, password=self.password)

    async def trust(self, key):
        """Gitea believes a signature only once the key is verified, and has no API for that."""
        added = await self.api("POST", "user/keys", title="bot", key=key.with_suffix(".pub").read_text())
        await self.sign_in()
        keys = SITE.origin() / "user/settings/keys"
        page = await self.page(keys % {"verify_ssh": added["fingerprint"]})
        token = re.search(r'value="([0-9a-f]{64})"', page)[1]
        command = ["ssh-keygen", "-Y", "sign", "-n", "gitea", "-f", key]
        signed = await asyncio.to_thread(subprocess.check_output, command, input=token, text=True)
        guard = dict(re.findall(r'name="(_csrf)" value="([^"]+)"', page))
        form = {"title": "none", "content": added["key"], "fingerprint": added["fingerprint"], "signature": signed}
        await self.page(keys, type="verify_ssh", **form, **guard)


@pytest.fixture
async def gitea(chat, monkeypatch):
    monkeypatch.setenv("no_proxy", SITE.host)
    async with aiohttp.ClientSession(cookie_jar=aiohttp.CookieJar(unsafe=True)) as session:
        gitea = Gitea(session)
        account = {"username": gitea.user, "password": gitea.password, "email": gitea.email}
        await gitea.api("POST", "admin/users", SITE, must_change_password=False, **account)
        await gitea.api("POST", "user/repos", name="shop", auto_init=True, default_branch="main", private=True)
        await connect(chat.store, chat.options, chat.home / "repos", "team", str(gitea.site / gitea.user / "shop.git"))
        await chat.tick()
        yield gitea


async def test_signed_commits_are_required(chat, gitea, tmp_path):
    rule = {"rule_name": "**", "enable_push": True, "require_signed_commits": True}
    await gitea.api("POST", f"{gitea.repo}/branch_protections", **rule)
    card = await chat.agree("We deploy on Tuesdays.")
    await chat.alice.types("/digest")
    for text in (card.text, chat.reply().text, await diagnosis(chat)):
        assert "branch main is protected from unverified commit" in text
        assert gitea.password not in text
    await gitea.trust(key := new_key(tmp_path))
    await restart_with(chat, git_email=gitea.email, git_signing_key=str(key), git_message_suffix="[skip ci]")
    newest = (await gitea.api("GET", f"{gitea.repo}/commits"))[0]
    assert card.text.endswith(f"Commit {newest['sha'][:7]}, pushed.")
    assert newest["commit"]["verification"]["verified"]
    assert newest["commit"]["message"].startswith("Decide: We deploy on Tuesdays (team D1, r1) [skip ci]\n")
    assert not await diagnosis(chat)


async def test_a_protected_branch_gets_a_pull_request_and_no_code_is_fetched(chat, gitea):
    code = await gitea.api("POST", f"{gitea.repo}/contents/code.py", content=base64.b64encode(b"1").decode())
    await gitea.api("POST", f"{gitea.repo}/branch_protections", rule_name="main", enable_push=False)
    await chat.alice.types("/propose We deploy on Tuesdays.")
    await chat.bob.reacts(chat.reply())
    notice = chat.replies()[-1].text
    assert "Not allowed to push to protected branch main" in notice
    await gitea.sign_in()
    line = chat.read(lambda tx: digest_line(tx, tx.projects.get(1)))
    form = await gitea.page(re.search(r"<(http://[^>]+)>", line)[1])
    assert 'value="Update the Context Pack of team"' in form
    assert re.search(r"<textarea[^>]*>\s*Changes made in chat", form)

    await gitea.api("PATCH", f"{gitea.repo}/branch_protections/main", enable_push=True)
    await gitea.api("POST", f"{gitea.repo}/contents/.minutebook/team/facts.md", content="")
    assert ", pushed." in (await chat.agree("Prices are in euros.")).text
    clone = chat.home / "repos/team.git"
    assert (await gitea.api("GET", f"{gitea.repo}/commits"))[0]["sha"] == git(clone, "rev-parse", "main")
    assert code["content"]["sha"] in lacking(clone)
    assert not await diagnosis(chat)
