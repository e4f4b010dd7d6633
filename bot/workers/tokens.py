"""Sending a new token to its owner."""

from minutebook.bot.actions.delivery import try_again
from minutebook.bot.actions.tokens import HandToken, make_secret
from minutebook.bot.formats.addresses import listener_url
from minutebook.bot.hooks import handles
from minutebook.bot.ports.platform import Unavailable
from minutebook.bot.reads.tokens import PAIRING_TIME
from minutebook.bot.wording import tokens as wording
from minutebook.bot.wording.text import addressed
from minutebook.bot.workers.work import Work


@handles(HandToken)
async def hand_token(work: Work, job: HandToken) -> None:
    """Like any private notice it is sent at most once. If it certainly did not arrive, a new secret is made."""
    platform, options = work.services.platform(job.installation), work.services.options
    if made := await work.finish(make_secret, job.token_id):
        reply = wording.handed(*made, listener_url(options.listen, options.public_url), PAIRING_TIME)
        try:
            await platform.whisper(job.place, job.account, addressed(reply, ""), job.reply_token)
        except Unavailable as error:
            if error.unsure:
                raise
            await work.services.store.write(try_again, work.entry, job, error.retry_seconds)
