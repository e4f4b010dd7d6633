"""Take a backup in the middle of the short soak, restore it elsewhere, and see that it is whole.

python -m benchmarks.backup [--database-url EMPTY_POSTGRESQL_DATABASE] [--restore-url ANOTHER]

Whole means: every table has the archive's rows, and `minutebook check` passes. It exits 1 otherwise.
"""

import argparse
import asyncio
import os
import sys
from contextlib import closing
from pathlib import Path

from benchmarks import soak, soak_team
from benchmarks.rig import MINUTEBOOK, open_rig
from minutebook.adapters.backup import archive
from minutebook.storage.store import Store
from minutebook.storage.tables import schema
from minutebook.storage.tx import Tx
from tests.kit.model_server import ModelServer

# A restore adds to these: its own event, and the job that reads each repository.
_GROW = ("events", "outbox", "projects")


async def minutebook(home: Path, url: str, *arguments: str) -> None:
    settings = {"PATH": os.environ["PATH"], "MINUTEBOOK_HOME": str(home), "MINUTEBOOK_DATABASE_URL": url}
    process = await asyncio.create_subprocess_exec(MINUTEBOOK[0], *arguments, env=settings, cwd=home.parent)
    if await process.wait():
        raise SystemExit(f"`minutebook {arguments[0]}` failed.")


def rows(url: str) -> dict[str, list[object]]:
    def read(tx: Tx) -> dict[str, list[object]]:
        tables = (table for table in schema().sorted_tables if table.name not in _GROW)
        return {table.name: list(tx.connection.execute(table.select().order_by(table.c.id))) for table in tables}

    with closing(Store(url)) as store:
        return store.read_now(read)


async def main(database_url: str, restore_url: str) -> int:
    plan = argparse.Namespace(**soak.SHORT, database_url=database_url, replicas=1, seed=1)
    slack = soak.WatchedSlack(retry_seconds=(3, 6, 12, 1))
    async with open_rig(slack, ModelServer(soak_team.answer, record=False)) as rig, asyncio.timeout(600):
        run, file = soak.Soak(rig, slack, plan), rig.folder / "backup.tar.gz"
        soaking = asyncio.create_task(run.run())
        while run.team.said < plan.messages * 0.7 and not soaking.done():  # noqa: ASYNC110 (it is only a count)
            await asyncio.sleep(0.05)
        await minutebook(rig.home, database_url, "backup", str(file))
        midway = not soaking.done()
        faults = [fault for found in (await soaking).values() for fault in found]

        home, unpacked = rig.folder / "restored", rig.folder / "unpacked"
        await minutebook(home, restore_url, "restore", str(file), "--resume")
        unpacked.mkdir()
        archive.unpack(file, unpacked)
        saved = rows(f"sqlite:///{unpacked / archive.DATABASE}")
        restored = rows(restore_url or f"sqlite:///{home / archive.DATABASE}")
        # The backup may fall between a revision and its commit. One start of the bot mends that.
        bot = await rig.start(settings={"MINUTEBOOK_HOME": str(home), "MINUTEBOOK_DATABASE_URL": restore_url})
        await asyncio.sleep(5)
        await bot.stop()
        await minutebook(home, restore_url, "check")
    differing = [name for name in saved if saved[name] != restored[name]]
    print(
        f"Taken {'during' if midway else 'AFTER'} the soak, with {len(saved['messages'])} messages and "
        f"{len(saved['revisions'])} revisions. Tables that differ: {differing or 'none'}. Faults: {faults or 'none'}."
    )
    return int(bool(differing or faults or not midway))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--database-url", default="", help="to soak; default: a new SQLite file")
    parser.add_argument("--restore-url", default="", help="to restore into; default: a new SQLite file")
    sys.exit(asyncio.run(main(**vars(parser.parse_args()))))
