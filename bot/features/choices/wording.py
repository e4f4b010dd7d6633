"""A choice's card, and what is said around it."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace

from minutebook.bot.events import NUMBERS
from minutebook.bot.features.choices.formats import FEWEST, LETTERS, LONGEST, MOST, folded
from minutebook.bot.features.choices.rules import Tally
from minutebook.bot.formats.text import one_line
from minutebook.bot.reply import Button, Reply, Style
from minutebook.bot.wording.changes import in_full
from minutebook.bot.wording.drafts import REPOSITORY, Readers, who_reads
from minutebook.bot.wording.text import counted, day, gist, listed, mention, paragraphs, plain, quoted, typed
from minutebook.storage.records.choices import Choice, Stage
from minutebook.storage.records.pack import Item, ItemChange, Who
from minutebook.storage.records.places import Account
from minutebook.storage.records.projects import Project
from minutebook.storage.records.review import Draft, Proposal, State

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
    text = paragraphs(_heading(standing), _lines(standing.tally), _status(standing))
    if stage is not Stage.OPEN:
        return Reply(text, _tie_buttons(standing) if stage is Stage.TIED else (), card=True)
    pick = typed(f"pick {standing.name} {_handle(standing.tally.options, places[1])}")
    how = (
        f"Tick every option that you could accept: {'react with its number, or ' * live}say {pick}. "
        f"To add one, say {typed(f'option {standing.name}: TEXT')}. Ticks are advice, and approve nothing."
    )
    buttons = (*(_button(standing, "pick", place) for place in places), Button("Close", f"close {standing.exact}"))
    reactions = tuple(NUMBERS[place] for place in places if live)
    return Reply(paragraphs(text, how), buttons, card=True, reactions=reactions)


def copy(standing: Standing, ticked: Collection[int]) -> Reply:
    reply, own = card(standing, live=False), your_ticks(standing.choice, standing.tally.options, ticked)
    return replace(reply, text=paragraphs(reply.text, own.text if standing.choice.stage is Stage.OPEN else ""))


def _heading(standing: Standing) -> str:
    state = "a choice" if standing.choice.stage is Stage.OPEN else "closed"
    return f"**{standing.name} · {state}**\n{gist(standing.choice.question.text, _QUESTION)}"


def _button(standing: Standing, verb: str, place: int) -> Button:
    label = f"{LETTERS[place]}: {one_line(standing.tally.options[place], _LABEL)}"
    return Button(label, f"{verb} {standing.exact} {_handle(standing.tally.options, place)}")


def _tie_buttons(standing: Standing) -> tuple[Button, ...]:
    return tuple(_button(standing, "close", place) for place in standing.tally.leaders)


def _handle(options: Sequence[str], place: int) -> str:
    """Its letter, unless that is another option's name, as it may be in a choice between Go, Rust and C."""
    others = {folded(text) for at, text in enumerate(options) if at != place}
    return next(each for each in (LETTERS[place], str(place + 1), NUMBERS[place]) if each.lower() not in others)


def _option(options: Sequence[str], place: int) -> str:
    return f"{NUMBERS[place]} **{LETTERS[place]}** {gist(options[place], LONGEST)}"


def _lines(tally: Tally, places: Iterable[int] | None = None) -> str:
    lines = []
    for place in tally.accepted if places is None else places:
        people = tally.accepted[place].values()
        line = f"{_option(tally.options, place)} · {counted(len(people), 'tick')}"
        if people and tally.sides:
            line += f" ({'; '.join(_side(side, people) for side in tally.sides)})"
        elif people:
            line += f" ({_names(people)})"
        lines.append(line)
    return "\n".join(lines)


def _side(side: str, people: Iterable[Who]) -> str:
    own = [who for who in people if who.side == side]
    return f"{plain(side)} {len(own)}" + (f": {_names(own)}" if own else "")


def _names(people: Iterable[Who]) -> str:
    return listed([gist(name, 40) for name in sorted(who.name for who in people)])


def _status(standing: Standing) -> str:
    choice, tally, name = standing.choice, standing.tally, standing.name
    owner = plain(standing.owner) or "a project owner"
    match choice.stage:
        case Stage.OPEN:
            due = choice.closes_at and choice.question.due
            at = f"at the end of {day(due)} ({plain(standing.zone)}), or " if due else ""
            so_far = {0: "Nobody has", 1: "1 person has"}.get(tally.people, f"{tally.people:,} people have")
            return f"{so_far} ticked. It closes {at}when {owner} says {typed(f'close {name}')}."
        case Stage.TIED:
            return f"{_why(tally)}, so {owner} picks: {_how_to_pick(standing)}."
        case Stage.PROPOSED:
            assert choice.winner is not None
            assert standing.proposal is not None
            how = "had the most ticks" if tally.winner == choice.winner else "was picked"
            sent = f"{LETTERS[choice.winner]} {how}, and went to review as **P{standing.proposal.number}**"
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
    return typed(f"close {standing.name} {_handle(standing.tally.options, standing.tally.leaders[0])}")


def request(standing: Standing) -> Reply:
    """For the owner of a choice that closed without a winner."""
    tally, project = standing.tally, plain(standing.project.title)
    question = f"**{standing.name} in {project}**\n{gist(standing.choice.question.text, _QUESTION)}"
    if standing.choice.stage is not Stage.TIED:
        return Reply(paragraphs(question, _status(standing)), card=True)
    command = f"close {standing.project.slug}/{standing.name} {_handle(tally.options, tally.leaders[0])}"
    ask = f"{_why(tally)}. Which shall I propose? Add its number as a reaction, or say {typed(command)}."
    reactions = tuple(NUMBERS[place] for place in tally.leaders)
    text = paragraphs(question, _lines(tally, tally.leaders), ask)
    return Reply(text, _tie_buttons(standing), card=True, reactions=reactions)


def question_of_a_tie(standing: Standing) -> Reply:
    """For someone who has just closed it, and found no winner."""
    tally = standing.tally
    ask = f"{standing.name} is closed. {_why(tally)}. Which shall I propose? Pick one, as in {_how_to_pick(standing)}."
    return Reply(paragraphs(ask, _lines(tally, tally.leaders)), _tie_buttons(standing), card=True)


def request_in_the_open(standing: Standing, owner: Account) -> Reply:
    who = mention(owner.name, owner.external_id)
    text = f"{who}: {standing.name} has closed. {_why(standing.tally)}, so you pick: {_how_to_pick(standing)}."
    return Reply(text, mentions=(owner.external_id,))


def left_behind(choice: Choice) -> Reply:
    return Reply(f"**{choice.question.id}** belongs to a project that is no longer read here.", card=True)


def summary(standing: Standing) -> str:
    return "\n".join([_heading(standing), _lines(standing.tally), _status(standing)])


def listing(standings: Sequence[Standing]) -> Reply:
    if not standings:
        return Reply(f"No choice is open. To open one, say {typed(EXAMPLE)}.")
    others = ", ".join(each.name for each in standings[:-_MOST_LISTED])
    more = others and f"Older: {others}. See one with {typed(f'choice {standings[0].name}')}."
    return Reply(paragraphs(*map(summary, standings[-_MOST_LISTED:]), more))


def waiting(standings: Sequence[Standing]) -> Reply:
    """For `mine`."""
    lines, buttons = [], []
    for each in standings[:_MOST_LISTED]:
        task = "Tick what you could accept in" if each.choice.stage is Stage.OPEN else "Pick the winner of"
        lines.append(f"{task} **{each.name}**: {gist(each.choice.question.text)}")
        buttons.append(Button(f"Show {each.name}", f"choice {each.exact}"))
    rest = len(standings) - len(lines)
    lines.append(f"{f'There are {rest} more. ' if rest else ''}To see the options, say {typed('choices')}.")
    return Reply("\n".join(lines), tuple(buttons))


def your_ticks(choice: Choice, options: Sequence[str], places: Collection[int]) -> Reply:
    name = choice.question.id
    if not places:
        return Reply(f"You have no ticks on {name}.")
    ticked = listed([f"{LETTERS[place]} ({gist(options[place], 40)})" for place in sorted(places)], most=MOST)
    undo = typed(f"unpick {name} {_handle(options, max(places))}")
    return Reply(f"On {name} you have ticked {ticked}. To untick one, say {undo}.")


def ticks_withdrawn(choice: Choice) -> Reply:
    name = choice.question.id
    return Reply(
        f"Your ticks on {name} went with the message that made them. To tick again, say {typed(f'pick {name} …')}."
    )


def would_add(choice: Choice, text: str) -> str:
    return f"Add this option to {choice.question.id} ({gist(choice.question.text)}):\n{quoted(plain(text))}"


def added(choice: Choice, options: Sequence[str], by: str) -> Reply:
    """Without the option's words. Only the cards hold them, so that they can be erased."""
    name, place = choice.question.id, len(options) - 1
    tick = typed(f"pick {name} {_handle(options, place)}")
    return Reply(f"{plain(by)} has added option {LETTERS[place]} to the card of {name}. To tick it, say {tick}.")


def would_remove(choice: Choice, place: int) -> str:
    return f"Take option {LETTERS[place]} out of {choice.question.id} ({gist(choice.question.text)}), with its ticks."


def removed(choice: Choice, place: int) -> Reply:
    return Reply(f"Option {LETTERS[place]} is out of {choice.question.id}.")


def would_close(standing: Standing, place: int | None) -> str:
    lead = f"Close {standing.name} ({gist(standing.choice.question.text)})"
    if place is None:
        return f"{lead}. It has no winner, so its owner is asked to pick."
    return f"{lead}, and propose this for the team to approve:\n{_option(standing.tally.options, place)}"


def outcome(standing: Standing) -> Reply:
    return Reply(f"{standing.name} is closed. {_status(standing)}")


def closed(standing: Standing) -> Reply:
    if standing.choice.stage is Stage.OPEN:
        return Reply(f"{standing.name} has reached its closing time, so that came too late.")
    reopen = "" if standing.choice.stage is Stage.ENDED else f"Its owner can {typed(f'choice {standing.name} reopen')}."
    return Reply(f"{outcome(standing).text} {reopen}".strip())


def would_reopen(choice: Choice) -> str:
    return f"Open {choice.question.id} ({gist(choice.question.text)}) again, with its ticks as they were."


def reopened(choice: Choice) -> Reply:
    return Reply(f"{choice.question.id} is open again, with its ticks as they were.")


def still_open(choice: Choice) -> Reply:
    return Reply(f"{choice.question.id} is open, and its card is in the project's home channel.")


def in_review(standing: Standing) -> Reply:
    assert standing.proposal is not None
    name = f"P{standing.proposal.number}"
    return Reply(
        f"{standing.name} is closed, and {name} waits for review. To change that, first {typed(f'withdraw {name}')}."
    )


def not_tied(choice: Choice) -> Reply:
    return Reply(f"{choice.question.id} no longer waits for you to pick, so nothing has changed.")


def no_vote(choice: Choice) -> Reply:
    return Reply(f"{choice.question.id} is a choice, so ✅ counts for nothing there. React with an option's number.")


def card_is_old() -> Reply:
    return Reply(f"That button is out of date, so nothing has changed. {typed('choices')} shows what is open.")


def only_its_owner(standing: Standing) -> Reply:
    who = f"{plain(standing.owner)}, whoever opened it" if standing.owner else "whoever opened it"
    return Reply(f"That is for the owner of {standing.name}: {who}, or an owner of the project.")


def not_a_member(choice: Choice) -> Reply:
    return Reply(f"Only people in the project's channels take part in {choice.question.id}. Join one, and try again.")


def no_such_choice(name: str) -> Reply:
    return Reply(f"There is no choice {name} here. {typed('choices')} lists them.")


def lost(name: str) -> Reply:
    return Reply(
        f"{name} has options, but I have no ticks or card for it. To begin, say {typed(f'choice {name} reopen')}."
    )


def would_begin(question: Item) -> str:
    return f"Put up a card for {question.id} ({gist(question.text)}), with no ticks."


def which_choice(choices: Sequence[Choice], command: str) -> Reply:
    if not choices:
        return listing(())
    names = [each.question.id for each in choices]
    return Reply(f"Do you mean {listed(names, 'or', most=MOST)}? Say {typed(command.format(names[-1]))}.")


def which_option(choice: Choice, name: str, options: Sequence[str], fits: Collection[int]) -> Reply:
    places = sorted(fits) or [place for place, text in enumerate(options) if text]
    lines = [f"`{_handle(options, place)}` for {gist(options[place], 60)}" for place in places]
    cause = "fits several options of" if fits else "is no option of"
    return Reply(f"“{gist(name, 60)}” {cause} {choice.question.id}, so nothing has changed. Write {'; '.join(lines)}.")


def one_only(choice: Choice) -> Reply:
    return Reply(f"Name just one option of {choice.question.id}.")


def wrong_count(count: int, text: str) -> Reply:
    return Reply(
        paragraphs(
            f"A choice has {FEWEST} to {MOST} options, and I found {count}. "
            f"Say {typed(EXAMPLE)}, or put the options one a line under the question.",
            text and f"You wrote:\n{quoted(plain(text[:2000]))}",
        )
    )


def too_long(text: str) -> Reply:
    return Reply(
        f"An option has at most {LONGEST} characters. Shorten this one, which has {len(text):,}: {gist(text, 400)}"
    )


def twice(text: str) -> Reply:
    return Reply(f"“{gist(text, 60)}” would be there twice. Each option must differ from the others.")


def unclear_options() -> Reply:
    return Reply("One option has a lettered list inside it, so I cannot tell the options apart. Reword it.")


def in_the_past() -> Reply:
    return Reply("That day has passed, so nobody could tick. Give a later one, or none.")


def full(choice: Choice) -> Reply:
    return Reply(f"{choice.question.id} has had {MOST} options, which is the most. For more, open another choice.")


def cannot_remove(choice: Choice) -> Reply:
    return Reply(
        f"That option was published with {choice.question.id}. Only one that was added later can be taken out."
    )


def question_for(options: Sequence[str]) -> str:
    """For options that came without one. The winner is written after it."""
    return f"{', '.join(options[:-1])} or {options[-1]}?"


def offer(choice: Draft, as_typed: Draft, readers: Readers | None) -> Reply:
    count = len(as_typed.changes)
    made = "one decision" if count == 1 else f"{count} decisions, approved together"
    return Reply(
        paragraphs(
            "**That reads as a list of options.** Nothing is proposed yet. As a choice, people tick what they could "
            "accept, and the winner is proposed:",
            in_full(choice.changes),
            f"As you typed it, it is {made}:",
            in_full(as_typed.changes),
            *(who_reads(readers, REPOSITORY) if readers else ()),
            f"Say {typed(f'submit {choice.id}')} for the choice, "
            f"or {typed(f'submit {as_typed.id}')} to go on as typed.",
        ),
        (
            Button("Open a choice", f"submit {choice.id}", Style.PRIMARY),
            Button("Propose as typed", f"submit {as_typed.id}"),
        ),
        card=True,
    )
