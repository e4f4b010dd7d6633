"""The hosts' limits and faults."""

from datetime import timedelta

import pytest
from aiohttp import web

from minutebook.adapters.git_hosts import api
from minutebook.adapters.git_hosts.naming import read_repository
from minutebook.adapters.git_hosts.opening import open_hosts
from minutebook.bot.ports.git_host import Audience, DiffTooLarge, HostRefused, HostUnavailable, RateLimited, State
from tests.kit.git_hosts.github import GitHubStandIn


def on(*kinds):
    return pytest.mark.parametrize("site", kinds, indirect=True)


@on("github", "gitlab")
async def test_pages_are_all_read_and_cost_nothing_unchanged(site, host):
    for _ in range(130):
        await site.open()
    assert len(listed := await host.pull_requests()) == 130
    assert await host.pull_requests() == listed
    assert [status for *_, status in site.requests] == [200, 200, 304, 304]
    for _ in range(100):
        await site.comment(1, "A remark")
    assert await host.find_comment(1) is None
    made = await host.create_comment(1, "The first on a new page")
    assert await host.find_comment(1) == made


@on("github", "gitlab")
async def test_the_token_goes_to_no_other_host(site, host, clock):
    async with GitHubStandIn(clock) as other:
        site.link_site = other.site
        for _ in range(101):
            await site.open()
        assert len(await host.pull_requests()) == 101
        site.upcoming.append(web.Response(status=301, headers={"Location": f"{other.site}/api/v3/user"}))
        with pytest.raises(HostRefused, match="follows no redirect"):
            await host.pull_requests()
        assert other.requests == []
    site.upcoming.append(web.json_response({"message": f"No such token: {site.token}\n"}, status=401))
    with pytest.raises(HostRefused, match=r"No such token: \[hidden\] \)"):
        await host.pull_requests()


@on("github", "gitlab")
async def test_a_diff_is_whole_or_refused(site, host, monkeypatch):
    with pytest.raises(DiffTooLarge):
        await host.diff(await site.open(text="x\n" * 50_001))
    monkeypatch.setattr(api, "MAX_BYTES", 1000)
    with pytest.raises(DiffTooLarge):
        await host.diff(await site.open(text="x" * 1001))


@on("github")
async def test_a_spent_quota_holds_every_repository_of_the_token(site, clock):
    await site.add_repository("other", private=True)
    names = [read_repository(f"github+{site.site}/acme/{name}") for name in ("shop", "other")]
    first, second = open_hosts(dict.fromkeys(names, site.token), clock)
    site.remaining = 1
    await first.pull_requests()
    with pytest.raises(RateLimited) as raised:
        await second.pull_requests()
    assert (raised.value.until, len(site.requests)) == (site.reset_at, 1)
    clock.advance(timedelta(hours=1))
    assert await second.pull_requests() == []
    await first.close()


@on("gitlab")
async def test_the_wait_that_a_host_asks_for_is_kept(site, host, clock):
    slow_clock = {"Date": "Thu, 01 Jan 2026 00:00:00 GMT"}
    for status, headers, seconds in [
        (429, {"Retry-After": "30"}, 30),
        (403, {"Retry-After": "Thu, 01 Jan 2026 00:02:00 GMT", **slow_clock}, 120),
        (429, {"RateLimit-Remaining": "0", "RateLimit-Reset": "1767225645", **slow_clock}, 45),
        (403, {}, 60),
        (429, {"Retry-After": "soon"}, 120),
        (503, {"Retry-After": "9" * 30}, 3660),
    ]:
        site.upcoming.append(web.json_response({"message": "Rate limit exceeded"}, status=status, headers=headers))
        until, sent = clock.now() + timedelta(seconds=seconds), len(site.requests)
        for step in (seconds - 1, 1):
            with pytest.raises(RateLimited) as raised:
                await host.pull_requests()
            assert (raised.value.until, len(site.requests)) == (until, sent + 1)
            clock.advance(timedelta(seconds=step))
    assert await host.pull_requests() == []


@on("github")
async def test_faults_are_told_apart_from_answers(site, host):
    number = await site.open()
    for call in (host.pull_requests, host.audience, lambda: host.diff(number)):
        for response in (web.Response(status=502), web.Response(text="<h1>Sign in</h1>"), web.json_response([{}])):
            site.upcoming.append(response)
            with pytest.raises(HostUnavailable):
                await call()
    site.visibility[site.name] = "internal"
    assert await host.audience() is Audience.INTERNAL
    await site.__aexit__()
    with pytest.raises(HostUnavailable, match="cannot be reached"):
        await host.set_status("0" * 40, State.SUCCESS, "")


@on("gitlab")
async def test_gitlabs_own_ways(site, host):
    number = await site.open()
    await host.create_comment(number, "/close\nA line:\n\r/merge")
    assert site.commands == []
    site.preparing.add(number)
    with pytest.raises(HostUnavailable, match="not yet prepared"):
        await host.diff(number)
    site.preparing, site.version = set(), "16.11.0"
    with pytest.raises(HostRefused, match=r"17\.9"):
        await host.diff(number)
