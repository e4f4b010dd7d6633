"""Sending what is due."""

import asyncio

from minutebook.bot.features.chasing import reads
from minutebook.bot.features.chasing.actions import sending, steering
from minutebook.bot.features.chasing.jobs import AfterCard, EndAbsence, RenewLetter, SendNotices
from minutebook.bot.hooks import handles
from minutebook.bot.workers.attempts import Attempt
from minutebook.bot.workers.confirming import read_again


@handles(AfterCard, persists=True)
async def after_card(work: Attempt, job: AfterCard) -> None:
    await work.finish(sending.after_card, job)


@handles(SendNotices, persists=True)
async def send_notices(work: Attempt, job: SendNotices) -> None:
    if job.reminding:
        await work.write(sending.add_reminders)
    await asyncio.gather(*(read_again(work, each) for each in await work.services.store.read(reads.to_confirm)))
    await work.finish(sending.send_notices, job, work.services.link)


@handles(RenewLetter, persists=True)
async def renew_letter(work: Attempt, job: RenewLetter) -> None:
    await work.finish(sending.renew_letter, job.key)


@handles(EndAbsence, persists=True)
async def end_absence(work: Attempt, job: EndAbsence) -> None:
    await work.finish(steering.follow_absence, job.account_id)
