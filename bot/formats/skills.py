"""SKILL.md, in the Agent Skills format: YAML with a name and a description, then Markdown."""

import json
import re

from minutebook.bot.formats.credentials import redact
from minutebook.bot.formats.text import clean, one_line
from minutebook.storage.records.facts import Skill

NAME = re.compile(r"(?=.{1,64}\Z)[a-z0-9]+(?:-[a-z0-9]+)*")
LONGEST_DESCRIPTION = 1024
LONGEST_SKILL = 6000
_FRONT = re.compile(r"\s*+---[ \t]*\n(.{0,8000}?)\n---[ \t]*(?:\n|\Z)", re.DOTALL)
_YAML_WORDS = ("y", "n", "yes", "no", "on", "off", "true", "false", "null")
_USER = r"[^\s/\\\"'`]{1,64}"
_HOME = re.compile(
    # A name with a space in it can be told only by the separator after it.
    rf"(?:\b[A-Za-z]:|(?<![\w.~-])(?:/mnt/[a-z]|/[a-z]|/var|/export|/usr)?)[/\\]{{1,2}}(?:home|Users)[/\\]{{1,2}}"
    rf"(?:{_USER} [A-Z]\w{{1,30}}(?=[/\\])|{_USER})"
    r"|(?<![\w.~-])/root(?![\w-])|(?<![\w/])~[a-z][\w.-]{0,31}(?=/)"
)


def write_skill(skill: Skill) -> str:
    # A JSON string is YAML too, and stays on one line. A name such as "404" or "no" needs its quotes.
    name = skill.name if skill.name[0].isalpha() and skill.name not in _YAML_WORDS else json.dumps(skill.name)
    return f"---\nname: {name}\ndescription: {json.dumps(skill.description, ensure_ascii=False)}\n---\n\n{skill.text}\n"


def read_skill(name: str, text: str) -> Skill | None:
    """`name` is its folder's. None if it has no description, since nothing could then pick it."""
    import yaml

    front = _FRONT.match(text)
    if not (front and NAME.fullmatch(name)):
        return None
    try:
        description = yaml.load(front[1], yaml.BaseLoader)["description"]
    except (ValueError, OverflowError):
        # An escape that names no character.
        return None
    except (yaml.YAMLError, KeyError, TypeError, RecursionError):
        # People leave a colon unquoted, which YAML does not allow.
        found = re.search(r"^description:(.+)", front[1], re.MULTILINE)
        description = found and found[1]
    if not (isinstance(description, str) and description.strip()):
        return None
    return Skill(name, one_line(clean(description), LONGEST_DESCRIPTION), text[front.end() :].strip())


def impersonal(text: str) -> str:
    """Without credentials, and with `~` for anyone's home folder."""
    return _HOME.sub("~", redact(clean(text)))
