"""Whether a long history makes a revision's commit dearer.

    python -m benchmarks.commits [--sizes 100 1000] [--rounds 15]

Each size has its own database, clone and team repository on this disk. With a level pack, revisions past the 50th
replace a decision; with a growing one, each adds one. Either way there is a decision file for each revision.
What is timed is the processor time, of this process and of
Git, for the job that commits one more revision, and then for the job that fetches and pushes. The sizes take turns.
Objects are packed first, as Git's own upkeep would. The first pass after a start reads everything, and is timed apart.
"""

import argparse
import asyncio
import resource
import sys
from contextlib import ExitStack, closing
from dataclasses import replace
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from minutebook.adapters.cli.logs import set_up_logs
from minutebook.adapters.cli.project_work import connect
from minutebook.bot.actions.repository import start_syncing
from minutebook.bot.formats.pack import pack_hash
from minutebook.bot.formats.revision import FORMAT, rebuild
from minutebook.bot.jobs import SyncRepository
from minutebook.bot.options import Options
from minutebook.bot.repository_jobs import Exchange
from minutebook.bot.rules.changes import numbered
from minutebook.bot.workers.repository_parts import Repository
from minutebook.bot.workers.repository_sync import attempt
from minutebook.storage.git.clone import GitClone
from minutebook.storage.records.pack import Item, ItemChange, Kind, Policy, Record, Revision, Who
from minutebook.storage.records.projects import Project
from minutebook.storage.store import Store
from minutebook.storage.tx import Tx
from tests.repository.team import Team, git

LEVEL, AIM = 50, 1.5


def publish(tx: Tx, count: int, most_items: int) -> None:
    project = tx.projects.find(slug="acme") or tx.projects.add(Project("acme", "Acme"))
    pack, counters, people = tx.revisions.pack(project), project.counters, (Who("Ann", "t/ann"), (Who("Bob", "t/bob"),))
    for number in range(project.revision + 1, project.revision + count + 1):
        text = f"Service {number} is deployed on Tuesdays, after its owner has read the release notes."
        old = pack.items[number % most_items] if len(pack.items) >= most_items else None
        record = Record(why=f"Reason {number}", topic=f"area {number % 8}", replaces=(old.number,) if old else ())
        added = ItemChange(None, Item(Kind.DECISION, 0, text, record=record))
        changes, counters = numbered([added, ItemChange(old, None)] if old else [added], counters)
        revision = Revision(project.id, number, changes, "Acme", "", "", Policy(), "", 0, *people, tx.now, counters)
        revision = replace(revision, format=FORMAT)
        pack = rebuild(pack, [revision])
        tx.revisions.append(replace(revision, hash=pack_hash(pack)))
    tx.projects.update(project, revision=pack.revision, counters=counters)


def spent() -> float:
    return sum(sum(resource.getrusage(who)[:2]) for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))


async def timed(store: Store, clone: GitClone, job: SyncRepository | Exchange) -> float:
    project, started = store.read_now(lambda tx: tx.projects.get(1)), spent()
    if not await attempt(Repository(project, store, Options(), clone), job):
        raise SystemExit("A pass failed.")
    return spent() - started


async def measure(sizes: list[int], rounds: int, most_items: int) -> float:
    with ExitStack() as stack:
        bots, times = [], [dict[str, list[float]]() for _ in sizes]
        for size, taken in zip(sizes, times, strict=True):
            home = Path(stack.enter_context(TemporaryDirectory()))
            store = stack.enter_context(closing(Store(f"sqlite:///{home}/minutebook.db")))
            clone, team = GitClone(home, "acme"), Team(home)
            store.write_now(publish, size, most_items)
            await connect(store, Options(), home, "acme", str(team.origin))
            for repository in (clone.path, team.origin):
                git(repository, "gc", "--quiet")
            store.write_now(start_syncing)
            taken["first pass"] = [await timed(store, clone, SyncRepository(1))]
            await timed(store, clone, Exchange(1))
            bots.append((store, clone, team, taken))
        for _ in range(rounds):
            for store, clone, team, taken in bots:
                store.write_now(publish, 1, most_items)
                taken.setdefault("commit", []).append(await timed(store, clone, SyncRepository(1)))
                taken.setdefault("push", []).append(await timed(store, clone, Exchange(1)))
                if store.read_now(lambda tx: tx.revisions.pack(tx.projects.get(1)).revision) != len(team.subjects()):
                    raise SystemExit("A revision was not pushed.")
    ratios = {name: median(times[-1][name]) / median(times[0][name]) for name in times[0]}
    for name, ratio in ratios.items():
        print(f"  {name}: {', '.join(f'{median(each[name]) * 1000:.0f} ms' for each in times)}; {ratio:.2f}x")
    return max(ratios["commit"], ratios["push"])


async def main(sizes: list[int], rounds: int) -> int:
    set_up_logs("warning")
    print(f"A pack of {LEVEL} decisions, at {' and '.join(map(str, sizes))} revisions")
    ratio = await measure(sizes, rounds, LEVEL)
    print("A pack that grows by a decision with each revision")
    await measure(sizes, rounds, sys.maxsize)
    return ratio > AIM


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--sizes", type=int, nargs="+", default=[100, 1000])
    parser.add_argument("--rounds", type=int, default=15)
    arguments = parser.parse_args()
    sys.exit(asyncio.run(main(arguments.sizes, arguments.rounds)))
