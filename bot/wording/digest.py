"""The digest."""

from collections.abc import Mapping, Sequence
from datetime import date, datetime
from zoneinfo import ZoneInfo

from minutebook.bot.formats.schedules import describe
from minutebook.bot.reply import MOST_BUTTONS, Block, Reply
from minutebook.bot.rules.digest import Agenda
from minutebook.bot.rules.review import Tally
from minutebook.bot.wording.blocks import how, row, small, title, together
from minutebook.bot.wording.changes import outcome_in_a_line
from minutebook.bot.wording.text import bullets, counted, day, formatted, mention, plain, typed
from minutebook.bot.wording.waiting import line_buttons, more, proposal_line, question_button
from minutebook.storage.records.pack import Item, ItemChange, Pack
from minutebook.storage.records.projects import Project
from minutebook.storage.records.review import Proposal

MOST_LINES = 5


def digest(
    pack: Pack,
    agenda: Agenda,
    proposals: Sequence[tuple[Proposal, Tally]],
    now: datetime,
    pinged: Mapping[str, str],
    sections: Sequence[str],
    upkeep: Reply | None = None,
    project: Project | None = None,
    repliable: bool = False,
) -> Reply:
    """`pinged` maps the ids of the questions whose owners are to be notified to those owners' ids.

    Lines get their buttons if the `project` is given. `repliable` says that a reply under it will be read.
    """
    blocks: list[Block | str] = [title(f"{plain(pack.title)} · digest for {day(agenda.today)} · r{pack.revision}")]
    if questions := agenda.questions[:MOST_LINES]:
        blocks.append(f"**{counted(agenda.all_questions, 'open question')}**")
        answers = {
            change.item.id: proposal.number
            for proposal, _ in proposals
            for change in proposal.changes
            if isinstance(change, ItemChange) and not change.after
        }
        for each in questions:
            buttons = [question_button(project, each)] if project else []
            blocks.append(row(_question(each, agenda.today, pinged, answers.get(each.id)), *buttons))
        blocks += map(small, more(agenda.all_questions - len(questions), "questions"))
        if repliable:
            first = questions[0].id
            blocks.append(
                how(f"Reply in this thread with `{first}: TEXT` to answer, or `{first} @NAME` to hand it on.")
            )
    if proposals:
        blocks.append(f"**{counted(agenda.all_proposals, 'proposal')} waiting**")
        for proposal, tally in proposals:
            buttons = [line_buttons(project, proposal, tally)[0]] if project else []
            blocks.append(row(proposal_line(proposal, tally, now), *buttons))
        approve, reject, withdraw = (
            typed(f"{verb} P{proposals[0][0].number}") for verb in ("approve", "reject", "withdraw")
        )
        # A line has room for one button, so the other ways to close a proposal are always spelled out.
        rest = more(agenda.all_proposals - len(proposals), "proposals")
        blocks.append(small("\n".join([*rest, f"Say {approve}, {reject} or {withdraw}."])))
    if agenda.published:
        latest = agenda.published[-3:]
        lines = [f"r{each.number}: {outcome_in_a_line(each.changes)}" for each in reversed(latest)]
        lines += more(len(agenda.published) - len(latest), f"changes r{agenda.published[0].number - 1}")
        blocks.append(f"**Published since the last digest**\n{bullets(lines)}")
    if agenda.review_overdue:
        blocks.append(
            f"The pack was due for review on {day(agenda.review_overdue)}. Read it with {typed('pack')}; "
            "any new revision sets the next date."
        )
    # Upkeep's buttons are never the ones left out.
    upkeep = upkeep or Reply("")
    lines_above = Reply.of(*blocks, *sections, mentions=tuple(pinged.values()))
    return together([together([lines_above], max(0, MOST_BUTTONS - len(upkeep.buttons))), upkeep], MOST_BUTTONS)


def _question(question: Item, today: date, pinged: Mapping[str, str], closed_by: int | None) -> str:
    owner = question.owner
    who = "no owner" if not owner else plain(owner.name)
    if owner and question.id in pinged:
        who = mention(owner.name, pinged[question.id])
    if closed_by:
        when = f"P{closed_by} would close it"
    elif question.due is None:
        when = "no date"
    elif question.due < today:
        when = f"**overdue** by {counted((today - question.due).days, 'day')}"
    else:
        when = "due **today**" if question.due == today else f"due {day(question.due)}"
    return f"**{question.id}** {formatted(question.text, 100)} ({who}, {when})"


def nothing_waits() -> Reply:
    return Reply("No question is open and no proposal is waiting.")


def scheduled(cron: str, zone: str, first: datetime) -> Reply:
    local = first.astimezone(ZoneInfo(zone))
    return Reply(
        f"The digest comes here {plain(describe(cron))} ({plain(zone)}), unless there is nothing to say. "
        f"The next is due {day(local)} at {local:%H:%M}."
    )


def switched_off() -> Reply:
    return Reply(f"The digest is off in this channel. {typed('digest at weekdays 9:00')} brings it back.")


def bad_schedule(cause: str) -> Reply:
    return Reply(f"I can't use that schedule: {plain(cause)}.")
