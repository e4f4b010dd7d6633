"""A real MCP client, the listener and the real Slack adapter, with nothing faked but Slack."""

import subprocess
import sys
from functools import partial

import httpx2
import pytest
from mcp import Client, StdioServerParameters

from minutebook.adapters.cli.problem import Problem
from minutebook.adapters.cli.settings import Settings
from minutebook.adapters.cli.sources import gather
from minutebook.adapters.mcp import TOKEN, URL
from minutebook.adapters.mcp.live import run_for
from minutebook.adapters.mcp.start import bridge_from
from minutebook.adapters.server.http import listening
from minutebook.bot.formats.tokens import secrets_in
from tests.kit.model_server import ModelServer
from tests.kit.slack import Slack
from tests.kit.slack.limits import words
from tests.mcp.agent import Agent, answer, over_http
from tests.slack.team import Team

SECRET = "mbm_" + "0" * 40


@pytest.fixture
async def team(tmp_path, database_url):
    async with Slack() as slack, ModelServer() as model:
        team = Team(slack, model, tmp_path, database_url)
        await team.start(listen="8750")
        await team.command(team.alice, "/pack")
        yield team
        await team.stop()


async def tell(team, user, text):
    team.slack.say(team.slack.direct(user), user, text)
    await team.settle()


async def token_of(team, user):
    await tell(team, user, "token mcp editor")
    [secret] = secrets_in(words(team.slack.whispers[user][-1]))
    return secret


async def test_an_agent_asks_people_answer_and_approve_and_a_second_agent_asks_nobody(team):
    slack, asked = team.slack, {"question": "How long do we keep audit logs?"}
    secrets = [await token_of(team, user) for user in (team.alice, team.carol)]
    async with (
        listening(team.app, Settings(listen="0")) as address,
        over_http(f"http://{address}/mcp", secrets[0]) as first,
        over_http(f"http://{address}/mcp", secrets[1]) as second,
    ):
        assert answer(await first.call_tool("ask_team", asked))["status"] == "drafted"
        await team.settle()
        slack.press(slack.direct(team.alice), slack.posts(slack.direct(team.alice))[-1], team.alice, "Submit")
        await team.settle()
        await team.command(team.alice, "/propose answer Q1: They are deleted after 400 days.")
        assert answer(await second.call_tool("ask_team", asked))["status"] == "open"

        slack.press(team.general, team.posts()[-1], team.bob, "Approve")
        await team.settle()
        before = team.texts(), len(slack.posts(slack.direct(team.carol)))
        [decision] = answer(await second.call_tool("ask_team", asked))["answer"]
        await team.settle()
        assert decision["text"] == "They are deleted after 400 days."
        assert (team.texts(), len(slack.posts(slack.direct(team.carol)))) == before


@pytest.mark.slow
async def test_an_agent_drafts_a_person_approves_and_the_agent_sees_the_revision(team, tmp_path):
    slack = team.slack
    secret = await token_of(team, team.alice)
    async with listening(team.app, Settings(listen="0")) as address:
        async with over_http(f"http://{address}/mcp", secret) as client:
            assert "Version: r0" in answer(await client.call_tool("read_pack"))
            before = team.texts()
            refused = await client.call_tool("draft_proposal", {"text": "We deploy on Tuesdays.\nreplaces: D9"})
            assert "`replaces` names D9" in refused.content[0].text
            await client.call_tool("draft_proposal", {"text": "We deploy on Tuesdays.\nwhy: Mondays are busy"})
            await team.settle()
            lead, draft = slack.posts(slack.direct(team.alice))[-2:]
            assert "Your coding agent (token 1, editor)" in words(lead)
            assert "We deploy on Tuesdays." in words(draft)
            assert "Mondays are busy" in words(draft)
            assert team.texts() == before

            slack.press(slack.direct(team.alice), draft, team.alice, "Submit")
            await team.settle()
            pack = answer(await client.call_tool("read_pack"))
            assert "Version: r0" in pack
            assert "**P1** Proposed by Alice" in pack

            slack.press(team.general, team.posts()[-1], team.bob, "Approve")
            await team.settle()
            pack = answer(await client.call_tool("read_pack"))
            assert "Version: r1" in pack
            assert "**D1** We deploy on Tuesdays." in pack

        # Most clients in use still open with the older handshake.
        async with over_http(f"http://{address}/mcp", secret, mode="legacy") as client:
            changes = answer(await client.call_tool("read_changes", {"since": 0}))
            assert "proposed by Alice, approved by Bob" in changes

    clone = tmp_path / "clone"
    subprocess.run(["git", "clone", "-q", tmp_path / "repos" / "team.git", clone], check=True)  # noqa: ASYNC221
    main = "from minutebook.adapters.cli.main import main; main()"
    async with Client(StdioServerParameters(command=sys.executable, args=["-c", main, "mcp"], cwd=clone)) as client:
        assert answer(await client.call_tool("read_changes", {"since": 0})) == changes
        assert answer(await client.call_tool("read_pack")).startswith(pack.partition("## Proposed")[0])


async def test_the_bridge_works_until_the_token_is_revoked_or_the_bot_stops(team, monkeypatch):
    secret = await token_of(team, team.bob)
    async with listening(team.app, Settings(listen="0")) as address, httpx2.AsyncClient(trust_env=False) as http:
        agent = Agent(bridge_from({URL: f"http://{address}", TOKEN: secret}).run)
        assert (await agent("open_work", title="Move the shop"))["owner"] == "Bob's agent"
        assert "There is no W7" in await agent.refused("read_work", item="W7")

        url, bearer = f"http://{address}/mcp", {"Authorization": f"Bearer {secret}"}
        assert (await http.post(url, json={})).status_code == 401
        assert (await http.get(url, headers=bearer)).status_code == 405
        assert (await http.post(url, json={}, headers=bearer | {"Origin": "https://a.example"})).status_code == 403
        with monkeypatch.context() as patched:
            patched.setattr("minutebook.adapters.server.routes.mcp.installed", lambda: False)
            assert 'pipx install --force ".[mcp]"' in await agent.refused("read_pack")

        await tell(team, team.bob, "revoke 1")
        assert "revoked" in await agent.refused("read_pack")
    assert "that the bot is running" in await agent.refused("read_pack")


async def test_a_deactivated_persons_agent_reads_nothing(team):
    agent = Agent(partial(run_for, team.store, team.app.services.options, await token_of(team, team.carol)))
    await agent("read_pack")
    team.slack.change_user(team.carol, deleted=True)
    await team.settle()
    assert "no longer" in await agent.refused("read_pack")


@pytest.mark.parametrize(
    ("environment", "cause"),
    [
        ({URL: "https://bot.example.com"}, "set both"),
        ({TOKEN: SECRET}, "set both"),
        ({URL: "http://bot.example.com", TOKEN: SECRET}, "would not be encrypted"),
    ],
)
def test_the_bridge_does_not_start_on_half_or_unsafe_settings(environment, cause):
    with pytest.raises(Problem, match=cause):
        bridge_from(environment)


def test_the_bridges_variables_do_not_upset_other_commands(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    before = gather({})
    monkeypatch.setenv(URL, "https://bot.example.com")
    monkeypatch.setenv(TOKEN, SECRET)
    assert gather({}) == before
