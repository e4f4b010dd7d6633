"""What the chat shows from behind the scenes, and no other platform does: sessions and commits."""

from pathlib import Path

from minutebook.adapters.terminal.platform import INSTALLATION
from minutebook.adapters.terminal.workspace import Message
from minutebook.bot.wording.talk import why_opened
from minutebook.storage.git.clone import GitClone
from minutebook.storage.git.process import GitError
from minutebook.storage.store import Store
from minutebook.storage.tx import Tx

_DIFF_LINES = 60


class Behind:
    def __init__(self, store: Store, repos: Path) -> None:
        self._store = store
        self._repos = repos
        # For each project, the last revision that needs no showing. None until first read.
        self._shown: dict[str, int] | None = None

    async def session(self, message: Message) -> str | None:
        """Which session a message joined, and why. None if it joined none, as a command does."""
        return await self._store.read(_joined, message)

    async def new_commits(self) -> list[tuple[str, str]]:
        """A title and a diff for each revision that has reached Git since the last call."""
        if self._shown is None:
            self._shown = await self._store.read(_latest)
        commits = []
        for slug, number, commit in await self._store.read(_committed, self._shown):
            self._shown[slug] = number
            clone = GitClone(self._repos, slug)
            try:
                output = await clone.run("show", "--format=", "-U1", commit, "--", f".minutebook/{slug}/PACK.md")
            except GitError as error:
                output = f"The diff cannot be shown: {error}".encode()
            lines = output.decode(errors="replace").split("\n")
            lines = lines[next((at for at, line in enumerate(lines) if line.startswith("+++")), 0) :]
            if len(lines) > _DIFF_LINES:
                lines[_DIFF_LINES:] = [f"… and {len(lines) - _DIFF_LINES} more lines"]
            commits.append((f"r{number} is commit {commit[:7]} in {clone.path}", "\n".join(lines)))
        return commits


def _joined(tx: Tx, message: Message) -> str | None:
    channel = tx.channels.find(installation=INSTALLATION, external_id=message.place.channel)
    stored = tx.messages.find(channel_id=channel.id, external_id=message.id) if channel else None
    if stored is None or stored.session_id is None:
        return None
    session = tx.sessions.get(stored.session_id)
    if tx.messages.count(thread_id=stored.thread_id, session_id=session.id) > 1:
        return f"Session {session.id} goes on: this is the same thread."
    return f"Session {session.id} is new: {why_opened(session)}."


def _latest(tx: Tx) -> dict[str, int]:
    return {project.slug: project.revision for project in tx.projects.where()}


def _committed(tx: Tx, shown: dict[str, int]) -> list[tuple[str, int, str]]:
    return [
        (project.slug, revision.number, revision.commit)
        for project in tx.projects.where()
        for revision in tx.revisions.after(project.id, shown.get(project.slug, 0))
        if revision.commit
    ]
