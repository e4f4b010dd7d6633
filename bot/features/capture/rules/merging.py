"""What is a repeat beyond doubt. Other words for the same thing take a model."""

from collections.abc import Mapping
from dataclasses import dataclass

from minutebook.bot.features.capture.rules.candidates import Candidate
from minutebook.bot.features.capture.rules.quoting import wording_of
from minutebook.storage.records.review import Relation


@dataclass(frozen=True, slots=True)
class Bearing:
    """How a candidate stands to the pack: it repeats these items, or conflicts with them and would replace them."""

    relation: Relation
    # The surest first.
    ids: tuple[str, ...]


def is_marked(candidate: Candidate) -> bool:
    return candidate.confidence >= 1


def is_repeat(new: Candidate, old: Candidate) -> bool:
    if new.sort is not old.sort:
        return False
    # A model's rewording of what the source marks. One passage may hold other things too.
    if is_marked(old) and not is_marked(new) and new.passage == old.passage:
        one, other = wording_of(new.quotation), wording_of(old.quotation)
        if one in other or other in one:
            return True
    return _plain(new.text) == _plain(old.text)


def plain_repeat(candidate: Candidate, items: Mapping[str, str]) -> Bearing | None:
    same = tuple(name for name, text in items.items() if _plain(text) == _plain(candidate.text))
    return Bearing(Relation.REPEATS, same) if same else None


def _plain(text: str) -> str:
    """Signs stay, since "C" is not "C++"."""
    return "".join(text.casefold().split()).rstrip(".。!！")
