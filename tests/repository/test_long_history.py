"""With many revisions, a pass goes by what has changed and still misses nothing."""

import pytest

from benchmarks.commits import publish
from minutebook.bot.workers import repository_pack
from tests.repository.team import Team, git
from tests.repository.test_sync import Bot

REVISIONS = ".minutebook/acme/revisions"


@pytest.fixture
async def bot(tmp_path, new_database_url):
    bot = Bot(tmp_path / "bot", new_database_url)
    bot.team = Team(tmp_path)
    bot.write(publish, 70, 5)
    await bot.connect(bot.team.origin)
    yield bot
    bot.store.close()


async def test_earlier_revisions_are_not_written_out_again(bot, monkeypatch):
    written, write = set(), repository_pack.write_revision
    monkeypatch.setattr(repository_pack, "write_revision", lambda each: written.add(each.number) or write(each))
    bot.team.commit({"code.py": "1"})
    await bot.publish("Euros.")
    assert written == {70, 71}
    commits = git(bot.team.origin, "log", "--reverse", "--format=%H", "--", REVISIONS).split()
    assert [(each.commit, each.pushed) for each in bot.revisions] == [(commit, True) for commit in commits]


async def test_old_files_that_are_altered_or_deleted_are_put_back(bot):
    sound = git(bot.team.origin, "rev-parse", f"main:{REVISIONS}")
    for name, content in (("r3.md", lambda text: text.replace("Bob", "Eve")), ("r40.md", None), ("r70.md", None)):
        bot.team.commit({f"{REVISIONS}/{name}": content})
        await bot.sync()
        assert git(bot.team.origin, "rev-parse", f"main:{REVISIONS}") == sound
    assert bot.revisions[-1].commit == bot.team.tip()
    assert not bot.proposed
