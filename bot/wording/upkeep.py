"""Ended decisions, due reviews and questions whose owner has left, each with its button."""

from collections.abc import Sequence
from datetime import date

from minutebook.bot.reply import Block, Button, Reply
from minutebook.bot.rules.upkeep import MOST_SHOWN, Review, Upkeep, seal
from minutebook.bot.wording.blocks import how, row, small
from minutebook.bot.wording.changes import item_line
from minutebook.bot.wording.text import counted, day, formatted, mention, plain, typed
from minutebook.storage.records.pack import Item
from minutebook.storage.records.projects import Project
from minutebook.storage.records.review import Proposal


def listing(project: Project, upkeep: Upkeep, today: date) -> Reply:
    parts = [
        *([_ended(project, upkeep.ended, today)] if upkeep.ended else []),
        *([_reviews(project, upkeep.reviews, upkeep.all_reviews)] if upkeep.reviews else []),
        *([_left_behind(project, upkeep.left_behind)] if upkeep.left_behind else []),
    ]
    return Reply.of(
        *(block for part in parts for block in part.blocks),
        buttons=(button for part in parts for button in part.foot),
        mentions=tuple(dict.fromkeys(each.notified for each in upkeep.reviews if each.notified)),
    )


def _ended(project: Project, decisions: Sequence[Item], today: date) -> Reply:
    shown, count = decisions[:MOST_SHOWN], len(decisions)
    rows = [row(_line(d, f"held until {day(d.record.until)}"), _take_out(project, d)) for d in shown if d.record.until]
    way, buttons = f"To propose taking {'it' if count == 1 else 'one'} out, say {typed(f'retire {shown[0].id}')}.", []
    if count > 1:
        buttons.append(Button(f"Take out all {count}", f"retire {project.slug}/ended.{today}"))
        way += f" For all of them, say {typed('retire ended')}."
    heading = f"{counted(count, 'decision')} {'has' if count == 1 else 'have'} ended"
    return _section(heading, rows, count, way, buttons)


def _reviews(project: Project, reviews: Sequence[Review], count: int) -> Reply:
    rows = []
    for each in reviews:
        name, decision = each.proposer.name, each.decision
        line = _line(decision, f"proposed by {mention(name, each.notified) if each.notified else plain(name)}")
        keep = _button(f"{decision.id} still holds", "keep", project, decision)
        rows.append(row(line, keep, _take_out(project, decision)))
    first = reviews[0].decision.id
    way = f"If so, say {typed(f'keep {first}')}. If not, {typed(f'retire {first}')} proposes taking it out."
    heading = "Due for review: " + ("does this still hold?" if count == 1 else "do these still hold?")
    return _section(heading, rows, count, way)


def _left_behind(project: Project, questions: Sequence[Item]) -> Reply:
    shown, count = questions[:MOST_SHOWN], len(questions)
    rows = [
        row(
            _line(each, f"{plain(each.owner.name)} is in none of this project's channels"),
            _button(f"I'll take {each.id}", "adopt", project, each),
        )
        for each in shown
        if each.owner
    ]
    first = shown[0].id
    way = (
        f"To take {first}, say {typed(f'adopt {first}')}. To hand it on, say {typed(f'question {first} owner @NAME')}."
    )
    heading = f"{counted(count, 'question')} {'needs' if count == 1 else 'need'} a new owner"
    return _section(heading, rows, count, way)


def _section(heading: str, rows: Sequence[Block], count: int, way: str, buttons: Sequence[Button] = ()) -> Reply:
    more = f"and {count - len(rows)} more, which {typed('upkeep')} shows once these are dealt with"
    return Reply.of(f"**{heading}**", *rows, small(more * (count > len(rows))), how(way), buttons=buttons)


def _line(item: Item, note: str) -> str:
    return f"**{item.id}** {formatted(item.text, 100)} ({note})"


def _take_out(project: Project, decision: Item) -> Button:
    return _button(f"Take out {decision.id}", "retire", project, decision)


def _button(label: str, verb: str, project: Project, item: Item) -> Button:
    return Button(label, f"{verb} {project.slug}/{item.id}.{seal(item)}")


def nothing_needed() -> Reply:
    return Reply("Nothing needs upkeep, unless a waiting proposal already covers it.")


def none_ended() -> Reply:
    return Reply("No ended decision is left in the pack, unless its removal is already proposed.")


def gone(item_id: str) -> Reply:
    return Reply(f"{item_id} has left the pack, so there is nothing to do. {typed(f'why {item_id}')} has its history.")


def changed(item: Item) -> Reply:
    return Reply(
        f"{item.id} has changed since that button was made, so I did nothing. It is now:\n{item_line(item, 200)}\n\n"
        f"{typed('upkeep')} shows what still needs doing."
    )


def in_hand(item: Item, proposal: Proposal) -> Reply:
    name = f"P{proposal.number}"
    return Reply(f"{name} already proposes what to do with {item.id}. Read it with {typed(f'proposal {name}')}.")


def owner_is_back(question: Item, name: str) -> Reply:
    return Reply(
        f"{plain(name)} is back, and still owns {question.id}. To take it anyway, say {typed(f'adopt {question.id}')}."
    )


def already_yours(question: Item) -> Reply:
    return Reply(f"{question.id} is yours already.")


def kept(decision: Item, name: str) -> Reply:
    return Reply(
        f"{plain(name)} says that {decision.id} still holds, which closes its review. "
        f"For another, say {typed(f'propose change {decision.id} review: in 6 months')}."
    )


def no_review(decision: Item) -> Reply:
    return Reply(f"No review of {decision.id} is waiting for an answer. {typed('upkeep')} shows those that are.")


def cannot_keep_ended(decision: Item) -> Reply:
    return Reply(f"{decision.id} has ended. To extend it, say {typed(f'propose change {decision.id} until: DATE')}.")


def may_not_keep(decision: Item) -> Reply:
    return Reply(f"Only its proposer, an approver or an owner can say that {decision.id} still holds. Ask one of them.")
