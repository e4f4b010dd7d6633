"""What every Git host's adapter does: GitHub and GitLab against stand-ins, and Gitea itself at TEST_GITEA_URL."""

import pytest

from minutebook.adapters.git_hosts.host import MARKER
from minutebook.bot.ports.git_host import (
    MAX_COMMENT_CHARACTERS,
    Audience,
    HostRefused,
    HostUnavailable,
    Missing,
    State,
    Watched,
)

pytestmark = pytest.mark.parametrize("site", ["github", "gitlab", "gitea"], indirect=True)


async def test_open_pull_requests_and_their_diffs(site, host):
    assert await host.pull_requests() == []
    plain = await site.open("queue.py", "import redis  # é", title="Use Redis")
    forked = await site.open(draft=True, fork=True)
    await site.close(closed := await site.open())
    found = {each.number: each for each in await host.pull_requests()}
    assert closed not in found
    first, second = found[plain], found[forked]
    assert (first.title, first.base, first.draft) == ("Use Redis", "main", False)
    assert second.draft
    assert first.link.startswith(site.url)
    diff = await host.diff(plain)
    assert diff.startswith("diff --git a/queue.py b/queue.py\n")
    assert diff.endswith("\n+import redis  # é\n")
    assert (await host.diff(forked)).endswith("\n+one\n")
    await host.set_status(second.head, State.FAILURE, "Breaks D1")
    assert await site.status(second.head) == ("minutebook", "failure", "Breaks D1")
    with pytest.raises(Missing):
        await host.diff(99)


async def test_the_one_comment_is_the_bots_own_and_has_the_marker(site, host, connect):
    number = await site.open()
    await site.comment(number, f"{MARKER}\n\nAll is well.")
    await site.comment(number, f"A person who lends the bot their account quotes {MARKER}", by_bot=True)
    others = await site.bodies(number)
    assert await host.find_comment(number) is None
    made = await host.create_comment(number, "Breaks D1 ⛔\n")
    assert made.text == "Breaks D1 ⛔"
    assert made.link.startswith(site.url)
    assert await connect().find_comment(number) == made
    for text in ("The line:\n/merge\n  /close", "é" * MAX_COMMENT_CHARACTERS):
        edited = await host.edit_comment(number, made.id, text)
        assert (edited.id, edited.text) == (made.id, text)
        assert await host.find_comment(number) == edited
    assert (await site.bodies(number))[:-1] == others
    for text in (" ", "x" * (MAX_COMMENT_CHARACTERS + 1)):
        with pytest.raises(HostRefused):
            await host.create_comment(number, text)
    await site.delete_comment(number, made.id)
    assert await host.find_comment(number) is None
    with pytest.raises(Missing):
        await host.edit_comment(number, made.id, "Again")


async def test_any_state_follows_any_other(site, host):
    await site.open()
    [pull] = await host.pull_requests()
    for letter in "ppssffpfsp":
        state = next(each for each in State if each.value[0] == letter)
        await host.set_status(pull.head, state, state.name, pull.link)
        assert await site.status(pull.head) == ("minutebook", state.value, state.name)
    await host.set_status(pull.head, State.FAILURE, "🚀 Breaks\nD1 " + "x" * 300, "https://example.test/" + "y" * 300)
    assert await site.status(pull.head) == ("minutebook", "failure", "Breaks D1 " + "x" * 129 + "…")


async def test_a_repository_more_public_than_the_pack_needs_leave(site, host):
    closed, open_ = await site.add_repository("closed", True), await site.add_repository("open", False)
    watched, elsewhere = Watched(host, "team"), f"https://elsewhere.example.test/{site.name}.git"
    assert await host.audience() is Audience.PRIVATE
    assert not await watched.too_public("")
    await site.publish()
    assert "is public, but the pack of team is private" in await watched.too_public(closed)
    for unknown in ("", "/srv/pack.git", elsewhere, f"{site.url}-gone.git"):
        assert "MINUTEBOOK_WATCH_DISCLOSE" in await watched.too_public(unknown)
    for as_public in (open_, f"{site.url}.git".replace("://", "://me:pw@"), f"git@127.0.0.1:{site.name}.git"):
        assert not await watched.too_public(as_public)
    assert not await Watched(host, "team", disclose=True).too_public(closed)


async def test_a_token_is_tried(site, host, connect):
    checked = await host.check()
    assert (checked.problems, checked.doubts) == ([], [])
    with pytest.raises(HostRefused, match=r"wrong, expired or revoked.*MINUTEBOOK_WATCH_TOKEN"):
        await connect(token="0" * 40).check()
    with pytest.raises(Missing, match="cannot see it"):
        await connect(url=f"{site.url}-typo").check()
    with pytest.raises(HostUnavailable, match="the kind of host"):
        await connect(kind="gitlab" if site.kind == "github" else "github").check()
