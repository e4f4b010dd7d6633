"""The files that follow a branch: where they are, and what they hold."""

import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import cache

from pydantic import TypeAdapter, ValidationError

from minutebook.bot.formats import layout
from minutebook.bot.formats.credentials import redact
from minutebook.bot.formats.decoding import NotText, decode
from minutebook.bot.formats.facts import read_facts, with_fact, without_fact
from minutebook.bot.formats.skills import NAME, read_skill, write_skill
from minutebook.bot.formats.text import clean
from minutebook.storage.records.facts import Approved, BranchChange, Fact, Knowledge, Skill

RULES_FILES = ("AGENTS.md", ".cursorrules")
FILE_BYTES = 16_000_000
RECEIPTS, WAITING = "receipts", "waiting"
# Of a rules file or a skill: more than a prompt has room for.
_CHARACTERS = 32_000
_KEY = r"[0-9]{6}-[0-9a-f]{8}"


def facts_path(slug: str) -> str:
    return f"{layout.folder(slug)}/facts.md"


def own_paths(slug: str) -> list[str]:
    """The files and folders that approved changes write to."""
    return [facts_path(slug), *(f"{layout.folder(slug)}/{name}" for name in ("skills", RECEIPTS, WAITING))]


def path_of(slug: str, change: BranchChange) -> str:
    subject = change.subject
    return facts_path(slug) if isinstance(subject, Fact) else f"{layout.folder(slug)}/skills/{subject.name}/SKILL.md"


def receipt_path(slug: str, kind: str, key: str) -> str:
    return f"{layout.folder(slug)}/{kind}/{key}.json"


def keys_in(slug: str, kind: str, paths: Iterable[str]) -> list[str]:
    pattern = re.compile(rf"{re.escape(layout.folder(slug))}/{kind}/({_KEY})\.json")
    return [found[1] for path in paths if (found := pattern.fullmatch(path))]


def knowledge_paths(slug: str, paths: Iterable[str]) -> list[str]:
    """Those of the paths that `read_knowledge` wants."""
    return [path for path in paths if path in (facts_path(slug), *RULES_FILES) or _skill_name(slug, path)]


def read_knowledge(slug: str, files: Mapping[str, bytes]) -> Knowledge:
    """`files` are by their path from the repository's root. One that is not text counts as absent."""
    texts = readable(files)
    facts = read_facts(texts.pop(facts_path(slug), ""))
    texts = {path: redact(clean(text[:_CHARACTERS])) for path, text in sorted(texts.items())}
    skills = (read_skill(name, text) for path, text in texts.items() if (name := _skill_name(slug, path)))
    return Knowledge(facts, tuple(filter(None, skills)), {name: texts[name] for name in RULES_FILES if texts.get(name)})


def left_out(slug: str, paths: Iterable[str], files: Mapping[str, bytes], knowledge: Knowledge) -> list[str]:
    """Those of the bot's own paths from which nothing could be read."""
    skills, facts = {skill.name for skill in knowledge.skills}, facts_path(slug)
    has_facts = facts in files and readable({facts: files[facts]})
    return [
        path
        for path in paths
        if (path == facts and not has_facts) or ((name := _skill_name(slug, path)) and name not in skills)
    ]


def readable(files: Mapping[str, bytes]) -> dict[str, str]:
    texts = {}
    for path, data in files.items():
        with suppress(NotText):
            texts[path] = decode(data)
    return texts


def changed_file(text: str, change: BranchChange) -> str | None:
    """The change's file afterwards. None if it is to go."""
    if isinstance(fact := change.subject, Fact):
        return (with_fact(text, fact) if change.after else without_fact(text, fact)) or None
    return write_skill(change.after) if isinstance(change.after, Skill) else None


@cache
def _adapter() -> TypeAdapter[Approved]:
    return TypeAdapter(Approved)


def write_receipt(approved: Approved) -> str:
    return _adapter().dump_json(approved, indent=2).decode() + "\n"


def read_receipt(key: str, text: str) -> Approved | None:
    """None for anything but a sound receipt under its own key."""
    try:
        approved = _adapter().validate_json(text)
    except ValidationError:
        return None
    change = approved.change
    parts = [part for part in (change.before, change.after) if part]
    sound = all(NAME.fullmatch(part.name) if isinstance(part, Skill) else 0 <= part.number < 10**9 for part in parts)
    whole = len({part.type for part in parts}) == 1 and 0 <= approved.proposal < 10**9
    return approved if sound and whole and approved.key == key else None


def _skill_name(slug: str, path: str) -> str:
    inside = path.removeprefix(f"{layout.folder(slug)}/skills/")
    name = inside.removesuffix("/SKILL.md")
    return name if path != inside != name and "/" not in name else ""
