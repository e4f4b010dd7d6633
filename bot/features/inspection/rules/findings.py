"""From a change to the standing decisions that bear on it."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date
from enum import StrEnum

from minutebook.bot.features.inspection.formats.diffs import Diff
from minutebook.bot.features.inspection.rules.matching import matches
from minutebook.bot.features.inspection.rules.paths import matcher
from minutebook.storage.records.pack import Item, Kind, Pack

# Of those found by search: how many a model is shown besides the strong matches, and how many a person is told.
_BEST_FEW, _MOST_TOLD = 5, 5


class Verdict(StrEnum):
    APPLIES = "applies"
    CONFLICT = "conflict"


class Basis(StrEnum):
    """How a decision was found."""

    PATH = "path"
    # A strong match, which is worth telling a person.
    WORDS = "words"
    # Only among the best few. It is told if a model finds a conflict.
    NEAR = "near"


@dataclass(frozen=True, slots=True)
class Evidence:
    # Empty in a plan.
    file: str
    # 0 if the evidence is the file itself: added, deleted or moved. `text` is then the diff's line that names it.
    line: int
    text: str
    # The model's words, which the diff may have swayed.
    note: str = ""
    # The number is then the old file's.
    removed: bool = False


@dataclass(frozen=True, slots=True)
class Finding:
    decision: Item
    files: tuple[str, ...] = ()
    verdict: Verdict = Verdict.APPLIES
    # Every conflict has it, and nothing else.
    evidence: Evidence | None = None
    basis: Basis = Basis.PATH


def candidates(pack: Pack, diff: Diff, today: date, title: str = "") -> list[Finding]:
    """What is worth showing to a model: all that are found by path, and then the best by search, in its order."""
    standing = [item for item in pack.section(Kind.DECISION) if not item.has_ended(today)]
    found = {item.id: Finding(item, files) for item in standing if (files := files_under(item, diff))}
    strong = echoed = 0
    for place, match in enumerate(each for each in matches(standing, diff, title) if each.decision.id not in found):
        # A decision with paths has said where it holds, so words alone do not bring it up elsewhere in the code.
        elsewhere = match.decision.record.paths and all(file.path for file in diff.files)
        if match.strong and not elsewhere and strong < _MOST_TOLD:
            found[match.decision.id], strong = Finding(match.decision, match.files, basis=Basis.WORDS), strong + 1
        # In a long change the order follows the bulk, so one that a single line echoes gets a place too.
        elif place < _BEST_FEW or (match.files and echoed < _BEST_FEW):
            found[match.decision.id] = Finding(match.decision, match.files, basis=Basis.NEAR)
            echoed += place >= _BEST_FEW
    return list(found.values())


def worth_telling(findings: Iterable[Finding]) -> list[Finding]:
    """Conflicts first."""
    told = (each for each in findings if each.evidence or each.basis is not Basis.NEAR)
    return sorted(told, key=lambda each: each.verdict is not Verdict.CONFLICT)


def bearing_on(pack: Pack, diff: Diff, today: date, title: str = "") -> list[Finding]:
    """What is worth telling a person when no model has read the change."""
    return worth_telling(candidates(pack, diff, today, title))


def files_under(decision: Item, diff: Diff) -> tuple[str, ...]:
    """Either name of a moved file counts: moving it out of a decision's paths is a change to them."""
    if not decision.record.paths:
        return ()
    under = matcher(decision.record.paths)
    return tuple(dict.fromkeys(path for file in diff.files for path in file.paths if under(path)))
