"""Which topics a pack has, and which of the model's suggestions can be used."""

from collections import Counter
from collections.abc import Iterable, Sequence

from minutebook.bot.formats.credentials import has_credential
from minutebook.bot.formats.text import clean, one_line
from minutebook.bot.ports.model import Failure
from minutebook.storage.records.pack import Item, Kind, Pack

LONGEST = 40
# Past this many, a list of topics is no easier to read than the pack.
MOST_TOPICS = 40
# `topic: none` takes a topic away, and `pack all` and `pack open` list something else.
_RESERVED = ("none", "all", "open")
# These may come of one batch's text, so the next is worth a try.
_OF_ONE_BATCH = (Failure.UNUSABLE, Failure.REFUSED, Failure.TOO_LONG)
_MOST_FAILURES = 3


def topics_in(pack: Pack) -> list[str]:
    """One for each decision that has one."""
    return [each.record.topic for each in pack.section(Kind.DECISION) if each.record.topic]


def counts(topics: Iterable[str]) -> list[tuple[str, int]]:
    """The most used first. Case makes no difference, and the first spelling stands."""
    spelt: dict[str, str] = {}
    return Counter(spelt.setdefault(each.casefold(), each) for each in topics).most_common()


def accepted(answer: Iterable[object], batch: Sequence[Item], known: Iterable[str]) -> dict[int, str]:
    """By number. An entry that names no decision of the batch, or no usable topic, is dropped."""
    numbers, spelt = {each.id: each.number for each in batch}, {each.casefold(): each for each in known}
    found: dict[int, str] = {}
    for entry in answer:
        match entry:
            case {"id": str(name), "topic": str(topic)} if name in numbers and numbers[name] not in found:
                topic = one_line(clean(topic))
                if topic.casefold() in spelt or (len(spelt) < MOST_TOPICS and _is_usable(topic)):
                    found[numbers[name]] = spelt.setdefault(topic.casefold(), topic)
    return found


def _is_usable(topic: str) -> bool:
    named = any(each.isalpha() for each in topic) and topic.casefold() not in _RESERVED
    return named and len(topic) <= LONGEST and not has_credential(topic)


def gives_up(failures: Sequence[Failure]) -> bool:
    return len(failures) >= _MOST_FAILURES or any(each not in _OF_ONE_BATCH for each in failures)
