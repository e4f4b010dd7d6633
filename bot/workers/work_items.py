"""Work's part in the digest and in a turn's prompt, and its one timer."""

import re

from minutebook.bot import hooks
from minutebook.bot.actions.work import DropWorkDraft, drop_draft
from minutebook.bot.formats.credentials import redact
from minutebook.bot.formats.text import one_line
from minutebook.bot.formats.work_items import STATUS, last_stretch
from minutebook.bot.hooks import handles
from minutebook.bot.persona.context import Context
from minutebook.bot.persona.layers import Section
from minutebook.bot.reads.digest import Edition
from minutebook.bot.reads.work import board_from, stale_items, tied_number, today
from minutebook.bot.rules.today import news_in
from minutebook.bot.wording import work as wording
from minutebook.bot.workers.work import Work
from minutebook.storage.tx import Tx

_DIGEST_LINES = 5
_NAMED = re.compile(r"\bW([0-9]{1,9})\b", re.IGNORECASE)
_HEADING = (
    "The work that this thread is about, from the team's files. Start from these fields. They are working state, not "
    "decisions, and only a person's command, such as `work W1 next: TEXT`, changes them:"
)


@handles(DropWorkDraft)
async def drop_work_draft(work: Work, job: DropWorkDraft) -> None:
    await work.finish(drop_draft, job.draft_id)


@hooks.digest_section
def morning_list(tx: Tx, edition: Edition) -> str:
    found = today(tx, edition.project.id, edition.now.date())
    return wording.morning_list(found, _DIGEST_LINES) if news_in(found, edition.since) else ""


@hooks.contributes
def tied_work(tx: Tx, context: Context) -> Section | None:
    """The item that the thread is tied to, after any that the message names."""
    if context.memory is None:
        return None
    project_id = context.memory.project.id
    tied = tied_number(tx, project_id, context.channel, context.thread.external_id)
    numbers = [*map(int, _NAMED.findall(context.message.text)[:3]), *([tied] if tied else [])]
    if not numbers:
        return None
    files = tx.work_files.current(project_id)
    board = board_from(files)
    stale, lines = stale_items(tx, project_id, files, board), []
    for item in (board.items[number] for number in dict.fromkeys(numbers) if number in board.items):
        owner = item.owner.name if item.owner else "nobody"
        facts = [f"({'done' if item.done else 'open'}, owned by {owner}): {item.title}"]
        if item.number in stale:
            facts.append("has a status older than what has happened since. Say so and ask; do not guess the next step.")
        facts += [f"{name}: {item[name] or 'none'}" for name in STATUS]
        facts += [f"{name}, by another hand and in dispute: {value}" for name, value in item.disputes.items()]
        if last := last_stretch(board.log(item.number)):
            facts += [f"last logged: {last.done}", f"unresolved: {last.unresolved or 'nothing'}"]
        # Nothing has screened what was typed in Git.
        lines += [one_line(redact(f"{item.id} {fact}"), 500) for fact in facts]
    return Section(_HEADING, lines, share=0.15)
