import asyncio
import hashlib
import hmac
import json
import time
from contextlib import closing
from types import SimpleNamespace
from urllib.parse import urlencode

import pytest

from minutebook.adapters.cli.settings import Settings, configured
from minutebook.adapters.scheduler.clock import SystemClock
from minutebook.adapters.slack import webhook
from minutebook.adapters.slack.manifest import check, manifest
from minutebook.bot.app import App
from minutebook.bot.ports.platform import Place
from minutebook.bot.reply import Reply
from minutebook.storage.store import Store, StoreUnavailable
from tests.kit.slack import Slack

SECRET = "a-signing-secret"


def signed(body, secret=SECRET, age=0):
    stamp = str(int(time.time()) - age)
    digest = hmac.new(secret.encode(), f"v0:{stamp}:".encode() + body, hashlib.sha256).hexdigest()
    return {"X-Slack-Request-Timestamp": stamp, "X-Slack-Signature": f"v0={digest}"}


@pytest.fixture
async def team(tmp_path, database_url, open_listener, no_job_dropped):
    async with Slack() as slack:
        alice = slack.add_user("Alice", is_admin=True)
        general, bodies = slack.add_channel("general", alice, slack.bot), []

        def encode(kind, payload):
            form = payload if kind == "slash_commands" else {"payload": json.dumps(payload)}
            bodies.append((json.dumps(payload) if kind == "events_api" else urlencode(form)).encode())

        async def send(body, headers=None):
            async with client.post("/slack/events", data=body, headers=headers or signed(body)) as response:
                return response.status

        slack.sockets.send = encode
        given = {"slack_bot_token": slack.bot_token, "slack_signing_secret": SECRET, "slack_api_url": slack.settings[2]}
        settings = Settings(listen="0", **given)
        platform = configured(settings)["Slack"]()
        with closing(Store(database_url)) as store:
            app = App(store=store, options=settings, clock=SystemClock(), repos=tmp_path / "repos")
            await app.start()
            client = await open_listener(app, **given)
            assert await send(b'{"type": "event_callback"}') == 503
            serving = asyncio.create_task(app.serve(platform))
            await slack.until(lambda: slack.calls["users.conversations"])
            await app.settle()
            yield SimpleNamespace(**locals())
            serving.cancel()
            await asyncio.wait([serving])
            await app.stop(0)
            await platform.close()
        assert not slack.calls["apps.connections.open"]


def mention(team, text):
    ts = team.slack.say(team.general, team.alice, f"<@{team.slack.bot}> {text}")
    return ts, team.bodies[-1]


async def test_commands_presses_and_events_are_each_handled_once(team):
    team.slack.command(team.general, team.alice, "/propose Tea & scones at 4, 100% café.")
    assert await team.send(team.bodies[-1]) == 200
    await team.app.settle()
    card = team.slack.posts(team.general)[-1]
    team.slack.press(team.general, card, team.alice, "Approve")
    assert await team.send(team.bodies[-1]) == 200
    await team.app.settle()
    ts, body = mention(team, "pack")
    assert [await team.send(body), await team.send(body)] == [200, 200]
    await team.app.settle()
    (answer,) = team.slack.posts(team.general, ts)
    assert "D1" in answer["text"]
    assert "scones at 4, 100% café" in answer["text"]


async def test_a_refused_form_is_answered_in_the_response(team):
    team.slack.command(team.general, team.alice, "/propose")
    await team.send(team.bodies[-1])
    team.slack.submit(team.alice, "Ship weekly.", until="whenever")
    async with team.client.post("/slack/events", data=team.bodies[-1], headers=signed(team.bodies[-1])) as response:
        answer = await response.json()
    assert (answer["response_action"], list(answer["errors"])) == ("errors", ["until"])


async def test_only_a_fresh_request_with_the_right_signature_is_taken(team):
    ts, body = mention(team, "pack")
    for headers in (
        {"X-Other": "1"},
        signed(body, "another-secret"),
        signed(body + b" "),
        signed(body, age=310),
        signed(body, age=-310),
        signed(body) | {"X-Slack-Request-Timestamp": "soon"},
        signed(body) | {"X-Slack-Signature": "v0=é"},
    ):
        assert await team.send(body, headers) == 401
    assert [await team.send(each) for each in (b"\xff", b"{", b"payload=[]", b"[" * 4_000_001)] == [401, 400, 400, 413]
    assert await team.send(b"ssl_check=1&token=x", {"X-Other": "1"}) == 200
    await team.app.settle()
    assert not team.slack.posts(team.general, ts)

    challenge = b'{"type": "url_verification", "challenge": "abc"}'
    async with team.client.post("/slack/events", data=challenge, headers=signed(challenge)) as response:
        assert await response.text() == "abc"


async def test_an_event_that_cannot_be_stored_is_not_acknowledged(team, monkeypatch):
    async def full(*_):
        raise StoreUnavailable("The disk is full.")

    ts, body = mention(team, "pack")
    with monkeypatch.context() as patch:
        patch.setattr(team.store, "write", full)
        assert await team.send(body) == 503
    assert await team.send(body) == 200
    await team.app.settle()
    assert len(team.slack.posts(team.general, ts)) == 1


async def test_events_that_slack_dropped_are_read_from_history(team, monkeypatch):
    monkeypatch.setattr(webhook, "_MINUTE_SECONDS", 0)
    ts, _ = mention(team, "pack")
    assert await team.send(b'{"type": "app_rate_limited"}') == 200
    await team.slack.until(lambda: team.slack.posts(team.general, ts))


async def test_an_edit_keeps_its_links(team):
    place = Place(team.general)
    message = await team.platform.post(place, Reply("Working"), "key")
    await team.platform.edit(place, message, Reply("See [the plan](https://example.org)."))
    assert team.slack.messages[team.general, message]["text"] == "See <https://example.org|the plan>."


async def test_the_manifest_and_the_check_need_no_socket():
    made, url = manifest("Alex", "https://bot.example.com/"), "https://bot.example.com/slack/events"
    settings = made["settings"]
    assert not settings["socket_mode_enabled"]
    assert settings["event_subscriptions"]["request_url"] == settings["interactivity"]["request_url"] == url
    assert {command["url"] for command in made["features"]["slash_commands"]} == {url}
    async with Slack() as slack:
        assert await check(slack.bot_token, "", slack.settings[2], over_http=True) == []


def test_http_mode_needs_the_listener_and_yields_to_an_app_token():
    given = {"slack_bot_token": "xoxb-1", "slack_signing_secret": SECRET}
    with pytest.raises(ValueError, match="MINUTEBOOK_LISTEN"):
        Settings(**given)
    assert not Settings(slack_app_token="xapp-1", **given).slack_over_http
