"""The digest, and the page of what waits for one person."""

from collections.abc import Mapping, Sequence
from datetime import date, datetime
from zoneinfo import ZoneInfo

from minutebook.bot.formats.schedules import describe
from minutebook.bot.reply import Button, Reply
from minutebook.bot.rules.digest import Agenda
from minutebook.bot.rules.review import Tally
from minutebook.bot.wording.cards import awaiting, exact_id
from minutebook.bot.wording.changes import in_brief, in_full, item_line, outcome_in_a_line
from minutebook.bot.wording.text import bullets, counted, day, formatted, mention, paragraphs, plain, span, typed
from minutebook.storage.records.pack import Item, Pack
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
) -> Reply:
    """`pinged` maps the ids of the questions whose owners are to be notified to those owners' ids."""
    blocks = [f"**{plain(pack.title)} · digest for {day(agenda.today)} · r{pack.revision}**"]
    questions = agenda.questions[:MOST_LINES]
    if questions:
        lines = [_question(question, agenda.today, pinged) for question in questions]
        lines += _more(agenda.all_questions - len(questions), "questions")
        blocks.append(f"**{counted(agenda.all_questions, 'open question')}**\n{bullets(lines)}")
    if proposals:
        lines = [
            f"**P{each.number}** {in_brief(each.changes, 80)} "
            f"({span(now - each.created_at)} old, awaiting {plain(awaiting(each, tally))})"
            for each, tally in proposals
        ]
        lines += _more(agenda.all_proposals - len(proposals), "pack")
        first = f"P{proposals[0][0].number}"
        blocks.append(f"**{counted(agenda.all_proposals, 'proposal')} waiting**\n{bullets(lines)}")
        blocks.append(f"Say {typed(f'approve {first}')}, {typed(f'reject {first}')} or {typed(f'withdraw {first}')}.")
    if agenda.published:
        latest = agenda.published[-3:]
        lines = [f"r{each.number}: {outcome_in_a_line(each.changes)}" for each in reversed(latest)]
        lines += _more(len(agenda.published) - len(latest), f"changes r{agenda.published[0].number - 1}")
        blocks.append(f"**Published since the last digest**\n{bullets(lines)}")
    if agenda.review_overdue:
        blocks.append(
            f"The pack was due for review on {day(agenda.review_overdue)}. Read it with {typed('pack')}; "
            "any new revision sets the next date."
        )
    # Last, so that it stands next to its buttons.
    upkeep = upkeep or Reply("")
    mentions = tuple(dict.fromkeys([*pinged.values(), *upkeep.mentions]))
    return Reply(paragraphs(*blocks, *sections, upkeep.text), upkeep.buttons, mentions)


def _question(question: Item, today: date, pinged: Mapping[str, str]) -> str:
    owner = question.owner
    who = "no owner" if not owner else plain(owner.name)
    if owner and question.id in pinged:
        who = mention(owner.name, pinged[question.id])
    if question.due is None:
        when = "no date"
    elif question.due < today:
        when = f"**overdue** by {counted((today - question.due).days, 'day')}"
    else:
        when = "due **today**" if question.due == today else f"due {day(question.due)}"
    return f"**{question.id}** {formatted(question.text, 100)} ({who}, {when})"


def _more(count: int, command: str) -> list[str]:
    return [f"and {count} more: {typed(command)}"] if count else []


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


def home(waiting: Sequence[tuple[Project, Sequence[Proposal], Sequence[Item]]]) -> Reply:
    blocks, buttons = [], list[Button]()
    for project, proposals, questions in waiting:
        blocks.append(f"**{plain(project.title)} · r{project.revision}**")
        for each in proposals[:MOST_LINES]:
            heading = f"**P{each.number}** from {plain(each.proposer_name)} awaits your vote"
            # Nobody should approve what they cannot read whole, so a long one is left to its card.
            if len(each.changes) > 2 or len(buttons) >= MOST_LINES:
                blocks.append(f"{heading} on its card: {in_brief(each.changes)}")
                continue
            blocks.append(f"{heading}.\n{in_full(each.changes)}")
            label = f"Approve P{each.number}" + (f" in {project.slug}" if len(waiting) > 1 else "")
            buttons.append(Button(label, f"approve {exact_id(project, each)}"))
        blocks += _more(max(0, len(proposals) - MOST_LINES), "pack")
        if questions:
            lines = [item_line(question, 200) for question in questions[:10]]
            blocks.append("Your questions:\n" + bullets(lines + _more(len(questions) - len(lines), "questions")))
    text = paragraphs(*blocks) or f"Nothing waits for you. Send me {typed('help')} to see what I do."
    return Reply(text, tuple(buttons))
