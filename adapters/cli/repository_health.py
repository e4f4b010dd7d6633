"""For `doctor`: whether a project's revisions reach its clone and its remote."""

from datetime import UTC, datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

from minutebook.bot.options import Options
from minutebook.bot.reads.repository import failures
from minutebook.bot.wording.repository import cannot_sign
from minutebook.bot.wording.text import counted
from minutebook.bot.workers.repository_parts import committer_of
from minutebook.storage.git.clone import GitClone
from minutebook.storage.git.damage import is_damaged
from minutebook.storage.git.process import GitError
from minutebook.storage.records.git import NewCommit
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


async def signing(options: Options) -> list[str]:
    """Signs a commit in a scratch clone."""
    with TemporaryDirectory() as folder:
        clone = GitClone(Path(folder), "trial")
        try:
            await clone.create()
            await clone.commit("", [NewCommit("Trial", datetime.now(UTC), {})], by=committer_of(options))
        except GitError as error:
            return [cannot_sign(str(error))]
    return []


async def damage(repos: Path, project: Project) -> list[str]:
    clone = GitClone(repos, project.slug)
    if not await is_damaged(clone):
        return []
    return [f"{clone.path} is damaged. The bot rebuilds it on meeting the damage, or at its next start if you move it."]
