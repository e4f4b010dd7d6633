"""Which paths a decision might be given, and which of those it has still lead somewhere. By files' names alone."""

import re
from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import PurePosixPath

from minutebook.bot.formats import layout
from minutebook.storage.records.pack import Item
from minutebook.storage.search.words import words

# The shallowest are kept, since a decision is seldom about one deep file.
MOST_PLACES = 5000
# A name that more places have, such as `models`, says nothing of which is meant.
_MOST_SUGGESTED = 3
# What is the same as a pattern, in a command and in Markdown's code.
_PLAIN = re.compile(r"[\w./-]+")
_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")


def team_files(paths: Iterable[str]) -> list[str]:
    return [path for path in paths if not path.startswith(f"{layout.ROOT}/")]


def places_in(files: Iterable[str]) -> list[str]:
    """The folders, each ending in a slash, and then the files."""
    usable = [path for path in files if _PLAIN.fullmatch(path)]
    folders = {path[: slash.end()] for path in usable for slash in re.finditer("/", path)}
    return sorted([*folders, *usable], key=lambda path: (path[-1] != "/", path.count("/"), path))[:MOST_PLACES]


def suggested(decision: Item, places: tuple[str, ...]) -> list[str]:
    """Patterns for the places that the decision names best. Its reasons are left out: they name what was not chosen.

    Best is a path or a file's name that it spells out. Otherwise it must have every word of a place's name. One word,
    such as "work", is often chance, so it takes a second: from the path, or from the name of something in the folder.
    """
    text = " ".join((decision.text, decision.record.title, decision.record.topic))
    said, topic = frozenset(words(f"{text} {_HUMP.sub(' ', text)}")), frozenset(words(decision.record.topic))
    # Not a word such as "run", which a script may also be called.
    tokens = (token.removeprefix("./").rstrip(".") for token in _PLAIN.findall(text))
    spelled = {token for token in tokens if not (token.isalpha() and token.islower())}
    best = [place for place, name, own, _ in _read(places) if own and _is_spelled(place, name, spelled)]
    if not best:
        named = {place: (own, along & said) for place, _, own, along in _read(places) if own and own <= said}
        strong = {place for place, (own, met) in named.items() if len(met) > 1 or own == topic}
        # A folder that fits stands for its files.
        chosen = {_in(place) if place[-1] != "/" and _in(place) in named else place for place in strong}
        most = max((len(named[place][1]) for place in chosen), default=0)
        best = sorted(place for place in chosen if len(named[place][1]) == most)
    best = [place for place in best if _in(place) not in best]
    return [f"{place}**" if place.endswith("/") else place for place in best] if len(best) <= _MOST_SUGGESTED else []


def _is_spelled(place: str, name: str, spelled: Collection[str]) -> bool:
    return place in spelled or place.rstrip("/") in spelled or name + "/" * place.endswith("/") in spelled


def _in(place: str) -> str:
    return f"{PurePosixPath(place).parent}/"


# Every card is compared with the same places.
@lru_cache(maxsize=4)
def _read(places: tuple[str, ...]) -> list[tuple[str, str, frozenset[str], frozenset[str]]]:
    """Each with its name, the words of that, and the words of its whole path."""
    along: dict[str, frozenset[str]] = {}
    found = []
    for place in places:
        path = PurePosixPath(place)
        own = frozenset(words(_HUMP.sub(" ", path.name if place.endswith("/") else path.stem)))
        along[place] = own | along.get(_in(place), frozenset())
        found.append((place, path.name, frozenset() if all(map(str.isdigit, own)) else own, along[place]))
    return found


def matcher(patterns: Sequence[str]) -> Callable[[str], bool]:
    """Whether a path is under these patterns. As in Git, a broken one is passed over."""
    from pathspec import GitIgnoreSpec  # Most decisions name no paths.

    spec = GitIgnoreSpec([])
    for pattern in patterns:
        with suppress(ValueError, re.error):
            spec += GitIgnoreSpec.from_lines([pattern])
    return spec.match_file


def key_of(decision: Item) -> str:
    """What has been learned of a decision's paths holds only while they stay the same."""
    return "\n".join((decision.id, *decision.record.paths))
