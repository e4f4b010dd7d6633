"""Listing the team's branch when it has moved. Only names are read, so no file is fetched."""

import asyncio
from collections.abc import Mapping

from minutebook.bot import hooks
from minutebook.bot.features.inspection.actions import record_sighting
from minutebook.bot.features.inspection.reads import Sighting, sighting_of
from minutebook.bot.features.inspection.rules.paths import key_of, matcher, places_in, team_files
from minutebook.bot.workers.repository_parts import Repository
from minutebook.storage.git.address import shown
from minutebook.storage.git.remote import Remote
from minutebook.storage.records.pack import Kind


@hooks.sees_branches
async def list_files(repository: Repository, heads: Mapping[str, str], teams: str, remote: Remote | None) -> None:
    project, store = repository.project, repository.store
    if not (remote and (tip := heads.get(teams))):
        return
    last, pack = await store.read(lambda tx: (sighting_of(tx, project), tx.revisions.pack(tx.projects.get(project.id))))
    if (last.tip, last.revision) == (tip, pack.revision):
        return
    files = team_files(await repository.clone.entries(tip))

    def look() -> tuple[Sighting, dict[str, bool]]:
        decisions = [each for each in pack.section(Kind.DECISION) if each.record.paths]
        seen = Sighting(shown(project.repository), tip, pack.revision, tuple(places_in(files)))
        return seen, {key_of(each): any(map(matcher(each.record.paths), files)) for each in decisions}

    await store.write(record_sighting, project, *await asyncio.to_thread(look))
