"""What is said around a choice: answers, previews and refusals."""

from collections.abc import Collection, Sequence

from minutebook.bot.features.choices.formats import FEWEST, LETTERS, LONGEST, MOST
from minutebook.bot.features.choices.wording.cards import EXAMPLE, Standing, handle, listing, option_line, status
from minutebook.bot.reply import Button, Reply, Style
from minutebook.bot.wording.blocks import how
from minutebook.bot.wording.changes import in_full
from minutebook.bot.wording.drafts import REPOSITORY, Readers, who_reads
from minutebook.bot.wording.text import gist, listed, paragraphs, plain, quoted, typed
from minutebook.storage.records.choices import Choice, Stage
from minutebook.storage.records.pack import Item
from minutebook.storage.records.review import Draft


def ticks_withdrawn(choice: Choice) -> Reply:
    name = choice.question.id
    return Reply(
        f"Your ticks on {name} are gone, since your message was edited or deleted. "
        f"To tick again, say {typed(f'pick {name} …')}."
    )


def option_withdrawn(choice: Choice, place: int) -> Reply:
    name = choice.question.id
    again = typed(f"option {name}: TEXT")
    return Reply(
        f"Option {LETTERS[place]} of {name} is gone, since its message was edited or deleted. "
        f"To add another, say {again}."
    )


def how_to_add(choice: Choice) -> Reply:
    return Reply(f"To add an option, say {typed(f'option {choice.question.id}: TEXT')}.")


def would_add(choice: Choice, text: str) -> str:
    return f"Add this option to {choice.question.id} ({gist(choice.question.text)}):\n{quoted(plain(text))}"


def added(choice: Choice, options: Sequence[str], by: str) -> Reply:
    """Without the option's words. Only the cards hold them, so that they can be erased."""
    name, place = choice.question.id, len(options) - 1
    tick = typed(f"pick {name} {handle(options, place)}")
    return Reply(f"{plain(by)} has added option {LETTERS[place]} to the card of {name}. To tick it, say {tick}.")


def would_remove(choice: Choice, place: int) -> str:
    return f"Take option {LETTERS[place]} out of {choice.question.id} ({gist(choice.question.text)}), with its ticks."


def removed(choice: Choice, place: int) -> Reply:
    return Reply(f"Option {LETTERS[place]} is out of {choice.question.id}.")


def would_close(standing: Standing, place: int | None) -> str:
    lead = f"Close {standing.name} ({gist(standing.choice.question.text)})"
    if place is None:
        return f"{lead}. It has no winner, so its owner is asked to pick."
    return f"{lead}, and propose this for the team to approve:\n{option_line(standing.tally.options, place)}"


def outcome(standing: Standing) -> Reply:
    return Reply(f"{standing.name} is closed. {status(standing)}")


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


def which_choice(choices: Sequence[Choice], command: str, other: str = "") -> Reply:
    if not choices:
        return listing(())
    names = [each.question.id for each in choices]
    asked = f"Do you mean {listed(names, 'or', most=MOST)}? Say {typed(command.format(names[-1]))}."
    return Reply(paragraphs(asked, other))


def how_to_answer(choice: Choice) -> str:
    name = choice.question.id
    if choice.stage is Stage.TIED:
        return f"To settle the tie in {name}, say {typed(f'close {name} B')}."
    return f"To tick an option of {name}, say {typed(f'pick {name} B')}."


def which_option(choice: Choice, name: str, options: Sequence[str], fits: Collection[int]) -> Reply:
    places = sorted(fits) or [place for place, text in enumerate(options) if text]
    lines = [f"`{handle(options, place)}` for {gist(options[place], 60)}" for place in places]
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


def offer(choice: Draft, as_typed: Draft, readers: Readers | None) -> Reply:
    count = len(as_typed.changes)
    made = "one decision" if count == 1 else f"{count} decisions, approved together"
    return Reply.of(
        "**That reads as a list of options.** Nothing is proposed yet. As a choice, people tick what they could "
        "accept, and the winner is proposed:",
        in_full(choice.changes),
        f"As you typed it, it is {made}:",
        in_full(as_typed.changes),
        *(who_reads(readers, REPOSITORY) if readers else ()),
        how(
            f"Say {typed(f'submit {choice.id}')} for the choice, or {typed(f'submit {as_typed.id}')} to go on as typed."
        ),
        buttons=(
            Button("Open a choice", f"submit {choice.id}", Style.PRIMARY),
            Button("Propose as typed", f"submit {as_typed.id}"),
        ),
        card=True,
    )
