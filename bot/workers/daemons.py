"""The daemons' jobs, and the line of a prompt that lets the model suggest a command."""

from minutebook.bot import hooks
from minutebook.bot.actions.runs import check_run
from minutebook.bot.daemon_jobs import CheckRun, Ring, Scrub, topic_of
from minutebook.bot.hooks import handles
from minutebook.bot.persona.context import Context
from minutebook.bot.persona.layers import Section
from minutebook.bot.reads.daemons import reachable_daemon
from minutebook.bot.workers.work import Work
from minutebook.storage.tx import Tx

_HOW_TO_SUGGEST = (
    "You cannot run anything. If a shell command in their checkout would help, end your answer with one line, "
    "`run: COMMAND`. They decide whether it runs, and you see its output only if they share it."
)


@handles(Ring)
async def ring(work: Work, job: Ring) -> None:
    await work.services.relay.send(topic_of(job.account_id))


@handles(CheckRun)
async def check(work: Work, job: CheckRun) -> None:
    await work.finish(check_run, job.run_id)


@handles(Scrub)
async def scrub(work: Work, job: Scrub) -> None:
    await work.finish(lambda tx: setattr(tx, "scrub", True))


@hooks.contributes
def suggesting(tx: Tx, context: Context) -> Section | None:
    if reachable_daemon(tx, context.speaker, context.session.project_id):
        return Section("The person you are answering has a terminal connected.", [_HOW_TO_SUGGEST], share=0.04)
    return None
