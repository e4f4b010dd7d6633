import pytest

from minutebook.adapters.cli.project_work import connect
from tests.repository.team import Team

ITEM = ".minutebook/team/work/W1/item.md"
CARD = (
    "task: Port the importer; basis: D1; done: tests pass; deadline: 2030-01-15; permissions: read docs; write src/api"
)


async def ask(person, text, under=None):
    """The one reply to a command."""
    await person.says(f"@Alex {text}", under=under)
    return person.chat.reply(person.platform)


@pytest.fixture
async def team(chat, tmp_path):
    team = Team(tmp_path)
    team.commit({"code.py": "1"})
    await connect(chat.store, chat.options, chat.home / "repos", "team", str(team.origin))
    await chat.tick()
    return team
