"""Folding the clones' findings together. It needs no model, and takes a model's hints only where they are plausible."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from itertools import combinations

from minutebook.bot.formats.text import terms
from minutebook.storage.records.clones import Clone, Point

_NEGATION = re.compile(r"\b(?:not|no|never|cannot|without|lacks?|\w+n['’]t)\b|[不没沒无無]", re.IGNORECASE)
_FIGURE = re.compile(r"\d+(?:[.,]\d+)*")
# Each clone means its own subject by these.
_ITS_OWN = re.compile(r"(?:it|its|this|they|their)\b|[它这這该]", re.IGNORECASE)
_NEARLY_ALL = 0.7
# Two findings, by their places in `gathered`.
Pair = tuple[int, int]


@dataclass(frozen=True, slots=True)
class Finding:
    point: Point
    # Of the clones that found it.
    subjects: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Merged:
    disputes: tuple[tuple[Finding, ...], ...] = ()
    others: tuple[Finding, ...] = ()

    @property
    def findings(self) -> list[Finding]:
        """In the order in which they are numbered."""
        return [*(each for dispute in self.disputes for each in dispute), *self.others]


def gathered(clones: Sequence[Clone]) -> list[Finding]:
    return [Finding(point, (clone.subject,)) for clone in clones for point in clone.points]


def merge(findings: Sequence[Finding], same: Collection[Pair] = (), opposed: Collection[Pair] = ()) -> Merged:
    names = terms(" ".join(subject for each in findings for subject in each.subjects))
    alike, against = [], []
    for pair in combinations(range(len(findings)), 2):
        one, other = (findings[at] for at in pair)
        a, b = _words(one), _words(other)
        # "Redis is cheap" neither repeats nor denies "Kafka is cheap".
        one_subject = not (a ^ b) & names
        close = one_subject and bool(a and b) and (a <= b or b <= a) and len(a & b) >= _NEARLY_ALL * len(a | b)
        differ = _claim(one) != _claim(other)
        if one.subjects != other.subjects and ((close and differ and _comparable(one, other)) or pair in opposed):
            against.append(pair)
        elif not differ and (close or (pair in same and one_subject and a & b)):
            alike.append(pair)
    first = _groups(len(findings), alike, apart=against)
    folded = {at: _fold([f for f, of in zip(findings, first, strict=True) if of == at]) for at in sorted(set(first))}
    dispute = _groups(len(findings), [(first[a], first[b]) for a, b in against])
    sides = [tuple(folded[at] for at in folded if dispute[at] == each) for each in sorted(set(dispute))]
    alone = sorted((each[0] for each in sides if len(each) == 1), key=lambda each: len(each.subjects) == 1)
    return Merged(tuple(each for each in sides if len(each) > 1), tuple(alone))


def _words(finding: Finding) -> frozenset[str]:
    return terms(_FIGURE.sub(" ", _NEGATION.sub(" ", finding.point.text)))


def _claim(finding: Finding) -> tuple[bool, list[str]]:
    return bool(_NEGATION.search(finding.point.text)), _FIGURE.findall(finding.point.text)


def _comparable(one: Finding, other: Finding) -> bool:
    """Neither speaks only of its own subject, and they do not each name their own, as "plan 1" and "plan 2" do."""
    pair = (one, other)
    each_its_own = all(each.subjects[0].casefold() in each.point.text.casefold() for each in pair)
    return not each_its_own and not any(_ITS_OWN.match(each.point.text) for each in pair)


def _groups(count: int, links: Sequence[Pair], apart: Sequence[Pair] = ()) -> list[int]:
    """For each place, the first of those that it is linked with. No link joins a pair that is to stay apart."""
    first = list(range(count))
    for a, b in links:
        low, high = sorted((first[a], first[b]))
        if not any({first[c], first[d]} == {low, high} for c, d in apart):
            first = [low if each == high else each for each in first]
    return first


def _fold(alike: Sequence[Finding]) -> Finding:
    """The fullest wording, with everyone's sources."""
    point = replace(
        max((each.point for each in alike), key=lambda point: len(point.text)),
        items=tuple(dict.fromkeys(name for each in alike for name in each.point.items)),
        messages=tuple(dict.fromkeys(number for each in alike for number in each.point.messages)),
    )
    return Finding(point, tuple(dict.fromkeys(subject for each in alike for subject in each.subjects)))
