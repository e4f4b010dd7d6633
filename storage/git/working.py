"""Reads a person's own clone, and changes nothing in it.

Their configuration stays on, since it says what is ignored, how lines end and which folders are safe. Only Git's
plumbing makes the diff, so no setting for how diffs look reaches it.
"""

import os
import re
import shutil
import subprocess
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from minutebook.storage.git.process import GitError

_SETTINGS = (
    f"core.hooksPath={os.devnull}",
    "core.fsmonitor=false",
    "core.splitIndex=false",
    "core.safecrlf=false",
    "core.quotePath=true",
    "core.bigFileThreshold=512m",
    "diff.suppressBlankEmpty=false",
)
_PATCH = ("-r", "-p", "-M", "-l1000", "--no-ext-diff", "--no-textconv", "--no-color", "--ignore-submodules=none")
# Git sets these for a hook. They are of the clone that it runs in, and may be relative to the folder it starts in.
_PLACES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE")
_UNREAD = {("linguist-generated", "set"), ("linguist-generated", "true"), ("diff", "unset")}


def _git(folder: Path, *arguments: str, feed: bytes = b"", allow: int = 0, **variables: str) -> bytes:
    dropped = ("GIT_DIFF_OPTS", *(() if Path.cwd().is_relative_to(folder.resolve()) else _PLACES))
    environment = {name: value for name, value in os.environ.items() if name not in dropped}
    environment |= {name: os.path.abspath(environment[name]) for name in _PLACES if environment.get(name)}
    environment |= {"LC_ALL": "C", "GIT_OPTIONAL_LOCKS": "0", "GIT_TERMINAL_PROMPT": "0", **variables}
    command = ["git", "-C", str(folder), *(word for setting in _SETTINGS for word in ("-c", setting)), *arguments]
    try:
        done = subprocess.run(command, input=feed, capture_output=True, env=environment)
    except FileNotFoundError:
        raise GitError("Git is not installed. Install Git 2.36 or later.") from None
    if done.returncode not in (0, allow):
        said = " ".join(done.stderr.decode(errors="replace").split())
        raise GitError(said or f"Git ended with code {done.returncode}.", code=done.returncode)
    return done.stdout


def _fields(output: bytes) -> list[str]:
    return os.fsdecode(output).split("\0")[:-1]


def _feed(fields: Iterable[str]) -> bytes:
    return os.fsencode("".join(f"{field}\0" for field in fields))


def _pattern(path: str) -> str:
    """For an attributes file, matching this path alone."""
    literal = os.fsencode(re.sub(r"[\\*?\[]", r"\\\g<0>", path))
    return '"/' + "".join(f"\\{byte:03o}" for byte in literal) + '"'


@dataclass(frozen=True, slots=True)
class WorkingClone:
    # The top of the work tree, or a bare repository.
    root: Path

    @classmethod
    def around(cls, folder: Path) -> "WorkingClone | None":
        try:
            if _git(folder, "rev-parse", "--is-inside-work-tree").strip() == b"true":
                place = _git(folder, "rev-parse", "--show-toplevel")
            else:
                place = _git(folder, "rev-parse", "--absolute-git-dir")
        except GitError as error:
            if "not a git repository" in str(error):
                return None
            raise
        return cls(Path(os.fsdecode(place).removesuffix("\n")))

    def _line(self, *arguments: str, allow: int = 0) -> str:
        return os.fsdecode(_git(self.root, *arguments, allow=allow)).removesuffix("\n")

    def commit(self, ref: str) -> str:
        """Empty if the name leads to none, as `HEAD` does before the first commit."""
        found = self._line("rev-parse", "--quiet", "--verify", "--end-of-options", f"{ref}^{{commit}}", allow=1)
        # For a range, Git prints both ends.
        return found if found.isalnum() else ""

    def full_name(self, ref: str) -> str:
        """Such as `refs/remotes/origin/main`. Empty for what is no branch."""
        options = ("--quiet", "--verify", "--symbolic-full-name", "--end-of-options")
        return self._line("rev-parse", *options, ref, allow=1)

    def tips(self, *patterns: str) -> dict[str, str]:
        lines = self._line("for-each-ref", "--format=%(refname) %(objectname)", *patterns).split("\n")
        return dict(line.split(" ") for line in lines if line)

    def merge_base(self, one: str, other: str) -> str:
        return self._line("merge-base", one, other, allow=1)

    @property
    def is_shallow(self) -> bool:
        return self._line("rev-parse", "--is-shallow-repository") == "true"

    def listing(self, commit: str, under: str) -> dict[str, str]:
        """The ids of a commit's ordinary files, by path."""
        output = _git(self.root, "ls-tree", "-rz", "--full-tree", commit, "--", under) if commit else b""
        entries = (entry.partition("\t") for entry in _fields(output))
        return {path: about.split()[2] for about, _, path in entries if about.startswith("100")}

    def read(self, files: Mapping[str, str]) -> dict[str, bytes]:
        """The contents of a `listing`."""
        output = _git(self.root, "cat-file", "--batch", feed="".join(f"{name}\n" for name in files.values()).encode())
        contents, position = {}, 0
        for path in files:
            start = output.index(b"\n", position) + 1
            if not (size := output[position:start].split()[-1]).isdigit():
                raise GitError(f"The clone lacks the contents of {path}. Run `git fetch`.")
            contents[path], position = output[start : start + int(size)], start + int(size) + 1
        return contents

    def unread(self, base: str, paths: Collection[str]) -> set[str]:
        """Those of the paths that this commit's attributes call generated or binary."""
        if not (base and paths):
            return set()
        with TemporaryDirectory() as scratch:
            index = {"GIT_INDEX_FILE": f"{scratch}/index", "GIT_ATTR_NOSYSTEM": "1"}
            _git(self.root, "-c", "index.sparse=false", "read-tree", base, feed=b"", allow=0, **index)
            command = ("check-attr", "--cached", "-z", "--stdin", "linguist-generated", "diff")
            own = f"core.attributesFile={os.devnull}"
            found = _fields(_git(self.root, "-c", own, *command, feed=_feed(paths), allow=0, **index))
        return {found[at] for at in range(0, len(found), 3) if (found[at + 1], found[at + 2]) in _UNREAD}

    def changes(self, start: str, base: str, *, staged: bool, largest: int, generated: Callable[[str], bool]) -> bytes:
        """The diff from `start`, or from nothing, to the index or to the work tree with its untracked files.

        Shown as binary are: what `base` or `generated` calls generated, and untracked files of over `largest` bytes.
        """
        places = ("--absolute-git-dir", "--git-path", "index", "--git-path", "objects")
        folder, index, objects = self._line("rev-parse", "--path-format=absolute", *places).split("\n")
        with TemporaryDirectory() as name:
            scratch = Path(name)
            for made in ("objects/info", "empty"):
                (scratch / made).mkdir(parents=True)
            (scratch / "objects/info/alternates").write_bytes(os.fsencode(objects) + b"\n")
            if os.path.exists(index):
                # With its time, by which Git knows which entries to distrust.
                shutil.copy2(index, scratch / "index")
            own = {"GIT_INDEX_FILE": f"{name}/index", "GIT_OBJECT_DIRECTORY": f"{name}/objects"}

            def run(*arguments: str, feed: bytes = b"", at: Path = self.root) -> bytes:
                return _git(at, *arguments, feed=feed, allow=0, **own)

            large: list[str] = []
            if not staged:
                run("add", "--update")
                # A name that ends in a slash is another repository.
                new = [p for p in _fields(run("ls-files", "-z", "--others", "--exclude-standard")) if p[-1] != "/"]
                large = [path for path in new if (self.root / path).lstat().st_size > largest]
                run("update-index", "--add", "--replace", "-z", "--stdin", feed=_feed({*new} - {*large}))
                if large:
                    stand_in = run("hash-object", "-w", "--stdin", feed=b"\0").decode().strip()
                    run("update-index", "-z", "--index-info", feed=_feed(f"100644 {stand_in}\t{p}" for p in large))
            trees = start or run("mktree").decode().strip(), run("write-tree").decode().strip()
            paths = _fields(run("diff-tree", "-r", "-z", "--name-only", *trees))
            unread = self.unread(base, paths).union(filter(generated, paths))
            (scratch / "attributes").write_text("".join(f"{_pattern(path)} -diff\n" for path in unread))
            # With no work tree and no index, the change's own .gitattributes cannot hide its lines.
            own |= {"GIT_DIR": folder, "GIT_WORK_TREE": f"{name}/empty", "GIT_INDEX_FILE": f"{name}/none"}
            own["GIT_ATTR_NOSYSTEM"] = "1"
            attributes = f"core.attributesFile={name}/attributes"
            return run("-c", attributes, "diff-tree", *_PATCH, *trees, at=scratch / "empty")
