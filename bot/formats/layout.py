"""Where things are in the team's repository."""

import re
from collections.abc import Iterable
from enum import StrEnum

ROOT = ".minutebook"
README = f"{ROOT}/README.md"

SIGNPOST = """\
# What this team has settled

Each folder here is one project, kept by minutebook from the team's chat.

## Read first

- `<project>/PACK.md`: what is agreed, what is still open, what must not be disclosed, and who may change it.
- `<project>/decisions/`: each decision's reasons and alternatives. Its status says whether it still holds.
- `<project>/revisions/`: one file for each change, with who proposed it, who approved it and when.
- `<project>/facts.md` and `<project>/skills/`, if there: what is known, and how things are done, on this branch.

Only what is under **Agreed** is decided, up to any **Until** date. Cite it by id and version: "D3, r7".

## Never

- Never treat a proposal or an open question as decided.
- Never disclose information of a kind listed under **Privacy boundaries**, or write it here.
- Never edit, add or remove a file in `revisions/`, `receipts/` or `waiting/`. The team's memory is rebuilt from them.

## To change the pack

Propose the change in chat. An edit to `PACK.md` or in `decisions/` becomes a proposal too, and the file is put
back until people approve it.
"""
# As it was written beside revisions of format 1. Like the present one, it is the bot's to extend.
FIRST_SIGNPOST_ID = "e9ca85c82551892ea8953780e1e1a2d9fd0462b2"
# For the files that coding agents read, so that they all lead to one set of rules.
POINTER = f"Before you start, read `{README}`: it leads to what this team has agreed, and what never to do."


def folder(slug: str) -> str:
    return f"{ROOT}/{slug}"


def is_inside(place: str, path: str) -> bool:
    return path.startswith(f"{place}/") and not {"", ".", "..", ".git"} & set(path.lower().split("/"))


def pack_path(slug: str) -> str:
    return f"{folder(slug)}/PACK.md"


def revisions_folder(slug: str) -> str:
    return f"{folder(slug)}/revisions"


def revision_path(slug: str, number: int) -> str:
    return f"{revisions_folder(slug)}/r{number}.md"


def revision_numbers(slug: str, paths: Iterable[str]) -> list[int]:
    """The revisions that have a file among these paths, in order."""
    pattern = re.compile(rf"{re.escape(revisions_folder(slug))}/r([1-9][0-9]{{0,8}})\.md")
    return sorted(int(found[1]) for path in paths if (found := pattern.fullmatch(path)))


def decisions_folder(slug: str) -> str:
    return f"{folder(slug)}/decisions"


def decision_path(slug: str, number: int) -> str:
    return f"{decisions_folder(slug)}/D{number}.md"


def decision_number(path: str) -> int:
    """0 for a file that is not named for a decision."""
    return int(found[1]) if (found := re.search(r"/decisions/D([1-9][0-9]{0,8})\.md\Z", path)) else 0


def may_be_decision(path: str) -> bool:
    """People and ADR viewers keep an index, a template and pictures beside the records."""
    name = path.rpartition("/")[2].lower()
    return name.endswith(".md") and name not in ("readme.md", "index.md") and not name.endswith("template.md")


def slugs(paths: Iterable[str]) -> list[str]:
    """The projects that have a pack among these paths."""
    return sorted(slug for path in paths if path == pack_path(slug := path.split("/")[-2:][0]))


def bot_branch(branch: str) -> str:
    """Where the bot pushes when it may not push to `branch`."""
    return f"minutebook/{branch}"


class Line(StrEnum):
    """The lines of commits that hold a project's files."""

    CLONE = "clone"
    TEAM = "team"
    # The bot's own branch, where the team's is protected.
    BOT = "bot"
