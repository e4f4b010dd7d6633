"""Work items and the morning list."""

import re
from collections.abc import Mapping, Sequence
from datetime import date

from minutebook.bot.features.work.formats.board import Board
from minutebook.bot.features.work.formats.handoffs import Handoff
from minutebook.bot.features.work.formats.items import STATUS, Field, Stretch, WorkItem
from minutebook.bot.features.work.rules.requests import (
    AnswerCard,
    ClaimPaths,
    GiveCard,
    OpenItem,
    Outcome,
    Request,
    UpdateItem,
)
from minutebook.bot.features.work.rules.today import Later, Today
from minutebook.bot.features.work.wording import claims, handoffs
from minutebook.bot.formats.pack_text import read_who
from minutebook.bot.reply import Button, Reply, Style
from minutebook.bot.wording.blocks import how
from minutebook.bot.wording.drafts import Readers, who_reads
from minutebook.bot.wording.text import (
    addressed,
    bullets,
    counted,
    day,
    listed,
    paragraphs,
    plain,
    quoted,
    typed,
    vetted,
)

FINISHED = "Finished."
_SHORT = {Field.NEXT: "next", Field.WAITING: "waiting"}
_LATER = {
    "WorkLogged": "its log got an entry",
    "WorkCommitted": "commit {} named it",
    "WorkAnswered": "{}, which it waits on, was settled",
    "CardAccepted": "{} was accepted",
    "CardDeclined": "{} was declined",
    "CardDone": "{} was finished",
    "CardWithdrawn": "{} was withdrawn",
}


def _short(name: Field) -> str:
    return _SHORT.get(name, name)


def _value(name: Field, text: str) -> str:
    if name is Field.DEADLINE and text:
        return day(date.fromisoformat(text))
    return vetted(read_who(text).name if name is Field.OWNER else text) or "none"


def fields(values: Mapping[Field, str]) -> str:
    return bullets(f"{name.capitalize()}: {_value(name, text)}" for name, text in values.items())


def stretch(closed: Stretch) -> str:
    parts = (("Done", closed.done), ("Why", closed.why), ("Unresolved", closed.unresolved))
    return bullets(f"{label}: {vetted(text)}" for label, text in parts if text)


def _since(later: Later) -> str:
    return f"{_LATER[later.event].format(plain(later.subject))} on {day(later.at.date())}"


def _ask(item: WorkItem, later: Later) -> str:
    return (
        f"⚠️ This status may be out of date: after it was set, {_since(later)}. Does it still stand? "
        f"Say {typed(f'work {item.id} ok')}, or {typed(f'work {item.id} next: TEXT')}."
    )


def _dispute(item: WorkItem, name: Field) -> str:
    keep, take = (typed(f"work {item.id} {verb} {_short(name)}") for verb in ("keep", "take"))
    return paragraphs(
        f"⚠️ The {name} of {item.id} was changed both here and in Git. Which should stand? To keep mine, say {keep}:",
        quoted(_value(name, item[name])),
        f"To take the one from Git, say {take}:",
        quoted(_value(name, item.disputes[name])),
    )


def disputed(item: WorkItem, names: Sequence[Field]) -> Reply:
    return Reply(paragraphs(*(_dispute(item, name) for name in names)))


def shown(item: WorkItem, last: Stretch | None, later: Later | None, problem: str = "") -> Reply:
    facts = [f"**{item.id}** {vetted(item.title)}", vetted(item.owner.name) if item.owner else "no owner"]
    facts += ["done"] if item.done else []
    facts += [f"opened by {vetted(item.origin)}"] if item.origin.startswith("card ") else []
    return Reply(
        paragraphs(
            " · ".join(facts),
            fields({name: item[name] for name in STATUS}),
            f"Last in its log:\n{stretch(last)}" if last else "",
            _ask(item, later) if later else "",
            *(_dispute(item, name) for name in item.disputes),
            problem and f"⚠️ Its file in Git cannot be used, so this is the last that I could read. {vetted(problem)}",
        )
    )


def _opened(item: WorkItem) -> Reply:
    hint = "" if item[Field.NEXT] else f" Say {typed(f'work {item.id} next: TEXT')} to set its next step."
    given = {name: item[name] for name in STATUS if item[name]}
    return Reply(
        paragraphs(
            f"**{item.id}** is open: {vetted(item.title)} · {_value(Field.OWNER, item[Field.OWNER])}.{hint}",
            fields(given),
        )
    )


def _updated(item: WorkItem, changed: Sequence[Field], logged: bool) -> Reply:
    if changed:
        head = f"{item.id} is updated{', and its log too' if logged else ''}."
        return Reply(paragraphs(head, fields({name: item[name] for name in changed})))
    if not logged:
        return Reply(f"{item.id} stands as it is.")
    if item.done:
        return Reply(f"That is in the log of {item.id}.")
    return Reply(
        paragraphs(
            f"That is in the log of {item.id}. Is its next step still this?",
            quoted(_value(Field.NEXT, item[Field.NEXT])),
            f"Say {typed(f'work {item.id} ok')}, or {typed(f'work {item.id} next: TEXT')}.",
        )
    )


def _closed(item: WorkItem) -> Reply:
    return Reply(f"{item.id} is done, and its log says so. {typed(f'work reopen {item.id}')} undoes that.")


def _line(item: WorkItem, today: Today) -> str:
    parts = [f"**{item.id}** {vetted(item.title, 80)}", vetted(item.owner.name, 100) if item.owner else "no owner"]
    if item.deadline:
        late = (today.day - item.deadline).days
        soon = {0: "due today", -1: "due tomorrow"}.get(late, f"due {day(item.deadline)}")
        parts.append(f"{counted(late, 'day')} overdue" if late > 0 else soon)
    parts += [f"waiting on: {vetted(item[Field.WAITING], 100)}"] if item[Field.WAITING] else []
    parts.append(f"next: {vetted(item[Field.NEXT], 200)}" if item[Field.NEXT] else "no next step")
    if later := today.stale.get(item.number):
        parts.append(f"⚠️ since then {_since(later)}. Does it still stand? {typed(f'work {item.id} ok')}")
    if item.disputes:
        parts.append(f"⚠️ {listed(list(item.disputes))} in dispute: see {typed(f'work {item.id}')}")
    return " · ".join(parts)


def morning_list(today: Today, most: int) -> str:
    """At most `most` lines in each part. Empty if there is nothing."""
    parts = {
        "Work that is due": [_line(item, today) for item in today.due],
        "Next steps": [_line(item, today) for item in today.ready],
        "Waiting on others": [_line(item, today) for item in today.waiting],
        "Hand-offs": [handoffs.line(card) for card in today.cards],
        "Work files that I cannot use": [f"{vetted(path)}: {vetted(why)}" for path, why in today.problems.items()],
    }
    return paragraphs(
        *(
            f"**{title}**\n{bullets([*lines[:most], *_more(len(lines) - most)])}"
            for title, lines in parts.items()
            if lines
        )
    )


def ones_own(today: Today, items: Sequence[WorkItem], cards: Sequence[Handoff], slug: str, most: int) -> Reply:
    """A person's open items, and the cards that are offered to them."""
    parts = {
        "Hand-offs for you to answer": list(map(handoffs.line, cards)),
        "Your work": [_line(each, today) for each in items],
    }
    blocks = (
        f"{title}:\n{bullets([*lines[:most], *_more(len(lines) - most)])}" for title, lines in parts.items() if lines
    )
    # Its terms must be read before it is accepted.
    buttons = (
        Button(f"Open {card.id}", f"handoff {slug}/{card.id}") for card in cards[:most] if len(slug + card.id) < 60
    )
    return Reply(paragraphs(*blocks), tuple(buttons))


def _more(count: int) -> list[str]:
    return [f"and {count} more, in `STATUS.md`"] if count > 0 else []


def todays_list(title: str, today: Today, most: int) -> Reply:
    if not today:
        return Reply(f"No work is open in {plain(title)}. Begin some with {typed('work new TITLE')}.")
    return Reply(paragraphs(f"**{plain(title)} · {day(today.day)}**", morning_list(today, most)))


def in_full(request: Request, outcome: Outcome, board: Board) -> str:
    """All that a request would write. `board` is as it would be afterwards."""
    match request:
        case OpenItem() | UpdateItem():
            item = board.items[outcome.number or 0]
            head = "A new work item" if isinstance(request, OpenItem) else f"For {item.id} ({vetted(item.title, 60)})"
            logged = stretch(request.stretch) if isinstance(request, UpdateItem) and request.stretch else ""
            return paragraphs(f"{head}:", fields({name: item[name] for name in request.values}), logged)
        case GiveCard():
            return handoffs.terms(board.cards[outcome.card])
        case AnswerCard():
            return f"To go with {plain(outcome.card)}, once {request.state}:\n{quoted(plain(request.reason))}"
    return f"A claim on:\n{bullets(map(plain, outcome.paths))}"


def done(request: Request, outcome: Outcome, board: Board, name: str) -> Reply:
    """What became of a request, for whoever made it. `board` is as it is afterwards."""
    match request:
        case OpenItem():
            return _opened(board.items[outcome.number or 0])
        case UpdateItem():
            item = board.items[request.number]
            changed = [*request.values, *request.taking, *request.keeping]
            return _closed(item) if outcome.event == "WorkClosed" else _updated(item, changed, bool(request.stretch))
        case GiveCard():
            return handoffs.given(board.cards[outcome.card])
        case AnswerCard():
            return handoffs.answered(board.cards[outcome.card])
        case ClaimPaths():
            return claims.claimed(name, outcome.paths, request.length)
    return claims.released(outcome.paths)


def held(number: int, words: str, readers: Readers) -> Reply:
    who = who_reads(readers, "anyone who can read its repository")
    submit, discard = f"work submit {number}", f"work discard {number}"
    way = how(f"Say {typed(submit)} to send it, or {typed(discard)}.")
    buttons = Button("Submit", submit, Style.PRIMARY), Button("Discard", discard)
    return Reply.of("**Check before it is sent**", words, *who, way, buttons=buttons, card=True)


def no_such_draft() -> Reply:
    return Reply("You have no such draft here: it was sent or discarded, or is over a day old. Type the command again.")


def discarded() -> Reply:
    return Reply("Discarded. Nothing was written.")


def readers_changed() -> Reply:
    return Reply("The project's readers or boundaries have changed since you saw that. Type the command again.")


def may_not_write() -> Reply:
    return Reply(
        "Work is written to the team's repository, so only the project's full members, moderators, owners and "
        "named approvers can change it. Ask one of them."
    )


def no_such_item(number: int) -> Reply:
    return Reply(f"There is no W{number} in this project. {typed('work')} lists what is open.")


def too_long(length: int, limit: int) -> Reply:
    return Reply(f"That field has {length:,} characters, and the limit is {limit:,} (`MINUTEBOOK_ITEM_CHARACTERS`).")


def as_text(reply: Reply) -> str:
    """A refusal as plain text, for a file or a tool."""
    return re.sub(r"\\([!-/:-@\[-`{-~])", r"\1", addressed(reply, "").text)


def unreadable(cause: str) -> Reply:
    return Reply(vetted(cause))


def unusable_file(path: str, cause: str) -> Reply:
    return Reply(f"I can't use {vetted(path)} in the repository, and leave it as it is. {vetted(cause)}")


def needs_a_title(longest: int) -> Reply:
    return Reply(f"A work item needs a title of at most {longest} characters. Put the rest on a line “next: TEXT”.")


def bad_deadline(cause: str) -> Reply:
    return Reply(f"I can't set that deadline: {plain(cause)}.")


def one_owner() -> Reply:
    return Reply("A work item has one owner, or none.")


def said_twice(label: str) -> Reply:
    return Reply(f"That gives the {plain(label)} twice. Give it once.")


def not_disputed(item: WorkItem, name: Field) -> Reply:
    return Reply(f"The {name} of {item.id} is not in dispute. {typed(f'work {item.id}')} shows it.")


def done_already(item: WorkItem) -> Reply:
    return Reply(f"{item.id} is done already.")


def nothing_to_log(item: WorkItem) -> Reply:
    return Reply(f"Say what was done: {typed(f'work {item.id} log: TEXT; why: TEXT; unresolved: TEXT')}.")


def renumbered(old: str, new: str, title: str) -> Reply:
    return Reply(f"Someone made another {plain(old)} in Git at the same time, so “{vetted(title, 60)}” is now {new}.")


def subject(slug: str, names: Sequence[str]) -> str:
    """Of a commit. Ids only, as for a revision."""
    return f"{slug}: update {listed(names) or 'the status'}"


WORK_SIGNPOST = """
## To pick up work

- `<project>/STATUS.md` lists each next step. It is generated: edit `work/W1/item.md`, and add to its `log.md`.
- Work passes on only by a card in an `inbox/`. Never go beyond the permissions of yours.
- Never work on a path that someone else holds in `work/CLAIMS.md`. Claim yours there first.
"""
