"""The numbered parts of a proposal. An approver can object to each by itself."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import count

from minutebook.bot.rules.changes import answered, newly_replaced, removes
from minutebook.storage.records.pack import Change, ItemChange
from minutebook.storage.records.review import Proposal

Part = tuple[Change, ...]


def parts_in(changes: Sequence[Change]) -> list[Part]:
    """One change each, but a decision goes with the removal of what it replaces, or of the question that it answers."""
    removals = {change.item.number: at for at, change in enumerate(changes) if removes(change)}
    together = [{at} for at in range(len(changes))]
    for at, change in enumerate(changes):
        replaced = newly_replaced(change) if isinstance(change, ItemChange) and change.after else []
        tied = [removals[number] for number in replaced if number in removals]
        for other in tied + [at + 1] * bool(answered(changes[at : at + 2])):
            joined = together[at] | together[other]
            for each in joined:
                together[each] = joined
    return [tuple(changes[each] for each in sorted(group)) for at, group in enumerate(together) if at == min(group)]


def parts_of(proposal: Proposal) -> dict[int, Part]:
    """By number. One that is set apart leaves a gap, so that a number which someone has read means the same after."""
    gone = dict(proposal.set_apart)
    return dict(zip((n for n in count(1) if n not in gone), parts_in(proposal.changes), strict=False))


def changes_in(parts: Mapping[int, Part], numbers: Iterable[int]) -> tuple[Change, ...]:
    return tuple(change for number in sorted(numbers) for change in parts[number])


def is_divisible(proposal: Proposal) -> bool:
    return not (proposal.joining_id or proposal.by_act) and len(parts_in(proposal.changes)) > 1


def shared_out(changes: Sequence[Change], family: Sequence[Proposal], waiting: Sequence[Proposal]) -> list[Part]:
    """What an edited message now gives each waiting proposal, out of the `family` that it was divided into.

    Each keeps the parts that it had. New wording goes to the latest that has lost one, or else to the first.
    """
    parts = parts_in([change for change in changes if change.before != change.after])

    def holds(proposal: Proposal, part: Part) -> bool:
        return all(change in proposal.changes for change in part)

    new = [part for part in parts if not any(holds(each, part) for each in family)]
    heir = next((each for each in reversed(waiting) if any(c not in changes for c in each.changes)), waiting[0])
    return [
        tuple(change for part in parts if holds(each, part) or (each is heir and part in new) for change in part)
        for each in waiting
    ]
