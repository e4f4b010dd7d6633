import os

import pytest
from yarl import URL

from minutebook.adapters.git_hosts.naming import read_repository
from minutebook.adapters.git_hosts.opening import open_hosts
from tests.git_hosts.gitea import RealGitea
from tests.kit.git_hosts.github import GitHubStandIn
from tests.kit.git_hosts.gitlab import GitLabStandIn
from tests.kit.git_hosts.server import HurriedClock


@pytest.fixture
def clock():
    return HurriedClock()


@pytest.fixture
async def site(request, clock):
    if request.param != "gitea":
        made = {"github": GitHubStandIn, "gitlab": GitLabStandIn}[request.param](clock)
    elif admin := os.environ.get("TEST_GITEA_URL"):
        made = RealGitea(URL(admin))
    else:
        pytest.skip("TEST_GITEA_URL is not set; see .ci/gitea")
    async with made:
        yield made


@pytest.fixture
async def connect(site, clock):
    opened = []

    def connect(url=site.url, token=site.token, kind=site.kind):
        opened.extend(open_hosts({read_repository(f"{kind}+{url}"): token}, clock))
        return opened[-1]

    yield connect
    for host in opened:
        await host.close()


@pytest.fixture
def host(connect):
    return connect()
