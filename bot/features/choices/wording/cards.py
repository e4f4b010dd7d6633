"""A choice's card, and the other places that show how it stands."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

from minutebook.bot.events import NUMBERS
from minutebook.bot.features.choices.formats import LETTERS, LONGEST, MOST, folded
from minutebook.bot.features.choices.rules import Tally
from minutebook.bot.formats.text import narrow, one_line
from minutebook.bot.reply import Block, Button, Form, Input, Reply
from minutebook.bot.wording.blocks import around, how, lead, row, small
from minutebook.bot.wording.text import counted, day, gist, listed, mention, paragraphs, plain, typed
from minutebook.storage.records.choices import Choice, Stage
from minutebook.storage.records.pack import ItemChange, Who
from minutebook.storage.records.places import Account
from minutebook.storage.records.projects import Project
from minutebook.storage.records.review import Proposal, State

EXAMPLE = "choose: Which CI? options: Buildkite; CircleCI by friday"
_LABEL, _QUESTION, _MOST_LISTED = 30, 500, 5


@dataclass(frozen=True, slots=True)
class Standing:
    project: Project
    choice: Choice
    tally: Tally
    # A name. Empty if it has no owner.
    owner: str
    zone: str
    proposal: Proposal | None
    # The decision with which its question left the pack.
    answer: ItemChange | None

    @property
    def name(self) -> str:
        return self.choice.question.id

    @property
    def exact(self) -> str:
        """What a button sends."""
        return f"{self.project.slug}/{self.name}.{self.choice.seal}"


def card(standing: Standing, *, live: bool = True) -> Reply:
    """Only the cards that are kept up to date take reactions."""
    stage, places = standing.choice.stage, list(standing.tally.accepted)
    head = (small(_heading(standing)), _question(standing))
    if stage is not Stage.OPEN:
        rows = _rows(standing, places, "close", standing.tally.leaders if stage is Stage.TIED else ())
        tied = stage is Stage.TIED
        return Reply.of(
            *head, *rows, _status(standing), how(f"Say {_how_to_pick(standing)}.") if tied else None, card=True
        )
    pick = typed(f"pick {standing.name} {handle(standing.tally.options, places[1])}")
    add = typed(f"option {standing.name}: TEXT")
    ways = (
        f"To tick an option, {'react with its number, or ' * live}say {pick}. "
        f"To add one, say {add}. To close the choice, say {typed(f'close {standing.name}')}."
    )
    return Reply.of(
        *head,
        "Tick all you could accept:",
        *_rows(standing, places, "pick", places),
        small(f"{_status(standing)} Ticks approve nothing."),
        how(ways),
        buttons=[
            Button("Add option", f"option {standing.exact}", form=new_option(standing.choice, standing.exact)),
            Button("Close", f"close {standing.exact}"),
        ],
        card=True,
        reactions=tuple(NUMBERS[place] for place in places if live),
    )


def new_option(choice: Choice, which: str) -> Form:
    text = Input("", f"Another option for {choice.question.id}", required=True)
    return Form("Add an option", f"option {which}:", (text,), "Add")


def copy(standing: Standing, ticked: Collection[int]) -> Reply:
    own = your_ticks(standing.choice, standing.tally.options, ticked)
    return around(card(standing, live=False), below=own.blocks if standing.choice.stage is Stage.OPEN else ())


def _heading(standing: Standing) -> str:
    return f"**{standing.name} · {'a choice' if standing.choice.stage is Stage.OPEN else 'closed'}**"


def _question(standing: Standing) -> Block:
    return lead(gist(standing.choice.question.text, _QUESTION))


def _rows(standing: Standing, places: Iterable[int], verb: str, pressable: Collection[int]) -> list[Block]:
    return [
        row(_line(standing.tally, place), *[_button(standing, verb, place)] * (place in pressable)) for place in places
    ]


def _button(standing: Standing, verb: str, place: int) -> Button:
    label = f"{LETTERS[place]}: {one_line(standing.tally.options[place], _LABEL)}"
    return Button(label, f"{verb} {standing.exact} {handle(standing.tally.options, place)}")


def _tied(standing: Standing) -> list[Block]:
    return _rows(standing, standing.tally.leaders, "close", standing.tally.leaders)


def handle(options: Sequence[str], place: int) -> str:
    """Its letter, unless that is another option's name, as it may be in a choice between Go, Rust and C."""
    others = {folded(text) for at, text in enumerate(options) if at != place}
    return next(each for each in (LETTERS[place], str(place + 1), NUMBERS[place]) if each.lower() not in others)


def handles(standing: Standing, places: Iterable[int]) -> str:
    return ", ".join(handle(standing.tally.options, place) for place in places)


def option_line(options: Sequence[str], place: int) -> str:
    return f"{NUMBERS[place]} **{LETTERS[place]}** {gist(options[place], LONGEST)}"


def _line(tally: Tally, place: int) -> str:
    people = tally.accepted[place].values()
    line = f"{option_line(tally.options, place)} · {counted(len(people), 'tick')}"
    if people and tally.sides:
        return f"{line} ({'; '.join(_side(side, people) for side in tally.sides)})"
    return f"{line} ({_names(people)})" if people else line


def _side(side: str, people: Iterable[Who]) -> str:
    own = [who for who in people if who.side == side]
    return f"{plain(side)} {len(own)}" + (f": {_names(own)}" if own else "")


def _names(people: Iterable[Who]) -> str:
    return listed([gist(name, 40) for name in sorted(who.name for who in people)])


def status(standing: Standing) -> str:
    """For where there are no buttons."""
    stage = standing.choice.stage
    if stage is Stage.OPEN:
        return f"{_status(standing)} To close it, say {typed(f'close {standing.name}')}."
    return f"{_status(standing)} Say {_how_to_pick(standing)}." if stage is Stage.TIED else _status(standing)


def _status(standing: Standing) -> str:
    choice, tally, name = standing.choice, standing.tally, standing.name
    owner = plain(standing.owner) or "a project owner"
    match choice.stage:
        case Stage.OPEN:
            due = choice.closes_at and choice.question.due
            until = f"through {day(due)} ({plain(standing.zone)}), unless" if due else "until"
            so_far = {0: "", 1: "1 person ticked. "}.get(tally.people, f"{tally.people:,} people ticked. ")
            return f"{so_far}Open {until} {owner} closes it."
        case Stage.TIED:
            return f"{_why(tally)}, so {owner} picks."
        case Stage.PROPOSED:
            assert choice.winner is not None
            assert standing.proposal is not None
            won = "had the most ticks" if tally.winner == choice.winner else "was picked"
            sent = f"{LETTERS[choice.winner]} {won}, and went to review as **P{standing.proposal.number}**"
            if standing.proposal.state in (State.WAITING, State.PUBLISHED):
                return f"{sent}."
            return f"{sent}, which was not agreed. {owner} can propose an option again: {_how_to_pick(standing)}."
    if standing.answer:
        return f"Answered by **{standing.answer.item.id}**: {gist(standing.answer.item.text, 200)}"
    return f"{name} has been taken out of the pack."


def _why(tally: Tally) -> str:
    if not tally.people:
        return "Nobody ticked anything"
    if tally.winner is not None:
        return "No option has been proposed"
    return f"{listed([LETTERS[place] for place in tally.leaders], most=MOST)} are tied"


def _how_to_pick(standing: Standing) -> str:
    return typed(f"close {standing.name} {handle(standing.tally.options, standing.tally.leaders[0])}")


def request(standing: Standing) -> Reply:
    """For the owner of a choice that closed without a winner."""
    tally, project = standing.tally, plain(standing.project.title)
    head = (small(f"**{standing.name} in {project}**"), _question(standing))
    if standing.choice.stage is not Stage.TIED:
        return Reply.of(*head, status(standing), card=True)
    command = f"close {standing.project.slug}/{standing.name} {handle(tally.options, tally.leaders[0])}"
    way = how(f"Add its number as a reaction, or say {typed(command)}.")
    reactions = tuple(NUMBERS[place] for place in tally.leaders)
    ask = f"{_why(tally)}. Which shall I propose?"
    return Reply.of(*head, ask, *_tied(standing), way, card=True, reactions=reactions)


def question_of_a_tie(standing: Standing) -> Reply:
    """For someone who has just closed it, and found no winner."""
    ask = f"{standing.name} is closed. {_why(standing.tally)}. Which shall I propose?"
    return Reply.of(ask, *_tied(standing), how(f"Pick one, as in {_how_to_pick(standing)}."), card=True)


def request_in_the_open(standing: Standing, owner: Account) -> Reply:
    who = mention(owner.name, owner.external_id)
    text = f"{who}: {standing.name} has closed. {_why(standing.tally)}, so you pick: {_how_to_pick(standing)}."
    return Reply(text, mentions=(owner.external_id,))


def left_behind(choice: Choice) -> Reply:
    return Reply(f"**{choice.question.id}** belongs to a project that is no longer read here.", card=True)


def summary(standing: Standing) -> str:
    lines = (_line(standing.tally, place) for place in standing.tally.accepted)
    return "\n".join([_heading(standing), _question(standing).text, *lines, status(standing)])


def listing(standings: Sequence[Standing]) -> Reply:
    if not standings:
        return Reply(f"No choice is open. To open one, say {typed(EXAMPLE)}.")
    others = ", ".join(each.name for each in standings[:-_MOST_LISTED])
    more = others and f"Older: {others}. See one with {typed(f'choice {standings[0].name}')}."
    return Reply(paragraphs(*map(summary, standings[-_MOST_LISTED:]), more))


def waiting(standings: Sequence[Standing]) -> Reply:
    """For `mine`."""
    rows = []
    for each in standings[:_MOST_LISTED]:
        task = "Tick what you could accept in" if each.choice.stage is Stage.OPEN else "Pick the winner of"
        line = f"{task} **{each.name}**: {gist(each.choice.question.text)}"
        rows.append(row(line, Button(f"Show {each.name}", f"choice {each.exact}")))
    rest, way = len(standings) - len(rows), f"To see the options, say {typed('choices')}."
    return Reply.of("Choices:", *rows, small(f"There are {rest} more. {way}") if rest else how(way))


def _with_letter(place: int, option: str) -> str:
    name = gist(option, 40)
    return f"{LETTERS[place]} “{name}”" if "(" in narrow(option) else f"{LETTERS[place]} ({name})"


def your_ticks(choice: Choice, options: Sequence[str], places: Collection[int], *, pressed: bool = False) -> Reply:
    name = choice.question.id
    if not places:
        return Reply.of(f"You have no ticks on {name}.")
    ticked = listed([_with_letter(place, options[place]) for place in sorted(places)], most=MOST)
    undo = typed(f"unpick {name} {handle(options, max(places))}")
    way = "A second press unticks." if pressed else how(f"To untick one, say {undo}.")
    return Reply.of(f"On {name} you have ticked {ticked}.", way)


def offer_to_tick(standing: Standing, places: Sequence[int]) -> Reply:
    """For someone who named options under the card, and may only have been talking about them."""
    return Reply.of(
        f"Did you mean to tick this on {standing.name}? Nothing is counted yet.",
        *_rows(standing, places, "pick", places),
        how(f"Say {typed(f'pick {standing.name} {handles(standing, places)}')}."),
    )
