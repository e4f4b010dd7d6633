"""The turn that answers `skill save`."""

import re

from minutebook.bot.actions import answers
from minutebook.bot.formats.text import slug
from minutebook.bot.jobs import Answer
from minutebook.bot.persona.context import Context
from minutebook.bot.persona.distilling import distil
from minutebook.bot.reads.facts import branch_named, knowledge_of
from minutebook.bot.rules.facts import skill_named
from minutebook.bot.wording import facts as wording
from minutebook.bot.workers.attempts import Attempt
from minutebook.storage.records.daemons import Outcome
from minutebook.storage.records.facts import BranchChange, Skill
from minutebook.storage.tx import Tx

_SAVE = re.compile(r"\bskill\s+save\s+(.+)", re.IGNORECASE)


def skill_to_save(text: str) -> str:
    """Empty if the message asks for some other draft."""
    return slug(found[1]) if (found := _SAVE.search(text)) else ""


async def write_skill(work: Attempt, context: Context, name: str) -> Skill | None:
    model = work.services.model
    failed = await work.services.store.read(_failed_runs, context)
    return await distil(model, context, name, failed, work.services.options) if model else None


def _failed_runs(tx: Tx, context: Context) -> set[str]:
    """A run is in the talk only if its owner has shared it."""
    shown = [each.external_id for each in context.earlier if each.external_id.startswith("run:")]
    runs = {source: tx.runs.find(key=source.removeprefix("run:")) for source in shown}
    return {source for source, run in runs.items() if not (run and run.outcome is Outcome.EXITED and run.status == 0)}


def offer_skill(tx: Tx, turn: Answer, context: Context, skill: Skill | None, has_model: bool) -> None:
    if not (skill and context.memory):
        answers.show(tx, turn, context.channel, wording.nothing_to_distil() if has_model else wording.needs_a_model())
        return
    project = context.memory.project
    branch = branch_named(tx, project.id, context.session.branch)
    change = BranchChange(skill_named(knowledge_of(tx, project.id, branch), skill.name), skill, branch)
    answers.offer_draft(tx, turn, context.channel, project, context.message, [change])
