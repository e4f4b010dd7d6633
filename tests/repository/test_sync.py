"""The repository's jobs, on a real database and real Git."""

import os
import shutil
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest

from minutebook.adapters.cli.problem import Problem
from minutebook.adapters.cli.project_work import connect, described, reset
from minutebook.bot.actions import repository as actions
from minutebook.bot.formats.pack import pack_hash, write_pack
from minutebook.bot.formats.revision import rebuild
from minutebook.bot.jobs import SyncRepository
from minutebook.bot.options import Options
from minutebook.bot.reads.repository import digest_line
from minutebook.bot.repository_jobs import Exchange
from minutebook.bot.rules.changes import numbered
from minutebook.bot.workers import repository_sync as sync
from minutebook.bot.workers.repository_parts import Repository
from minutebook.storage.git.clone import GitClone
from minutebook.storage.records.git import NewCommit
from minutebook.storage.records.pack import Item, ItemChange, Kind, Policy, Revision, Who
from minutebook.storage.records.projects import Project
from minutebook.storage.store import Store
from tests.repository.team import Team, git

PACK, OWN = ".minutebook/acme/PACK.md", "minutebook/main"
R1, R2, R3 = (f"Decide: {text} (acme D{n}, r{n})" for n, text in enumerate(["Tuesdays", "Euros", "No Fridays"], 1))


class Bot:
    def __init__(self, home, new_database_url):
        home.mkdir()
        self.now = datetime(2026, 3, 2, tzinfo=UTC)
        self.store = Store(new_database_url(home))
        self.store.now = lambda: self.now
        self.clone = GitClone(home, "acme")
        self.read, self.write = self.store.read_now, self.store.write_now

    @property
    def project(self):
        return self.read(lambda tx: tx.projects.find(slug="acme"))

    @property
    def revisions(self):
        # Row ids are each database's own.
        return [replace(revision, id=0) for revision in self.read(lambda tx: tx.revisions.after(1, 0))]

    @property
    def proposed(self):
        waiting = self.read(lambda tx: tx.proposals.waiting(1))
        return [[change.item.text for change in proposal.changes] for proposal in waiting]

    async def publish(self, text, quorum=1):
        def action(tx):
            project = tx.projects.find(slug="acme") or tx.projects.add(Project("acme", "Acme"))
            changes, counters = numbered([ItemChange(None, Item(Kind.DECISION, 0, text))], project.counters)
            number = project.revision + 1

            def revision(digest):
                people = (Who("Ann", "t/ann"), (Who("Bob", "t/bob"),))
                return Revision(
                    1, number, changes, "Acme", "", "", Policy(quorum), digest, 1, *people, tx.now, counters
                )

            tx.revisions.append(revision(pack_hash(rebuild(tx.revisions.pack(project), [revision("")]))))
            tx.projects.update(project, revision=number, counters=counters)

        self.write(action)
        await self.sync()

    async def sync(self):
        for job in [SyncRepository(1), *([Exchange(1)] if self.project.repository else [])]:
            await sync.attempt(Repository(self.project, self.store, Options(), self.clone), job)

    async def connect(self, path, **options):
        return await connect(self.store, Options(), self.clone.path.parent, "acme", str(path), **options)


@pytest.fixture
def bots(tmp_path, new_database_url):
    made = []
    yield lambda: made.append(Bot(tmp_path / f"bot{len(made)}", new_database_url)) or made[-1]
    for each in made:
        each.store.close()


@pytest.fixture
def team(tmp_path):
    team = Team(tmp_path)
    team.commit({"code.py": "1"}, "Start")
    return team


@pytest.fixture
async def bot(bots):
    bot = bots()
    await bot.publish("Tuesdays.")
    return bot


def add(text):
    return lambda pack: pack.replace("\n\n## Proposed", f"\n- {text}\n\n## Proposed")


async def test_a_revision_is_one_commit_and_the_clone_may_be_deleted(bot):
    await bot.sync()
    log = git(bot.clone.path, "log", "--format=%H%n%B")
    trailers = "Proposal: P1\nProposed-by: Ann (t/ann)\nApproved-by: Bob (t/bob)"
    assert log == f"{bot.revisions[0].commit}\n{R1}\n\n{trailers}"
    shutil.rmtree(bot.clone.path)
    await bot.sync()
    assert git(bot.clone.path, "log", "--format=%H%n%B") == log


async def test_a_lock_left_by_a_crash_only_delays_the_commit(bot):
    locks = [bot.clone.path / "index.lock", bot.clone.path / "refs/heads/main.lock"]
    for lock in locks:
        lock.touch()
    await bot.publish("Euros.")
    assert not bot.revisions[1].commit
    assert "main.lock" in bot.read(described, 1)
    os.utime(locks[1], (0, 0))
    await bot.sync()
    assert git(bot.clone.path, "log", "--format=%s").splitlines() == [R2, R1]


async def test_commits_go_on_top_of_other_peoples(bot, team):
    await bot.connect(team.origin)
    team.commit({"code.py": "2"})
    await bot.publish("Euros.")
    assert team.subjects() == ["Start", R1, "Work", R2]
    assert (bot.revisions[1].commit, bot.revisions[1].pushed) == (team.tip(), True)


async def test_a_dead_remote_delays_no_commit_and_is_retried_ever_less_often(bot, team):
    await bot.connect(team.origin)
    away = team.origin.rename(team.origin.with_name("away"))
    bot.write(actions.start_syncing)
    await bot.publish("Euros.")
    assert (bool(bot.revisions[1].commit), bot.revisions[1].pushed, bot.project.holding) == (
        True,
        False,
        False,
    )
    waits = []
    for _ in range(4):
        due = bot.read(lambda tx: tx.timers.find(key="remote/1")).due_at
        waits.append((due - bot.now).seconds)
        bot.now = due
        await bot.sync()
    assert waits == [10, 10, 20, 40]
    away.rename(team.origin)
    await bot.sync()
    assert team.subjects() == ["Start", R1, R2]


async def test_a_checked_out_branch_is_never_moved(bot, team):
    git(team.work, "config", "receive.denyCurrentBranch", "ignore")
    assert "1 revision to merge from minutebook/main" in await bot.connect(team.work)
    assert git(team.work, "log", "--format=%s") == "Start"
    assert "Tuesdays." in git(team.work, "show", f"{OWN}:{PACK}")


@pytest.mark.parametrize(
    ("how", "deleted"),
    [("--no-ff", False), pytest.param("--squash", False, marks=pytest.mark.slow), ("--squash", True)],
)
async def test_a_protected_branch_gets_pull_requests_and_recovers_a_database(bot, bots, team, how, deleted):
    team.protect()
    await bot.connect(team.origin)
    await bot.publish("Euros.")
    assert "main is 2 revisions behind" in bot.read(digest_line, bot.project)
    team.merge(OWN, how)
    if deleted:
        git(team.origin, "branch", "-D", OWN)
    await bot.sync()
    assert not bot.read(digest_line, bot.project)
    await bot.publish("No Fridays.")
    team.merge(OWN, how)
    assert team.show(PACK) == write_pack(bot.read(lambda tx: tx.revisions.pack(bot.project))).strip()
    git(team.origin, "branch", "-D", OWN)
    await bot.sync()
    new = bots()
    await new.connect(team.origin)
    assert (new.revisions, new.project.counters, new.project.holding) == (bot.revisions, {"D": 3}, False)
    assert bot.proposed == new.proposed == []


@pytest.mark.parametrize("protected", [False, True])
async def test_an_edit_in_git_is_proposed_once_and_put_back(bot, team, protected):
    await bot.connect(team.origin)
    if protected:
        team.protect()
    for text in ("Free lunch.", "Naps."):
        team.commit({PACK: add(text)})
        await bot.sync()
        await bot.sync()
    assert bot.proposed == [["Free lunch."], ["Naps."]]
    await bot.publish("Euros.")
    if protected:
        team.merge(OWN)
    assert "lunch" not in team.show(PACK)
    assert len(bot.proposed) == 2


async def test_damaged_files_are_put_back(bot, team):
    await bot.connect(team.origin)
    first = ".minutebook/acme/revisions/r1.md"
    team.commit({PACK: None, first: lambda text: text.replace("Bob", "Eve")})
    await bot.sync()
    assert "Eve" not in team.show(first)
    assert "Tuesdays." in team.show(PACK)


async def test_an_old_database_catches_up_before_it_publishes(bot, bots, team):
    await bot.connect(team.origin)
    old = bots()
    await old.connect(team.origin)
    await bot.publish("Euros.")
    old.write(actions.start_syncing)
    assert old.project.holding
    await old.sync()
    await old.publish("No Fridays.")
    assert (team.subjects(), old.project.holding) == (["Start", R1, R2, R3], False)


async def test_a_revision_that_fails_its_hash_stops_publication_until_it_is_gone(bot, team):
    await bot.connect(team.origin)
    second = ".minutebook/acme/revisions/r2.md"
    team.commit({second: team.show(second.replace("r2", "r1")).replace('\n  "number": 1', '\n  "number": 2')})
    await bot.sync()
    assert (bot.project.revision, bot.project.holding) == (1, True)
    assert "r2.md does not match its hash" in bot.read(described, 1)
    team.commit({second: None})
    await bot.sync()
    assert not bot.project.holding


async def test_a_different_history_is_taken_only_when_the_operator_says_so(bot, bots, team):
    await bot.connect(team.origin)
    other = bots()
    await other.publish("Mondays.")
    with pytest.raises(Problem, match="--adopt"):
        await other.connect(team.origin)
    assert not other.project.repository
    await other.connect(team.origin, adopt=True)
    assert (other.revisions, other.proposed) == (bot.revisions, [["Mondays."]])


async def test_a_repository_that_cannot_be_read_is_not_set(bot, tmp_path):
    with pytest.raises(Problem, match="nothing has changed"):
        await bot.connect(tmp_path / "nowhere")
    assert not bot.project.repository


async def test_the_operator_resets_the_policy_by_a_revision_that_recovers_like_any_other(bot, bots, team):
    await bot.publish("Nobody can approve.", quorum=9)
    assert "now r3" in bot.write(reset, "acme")
    await bot.connect(team.origin)
    new = bots()
    await new.connect(team.origin)
    assert (new.revisions[2].policy, new.revisions[2].proposer.name) == (Policy(), "the operator")
    assert "already" in new.write(reset, "acme")


async def test_a_feature_adds_files_hears_commits_and_reads_branches(bot, team, monkeypatch):
    path, heard = ".minutebook/acme/facts.md", []

    async def facts(repository, tree):
        return [] if tree.holds(path, "Sky") else [NewCommit("Facts", bot.now + timedelta(1), {path: "Sky"})]

    async def hear(repository, branch, commits):
        files = await (await repository.clone.branch(branch, "code.py")).read(["code.py"])
        heard.append((branch, [commit.subject for commit in commits], files))

    monkeypatch.setattr(sync, "CONTRIBUTORS", [facts])
    monkeypatch.setattr(sync, "LISTENERS", [hear])
    await bot.connect(team.origin)
    team.commit({"code.py": "2"})
    await bot.sync()
    await bot.sync()
    assert team.subjects() == ["Start", R1, "Facts", "Work"]
    assert heard == [("main", ["Work"], {"code.py": b"2"})]


async def test_a_push_that_loses_a_race_is_made_again_on_top(bot, team, monkeypatch):
    async def push_first(repository, tree):
        if tree.commit == team.tip() and team.subjects() == ["Start"]:
            team.commit({"code.py": "2"})
        return []

    monkeypatch.setattr(sync, "CONTRIBUTORS", [push_first])
    await bot.connect(team.origin)
    assert (team.subjects(), team.branches()) == (["Start", "Work", R1], ["main"])
