"""Which commit added each file of a folder."""

from collections.abc import Iterable, Mapping

from minutebook.storage.git.clone import GitClone
from minutebook.storage.records.git import Commit


async def origins(clone: GitClone, tip: str, folder: str) -> Mapping[str, str]:
    """By path. Only the commits between the tip and the last one asked about are read, if they settle it."""
    last, found = clone.memory.origins.get(folder, ("", {}))
    if tip == last:
        return found
    steps = clone.memory.steps(last, tip)
    written = [(path, step.id) for step in steps for path in step.written if path.startswith(f"{folder}/")]
    new = dict(written)
    # Only Git knows whether a file that is written again was altered or had been deleted.
    if steps and len(new) == len(written) and found.keys().isdisjoint(new):
        found = found | new
    else:
        new = _added(await clone.log(tip, folder, since=[last], added=True))
        dropped = _added(await clone.log(last, folder, since=[tip], added=True)) if last else {}
        settled = dropped.keys() <= new.keys()
        found = found | new if settled else _added(await clone.log(tip, folder, added=True))
    clone.memory.origins[folder] = tip, found
    return found


def _added(newest_first: Iterable[Commit]) -> dict[str, str]:
    return {path: commit.id for commit in reversed([*newest_first]) for path in commit.paths}
