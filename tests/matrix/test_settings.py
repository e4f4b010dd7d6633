"""A wrong setting is named, with its remedy."""

import sys

import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer as Server

from minutebook.adapters.matrix.platform import check
from minutebook.bot.ports.platform import Rejected


@pytest.fixture
async def website():
    """A web server that is no homeserver."""

    async def page(request):
        return web.Response(text="<html>Welcome</html>", content_type="text/html")

    app = web.Application()
    app.router.add_get("/chat/{rest:.*}", page)
    async with Server(app, host="127.0.0.1") as server:
        yield str(server.make_url(""))


async def test_good_settings_give_the_bots_id(world, bot):
    assert await check(f" {world.url}/ ", f"{bot.token}\n") == bot.id


async def test_a_wrong_token_is_named_and_not_shown(world):
    with pytest.raises(Rejected, match="update MATRIX_ACCESS_TOKEN") as raised:
        await check(world.url, "syt_wrong")
    assert "syt_wrong" not in str(raised.value)


@pytest.mark.parametrize("page", ["/chat", "/missing"])
async def test_a_website_is_not_taken_for_a_homeserver(website, page):
    with pytest.raises(Rejected, match="MATRIX_HOMESERVER does not answer as a Matrix homeserver"):
        await check(website + page, "token")


@pytest.mark.parametrize("address", ["", "ftp://127.0.0.1", "http://127.0.0.1:port"])
async def test_a_malformed_address_is_named(address):
    with pytest.raises(Rejected, match="MATRIX_HOMESERVER is not a web address"):
        await check(address, "token")


@pytest.mark.parametrize("token", ["", "two\nlines"])
async def test_a_malformed_token_is_named(website, token):
    with pytest.raises(Rejected, match="MATRIX_ACCESS_TOKEN does not hold a token"):
        await check(website, token)


async def test_a_missing_extra_is_named(website, monkeypatch):
    monkeypatch.setitem(sys.modules, "nio", None)
    with pytest.raises(Rejected, match=r'pipx install --force "\.\[e2e\]"'):
        await check(website, "token")
