"""Which records a decision record says that it replaces, or was replaced by."""

import posixpath
import re
from collections.abc import Iterator
from pathlib import PurePosixPath
from urllib.parse import unquote

from minutebook.bot.features.importing.formats.outline import Line, without_links
from minutebook.bot.features.importing.formats.statuses import REPLACED_BY, REPLACES

_CLAIM = re.compile(rf"(?:\A[-*_>| ]*+|[;,.(，。；（] ?|\bthis \w++ |accepted )(?:{REPLACES})(.*)", re.IGNORECASE)
_SUCCESSOR = re.compile(rf"(?:{REPLACED_BY}|super[sc]eded[-_]?by|replaced by)\b(.*)", re.IGNORECASE)
_PARTLY = re.compile(r"\bpar[tc]|\bsection|\bteil|\bparzial|\bgedeelte|частич|部分", re.IGNORECASE)
_OTHER_RELATION = re.compile(r"(?<![\w/-])(?:related|see|amends|none|by|voir|siehe)(?![\w-])", re.IGNORECASE)
_LINK = re.compile(r"\[[^][]*+\]\(<?([^()#?>\"]*+)[^()]*+\)")
_SUFFIX = re.compile(r"\.(?:mdx?|markdown|txt|adoc|asciidoc|rst|html)\Z", re.IGNORECASE)
_ID = r"((?:19|20)\d\d[-_.]\d\d[-_.]\d\d|\d{1,14})(?!\d)"
_NAME = re.compile(rf"(?:adr|dr|decision)?[-_ ]?{_ID}", re.IGNORECASE)
_NAMED = re.compile(rf"(?:\A[\W_]*+|\b(?=adr)|(?:, | and )(?=0|\d{{8}}))((?:adr[-_ #]?)?{_ID}[\w.-]*+)", re.IGNORECASE)
_FIRST_DATE = 19_000_000


def number_of(name: str) -> int | None:
    """What a record's name begins with. A date counts as the number that its digits spell."""
    found = _NAME.match(name.replace("#", ""))
    return int(re.sub(r"\D", "", found[1])) if found else None


def key_of(file: str) -> str:
    """The same for a file and for a link to it."""
    return re.sub(r"/(?:readme|index)\Z", "", _SUFFIX.sub("", posixpath.normpath(file)).casefold())


def superseded_names(lines: list[Line]) -> Iterator[str]:
    """Each as a path from the record's folder, or a bare number or date."""
    for line in lines:
        found = None if line.code else _CLAIM.search(line.text)
        if found and not _PARTLY.search(without_links(found[1])):
            yield from _names(found[1])


def successor_names(statuses: list[str]) -> Iterator[str]:
    """The records by which a status says that this one was superseded."""
    for status in statuses:
        if found := _SUCCESSOR.search(status):
            yield from _names(found[1])


def _names(text: str) -> list[str]:
    rest = _OTHER_RELATION.split(text)[0]
    targets = [unquote(each.strip()) for each in _LINK.findall(rest) if each.strip() and "://" not in each]
    return targets or [name.rstrip(".") for name, _ in _NAMED.findall(rest)]


def meant_by(
    name: str, file: str, keys: dict[str, str], numbered: dict[tuple[str, int | None], list[str]]
) -> list[str]:
    """The files that `file` may mean by a name. `numbered` has them by their key's folder and number."""
    key = key_of(posixpath.join(posixpath.dirname(file), name))
    if key in keys:
        return [keys[key]] if keys[key] != file else []
    folder, number = place_of(key)
    # A number outlives a renaming. A date is shared by whatever else was decided that day.
    if number is None or (number > _FIRST_DATE and not _NAME.fullmatch(PurePosixPath(key).name)):
        return []
    return [each for each in numbered.get((folder, number), []) if each != file]


def place_of(key: str) -> tuple[str, int | None]:
    return posixpath.dirname(key), number_of(posixpath.basename(key))
