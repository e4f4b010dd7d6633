"""Closing on time, and what the persona and `mine` are told."""

from minutebook.bot import hooks
from minutebook.bot.features.choices import reads
from minutebook.bot.features.choices.actions import life
from minutebook.bot.features.choices.jobs import CloseChoice, DropChoice, RenewChoices
from minutebook.bot.features.choices.wording import cards as card_wording
from minutebook.bot.persona.context import Context
from minutebook.bot.persona.layers import Section
from minutebook.bot.reply import Reply
from minutebook.bot.rules.actors import Person
from minutebook.bot.wording.text import addressed
from minutebook.bot.workers.attempts import Attempt
from minutebook.storage.records.choices import Choice, Stage
from minutebook.storage.records.projects import Project
from minutebook.storage.tx import Tx

_HEADING = "How these choices stand. Ticks are advice: no option is agreed until a proposal for it is approved."
_MOST_SHOWN = 2


@hooks.handles(CloseChoice, persists=True)
async def close_choice(work: Attempt, job: CloseChoice) -> None:
    await work.finish(life.close_on_time, job)


@hooks.handles(DropChoice)
async def drop_choice(work: Attempt, job: DropChoice) -> None:
    await work.finish(life.drop, job)


@hooks.handles(RenewChoices)
async def renew_choices(work: Attempt, job: RenewChoices) -> None:
    await work.finish(life.renew, job)


@hooks.contributes
def standings(tx: Tx, context: Context) -> Section | None:
    memory = context.memory
    numbers = [int(name[1:]) for name in memory.bearing if name.startswith("Q")] if memory else []
    if not (memory and numbers):
        return None
    found = {each.number: each for each in reads.unsettled(tx, memory.project.id)}
    shown = [reads.standing_of(tx, found[number]) for number in numbers if number in found][:_MOST_SHOWN]
    return Section(_HEADING, [addressed(Reply(card_wording.summary(each)), "").text for each in shown], share=0.1)


@hooks.waits_for
def waiting(tx: Tx, person: Person, project: Project | None) -> Reply | None:
    choices = [each for each in reads.unsettled(tx, project.id) if _waits_for(tx, each, person)] if project else []
    return card_wording.waiting([reads.standing_of(tx, each) for each in choices]) if choices else None


def _waits_for(tx: Tx, choice: Choice, person: Person) -> bool:
    if choice.stage is Stage.OPEN:
        return not reads.ticks_of(tx, choice, person.id)
    owner = reads.owner_of(tx, choice)
    return owner is not None and owner.person_id == person.id and not reads.is_proposed(tx, choice)
