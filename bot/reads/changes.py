"""From what a person typed to the changes that they mean, checked against the pack."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import date

from minutebook.bot.events import Mention
from minutebook.bot.formats.credentials import has_credential
from minutebook.bot.formats.dates import Ambiguous, NotADate
from minutebook.bot.formats.durations import read_duration
from minutebook.bot.formats.questions import read_question
from minutebook.bot.formats.record_lines import (
    RECORD_TIMES,
    BadField,
    Label,
    Problem,
    check_record,
    end_in,
    labelled,
    read_record,
    words_of,
)
from minutebook.bot.formats.text import one_line
from minutebook.bot.formats.wishes import POLICY_RULES, Verb, Wish, as_decision, read_wishes
from minutebook.bot.options import Options
from minutebook.bot.reads.facts import check_branch_change
from minutebook.bot.reads.projects import roster
from minutebook.bot.reply import Refused, Unclear
from minutebook.bot.rules.actors import Person
from minutebook.bot.rules.changes import answered, inverse, newly_replaced, removes
from minutebook.bot.rules.facts import branch_change
from minutebook.bot.rules.rebase import rebase
from minutebook.bot.rules.review import LONGEST_WAIT
from minutebook.bot.rules.rights import named_sides
from minutebook.bot.wording import policy as policy_wording
from minutebook.bot.wording import proposals as wording
from minutebook.bot.wording import record as record_wording
from minutebook.bot.wording.errands import which_of
from minutebook.bot.wording.facts import body
from minutebook.bot.wording.memory import credential_refused
from minutebook.bot.wording.text import day, plain
from minutebook.storage.records.facts import BranchChange
from minutebook.storage.records.pack import (
    Change,
    Item,
    ItemChange,
    Kind,
    Pack,
    Policy,
    PolicyChange,
    PurposeChange,
    Record,
    Who,
)
from minutebook.storage.records.places import Channel
from minutebook.storage.records.projects import Project
from minutebook.storage.tx import Tx

_FACT_LABEL = re.compile(r"\Afact\s*[:：]\s*(?=\S)", re.IGNORECASE)
_NEW = Item(Kind.DECISION, 0, "")
_RULE = re.compile(r"\A(\w+)(?: ?[:：=] ?| (?:to|of|is) )")
_BETWEEN_NAMES = re.compile(r"(?:[\s,，、&]|\band\b)*")


def access_item(pack: Pack, item_id: str) -> Item:
    item = pack.find(Kind(item_id[0].upper()), int(item_id[1:]))
    if item is None:
        raise Refused(wording.no_such_item(item_id))
    return item


def _growth(changes: Sequence[Change]) -> int:
    return sum((each.before is None) - (each.after is None) for each in changes if isinstance(each, ItemChange))


def check_changes(tx: Tx, project: Project, changes: Sequence[Change], options: Options) -> None:
    """Refuse what no vote should be able to publish."""
    pack = tx.revisions.pack(project)
    if not changes or any(change.before == change.after for change in changes):
        raise Refused(wording.changes_nothing())
    if on_branch := branch_change(changes):
        if on_branch.after and has_credential(body(on_branch.after)):
            raise Refused(credential_refused())
        check_branch_change(tx, project.id, on_branch, options)
        return
    items = [change for change in changes if isinstance(change, ItemChange)]
    texts = [change.after.text + change.after.criteria for change in items if change.after]
    texts += [change.after for change in changes if isinstance(change, PurposeChange)]
    records = [change.after.record for change in items if change.after and change.after.record != Record()]
    if any(map(has_credential, [*texts, *map(words_of, records)])):
        raise Refused(credential_refused())
    try:
        for record in records:
            check_record(record, RECORD_TIMES * options.item_characters)
    except BadField as error:
        raise Refused(record_wording.bad_field(error)) from None
    if (longest := max(map(len, texts), default=0)) > options.item_characters:
        raise Refused(wording.item_too_long(longest, options.item_characters))
    if (growth := _growth(changes)) > 0:
        # Those that wait may all pass, and a vote is too late to refuse one.
        promised = sum(max(0, _growth(waiting.changes)) for waiting in tx.proposals.waiting(project.id))
        if len(pack.items) + promised + growth > options.pack_items:
            raise Refused(wording.pack_full(options.pack_items))
    targets = [change.before.id for change in items if change.before]
    if len(set(targets)) < len(targets) or sum(isinstance(change, PurposeChange) for change in changes) > 1:
        raise Refused(wording.changed_twice())
    for change in changes:
        if isinstance(change, PolicyChange) and not (voters := roster(tx, project, change.after)).satisfiable:
            raise Refused(policy_wording.unsatisfiable(voters))


def undoing(tx: Tx, project: Project, number: int) -> tuple[Change, ...]:
    """The changes that would undo what is left of a revision."""
    revision, pack = tx.revisions.find(project_id=project.id, number=number), tx.revisions.pack(project)
    if revision is None:
        raise Refused(wording.no_such_revision(number, project.revision))
    for change in revision.changes:
        # Its rules would go back, and the sides would stay as they are.
        if isinstance(change, PolicyChange) and named_sides(change.before) != named_sides(change.after):
            raise Refused(wording.cannot_revert_sides(number))
    present = {(item.kind, item.text) for item in pack.items}
    changes = tuple(
        change
        for change in rebase(pack, inverse(revision.changes))
        if not (
            isinstance(change, ItemChange) and not change.before and (change.item.kind, change.item.text) in present
        )
    )
    if not changes:
        raise Refused(wording.cannot_revert(number))
    return changes


class BadRecord(Unclear):
    """One field is wrong. `cause` says how, for a form to show beside it."""

    def __init__(self, error: BadField, text: str) -> None:
        self.label, self.cause = error.label, record_wording.cause(error)
        readings = [day(each) for each in error.details if isinstance(each, date)]
        super().__init__(record_wording.bad_field(error, text), which_of(readings) if readings else self.cause)


@contextmanager
def _keeping(text: str) -> Iterator[None]:
    """A slash command or a form leaves no message behind, so a refusal gives the text back."""
    try:
        yield
    except BadField as error:
        raise BadRecord(error, text) from None


def _require_no_record(wish: Wish) -> None:
    if wish.lines:
        raise BadField(wish.lines[0][0], Problem.NO_RECORD)


@dataclass(frozen=True)
class Reader:
    """Reads one person's words, in one channel, against one pack."""

    tx: Tx
    project: Project
    pack: Pack
    person: Person
    channel: Channel
    mentions: Sequence[Mention]
    today: date
    # The most characters in one field of a record.
    longest: int = 2000

    def changes(self, text: str) -> tuple[Change, ...]:
        wishes = read_wishes(text)
        with _keeping(text):
            for wish in wishes:
                if wish.verb not in (Verb.DECIDE, Verb.ANSWER) and (wish.verb, wish.target[:1]) != (Verb.CHANGE, "D"):
                    _require_no_record(wish)
            changes = [change for wish in wishes if wish.verb is not Verb.POLICY for change in self._wish(wish)]
            changes = self._with_replaced(changes)
        if rules := [wish.text for wish in wishes if wish.verb is Verb.POLICY]:
            policy = self.pack.policy
            for rule in rules:
                policy = self._rule(policy, rule)
            changes.append(PolicyChange(self.pack.policy, policy))
        return tuple(changes)

    def amended(self, old: Sequence[Change], text: str) -> tuple[Change, ...]:
        """Plain text rewords a proposal's one text, and keeps it the kind of change that it was."""
        if (on_branch := branch_change(old)) and on_branch.after:
            return (replace(on_branch, after=replace(on_branch.after, text=_FACT_LABEL.sub("", text))),)
        if all(isinstance(change, PolicyChange) for change in old) and re.match(POLICY_RULES, text, re.IGNORECASE):
            text = f"policy {text}"
        # With a label first, only the record changes. The stand-in gives its lines a decision to belong to.
        only_lines = bool(labelled(text.partition("\n")[0]))
        wishes = read_wishes(f"…\n{text}" if only_lines else text)
        worded = [change for change in old if change.after and not isinstance(change, PolicyChange | BranchChange)]
        if only_lines and not all(isinstance(c, ItemChange) and c.item.kind is Kind.DECISION for c in worded):
            only_lines, wishes = False, read_wishes(text)
        if only_lines and len(worded) != 1:
            raise Refused(record_wording.which_decision())
        if len(worded) != 1 or [wish.verb for wish in wishes] != [Verb.DECIDE]:
            return self.changes(text)
        (change,) = worded
        if isinstance(change, PurposeChange) or change.item.kind is not Kind.DECISION:
            with _keeping(text):
                _require_no_record(wishes[0])
        new: Change
        if isinstance(change, PurposeChange):
            new = replace(change, after=wishes[0].text)
        elif change.item.kind is Kind.QUESTION:
            new = replace(change, after=self.question(wishes[0].text, change.item).after)
        elif change.item.kind is Kind.DECISION:
            words = as_decision(question.text, wishes[0].text) if (question := answered(old)) else wishes[0].text
            with _keeping(text):
                wish = replace(wishes[0], text="" if only_lines else words)
                new = replace(change, after=self._decision(change.item, wish))
                # What it replaced before is taken out again only if it still says so.
                others = (c for c in old if not (removes(c) and c.item.number in change.item.record.replaces))
                return tuple(self._with_replaced([new if each is change else each for each in others]))
        else:
            new = replace(change, after=replace(change.item, text=wishes[0].text))
        return tuple(new if each is change else each for each in old)

    def question(self, text: str, before: Item | None = None) -> ItemChange:
        """A new question, or new details for one. What is not typed stays as it was."""
        try:
            asked = read_question(text, self.today)
        except Ambiguous as error:
            raise Unclear(wording.ambiguous_date(error.readings), which_of([*map(day, error.readings)])) from None
        except NotADate:
            raise Refused(wording.not_a_date()) from None
        item = before or Item(Kind.QUESTION, 0, "")
        item = replace(
            item,
            text=asked.text or item.text,
            due=asked.due or item.due,
            criteria=asked.criteria or item.criteria,
        )
        if not item.text:
            raise Refused(wording.empty(Verb.QUESTION, ""))
        if asked.owner:
            owners = () if asked.owner.lower() == "nobody" else self.people(asked.owner)
            if len(owners) > 1:
                raise Refused(wording.one_owner())
            item = replace(item, owner=next(iter(owners), None))
        return ItemChange(before, item)

    def people(self, text: str) -> tuple[Who, ...]:
        found: list[Who] = []
        while text := _BETWEEN_NAMES.sub("", text, count=1):
            who, text = self._first_name(text)
            found.append(who)
        return tuple(dict.fromkeys(found))

    def _first_name(self, text: str) -> tuple[Who, str]:
        for mention in sorted(self.mentions, key=lambda mention: -len(mention.text)):
            if text.startswith(mention.text):
                handle = f"{self.channel.installation}/{mention.id}"
                who = Who(one_line(mention.text.lstrip("@")), handle, mention.group)
                return who, text[len(mention.text) :]
        if me := re.match(r"@?me\b", text, re.IGNORECASE):
            return self.person.who, text[me.end() :]
        # A name that was typed rather than picked. It must fit one person, so that nobody is mistaken.
        typed = re.split(r"[\s,，、]", text, maxsplit=1)[0]
        name = typed.lstrip("@").casefold()
        seats = self.tx.memberships.in_project(self.project.id)
        whole = re.compile(r"(?:[\s,，、]|\Z)")
        rest = text.removeprefix("@")
        fits = {
            s.person_id: s
            for s in seats
            if " " in s.name and rest.casefold().startswith(s.name.casefold()) and whole.match(rest, len(s.name))
        }
        if fits:
            longest = max(len(seat.name) for seat in fits.values())
            typed = text[: len(text) - len(rest) + longest]
            fits = {person: seat for person, seat in fits.items() if len(seat.name) == longest}
        else:
            fits = {s.person_id: s for s in seats if name in (s.name.casefold(), *s.name.casefold().split()[:1])}
        if len(names := {plain(seat.name) for seat in fits.values()}) > 1:
            raise Unclear(wording.no_such_person(typed), which_of(sorted(names)))
        if len(fits) != 1:
            raise Refused(wording.no_such_person(typed))
        (seat,) = fits.values()
        return Who(seat.name, seat.handle), text[len(typed) :]

    def _wish(self, wish: Wish) -> list[Change]:
        if wish.target.startswith("P"):
            raise Refused(wording.not_an_item(wish.target))
        before = access_item(self.pack, wish.target) if wish.target else None
        if not wish.text and not (before and (wish.verb is Verb.REMOVE or (wish.verb is Verb.CHANGE and wish.lines))):
            raise Refused(wording.empty(wish.verb, wish.target))
        match wish.verb, before:
            case Verb.REMOVE, _:
                return [ItemChange(before, None)]
            case Verb.ANSWER, Item(kind=Kind.QUESTION) as question:
                decision = self._decision(_NEW, replace(wish, text=as_decision(question.text, wish.text)))
                return [ItemChange(None, decision), ItemChange(question, None)]
            case Verb.ANSWER, _:
                raise Refused(wording.not_a_question(wish.target))
            case (Verb.QUESTION, _) | (Verb.CHANGE, Item(kind=Kind.QUESTION)):
                return [self.question(wish.text, before)]
            case Verb.CHANGE, Item(kind=Kind.DECISION) as item:
                return [ItemChange(item, self._decision(item, wish))]
            case Verb.CHANGE, Item() as item:
                return [ItemChange(item, replace(item, text=wish.text))]
            case Verb.PURPOSE, _:
                return [PurposeChange(self.pack.purpose, wish.text)]
            case Verb.BOUNDARY, _:
                return [ItemChange(None, Item(Kind.BOUNDARY, 0, wish.text))]
        return [ItemChange(None, self._decision(_NEW, wish))]

    def _decision(self, item: Item, wish: Wish) -> Item:
        record, text = item.record, wish.text or item.text
        if text != item.text and (record.until is None or end_in(item.text, self.today)):
            record = replace(record, until=end_in(text, self.today))
        record = read_record(wish.lines, record, self.today, self.longest)
        # One spelling for each topic.
        topics = {each.record.topic.casefold(): each.record.topic for each in self.pack.items if each.id != item.id}
        record = replace(record, topic=topics.get(record.topic.casefold(), record.topic))
        if published := self.pack.find(Kind.DECISION, item.number):
            # What it has replaced is history, which a change only adds to.
            record = replace(record, replaces=tuple(dict.fromkeys((*published.record.replaces, *record.replaces))))
        return replace(item, text=text, record=record)

    def _with_replaced(self, changes: Sequence[Change]) -> list[Change]:
        """With the removal of each decision that one of them replaces."""
        removals: dict[int, Change] = {}
        for change in changes:
            if isinstance(change, ItemChange) and change.after:
                for number in newly_replaced(change):
                    old = self.pack.find(Kind.DECISION, number)
                    if old is None or old == change.before:
                        raise BadField(Label.REPLACES, Problem.UNKNOWN_ID, f"D{number}")
                    removals[number] = ItemChange(old, None)
        return [*changes, *(each for each in removals.values() if each not in changes)]

    def _rule(self, policy: Policy, text: str) -> Policy:
        name, _, value = _RULE.sub(r"\1 ", one_line(text).rstrip(".。")).partition(" ")
        try:
            match name.lower(), value.lower():
                case "quorum", number if number.isdecimal() and 0 < int(number) < 1000:
                    return replace(policy, quorum=int(number))
                case "parties", "each" | "any" | "off" as choice:
                    return replace(policy, parties_each=choice == "each")
                case "wait", "off" | "none":
                    return replace(policy, wait_seconds=0)
                case "wait", length if read_duration(length) <= LONGEST_WAIT:
                    return replace(policy, wait_seconds=int(read_duration(length).total_seconds()))
                case "review", length if days := read_duration(length.removeprefix("every")).days:
                    return replace(policy, review_days=days)
                case "owner" | "owners", names if names:
                    return replace(policy, owners=() if names == "default" else self.people(value))
                case "approver" | "approvers", names if names:
                    return replace(policy, approvers=self._approvers(policy, value))
        except ValueError:
            pass
        raise Refused(policy_wording.no_such_rule())

    def _approvers(self, policy: Policy, names: str) -> tuple[Who, ...]:
        """With several sides, each names only its own."""
        sides = self.tx.sides.where(project_id=self.project.id)
        if len(sides) < 2:
            return () if names.lower() == "default" else self.people(names)
        side = next((side.name for side in sides if side.id == self.channel.side_id), None)
        if side is None:
            raise Refused(policy_wording.name_from_own_side())
        others = tuple(who for who in policy.approvers if who.side != side)
        named = tuple(replace(who, side=side) for who in self.people(names))
        if twice := [who for who in others if who.handle in {each.handle for each in named}]:
            raise Refused(policy_wording.counts_for_one_side(twice[0]))
        return others + named
