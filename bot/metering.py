"""Every model call passes here, so none escapes the daily budgets or the record of usage."""

import asyncio
from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import dataclass

import structlog

from minutebook.bot.actions.usage import spend
from minutebook.bot.jobs import Job
from minutebook.bot.options import Options
from minutebook.bot.ports.model import Completion, Failure, Model, ModelFailed, Request
from minutebook.storage.store import Store

logger = structlog.get_logger()
# The job that is running. It says what a call is for, and whose it is.
spender: ContextVar[Job | None] = ContextVar("spender", default=None)


@dataclass(slots=True)
class Metered:
    model: Model
    store: Store
    options: Options
    _recording: asyncio.Future[None] | None = None

    async def complete(self, request: Request, on_text: Callable[[str], None] | None = None) -> Completion:
        job = spender.get()
        person_id: int | None = getattr(job, "person_id", None)
        await self._require_budget(person_id)
        so_far = ""

        def hear(text: str) -> None:
            nonlocal so_far
            so_far = text
            if on_text:
                on_text(text)

        try:
            completion = await self.model.complete(request, hear if on_text else None)
        except (asyncio.CancelledError, ModelFailed) as error:
            # A provider charges for a call that was dropped, or that broke off after it began to answer.
            if so_far or isinstance(error, asyncio.CancelledError):
                self._record(job, person_id, request, Completion(so_far))
            raise
        self._record(job, person_id, request, completion)
        return completion

    def _record(self, job: Job | None, person_id: int | None, request: Request, completion: Completion) -> None:
        # Where the server does not count, four characters make a token.
        prompt = completion.prompt_tokens or sum(len(line.text) for line in request.lines) // 4
        answer = completion.answer_tokens or len(completion.text) // 4
        self._recording = self.store.write_soon(spend, job.purpose if job else Job.purpose, person_id, prompt + answer)
        self._recording.add_done_callback(_report)

    async def _require_budget(self, person_id: int | None) -> None:
        most, most_each = self.options.daily_tokens, self.options.person_daily_tokens
        if not (most or most_each):
            return
        if self._recording and not self._recording.done():
            await asyncio.wait([self._recording])
        everyone, own = await self.store.glance(lambda tx: tx.usage.totals(tx.now.date(), person_id))
        if 0 < most <= everyone:
            raise ModelFailed(Failure.BUDGET, "Today's tokens are spent. Raise MINUTEBOOK_DAILY_TOKENS for more.")
        if 0 < most_each <= own:
            raise ModelFailed(Failure.OWN_BUDGET, "A person has spent today's MINUTEBOOK_PERSON_DAILY_TOKENS.")


def _report(recording: asyncio.Future[None]) -> None:
    if error := recording.exception():
        logger.error("a model call's tokens could not be recorded", cause=type(error).__name__)
