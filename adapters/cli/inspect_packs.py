"""Finding the approved decisions for a clone, with no bot to ask."""

import asyncio
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from minutebook.adapters.cli.problem import Problem
from minutebook.bot.formats import layout
from minutebook.bot.formats.pack import PackError, read_pack
from minutebook.bot.formats.pack_files import LARGEST_BYTES, PackFiles, Unreadable, text_of
from minutebook.storage.git.address import read_address, shown
from minutebook.storage.git.checkout import read_files
from minutebook.storage.git.process import GitError
from minutebook.storage.git.working import WorkingClone
from minutebook.storage.records.pack import Pack

# Contents by path from the repository's root. None for a link, or a file that is too large.
Files = Mapping[str, bytes | None]

_NEEDED = re.compile(rf"{re.escape(layout.ROOT)}/([^/]+)/(?:PACK|revisions/r[0-9]+)\.md")


@dataclass(frozen=True, slots=True)
class Found:
    slug: str
    pack: Pack
    # What is amiss with its files.
    warning: str = ""


def packs_for(folder: Path, *, base: str = "", pack: str = "", project: str = "") -> list[Found]:
    """The packs of the clone around `folder`, as of `base` or `HEAD`; or those at `pack`, a path or a URL."""
    try:
        clone = WorkingClone.around(folder)
        if pack and not (clone and Path(pack).resolve() == clone.root):
            return _elsewhere(pack, project)
        root = clone.root if clone else folder
        # Where the base has no pack, a change has no decision to excuse itself from.
        files = (_committed(clone, base or "HEAD") if clone else {}) or _on_disk(root)
    except (GitError, OSError, Unreadable) as error:
        raise Problem(f"The decisions cannot be read: {error}") from None
    if not layout.slugs(files):
        raise Problem(
            f"There is no {layout.pack_path('<project>')} in {root}. "
            "If the team's pack is in another repository, name it with --pack PATH_OR_URL."
        )
    return _read(files, project)


def _elsewhere(place: str, project: str) -> list[Found]:
    try:
        address = read_address(place)
    except ValueError as error:
        raise Problem(f"--pack cannot be used: {error}.") from None
    path = Path(address)
    if not path.is_absolute():
        with TemporaryDirectory() as scratch:
            files = asyncio.run(_fetched(address, Path(scratch)))
    elif not path.exists():
        raise Problem(f"There is no {path}. Give --pack a clone of the pack's repository, or its URL.")
    else:
        path = path.resolve()
        inside = path.parent if path.name == "PACK.md" else path
        if inside.parent.name == layout.ROOT:
            return _read(_on_disk(inside.parent.parent), project or inside.name)
        if path.is_file():
            return [_lone(path)]
        root = path.parent if path.name == layout.ROOT else path
        clone = WorkingClone.around(root)
        files = (_committed(clone, "HEAD") if clone and clone.root == root else {}) or _on_disk(root)
    if not layout.slugs(files):
        raise Problem(f"There is no {layout.pack_path('<project>')} in {shown(address)}. Check --pack.")
    return _read(files, project)


def _lone(path: Path) -> Found:
    data = path.read_bytes() if path.stat().st_size <= LARGEST_BYTES else None
    try:
        pack = read_pack(text_of(str(path), data))
    except PackError as error:
        raise Problem(f"{path} is not a pack: {error}") from None
    return Found(path.stem, pack, f"{path} lacks the decisions' reasons. Give --pack its repository instead.")


async def _fetched(address: str, scratch: Path) -> Files:
    from minutebook.storage.git.clone import REMOTE, GitClone
    from minutebook.storage.git.remote import Remote

    clone = GitClone(scratch, "pack")
    await clone.create()
    remote = Remote(clone, address)
    await remote.fetch()
    branch, tips = await remote.default_branch(), await clone.tips()
    trees = [await clone.tree(tips.get(REMOTE + name, ""), layout.ROOT) for name in (branch, layout.bot_branch(branch))]
    team, bot = ({path: blob.id for path, blob in tree.files.items() if _NEEDED.fullmatch(path)} for tree in trees)
    newest = _newest(team, bot)
    files: dict[str, bytes] = {}
    for tree, listing in zip(trees, (team, bot), strict=True):
        files |= await tree.read(path for path in newest.keys() - files.keys() if listing.get(path) == newest[path])
    return files


def _on_disk(root: Path) -> Files:
    return {
        path: data for path, data in read_files(root, layout.ROOT, LARGEST_BYTES).items() if _NEEDED.fullmatch(path)
    }


def _committed(clone: WorkingClone, base: str) -> Files:
    def listing(commit: str) -> dict[str, str]:
        return {path: name for path, name in clone.listing(commit, layout.ROOT).items() if _NEEDED.fullmatch(path)}

    files = listing(clone.commit(base))
    if bot := _bot_tip(clone, base):
        files = _newest(files, listing(bot))
    return clone.read(files) if files else {}


def _bot_tip(clone: WorkingClone, base: str) -> str:
    """The branch that the bot pushes to while the team's is protected, as last fetched."""
    if not (tips := clone.tips(f"refs/remotes/*/{layout.bot_branch('**')}")):
        return ""
    remote, branch = "origin", clone.full_name(base).removeprefix("refs/heads/")
    if branch.startswith("refs/remotes/"):
        remote, _, branch = branch.removeprefix("refs/remotes/").partition("/")
    prefix = f"refs/remotes/{remote}/"
    usual = clone.full_name(f"{prefix}HEAD").removeprefix(prefix)
    # Not the current branch's name, which whoever makes the change chooses.
    names = ([] if base == "HEAD" else [branch]) + ([usual] if usual else ["main", "master"])
    tip = next(filter(None, (tips.get(prefix + layout.bot_branch(name)) for name in names)), "")
    # Commits that are part of the change cannot speak for it.
    return "" if tip and (head := clone.commit("HEAD")) and clone.merge_base(tip, head) == tip else tip


def _newest(team: Mapping[str, str], bot: Mapping[str, str]) -> dict[str, str]:
    """The team's files, by their ids, and the bot's for each project whose revisions go on from the team's."""
    files = dict(team)
    for slug in layout.slugs(bot):
        ours, theirs = (_under(layout.revisions_folder(slug), side.items()) for side in (team, bot))
        if ours < theirs:
            files.update(_under(layout.folder(slug), bot.items()))
    return files


def _under(folder: str, files: Iterable[tuple[str, str]]) -> set[tuple[str, str]]:
    return {(path, name) for path, name in files if path.startswith(f"{folder}/")}


def _read(files: Files, project: str) -> list[Found]:
    slugs = sorted({path.split("/")[1] for path in files})
    if not (fitting := [slug for slug in slugs if project.casefold() in ("", slug.casefold())]):
        raise Problem(f"There is no project {project!r}. Name one of: {', '.join(slugs)}")
    return [_project(files, slug) for slug in fitting]


def _project(files: Files, slug: str) -> Found:
    def text(name: str) -> str:
        path = f"{layout.folder(slug)}/{name}"
        return text_of(path, files.get(path, b""))

    try:
        pack, warning = PackFiles(slug, text, files).approved()
    except Unreadable as error:
        raise Problem(f"The decisions of {slug} cannot be read: {error}") from None
    return Found(slug, pack, warning)
