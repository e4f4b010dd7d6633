"""Where a project stands with its repository."""

from minutebook.bot.wording import repository as wording
from minutebook.storage.queries.upstream import upstream_of
from minutebook.storage.records.projects import Project
from minutebook.storage.records.upstream import Upstream
from minutebook.storage.tx import Tx


def unpushed(tx: Tx, project_id: int) -> int:
    return tx.revisions.count(project_id=project_id, pushed=False)


def last_tip(tx: Tx, project_id: int) -> str:
    """The last commit that the team's branch is known to have had. Empty if it has never been there."""
    upstream = upstream_of(tx, project_id)
    if upstream.tip:
        return upstream.tip
    pushed = [] if upstream.detour else tx.revisions.where(project_id=project_id, pushed=True)
    return max(pushed, key=lambda each: each.number).commit if pushed else upstream.heard.get(upstream.branch, "")


def failures(tx: Tx, project_id: int) -> list[str]:
    """What the last pass recorded, for the operator."""
    upstream = upstream_of(tx, project_id)
    lines = [wording.failing(upstream)] if upstream.problem else []
    lines += [wording.part_left_out(part, cause) for part, cause in upstream.skipped.items()]
    return lines + [wording.file_left_out(path) for path in upstream.unread]


def notes(tx: Tx, project_id: int) -> list[str]:
    """For the operator: what the host has declined, though the bot has a way round it."""
    upstream = upstream_of(tx, project_id)
    return [wording.declined(upstream)] if upstream.detour and upstream.declined else []


def is_behind(tx: Tx, upstream: Upstream) -> bool:
    others = (tx.work_files, tx.receipts) if upstream.detour else ()
    return bool(upstream.behind) or any(rows.count(project_id=upstream.project_id) for rows in others)


def refusal_line(tx: Tx, project_id: int) -> str:
    """Why the host takes no push, in its own words; empty if it has refused nothing."""
    refusal = upstream_of(tx, project_id).refusal
    return wording.refused(refusal) if refusal else ""


def digest_line(tx: Tx, project: Project) -> str:
    """How far the team's branch is behind; empty if it is not."""
    upstream = upstream_of(tx, project.id)
    return wording.behind(project, upstream) if is_behind(tx, upstream) else ""
