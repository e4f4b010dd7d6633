"""A change as the search reads it: the words of each line, file name and title."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto

from minutebook.bot.features.inspection.formats.diffs import Diff, File, Line
from minutebook.storage.search.words import sought

SENTENCE_END = re.compile(r"(?<=[.!?])\s|[。\n]")
_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_HUMPED = re.compile(r"\b[A-Za-z][a-z\d_]*+[A-Z]\w*")
_IMPORT = re.compile(
    r"\s*(?:import\b|from \S+ import\b|(?:use|using) [\w:.\\]+.?[;{]|#include\b|require\b|FROM \S+(?: AS \S+)?$"
    r"|(?:- )?(?:image|uses):|(?:const|let|var) .{1,100}= require\()"
)
# The package in an import: Python's first name, which Java spends on a domain, or what is quoted.
_PACKAGE = re.compile(
    r"""(?:from|import) (?!(?:com|org|io|net)\.)(\w*)[\w.]*(?: import .*| as \w+)?|.*?["']([^"']*)["'].{0,9}"""
)
_MANIFEST = re.compile(
    r"(?:^|/)(?:package\.json|requirements[^/]*\.(?:txt|in)|pyproject\.toml|Pipfile|go\.mod|Cargo\.toml|Gemfile|Podfile"
    r"|pom\.xml|build\.gradle(?:\.kts)?|composer\.json|pubspec\.yaml|mix\.exs|[^/]+\.csproj|Dockerfile)$"
)
_TEST = re.compile(r"(?:^|[/_.])(?:tests?|specs?|fixtures|testdata)[/_.]", re.IGNORECASE)


class Sort(Enum):
    # The title, or a sentence of a plan.
    STATEMENT = auto()
    FILE_NAME = auto()
    # An import, or a line of a list of packages.
    DEPENDENCY = auto()
    LINE = auto()
    # A line of a test, whose words are often made up.
    SAMPLE = auto()
    UNCHANGED = auto()


@dataclass(frozen=True, slots=True, eq=False)
class Place:
    sort: Sort
    path: str
    text: str
    words: frozenset[str]
    # The words of its file's name.
    under: frozenset[str] = frozenset()

    @property
    def package(self) -> str:
        """What a dependency brings in, without the names that it takes from there. Nothing, if it is a file nearby."""
        found = _PACKAGE.fullmatch(self.text) if _IMPORT.match(self.text) else None
        package = found[1] or found[2] or "" if found else self.text
        return "" if package.startswith(".") else package


def places(diff: Diff, title: str) -> Iterator[Place]:
    """A line that is repeated in a file counts once."""
    yield Place(Sort.STATEMENT, "", title, words_of(title))
    for file in diff.files:
        if not file.path:
            sentences = (each for line in file.lines for each in SENTENCE_END.split(line.text))
            yield from (Place(Sort.STATEMENT, "", each, words_of(each)) for each in sentences)
        elif not file.generated:
            name = " ".join(file.paths)
            under = words_of(name)
            yield Place(Sort.FILE_NAME, file.path, name, under)
            for text, sort in _sorted_lines(file):
                if words := words_of(text):
                    yield Place(sort, file.path, text, words, under)


def _sorted_lines(file: File) -> Iterator[tuple[str, Sort]]:
    usual = Sort.DEPENDENCY if _MANIFEST.search(file.path) else Sort.SAMPLE if _TEST.search(file.path) else Sort.LINE

    def sort(line: Line) -> Sort:
        return Sort.UNCHANGED if line.sign == " " else Sort.DEPENDENCY if _IMPORT.match(line.text) else usual

    return iter(dict.fromkeys((line.text.strip(), sort(line)) for line in file.lines))


def words_of(text: str) -> frozenset[str]:
    return frozenset(word for word in sought(parted(text)) if not word.isdigit())


def parted(text: str) -> str:
    """`RedisClient` is read whole and in its parts."""
    return _HUMPED.sub(lambda found: f"{found[0]} {_HUMP.sub(' ', found[0])}", text) if _HUMP.search(text) else text
