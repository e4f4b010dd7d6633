"""Finishing a command that reads another project's pack, once it is sure who may."""

from minutebook.bot.commands import grammar
from minutebook.bot.commands.call import Call
from minutebook.bot.hooks import handles
from minutebook.bot.origin import Origin
from minutebook.bot.pack_jobs import ReadOtherPack
from minutebook.bot.reads.projects import person_in
from minutebook.bot.reply import Refused
from minutebook.bot.wording import pack as wording
from minutebook.bot.workers.attempts import Attempt
from minutebook.bot.workers.other_packs import confirm, confirmed
from minutebook.storage.tx import Tx


@handles(ReadOtherPack)
async def read_other_pack(work: Attempt, job: ReadOtherPack) -> None:
    services = work.services
    here = await services.store.read(lambda tx: tx.channels.get(job.channel_id))
    await confirm(work, here, lambda _, other: other.project.id == job.project_id)

    def run(tx: Tx) -> None:
        channel = tx.channels.get(job.channel_id)
        person = person_in(tx, channel, tx.accounts.get(job.account_id))
        origin = Origin(channel, job.at, job.thread, job.message, job.token)
        call = Call(tx, services.options, person, origin, job.text, (), True, services.link)
        try:
            parsed = grammar.parse(job.text, explicit=job.explicit)
            if not (parsed and any(each.project.id == job.project_id for each in confirmed(tx, channel))):
                raise Refused(wording.readers_unconfirmed())
            parsed.form.run(call, **parsed.arguments)
        except Refused as refusal:
            call.whisper(refusal.reply)

    await work.finish(run)
