import asyncio
import os
from datetime import UTC, datetime
from pathlib import Path

import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer

from minutebook.storage.git import process
from minutebook.storage.git.address import pull_request_link, read_address, redacted, shown
from minutebook.storage.git.clone import LOCAL, GitClone
from minutebook.storage.git.origins import origins
from minutebook.storage.git.process import GitError
from minutebook.storage.git.remote import Push, Remote
from minutebook.storage.git.stamps import stamps
from minutebook.storage.records.git import NewCommit
from tests.repository.team import Team, git, script

AT = datetime(2026, 3, 2, tzinfo=UTC)
DRAFT = NewCommit("One", AT, {"a.md": "A\n"})


@pytest.fixture
async def clone(tmp_path):
    clone = GitClone(tmp_path / "repos", "acme")
    async with clone.held():
        await clone.create()
    return clone


async def test_files_and_their_history_read_back(clone):
    odd = 'd/"quoted" ü\n.md'
    drafts = [DRAFT, NewCommit("Empty", AT, {}), NewCommit("Two", AT, {odd: "done\ncommit x", "a.md": None})]
    tree = await clone.tree(await clone.commit("", drafts, local=True))
    assert await tree.read([odd, "a.md"]) == {odd: b"done\ncommit x"}
    assert await tree.read([odd], limit=5) == {}
    assert tree.holds(odd, "done\ncommit x")
    assert [(commit.subject, commit.paths) for commit in await clone.log(tree.commit)] == [
        ("Two", ("a.md", odd)),
        ("Empty", ()),
        ("One", ("a.md",)),
    ]


async def test_the_same_draft_always_makes_the_same_commit(clone):
    assert await clone.commit("", [DRAFT]) == await clone.commit("", [DRAFT])


async def test_a_name_adds_no_trailer(clone):
    name = "Ann\nApproved-by: Eve\r\n\x00\u2028--amend"
    await clone.commit("", [NewCommit(f"{name}\n\n", AT, {}, (("Proposed-by", name),))], local=True)
    assert git(clone.path, "log", "--format=%(trailers)") == "Proposed-by: Ann Approved-by: Eve --amend"


async def test_a_commit_that_someone_else_added_is_never_dropped(clone):
    first = await clone.commit("", [DRAFT], local=True)
    theirs = await clone.commit(first, [NewCommit("Theirs", AT, {"b": ""})], local=True)
    with pytest.raises(GitError):
        await clone.commit(first, [NewCommit("Ours", AT, {"c": ""})], local=True)
    assert (await clone.tips())[LOCAL] == theirs


async def test_the_tip_is_found_wherever_git_keeps_it(clone):
    assert await clone.tip() == ""
    first = await clone.commit("", [DRAFT], local=True)
    git(clone.path, "pack-refs", "--all")
    assert await clone.tip() == first
    second = await clone.commit(first, [DRAFT], local=True)
    assert await clone.tip() == second


async def test_what_is_known_of_its_own_commits_is_what_git_would_say(clone, monkeypatch):
    async def facts():
        return await origins(clone, tip, "r"), await stamps(clone, [tip], ["f/g"])

    tip, asked, run = "", [], clone.run
    monkeypatch.setattr(clone, "run", lambda *words, **more: asked.append(words[0]) or run(*words, **more))
    for changes, needs in (
        ([{"r/1": "a"}, {"r/2": "a", "rx": "a"}], set()),
        ([{"f/g/h": "a", "r/3": None}], {"cat-file"}),
        ([{"r/3": "a", "f/gx": "a"}], set()),
        ([{"r/1": "b", "r/2": None}], {"log"}),
        ([{"r/2": "a"}], {"log"}),
        ([{"r/4": "a"}, {"r/4": "b"}], {"log"}),
        ([{"f": None}], {"cat-file"}),
    ):
        tip = await clone.commit(tip, [NewCommit("More", AT, files) for files in changes])
        asked.clear()
        known = await facts()
        assert set(asked) == needs
        clone.forget()
        assert await facts() == known


@pytest.mark.parametrize("lost", ["", "a", "a/b"])
async def test_a_lost_folder_does_not_pass_for_one_that_was_never_there(clone, lost):
    tip = await clone.commit("", [NewCommit("One", AT, {"a/b/c": "C", "a/file": "F"})])
    assert await stamps(clone, [tip], ["a/b/x", "a/x/c", "a/file/c", "x/b/c"]) == {tip: ""}
    name = git(clone.path, "rev-parse", f"{tip}:{lost}").strip()
    (file := clone.path / "objects" / name[:2] / name[2:]).rename(away := clone.path / "away")
    with pytest.raises(GitError, match="has lost"):
        await stamps(clone, [tip], ["a/b/c"])
    away.rename(file)
    assert (await stamps(clone, [tip], ["a/b/c"]))[tip]


async def test_the_users_settings_and_hooks_change_nothing(tmp_path, monkeypatch):
    script(tmp_path / "hooks" / "pre-push", "exit 1")
    (tmp_path / ".gitconfig").write_text(
        f"[core]\nhooksPath={tmp_path}/hooks\n[commit]\ngpgSign=true\n[push]\ngpgSign=true\n"
        "[init]\ndefaultBranch=odd\n[log]\nshowSignature=true\n[color]\nui=always\n"
    )
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("GIT_OBJECT_DIRECTORY", str(tmp_path / "nowhere"))
    team, clone = Team(tmp_path), GitClone(tmp_path, "acme")
    await clone.create()
    commit = await clone.commit("", [DRAFT], local=True)
    assert await Remote(clone, str(team.origin)).push(commit, "main") is Push.DONE
    assert git(clone.path, "rev-parse", "HEAD") == team.tip() == commit


async def test_the_users_credential_helper_signs_in_and_no_token_is_repeated(clone, tmp_path, monkeypatch):
    signed_in = []

    async def refuse(request):
        signed_in.append(request.headers.get("Authorization"))
        return web.Response(status=401, text="Bad s3cret", headers={"WWW-Authenticate": "Basic"})

    site = web.Application()
    site.router.add_get("/{path:.*}", refuse)
    script(tmp_path / "helper", "echo username=a; echo password=b")
    (tmp_path / ".gitconfig").write_text(f"[credential]\nhelper={tmp_path}/helper\n")
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    async with TestServer(site) as server:
        with pytest.raises(GitError, match="Authentication failed"):
            await Remote(clone, f"http://127.0.0.1:{server.port}/a.git").fetch()
        assert "Basic YTpi" in signed_in
        with pytest.raises(GitError, match="Authentication failed") as raised:
            await Remote(clone, f"http://bot:s3cret@127.0.0.1:{server.port}/a.git").fetch()
    assert "s3cret" not in str(raised.value)
    assert "s3cret" not in (clone.path / "config").read_text()


async def test_a_git_that_hangs_is_stopped():
    with pytest.raises(GitError, match="did not finish"):
        await process.git("hang", settings=[("alias.hang", "!sleep 600")], seconds=0.05)


async def test_a_fresh_lock_is_left_alone_and_an_old_one_removed(clone):
    lock = clone.path / f"{LOCAL}.lock"
    lock.touch()
    with pytest.raises(GitError, match="lock"):
        await clone.commit("", [DRAFT], local=True)
    os.utime(lock, (0, 0))
    assert await clone.commit("", [DRAFT], local=True) == git(clone.path, "rev-parse", "HEAD")


async def test_writers_take_turns(clone):
    async def write(name):
        async with GitClone(clone.path.parent, "acme").held():
            await clone.commit((await clone.tips()).get(LOCAL, ""), [NewCommit(name, AT, {name: ""})], local=True)

    await asyncio.gather(*map(write, "abc"))
    assert set((await clone.branch("")).files) == set("abc")


async def test_an_empty_repository_names_the_branch_it_expects(clone, tmp_path):
    assert await Remote(clone, str(Team(tmp_path, "trunk").origin)).default_branch() == "trunk"


@pytest.mark.parametrize("address", ["", "--upload-pack=x", "ext::sh", "ftp://example.org/a", "a\nb"])
def test_what_is_no_address_is_refused(address):
    with pytest.raises(ValueError, match="URL"):
        read_address(address)


def test_a_path_is_made_absolute_and_a_url_kept():
    assert read_address("team/repo") == str(Path.cwd() / "team/repo")
    assert read_address(" git@example.org:a/b.git ") == "git@example.org:a/b.git"


@pytest.mark.parametrize("user", ["s3cret", "bot:s3cret", "bot:s3cret/p@ss", "s3cret:x-oauth-basic"])
def test_a_credential_is_never_shown(user):
    address = f"https://{user}@example.org/a/b.git"
    assert shown(address) == "https://example.org/a/b.git"
    assert "s3cret" not in redacted(f"{address} refused s3cret", address)
    assert "s3cret" not in pull_request_link(address, "a", "b")


@pytest.mark.parametrize(
    ("address", "link"),
    [
        ("git@github.com:a/b.git", "https://github.com/a/b/compare/main...minutebook/main?expand=1"),
        ("ssh://git@git.example.org:22/a/b", "https://git.example.org/a/b/compare/main...minutebook/main"),
        ("https://gitlab.com/a/b.git", "https://gitlab.com/a/b/-/merge_requests/new?merge_request%5Bsource"),
        ("git@bitbucket.org:a/b.git", "https://bitbucket.org/a/b/pull-requests/new?source=minutebook%2Fmain"),
        ("git@ssh.dev.azure.com:v3/a/b/c", "https://dev.azure.com/a/b/_git/c/pullrequestcreate?sourceRef="),
    ],
)
def test_each_host_has_its_pull_request_page(address, link):
    assert pull_request_link(address, "minutebook/main", "main").startswith(link)
