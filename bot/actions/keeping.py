"""Recording whose a project's files are."""

from collections.abc import Sequence
from dataclasses import replace

from minutebook.bot.actions.queues import log
from minutebook.bot.actions.repository import hold
from minutebook.bot.formats.keeper import Keeper
from minutebook.bot.reads.keeping import is_ours, is_public, keeper_of
from minutebook.bot.rules.actors import Actor
from minutebook.storage.queries.upstream import save_upstream, upstream_of
from minutebook.storage.records.projects import Project
from minutebook.storage.tx import Tx


def note_recovered(tx: Tx, project_id: int, keeper: Keeper | None) -> None:
    """Files that this database did not write have been found under the project's name."""
    public, found = is_public(tx.projects.get(project_id).slug, keeper), keeper.channels if keeper else ()
    save_upstream(tx, replace(upstream_of(tx, project_id), recovered=True, public=public, found=found))


def confirm(tx: Tx, actor: Actor, project: Project) -> None:
    """The files that were found are this project's, whichever channels kept them before."""
    upstream = upstream_of(tx, project.id)
    save_upstream(tx, replace(upstream, adopted=upstream.found, vetted=True))
    log(tx, actor, "RecoveryConfirmed", project.id)
    hold(tx, project)


def note_own(tx: Tx, project_id: int, keepers: Sequence[Keeper]) -> None:
    """The files have passed for this project's. Its channels are remembered, since they may leave it."""
    old = upstream_of(tx, project_id)
    channels = tuple(sorted({*old.channels, *keeper_of(tx, project_id).channels}))
    # Once the files name these channels, the earlier keeper is a stranger again.
    taken_over = keepers and all(is_ours(tx, project_id, each) for each in keepers)
    new = replace(old, channels=channels, vetted=True, adopted=() if taken_over else old.adopted)
    if new != old:
        save_upstream(tx, new)
