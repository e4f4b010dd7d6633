"""What the operator is told of the watched repositories, at start and by `doctor`."""

from collections.abc import AsyncIterator, Sequence

import structlog

from minutebook.adapters.cli.build import open_watched
from minutebook.adapters.cli.model_checks import Shortcomings
from minutebook.adapters.cli.settings import Settings
from minutebook.adapters.git_hosts.host import Host
from minutebook.bot.app import App
from minutebook.bot.ports.git_host import HostError, Watched
from minutebook.storage.records.projects import Project
from minutebook.storage.store import StoreUnavailable

log = structlog.get_logger()


async def announce(app: App) -> None:
    try:
        projects = await app.store.read(lambda tx: tx.projects.where())
    except StoreUnavailable:
        return
    for each in app.services.watched:
        try:
            remedy = await _too_public(each, projects) or _no_project(each, projects)
        except HostError as error:
            remedy = str(error)
        if remedy:
            log.warning(f"Pull requests at {each.host.url} are not being checked", remedy=remedy)
        else:
            log.info(f"Watching {each.host.url} for {each.project}")


async def try_watched(settings: Settings, projects: Sequence[Project]) -> AsyncIterator[tuple[str, list[str]]]:
    async with open_watched(settings) as watched:
        for each in watched:
            assert isinstance(each.host, Host)
            try:
                checked = await each.host.check()
                problems, doubts = checked.problems, checked.doubts
                problems = problems or [*filter(None, [await _too_public(each, projects)])]
            except HostError as error:
                problems, doubts = [str(error)], []
            doubts += filter(None, [_no_project(each, projects)])
            verdict = Shortcomings(doubts) if doubts and not problems else problems + doubts
            yield f"Pull requests at {each.host.url}", verdict


async def _too_public(watched: Watched, projects: Sequence[Project]) -> str:
    return await watched.too_public(next((each.repository for each in projects if each.slug == watched.project), ""))


def _no_project(watched: Watched, projects: Sequence[Project]) -> str:
    if any(each.slug == watched.project for each in projects):
        return ""
    return (
        f"There is no project {watched.project} yet. "
        "Invite the bot to a channel, or give MINUTEBOOK_WATCH a name from `minutebook project list`."
    )
