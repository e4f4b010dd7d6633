"""The settings, `doctor` and the start. Some of it needs TEST_GITEA_URL."""

import pytest
from structlog.testing import capture_logs

from minutebook.adapters.cli.build import open_app, open_store, open_watched
from minutebook.adapters.cli.diagnosis import diagnose
from minutebook.adapters.cli.problem import Problem
from minutebook.adapters.cli.sources import Given, validated
from minutebook.adapters.cli.trial import _claim
from minutebook.adapters.cli.watching import announce
from minutebook.adapters.git_hosts.naming import choose_tokens, read_tokens, read_watched
from tests.git_hosts.test_limits import on

SHOP = "team=https://github.com/acme/shop"


def settings_of(**values):
    names = {f"MINUTEBOOK_{name.upper()}": value for name, value in values.items()}
    return validated({name: Given(name, value, ".env") for name, value in names.items()})


def pointed_at(site, home, **values):
    return settings_of(**{"watch": f"team={site.kind}+{site.url}", "watch_token": site.token, "home": home} | values)


@pytest.mark.parametrize(
    ("address", "root", "path"),
    [
        ("https://www.GitHub.com/acme/shop.git/", "https://api.github.com", "repos/acme/shop"),
        ("https://acme.ghe.com/acme/shop", "https://api.acme.ghe.com", "repos/acme/shop"),
        ("github+https://git.example.test/acme/shop", "https://git.example.test/api/v3", "repos/acme/shop"),
        ("https://gitlab.com/acme/web/shop", "https://gitlab.com/api/v4", "projects/acme%2Fweb%2Fshop"),
        ("gitlab+https://example.test/lab//acme/shop", "https://example.test/lab/api/v4", "projects/acme%2Fshop"),
        ("forgejo+http://example.test:3000/git/acme/shop", "http://example.test:3000/git/api/v1", "repos/acme/shop"),
    ],
)
async def test_an_address_names_its_api(address, root, path):
    async with open_watched(settings_of(watch=f"Team = {address}", watch_token="t", watch_strict="on")) as [watched]:
        host = watched.host
        assert (host.root_of(host.repository.site), host.path) == (root, path)
        assert (watched.project, watched.strict, watched.disclose) == ("team", True, False)


def test_each_repository_gets_the_closest_token():
    settings = settings_of(
        watch=[SHOP, "team=https://github.com/acme/shop2", "ops=https://codeberg.org/acme/shop"],
        watch_token="github.com=token-one, github.com/acme/shop=token-two\nhttps://codeberg.org=token-three",
    )
    tokens = choose_tokens(list(read_watched(settings.watch)), read_tokens(settings.watch_token))
    assert list(tokens.values()) == ["token-two", "token-one", "token-three"]
    assert set(tokens.values()) <= set(settings.secrets)


@pytest.mark.parametrize(
    ("values", "remedy"),
    [
        ({"watch": "https://github.com/acme/shop"}, "write PROJECT=ADDRESS"),
        ({"watch": "team=git@github.com:acme/shop.git"}, "web address"),
        ({"watch": "team=https://hush@github.com/acme/shop"}, "put the token in MINUTEBOOK_WATCH_TOKEN"),
        ({"watch": "team=https://git.example.test/acme/shop"}, r"put github\+"),
        ({"watch": "team=http://github.com/acme/shop"}, "https://github.com"),
        ({"watch": f"{SHOP}/pulls"}, "owner and name"),
        ({"watch": f"{SHOP},ops=https://github.com/Acme/shop.git"}, "named twice"),
        ({"watch": f"{SHOP},team=https://gitlab.com/acme/shop"}, "HOST=TOKEN"),
        ({"watch_token": ""}, "no token for https://github.com/acme/shop"),
        ({"watch_token": "gitlab.com=hush"}, "add github.com=TOKEN"),
        ({"watch_token": "hush hush2"}, "write one token"),
        ({"watch_every": "0"}, "1s or longer"),
        ({"watch_disclose": "on"}, "Write whole addresses"),
    ],
)
def test_a_bad_value_gets_its_remedy(values, remedy):
    with pytest.raises(Problem, match=remedy) as raised:
        settings_of(**{"watch": SHOP, "watch_token": "hush"} | values)
    assert "hush" not in str(raised.value)


def test_a_trial_beside_a_real_installation_watches_nothing(tmp_path):
    settings = settings_of(watch=SHOP, watch_token="t", home=tmp_path)
    with _claim(settings) as own:
        assert own.watch
    for real in ({"slack_bot_token": "xoxb-1"}, {"database_url": "postgresql://db/team"}):
        with _claim(settings.model_copy(update=real)) as own:
            assert not own.watch


@on("github")
async def test_a_public_repository_is_named_by_doctor_and_at_start(site, tmp_path, capsys):
    await site.publish()
    settings = pointed_at(site, tmp_path)
    assert not await diagnose(settings)
    assert f"FAILED  Pull requests at {site.url}\n        {site.url} is public" in capsys.readouterr().out
    with capture_logs() as logs, open_store(settings) as store:
        async with open_app(settings, store) as app:
            await announce(app)
    assert f"add {site.url} to MINUTEBOOK_WATCH_DISCLOSE" in logs[-1]["remedy"]
    assert await diagnose(pointed_at(site, tmp_path, watch_disclose=site.url))
    assert "There is no project team yet" in capsys.readouterr().out
    assert {method for method, *_ in site.requests} == {"GET"}


@pytest.mark.parametrize(
    ("site", "name", "value", "said"),
    [
        ("github", "scopes", ["gist"], "lacks the scope repo"),
        ("github", "scopes", None, "Commit statuses"),
        ("github", "can_push", False, "write access"),
        ("gitlab", "scopes", ["read_api"], "lacks the scope api"),
        ("gitlab", "role", 20, "role Developer"),
        ("gitlab", "version", "17.8.6", "17.9"),
    ],
    indirect=["site"],
)
async def test_what_a_token_lacks_is_named(site, host, name, value, said):
    setattr(site, name, value)
    checked = await host.check()
    [line] = checked.doubts if value is None else checked.problems
    assert said in line


@on("gitea")
async def test_missing_scopes_are_named(site, connect):
    checked = await connect(token=await site.new_token(["read:repository", "read:issue"])).check()
    assert "lacks write:repository and write:issue and read:user." in checked.problems[0]
    checked = await connect(token=await site.new_token(["write:repository", "read:user"])).check()
    assert "lacks write:issue." in checked.problems[0]
