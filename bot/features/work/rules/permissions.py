"""What patterns cover, and what a chain of cards allows."""

from collections.abc import Callable, Sequence
from enum import StrEnum

from minutebook.bot.features.work.formats.permissions import Permissions

# No card can grant these: only a person votes.
NEVER = frozenset(["approve", "reject", "vote", "publish"])
Fits = Callable[[str, str], bool]


class Act(StrEnum):
    """The actions that the bot itself checks. A card may name others, for its receiver's own tools."""

    WORK = "work"
    HANDOFF = "handoff"
    PROPOSE = "propose"
    SEARCH = "search"
    RUN = "run"


def _absorbs(wide: Sequence[str], narrow: Sequence[str], star: str, fits: Fits) -> bool:
    """Whether each element of `wide` takes one of `narrow`, or any number if it is the star, and none is left."""
    reached = [True] + [False] * len(narrow)
    for element in wide:
        if element == star:
            first = reached.index(True) if True in reached else len(reached)
            reached = [at >= first for at in range(len(reached))]
        else:
            reached = [False, *(was and fits(element, each) for was, each in zip(reached, narrow, strict=False))]
    return reached[-1]


def _meet(one: Sequence[str], other: Sequence[str], star: str, fits: Fits) -> bool:
    """Whether something fits both."""
    seen, todo = {(0, 0)}, [(0, 0)]
    while todo:
        i, j = todo.pop()
        a, b = one[i : i + 1], other[j : j + 1]
        steps = [(i + len(a), j), (i, j + len(b))] if star in (*a, *b) else []
        if a and b and not steps and fits(a[0], b[0]):
            steps = [(i + 1, j + 1)]
        todo += [step for step in steps if step not in seen]
        seen.update(steps)
    return (len(one), len(other)) in seen


def _parts(pattern: str) -> list[str]:
    return [*pattern.split("/"), "**"]


def covers(wide: str, narrow: str) -> bool:
    """True only if every path that fits `narrow` fits `wide`."""

    def part(mine: str, theirs: str) -> bool:
        return theirs != "**" and _absorbs(mine, theirs, "*", lambda a, b: b != "*" and a in (b, "?"))

    return _absorbs(_parts(wide), _parts(narrow), "**", part)


def overlap(one: str, other: str) -> bool:
    """Whatever the case, since to some file systems it is all one."""

    def part(mine: str, theirs: str) -> bool:
        return _meet(mine, theirs, "*", lambda a, b: a == b or "?" in (a, b))

    def folders(pattern: str) -> list[str]:
        # A name with an ending is a file's. Otherwise any two patterns that begin with ** would meet.
        parts = pattern.casefold().split("/")
        return parts if "**" in parts and "." in parts[-1][1:] else [*parts, "**"]

    return _meet(folders(one), folders(other), "**", part)


def excess(given: Permissions, held: Permissions | None) -> Permissions:
    """What is given and not held. None is a person's own standing, which has all that a card can grant."""
    actions = tuple(each for each in given.actions if each in NEVER or (held and each not in held.actions))
    if held is None:
        return Permissions(actions=actions)
    return Permissions(
        tuple(path for path in given.read if not any(covers(each, path) for each in (*held.read, *held.write))),
        tuple(path for path in given.write if not any(covers(each, path) for each in held.write)),
        actions,
    )
