"""Items, and changes to them."""

from collections import Counter
from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import replace
from datetime import date, timedelta
from itertools import groupby, zip_longest

from minutebook.bot.formats.durations import write_duration
from minutebook.bot.formats.word_diff import word_diff
from minutebook.bot.reply import Block, Role
from minutebook.bot.rules.changes import answered, removes, successors
from minutebook.bot.rules.parts import Part
from minutebook.bot.rules.rights import named_sides
from minutebook.bot.wording import facts, record
from minutebook.bot.wording.blocks import field, lead
from minutebook.bot.wording.text import bullets, counted, day, formatted, gist, listed, paragraphs, plain, quoted, typed
from minutebook.storage.records.facts import BranchChange
from minutebook.storage.records.pack import (
    Change,
    Item,
    ItemChange,
    Kind,
    Policy,
    PolicyChange,
    PurposeChange,
    Who,
)

NOUNS = {Kind.DECISION: "decision", Kind.QUESTION: "open question", Kind.BOUNDARY: "privacy boundary"}
STATUSES = {Kind.DECISION: "Agreed", Kind.QUESTION: "Open", Kind.BOUNDARY: "Privacy boundary"}
# How many changes a card lists once they are too long to give in full, and how many a page of `proposal` has.
PAGE = 8
_LONGEST_IN_FULL = 4000
_MOST_TOPICS = 40
_MARKS = {"same": "", "removed": "~~", "added": "**"}


def details(item: Item) -> str:
    return " · ".join(
        part
        for part in (
            item.owner and f"owner {plain(item.owner.name)}",
            item.due and f"due {day(item.due)}",
            item.criteria and f"criteria: {gist(item.criteria, 0)}",
        )
        if part
    )


def item_line(item: Item, limit: int = 0, today: date | None = None) -> str:
    extra = details(item)
    if until := item.record.until:
        extra = f"**ended** {day(until)}" if today and item.has_ended(today) else f"until {day(until)}"
    return f"**{item.id}** {formatted(item.text, limit)}" + (f" ({extra})" if extra else "")


def record_lines(item: Item) -> list[str]:
    return [f"**{name}:** {value}" for name, value in record.fields(item.record).items()]


def in_full(changes: Iterable[Change]) -> str:
    changes = list(changes)
    replaced = successors(changes)
    described: list[tuple[str, str]] = []
    for short, those in groupby(changes, _is_short_decision):
        run = list(those)
        if short and len(run) > 1:
            described.append(_as_a_list(run))
        else:
            described += [part for change in run for part in (_described(change, replaced), *_as_it_would_read(change))]
    return paragraphs(*(f"{label}\n{quoted(body)}" for label, body in described))


def featured(changes: Sequence[Change], otherwise: str = "") -> list[Block]:
    """A new item leads its card, over its record. Other changes are told in full, or as `otherwise`."""
    replaced = successors(changes[:1])
    match changes:
        case [ItemChange(None, Item() as item), *rest] if "\n" not in item.text and (
            answered(changes) or all(removes(each) and each.item.number in replaced for each in rest)
        ):
            facts_of = {
                "Owner": item.owner and plain(item.owner.name),
                "Due": item.due and day(item.due),
                "Criteria": gist(item.criteria, 0),
                **record.fields(item.record),
            }
            others = (_closed(each) or _described(each, replaced) for each in rest)
            return [
                lead(formatted(item.text), _described(changes[0], replaced)[0]),
                *(field(name, value) for name, value in facts_of.items() if value),
                *(Block(Role.BODY, f"{label}\n{quoted(body)}") for label, body in others),
            ]
    return [Block(Role.BODY, otherwise or in_full(changes))]


def _closed(change: Change) -> tuple[str, str] | None:
    """Beside its answer, a question's owner, date and criteria no longer matter."""
    if isinstance(change, ItemChange) and change.item.kind is Kind.QUESTION:
        return f"Close {change.item.id}:", formatted(change.item.text)
    return None


def featured_in(shown: str, changes: Sequence[Change]) -> list[Block]:
    """The same, within a preview that tells of these changes among other words."""
    match changes:
        case [ItemChange(None, Item() as item), *_] if not details(item) and (told := in_full(changes)) in shown:
            above, _, below = shown.partition(told)
            return [Block(Role.BODY, above.rstrip()), *featured(changes), Block(Role.BODY, below.lstrip())]
    return [Block(Role.BODY, shown)]


def _as_it_would_read(change: Change) -> list[tuple[str, str]]:
    """In a comparison, bold and strikes mean what changed, so the text's own marks are shown there as typed."""
    match change:
        case ItemChange(Item(text=old), Item(text=text)) if text != old and formatted(text) != plain(text):
            return [("With its formatting:", formatted(text))]
    return []


def _is_short_decision(change: Change) -> bool:
    """New, and on one line, so that it cannot pass for two in a list."""
    if not isinstance(change, ItemChange) or change.before:
        return False
    item = change.item
    return item.kind is Kind.DECISION and "\n" not in item.text and not (details(item) or record_lines(item))


def _as_a_list(changes: Sequence[Change]) -> tuple[str, str]:
    items = [change.item for change in changes if isinstance(change, ItemChange)]
    lines = ((f"**{item.id}** " if item.number else "") + formatted(item.text) for item in items)
    return f"{len(items)} new decisions:", bullets(lines)


def numbered(parts: Mapping[int, Part]) -> str:
    """Not as a Markdown list, which would close the gaps between the numbers."""
    blocks = []
    for short, those in groupby(parts.items(), lambda each: len(each[1]) == 1 and _is_short_decision(each[1][0])):
        run = list(those)
        if short and len(run) > 1:
            lines = (f"**{n}.** {formatted(each.item.text)}" for n, (each,) in run if isinstance(each, ItemChange))
            blocks.append(f"{len(run)} new decisions:\n" + quoted("\n".join(lines)))
        else:
            blocks += [f"**{number}.** {in_full(part)}" for number, part in run]
    return paragraphs(*blocks)


def on_a_card(changes: Sequence[Change], number: int, parts: Mapping[int, Part] | None = None) -> str:
    """Many long changes are counted and sampled. One to the rules is never left out. `parts` numbers them."""
    whole = numbered(parts) if parts else in_full(changes)
    items = [change for change in changes if isinstance(change, ItemChange)]
    if len(items) <= 3 or len(whole) <= _LONGEST_IN_FULL:
        return whole
    kinds = Counter("to add" if not c.before else "to reword" if c.after else "to remove" for c in items)
    heading = f"{counted(len(items), 'item')}: {listed([f'{count} {kind}' for kind, count in kinds.items()])}."
    # What would be lost matters most.
    sample = sorted(items, key=lambda c: (bool(c.after), not c.before))[:PAGE]
    labels = {id(change): f"**{at}.** " for at, part in (parts or {}).items() for change in part}
    lines = [labels.get(id(each), "") + in_brief([each]) for each in sample]
    lines += [f"and {len(items) - PAGE} more"] * (len(items) > PAGE)
    if all(map(_only_sets_topic, items)):
        topics = Counter(change.item.record.topic for change in items).most_common()
        heading = f"Topics for {counted(len(items), 'decision')}, and no other change to them:"
        lines = [listed([f"{plain(topic)} ({count})" for topic, count in topics], most=_MOST_TOPICS)]
    others = in_full(change for change in changes if not isinstance(change, ItemChange))
    return paragraphs(
        others, f"{heading}\n{bullets(lines)}", f"To read them in full, say {typed(f'proposal P{number}')}."
    )


def _only_sets_topic(change: ItemChange) -> bool:
    before, topic = change.before, change.item.record.topic
    return bool(before and topic and change.after == replace(before, record=replace(before.record, topic=topic)))


def in_brief(changes: Sequence[Change], limit: int = 100) -> str:
    if question := answered(changes):
        return f"answer {question.id}: {in_brief(changes[:1], limit)}"
    match first := changes[0]:
        case ItemChange(None, Item(kind=Kind.DECISION)):
            text = formatted(first.item.text, limit)
        case ItemChange(None, _):
            text = f"add the {NOUNS[first.item.kind]}: {formatted(first.item.text, limit)}"
        case ItemChange(_, None):
            text = f"remove {first.item.id} ({formatted(first.item.text, limit)})"
        case ItemChange(Item() as before, Item() as after) if (
            before.text == after.text and before.record != after.record
        ):
            text = f"change the record of {after.id} ({formatted(after.text, limit)})"
        case ItemChange():
            text = f"change {first.item.id} to: {formatted(first.item.text, limit)}"
        case PurposeChange():
            text = f"set the purpose to: {formatted(first.after, limit)}"
        case PolicyChange(before, after) if named_sides(before) != named_sides(after):
            text = "change which sides share the pack"
        case PolicyChange():
            text = f"change the rules of review ({', '.join(_changed_rules(first)).lower()})"
        case BranchChange():
            text = facts.brief(first, limit)
    return text + _with_the_rest(changes)


def _with_the_rest(changes: Sequence[Change]) -> str:
    """What follows the first change, where only that one is told."""
    replaced = successors(changes[:1])
    ids = [each.item.id for each in changes if removes(each) and each.item.number in replaced]
    text = f" (in place of {listed(ids)})" if ids else ""
    return text + (f" (and {more} more)" if (more := len(changes[1:]) - len(ids)) else "")


def outcome(changes: Sequence[Change], most: int = 3) -> list[str]:
    """What published changes did, a line each."""
    lines, replaced = [], successors(changes)
    for change in changes[:most]:
        match change:
            case ItemChange(None, _):
                lines.append(item_line(change.item, 200))
            case ItemChange(_, None):
                verb = "closed:" if change.item.kind is Kind.QUESTION else "removed:"
                if removes(change) and (successor := replaced.get(change.item.number)):
                    # After a bare colon, the old text would seem to be the successor's.
                    verb = f"replaced by {successor.id}. {change.item.id} said:"
                lines.append(f"**{change.item.id}** is {verb} {formatted(change.item.text, 100)}")
            case ItemChange(Item() as old, Item() as new) if old.text == new.text and old.record != new.record:
                names = listed([name.lower() for name in record.differing(old.record, new.record)])
                lines.append(f"{item_line(new, 200)} (changed: {names})")
            case ItemChange():
                lines.append(item_line(change.item, 200).replace("** ", "** is now: ", 1))
            case PurposeChange(_, purpose):
                lines.append(f"The purpose is now: {formatted(purpose, 200)}" if purpose else "The purpose is removed.")
            case PolicyChange(before, after) if named_sides(before) != named_sides(after):
                sides = listed([plain(side) for side in sorted(named_sides(after))], most=10)
                lines.append(f"The sides are now {sides}." if sides else "The rules are those of one side again.")
            case PolicyChange():
                lines.append("The rules have changed. " + "; ".join(_rule_changes(change)))
    return lines + ([f"and {len(changes) - most} more"] if len(changes) > most else [])


def outcome_in_a_line(changes: Sequence[Change]) -> str:
    (line,) = outcome(changes[:1]) or [""]
    if question := answered(changes):
        return f"{line} (answers {question.id})"
    return line + _with_the_rest(changes)


def rules(policy: Policy) -> dict[str, str]:
    wait = timedelta(seconds=policy.wait_seconds)
    return {
        "Approvals needed": str(policy.quorum),
        "Approvers": _names(policy.approvers) or "full members (on Discord and Matrix, moderators)",
        "Each side must approve": "yes" if policy.parties_each else "no",
        "Wait for objections": write_duration(wait) if wait else "no",
        "Owners": _names(policy.owners) or "admins, and whoever invited me",
        "Review every": f"{policy.review_days} days",
    }


def _names(people: Sequence[Who]) -> str:
    names = [plain(f"{who.name} ({who.side})" if who.side else who.name) for who in people]
    return listed(names, most=len(names))


def _rule_changes(change: PolicyChange) -> list[str]:
    old, new = rules(change.before), rules(change.after)
    mended = [f"⚠️ This mends a lock-out. {plain(change.lockout)}"] if change.lockout else []
    return [*(f"{rule}: {old[rule]} → **{new[rule]}**" for rule in _changed_rules(change)), *mended]


def _changed_rules(change: PolicyChange) -> list[str]:
    old, new = rules(change.before), rules(change.after)
    # Two accounts can share a name, so equal wording does not prove an equal rule.
    return [rule for rule in new if old[rule] != new[rule]] or ["Approvers", "Owners"]


def _described(change: Change, replaced: Container[int]) -> tuple[str, str]:
    match change:
        case ItemChange(Item() as before, Item() as after):
            old, new = details(before), details(after)
            moved = f"\n{old or 'no owner or date'} → **{new or 'no owner or date'}**" if old != new else ""
            return f"Change {after.id}:", "\n".join(
                [_diff(before.text, after.text) + moved, *record.changed(before.record, after.record)]
            )
        case ItemChange(before, _):
            item = change.item
            body = formatted(item.text) + (f"\n_{extra}_" if (extra := details(item)) else "")
            if before:
                verb = "In place of" if removes(change) and item.number in replaced else "Remove"
                return f"{'Close' if item.kind is Kind.QUESTION else verb} {item.id}:", body
            body = "\n".join([body, *record_lines(item)])
            return f"New {NOUNS[item.kind]}{f' {item.id}' if item.number else ''}:", body
        case PurposeChange(before, after):
            return "Purpose:", _diff(before, after) if before else formatted(after)
        case PolicyChange():
            return "Change the rules:", "\n".join(_rule_changes(change))
        case BranchChange():
            return f"{plain(facts.label(change))}:", plain(facts.body(change.subject))


def revised(before: Sequence[Change], after: Sequence[Change], *, old_words: bool = True) -> str:
    """How one version of a proposal differs from the last. Without `old_words`, what went is only marked."""
    gone, come = [each for each in before if each not in after], [each for each in after if each not in before]
    lines = []
    for old, new in list(zip_longest(gone, come))[:PAGE]:
        match old, new:
            case ItemChange(_, Item() as was), ItemChange(_, Item() as now) if was.id == now.id and was != now:
                lines.append(_diff(was.text, now.text, old_words=old_words))
                fields = record.differing(was.record, now.record)
                fields = [*fields, *["owner, date or criteria"] * (details(was) != details(now))]
                lines += [f"Also changed: {listed(fields, most=len(fields)).lower()}"] if fields else []
            case _:
                lines += [f"Was: {in_brief([old])}" if old_words else "One part is gone."] if old else []
                lines += [f"Now: {in_brief([new])}"] if new else []
    more = max(len(gone), len(come)) - PAGE
    return "\n".join(lines + [f"and {more} more"] * (more > 0))


def _diff(before: str, after: str, *, old_words: bool = True) -> str:
    runs = []
    for mark, words in word_diff(before, after):
        run = words if old_words or mark != "removed" else words.replace(words.strip(), "…", 1)
        lines = (_marked(line, _MARKS[mark]) for line in run.split("\n"))
        runs.append("\n".join(lines))
    return "".join(runs)


def _marked(line: str, mark: str) -> str:
    words = line.strip()
    if not words:
        return line
    lead, trail = line[: line.index(words)][:1], line[line.index(words) + len(words) :]
    # Markdown reads a mark beside punctuation only if a space is on its other side; a hair space will do.
    gap = "\u200a" if mark else ""
    before, after = ("" if edge.isalnum() else gap for edge in (words[0], words[-1]))
    return f"{lead or before}{mark}{plain(words)}{mark}{trail or after or (gap if mark == '~~' else '')}"
