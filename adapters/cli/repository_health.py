"""For `doctor`: whether a project's revisions reach its clone and its remote."""

from datetime import timedelta
from pathlib import Path

from minutebook.bot.reads.repository import failures
from minutebook.bot.wording.text import counted
from minutebook.storage.git.clone import Clone
from minutebook.storage.git.damage import is_damaged
from minutebook.storage.records.projects import Project
from minutebook.storage.tx import Tx

# Until then a commit or a push may simply be under way.
_UNDER_WAY = timedelta(minutes=1)


def stuck(tx: Tx, project: Project) -> list[str]:
    """It goes by the revisions too, since a job that has stopped records nothing."""
    waiting = [
        each for each in tx.revisions.where(project_id=project.id, pushed=False) if abs(tx.now - each.at) > _UNDER_WAY
    ]
    problems = failures(tx, project.id)
    remedy = "" if problems else " Start the bot, or restart it if it is running; its log will have any cause."
    if count := sum(not each.commit for each in waiting):
        problems.append(f"{counted(count, 'revision')} not committed.{remedy}")
    elif waiting and project.repository:
        problems.append(f"{counted(len(waiting), 'revision')} not pushed.{remedy}")
    return problems


async def damage(repos: Path, project: Project) -> list[str]:
    clone = Clone(repos, project.slug)
    if not await is_damaged(clone):
        return []
    return [f"{clone.path} is damaged. The bot rebuilds it on meeting the damage, or at its next start if you move it."]
