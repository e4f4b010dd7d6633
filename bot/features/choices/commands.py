"""Opening a choice, ticking its options and closing it."""

import re
from collections.abc import Sequence
from dataclasses import replace

from minutebook.bot import hooks
from minutebook.bot.actions import errands
from minutebook.bot.actions.drafts import add_draft
from minutebook.bot.commands import rehearsal
from minutebook.bot.commands.call import Call, OnlyTalk
from minutebook.bot.commands.declare import ASKED, CHANGES, END, PERSONAL, READS, TEXT, command
from minutebook.bot.commands.grammar import NearMiss
from minutebook.bot.commands.references import other_card
from minutebook.bot.events import Said
from minutebook.bot.features.choices import formats, reads
from minutebook.bot.features.choices.actions import cards, erasing, life, ticks
from minutebook.bot.features.choices.wording import cards as card_wording
from minutebook.bot.features.choices.wording import replies
from minutebook.bot.formats.dates import Ambiguous
from minutebook.bot.formats.text import narrow, one_line, unquoted
from minutebook.bot.reads.changes import check_changes
from minutebook.bot.reads.drafts import wider_readers
from minutebook.bot.reads.projects import access_project
from minutebook.bot.reply import Refused, Unclear
from minutebook.bot.wording.drafts import REPOSITORY, reach
from minutebook.bot.wording.errands import which_of
from minutebook.bot.wording.help import did_you_mean
from minutebook.bot.wording.proposals import ambiguous_date, not_a_date
from minutebook.bot.wording.text import day
from minutebook.storage.records.choices import Choice, Stage
from minutebook.storage.records.pack import Change, Item, ItemChange, Kind
from minutebook.storage.tx import Tx

TOPIC = "Choosing between options"
# A button names the project too, and ends with the choice's seal: "team/Q2.1c291ca3".
_Q = r"(?P<which>(?:[a-z0-9-]{1,50}/)?#?Q\d{1,9}(?:\.[0-9a-f]{8})?)"
_THEN = r"(?:\s*[:,：，]\s*|\s+|(?=[^\x00-\x7f]))"
_HANDLE = r"(?:[A-J]|\d{1,2})"
_HANDLES = rf"{_HANDLE}(?:(?:\s*[,;、&+和]\s*|,? and |\s+){_HANDLE}){{0,9}}"
_NAMES = rf"(?P<text>[^\s:,.!。：，！][^\n]{{0,999}}?(?<![\s.!。！])){END}"


def _named(call: Call, which: str | None, text: str | None, example: str) -> Choice:
    """`example` is the command, with a place for the id."""
    if which is None:
        where = call.tx, call.project.id, call.origin, call.above
        found = reads.implied(*where)
        if found and not reads.shown_at(*where) and (other := other_card(call)):
            raise Refused(replies.which_choice(found, example, other))
        if len(found) == 1:
            return life.follow_question(call.tx, found[0])
        raise Refused(replies.which_choice(found, example)) if found or call.explicit else OnlyTalk()
    slug, _, name = which.rpartition("/")
    number, _, seal = name.lstrip("#Qq").partition(".")
    project = access_project(call.tx, call.origin.channel, call.actor, slug) if slug else call.project
    choice = call.tx.choices.find(project_id=project.id, number=int(number))
    if choice and seal.lower() in ("", choice.seal):
        return life.follow_question(call.tx, choice)
    if choice is None and _without_a_card(call, which):
        raise Refused(replies.lost(f"Q{int(number)}"))
    # "Close Q3 books early" is about a quarter.
    if text and not call.explicit and not re.fullmatch(_HANDLES, narrow(text), re.IGNORECASE):
        raise OnlyTalk
    raise Refused(replies.card_is_old() if seal else replies.no_such_choice(f"Q{number}"))


@hooks.card_above
def choice_above(call: Call) -> str | None:
    here = reads.shown_at(call.tx, call.project.id, call.origin, call.above)
    return next((replies.how_to_answer(each) for each in here if each.stage in (Stage.OPEN, Stage.TIED)), None)


def _without_a_card(call: Call, which: str) -> Item | None:
    """A question with options that the database has no choice for, as after a restore from an older backup."""
    number = which.lstrip("#Qq")
    question = call.pack.find(Kind.QUESTION, int(number)) if number.isdecimal() else None
    if question is None or call.tx.choices.find(project_id=call.project.id, number=question.number):
        return None
    return question if formats.options_in(question.criteria) else None


def _question(call: Call, typed: formats.Typed) -> ItemChange:
    ticks.check_options(typed.options)
    if formats.is_misdated(typed.options[-1], call.today):
        raise Refused(not_a_date())
    # Owner and date are read apart from the words that code makes up, which hold the options.
    words = typed.question or "…?"
    item = call.reader.question(f"{words} {typed.details}".strip()).item
    if item.due and item.due < call.today:
        raise Refused(replies.in_the_past())
    criteria = formats.as_criteria(typed.options, item.criteria)
    if formats.options_in(criteria) != typed.options:
        raise Refused(replies.unclear_options())
    text = item.text if typed.question else formats.question_for(typed.options)
    return ItemChange(None, replace(item, text=text, criteria=criteria, owner=item.owner or call.actor.who))


@command(
    "choose: Which CI? options: A; B; C by friday",
    "Open a question with 2 to 10 options, which may also stand one a line. People tick all that they could accept",
    rf"[:：]\s*{TEXT}?",
    loose=rf"(?!#?Q\d+ {_HANDLES}{END}$)(?:[:：]\s*)?{TEXT}?",
    aliases=("选择", "選擇"),
    effect=CHANGES,
    means="a poll. The date is optional. `owner NAME` may follow the question",
)
def choose(call: Call, text: str | None) -> None:
    try:
        typed = formats.read_choice(text or "", call.today)
    except Ambiguous as error:
        raise Unclear(ambiguous_date(error.readings), which_of([*map(day, error.readings)])) from None
    if not formats.FEWEST <= len(typed.options) <= formats.MOST:
        # A slash command leaves no message behind, so the refusal gives the text back.
        raise Refused(replies.wrong_count(len(typed.options), "" if call.origin.message else text or ""))
    call.hand_in(_question(call, typed), asking=True)


@hooks.proposing
def offer_a_choice(call: Call, text: str, changes: Sequence[Change]) -> bool:
    decisions = all(isinstance(c, ItemChange) and not c.before and c.item.kind is Kind.DECISION for c in changes)
    if not (decisions and (typed := formats.as_a_list(text, call.today))):
        return False
    tx, project = call.tx, call.project
    try:
        check_changes(tx, project, changes, call.options)
        check_changes(tx, project, [question := _question(call, typed)], call.options)
    except Refused:
        return False
    as_typed = add_draft(tx, call.actor.id, project, changes, call.origin)
    choice = add_draft(tx, call.actor.id, project, [question], call.origin, asking=True)
    call.whisper(replies.offer(choice, as_typed, wider_readers(tx, project, call.origin.channel)))
    return True


@command(
    "pick Q2 B",
    "Tick the options that you could accept, by letter, number or name",
    rf"(?:{_Q}{_THEN}|(?={_HANDLES}{END}$)){_NAMES}",
    loose=rf"(?:{_Q}{_THEN}|(?!#?Q\d)){_NAMES}",
    aliases=("tick", "勾选", "勾選"),
    effect=PERSONAL,
    means="To give them the buttons, show `choice Q2`",
    phrases=(
        rf"(?:vote|/?choose) {_Q}{_THEN}{_NAMES}",
        rf"(?:vote(?: for)?|pick) (?P<text>{_HANDLES}) (?:on|in|for) {_Q}{END}",
    ),
)
def pick(call: Call, which: str | None, text: str) -> None:
    choice = _named(call, which, text, "pick {} B")
    places = reads.places_named(call.tx, choice, text)
    # Everyone sees the same buttons, so a second press is the way to untick.
    pressed = "." in (which or "")
    if pressed and set(places) <= _ticked(call, choice):
        ticks.untick(call.tx, call.actor, choice, places, call.origin)
    else:
        ticks.tick(call.tx, call.actor, choice, places, call.origin)
    _tell_ticks(call, choice, pressed=pressed)


@hooks.said_under
def tick_in_a_word(call: Call, said: Said) -> str | None:
    """A letter under the card can only be meant for it. Anything less sure waits for a press.

    A name or a number may answer a colleague, and so may a letter in the thread where the choice was asked for.
    """
    tx, text, channel = call.tx, said.text.strip(), call.origin.channel
    if len(text) > formats.LONGEST:
        return None
    letters, over = formats.is_only_letters(text), reads.shown_over(tx, channel, said)
    if not (choice := over or (reads.opened_over(tx, channel, said) if letters else None)):
        return None
    places = formats.named_exactly(text, reads.options_of(tx, choice))
    if not (places and reads.is_member(tx, choice, call.actor)):
        return None
    standing = reads.standing_of(tx, choice)
    # An option may be called "digest" or "help".
    if (letters and over) or (said.addressed and text.lower() not in hooks.COMMANDS):
        return f"pick {standing.project.slug}/{standing.name} {card_wording.handles(standing, places)}"
    # Whoever has ticked knows how to, but may believe that a letter is enough.
    ticked = _ticked(call, choice)
    if not (said.addressed or (set(places) <= ticked if letters else ticked)):
        call.whisper(card_wording.offer_to_tick(standing, places))
    return None


@command(
    "unpick Q2 B",
    "Untick an option. With none named, all of yours",
    rf"(?:{_Q}(?:{_THEN}|(?={END}$))|(?={_HANDLES}{END}$))(?:{_NAMES}|{END})",
    aliases=("untick", "取消勾选", "取消勾選"),
    effect=PERSONAL,
)
def unpick(call: Call, which: str | None, text: str | None) -> None:
    choice = _named(call, which, text, "unpick {} B")
    places = reads.places_named(call.tx, choice, text) if text else _ticked(call, choice)
    ticks.untick(call.tx, call.actor, choice, places, call.origin)
    _tell_ticks(call, choice)


def _ticked(call: Call, choice: Choice) -> set[int]:
    return {each.place for each in reads.ticks_of(call.tx, choice, call.actor.id)}


def _tell_ticks(call: Call, choice: Choice, *, pressed: bool = False) -> None:
    options = reads.options_of(call.tx, choice)
    call.whisper(card_wording.your_ticks(choice, options, _ticked(call, choice), pressed=pressed))


@command(
    "option Q2: TEXT",
    "Add an option to a choice",
    rf"{_Q}(?:\s*[:：]\s*{TEXT}|{END})",
    aliases=("选项", "選項"),
    effect=CHANGES,
)
def option(call: Call, which: str, text: str | None) -> None:
    tx, origin, choice = call.tx, call.origin, _named(call, which, None, "")
    if text is None:
        ticks.require_room(tx, call.actor, choice, "", origin)
        call.offer_form(card_wording.new_option(choice, which))
        raise Refused(replies.how_to_add(choice))
    text = unquoted(one_line(text))
    ticks.require_room(tx, call.actor, choice, text, origin)
    readers = wider_readers(tx, tx.projects.get(choice.project_id), origin.channel)
    call.preview(replies.would_add(choice, text), readers=reach(readers, REPOSITORY))
    if readers and not call.prepared:
        preview = rehearsal.preview(call, [f"option {which}: {text}"], by_model=False)
        errands.offer(tx, call.actor, origin, preview, private=not (origin.message or origin.channel.direct))
    else:
        ticks.add_option(tx, call.actor, choice, text, origin)
        call.answer(replies.added(choice, reads.options_of(tx, choice), call.actor.name))


@command(
    "option Q2 remove D",
    "Take out an option that you added. The choice's owner may take out anyone's",
    rf"{_Q}\s+remove\s+{_NAMES}",
    effect=CHANGES,
)
def remove_option(call: Call, which: str, text: str) -> None:
    tx, choice = call.tx, _named(call, which, None, "")
    reads.require_open(tx, choice, call.origin)
    found = tx.choice_options.where(choice_id=choice.id)[_one(call, choice, text)]
    if found.account_id is None:
        raise Refused(replies.cannot_remove(choice))
    if tx.accounts.get(found.account_id).person_id != call.actor.id:
        reads.require_closer(tx, choice, call.actor)
    call.preview(replies.would_remove(choice, found.place))
    erasing.remove_option(tx, call.actor, found)
    call.answer(replies.removed(choice, found.place))


def _one(call: Call, choice: Choice, text: str) -> int:
    place, *others = reads.places_named(call.tx, choice, text)
    if others:
        raise Refused(replies.one_only(choice))
    return place


@command("close Q2 B", "Close a choice, and propose this option: the way to settle a tie", "(?!)", effect=CHANGES)
@command(
    "close Q2",
    "Close a choice that you own. The option with the most ticks is proposed",
    rf"{_Q}(?:\s+{_NAMES}|{END})",
    aliases=("结束", "結束"),
    effect=CHANGES,
)
def close(call: Call, which: str, text: str | None) -> None:
    tx = call.tx
    try:
        choice = _named(call, which, text, "")
    except Refused:
        if text is None and which.lstrip("#Qq").isdecimal():
            raise NearMiss(did_you_mean(f"propose answer {which.lstrip('#').upper()}: TEXT"), None) from None
        raise
    reads.require_unproposed(tx, choice)
    reads.require_closer(tx, choice, call.actor)
    standing = reads.standing_of(tx, choice)
    place = _one(call, choice, text) if text else standing.tally.winner
    call.preview(replies.would_close(standing, place))
    standing = reads.standing_of(tx, life.close(tx, call.actor, choice, place))
    if place is None and call.origin.message:
        cards.ask_closer(tx, standing.choice, call.actor.account, call.origin)
    elif place is None:
        call.whisper(card_wording.question_of_a_tie(standing))
    elif not reads.is_shown_in(tx, choice, call.origin.channel):
        call.answer(replies.outcome(standing))


@command("choices", "Show how each open choice stands", ASKED, effect=READS)
def choices(call: Call) -> None:
    found = [life.follow_question(call.tx, each) for each in reads.unsettled(call.tx, call.project.id)]
    call.answer_for_project(card_wording.listing([reads.standing_of(call.tx, each) for each in found]))


@command("choice Q2", "See a choice's card privately, with its buttons and your ticks", _Q + ASKED, effect=READS)
def show_choice(call: Call, which: str) -> None:
    choice = _named(call, which, None, "")
    call.whisper(card_wording.copy(reads.standing_of(call.tx, choice), _ticked(call, choice)))


@command("choice Q2 reopen", "Open a closed choice again, with its ticks", rf"{_Q}\s+reopen{END}", effect=CHANGES)
def reopen(call: Call, which: str) -> None:
    if question := _without_a_card(call, which):
        call.preview(replies.would_begin(question))
        choice = life.begin(call.tx, call.project.id, question, call.actor.account.id, call.origin.channel)
        if not reads.is_shown_in(call.tx, choice, call.origin.channel):
            call.answer(replies.still_open(choice))
        return
    choice = _named(call, which, None, "")
    reads.require_unproposed(call.tx, choice)
    reads.require_closer(call.tx, choice, call.actor)
    if choice.stage is Stage.OPEN:
        raise Refused(replies.still_open(choice))
    call.preview(replies.would_reopen(choice))
    life.reopen(call.tx, call.actor, choice)
    call.answer(replies.reopened(choice))


@hooks.in_use
def in_help(tx: Tx, project_id: int) -> tuple[str, str] | None:
    return (
        ("choose: Which CI? options: A; B", "let people tick the options that they could accept")
        if tx.choices.count(project_id=project_id)
        else None
    )
