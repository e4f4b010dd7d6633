"""Records go in and come out as decisions/ files. Both are read here as plain text, with none of the product's code."""

import html
import json
import os
import re
import subprocess
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

_KINDS = {"context": "context", "option": "options", "driver": "reasons", "consequence": "reasons"}


def minutebook(home: Path, *arguments: str, typed: str = "") -> str:
    env = {name: value for name, value in os.environ.items() if not name.startswith(("MINUTEBOOK_", "OPENAI_"))}
    command = [sys.executable, "-c", "from minutebook.adapters.cli.main import main; main()", *arguments]
    env["MINUTEBOOK_HOME"] = str(home)
    return subprocess.run(command, input=typed, env=env, capture_output=True, text=True, check=True).stdout


def imported(home: Path, folder: Path, flags: list[str]) -> tuple[str, dict[str, str]]:
    """The new project's name, and its decisions' files as committed."""
    minutebook(home, "chat", typed="/pack\n")
    project = json.loads(minutebook(home, "pack", "--json"))["project"]
    minutebook(home, "import", project, str(folder), *flags)
    minutebook(home, "chat", typed="/approve P1\n")
    repository = next(home.rglob("HEAD")).parent
    subprocess.run(["git", "clone", "-q", str(repository), str(home / "clone")], check=True)
    return project, {file.name: file.read_text("utf-8") for file in home.glob("clone/**/decisions/D*.md")}


def plain(text: str) -> str:
    return " " + " ".join(re.findall(r"[^\W_]+", html.unescape(text).casefold())) + " "


def statements(source: str) -> Iterator[tuple[str, str]]:
    """Each line that says something, with its kind. Section names, the status and comments are not counted."""
    yield from (("dates", day) for day in re.findall(r"^date: (\S+)", source, re.IGNORECASE | re.MULTILINE))
    section, fenced = "", False
    for line in re.sub(r"^<!--.*?-->", "", source, flags=re.DOTALL | re.MULTILINE).splitlines():
        fenced ^= line.lstrip().startswith("```")
        if line.startswith("## ") and not fenced:
            section = line[3:].strip().lower()
        elif section not in ("", "status") and plain(line).strip():
            kind = next((kind for word, kind in _KINDS.items() if word in section), "")
            if line.startswith("Chosen option:"):
                choice, *reason = re.split(r"(?<=\"),? because", line.removeprefix("Chosen option:"), maxsplit=1)
                yield "decision", choice
                yield from (("reasons", each.replace("(see below)", "")) for each in reason if plain(each).strip())
            else:
                yield kind or ("decision" if "decision" in section else "other lines"), line


def round_trip(folder: Path, paths: list[str], flags: list[str]) -> bool:
    with TemporaryDirectory() as scratch:
        first, second = Path(scratch, "first"), Path(scratch, "second")
        project, files = imported(first, folder, flags)
        written = next(first.glob("clone/**/decisions"))
        same_project = [minutebook(first, "import", project, str(each), *flags) for each in (folder, written)]
        again = imported(second, written, [])[1]
    kept, tried = Counter[str](), Counter[str]()
    sources = {name: re.sub(r"\\", "", found[1]) for name, text in files.items() if (found := _source(text))}

    def count(kind: str, right: bool, where: str) -> None:
        kept[kind] += right
        tried[kind] += 1
        if not right:
            print(f"wrong: {kind}: {where}")

    for path in paths:
        if not (text := next((files[name] for name, source in sources.items() if source.endswith(path)), "")):
            continue
        source, words = (folder / path).read_text("utf-8"), plain(text)
        for kind, line in statements(source):
            found = f"- Date: {line}\n" in text if kind == "dates" else plain(line) in words
            count(kind, found, f"{path}: {line[:80]}")
        count("no 'see below'", "see below" not in text.partition("## Decision Outcome")[2], path)
        if chosen := re.search(r'^Chosen option: "(.*?)",? because', source, re.MULTILINE):
            others = re.findall(r"^- (.*)", text.partition("\n## Considered Options")[2].split("\n## ")[0], re.M)
            count(
                "others listed, without the chosen", bool(others) and plain(chosen[1]) not in map(plain, others), path
            )
    for name, text in files.items():
        count("the same file after importing decisions/", again.get(name) == text, name)
    for said in same_project:
        count("importing again proposes nothing", "Nothing new to propose" in said, said[:200])
    print(f"\nWith {' '.join(flags)}: {len(files)} files from {len(paths)} records")
    for kind in tried:
        print(f"  {kind}: {kept[kind]} of {tried[kind]}")
    return bool(files) and kept == tried


def _source(text: str) -> re.Match[str] | None:
    return re.search(r"^- Source: (.*)", text, re.MULTILINE)
