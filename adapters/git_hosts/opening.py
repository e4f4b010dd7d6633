"""Makes the adapter for a repository. Nothing connects until its first call."""

from collections.abc import Mapping

from minutebook.adapters.git_hosts.api import Api
from minutebook.adapters.git_hosts.gitea import Gitea
from minutebook.adapters.git_hosts.github import GitHub
from minutebook.adapters.git_hosts.gitlab import GitLab
from minutebook.adapters.git_hosts.host import Host
from minutebook.adapters.git_hosts.naming import Repository
from minutebook.bot.ports import Clock

_ADAPTERS: dict[str, type[Host]] = {"github": GitHub, "gitlab": GitLab, "gitea": Gitea}


def open_hosts(tokens: Mapping[Repository, str], clock: Clock) -> list[Host]:
    """Repositories that share a token share its rate limit too."""
    apis: dict[tuple[str, str], Api] = {}
    hosts = []
    for repository, token in tokens.items():
        adapter = _ADAPTERS[repository.kind]
        root = adapter.root_of(repository.site)
        if (root, token) not in apis:
            apis[root, token] = Api(
                root, token, clock, needs=adapter.NEEDS, write_gap_seconds=adapter.WRITE_GAP_SECONDS
            )
        hosts.append(adapter(repository, apis[root, token]))
    return hosts
