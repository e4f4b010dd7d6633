"""Asking the model for an answer, and fetching what it asks for on the way."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

import structlog

from minutebook.bot.persona import hands, prompt, tools
from minutebook.bot.persona.attention import Recalled, attend, may_look, topic_of
from minutebook.bot.persona.context import Context
from minutebook.bot.ports.model import Completion, Failure, Line, Model, ModelFailed, Request, Tool, ToolCall
from minutebook.bot.rules.hits import Hit, distinct
from minutebook.bot.rules.ranking import asks_what_was_said, subject
from minutebook.bot.workers import errands
from minutebook.bot.workers.attempts import Attempt
from minutebook.bot.workers.confirming import recall
from minutebook.bot.workers.recalling import meaning_of
from minutebook.storage.records.talk import Message

logger = structlog.get_logger()
# A try only asks whether the prompt is taken. Some servers allow no shorter answer.
_TRY_TOKENS = 16
# What the tools' results may take of the budget: each one, and all together.
_RESULT_SHARE, _RESULTS_SHARE = 0.15, 0.4
_TOOLS_SHARE = 0.33
_RESULTS = "Now answer the last message. The commands that you ran showed this:\n"


@dataclass(slots=True)
class Asking:
    work: Attempt
    model: Model
    context: Context
    # All the talk that the model has been shown, or may have been.
    seen: list[Hit] = field(default_factory=list)
    # The last message did not fit whole.
    clipped: bool = False
    # It had to answer with no look-up left.
    out_of_steps: bool = False
    # What was given up to get past a refusal, which the reader must be told: messages, all earlier talk, the tools.
    left_out: set[int] = field(default_factory=set)
    lost_thread: Failure | None = None
    lost_tools: bool = False
    # Set if the model prepared something, which ends the turn.
    outcome: errands.Outcome | None = None

    async def answer(self, on_text: Callable[[str], None]) -> Completion:
        known = self.work.services.refusals
        self.left_out |= {each.id for each in self.context.earlier if each in known}
        self.context = replace(self.context, earlier=tuple(m for m in self.context.earlier if m not in known))
        recalled = self._without_refused(await self._attend())
        self.seen += recalled.hits
        try:
            return await self._with_tools(recalled, on_text)
        except ModelFailed as error:
            if error.failure not in (Failure.TOO_LONG, Failure.REFUSED) or not (self.context.earlier or self.seen):
                raise
            failure = error.failure
        # Something said earlier must not spoil the thread for every message after it.
        if failure is Failure.REFUSED and (completion := await self._around_refused(recalled, on_text)):
            return completion
        logger.warning("answering without the earlier talk", cause=failure.value)
        self.lost_thread = failure
        self.seen.clear()
        return await self.model.complete(self._request(replace(self.context, earlier=()), Recalled()))

    def _without_refused(self, found: Recalled) -> Recalled:
        refused = {hit.message.id for hit in found.hits if hit.message in self.work.services.refusals}
        self.left_out |= refused
        return replace(found, hits=tuple(hit for hit in found.hits if hit.message.id not in refused))

    async def _around_refused(self, recalled: Recalled, on_text: Callable[[str], None]) -> Completion | None:
        """Answer without the messages that the provider refuses. None if what is left is refused too."""
        suspects = [*self.context.earlier, *(hit.message for hit in distinct(self.seen))]

        def showing(messages: Sequence[Message]) -> Request:
            earlier = tuple(each for each in self.context.earlier if each in messages)
            hits = tuple(hit for hit in self.seen if hit.message in messages)
            return self._request(replace(self.context, earlier=earlier), replace(recalled, hits=hits))

        async def ask(request: Request, on_text: Callable[[str], None] | None = None) -> Completion | None:
            try:
                return await self.model.complete(request, on_text)
            except ModelFailed as error:
                if error.failure is not Failure.REFUSED:
                    raise
                return None

        async def refuses(messages: Sequence[Message]) -> bool:
            return await ask(replace(showing(messages), max_tokens=_TRY_TOKENS, probe=True)) is None

        # If the question itself is refused, every suspect would look guilty.
        await self.model.complete(replace(showing(()), max_tokens=_TRY_TOKENS, probe=True))
        if left_out := await self.work.services.refusals.find(suspects, refuses):
            logger.warning("the provider refuses earlier messages; they are left out", messages=sorted(left_out))
        self.left_out |= left_out
        self.seen[:] = [hit for hit in self.seen if hit.message.id not in left_out]
        earlier = tuple(each for each in self.context.earlier if each.id not in left_out)
        self.context = replace(self.context, earlier=earlier)
        try:
            return await self._with_tools(replace(recalled, hits=tuple(self.seen)), on_text)
        except ModelFailed as error:
            if error.failure is not Failure.REFUSED:
                raise
        # It may be what a tool fetches that is refused.
        self.seen[:] = [hit for hit in self.seen if hit.message in suspects]
        return await ask(showing(suspects), on_text)

    async def _attend(self) -> Recalled:
        topic = topic_of(self.context)
        words = subject(topic)
        if not (self.context.memory and (words or asks_what_was_said(topic))):
            return Recalled()
        if not await self.work.services.store.glance(may_look, self.context):
            return Recalled()
        meaning = self.context.meaning
        return await recall(self.work, self.context.channel, partial(attend, context=self.context, meaning=meaning))

    async def _with_tools(self, recalled: Recalled, on_text: Callable[[str], None]) -> Completion:
        options, context = self.work.services.options, self.context
        offered = self._tools(recalled)
        cost = tools.cost(offered)
        steps, room = options.tool_steps, int(options.prompt_tokens * _RESULTS_SHARE) - cost
        exchange: list[Line] = []
        while offered and steps > 0 and room > 100:
            used = cost + sum(map(prompt.line_tokens, exchange))
            request = self._request(context, recalled, used)
            # If this call fails, whatever answers instead has no tools.
            self.lost_tools = True
            completion = await self.model.complete(
                replace(request, lines=(*request.lines, *exchange), tools=offered), on_text
            )
            self.lost_tools = completion.without_tools
            if not completion.calls:
                return completion
            calls = completion.calls[:steps]
            mistake = await self._prepare([call for call in completion.calls if call.name == hands.PREPARE])
            if self.outcome:
                return completion
            step = [Line("assistant", "", calls)]
            each = min(int(options.prompt_tokens * _RESULT_SHARE), room // len(calls))
            step += [Line("tool", await self._run(call, each, mistake), call_id=call.id) for call in calls]
            exchange += step
            steps, room = steps - len(calls), room - sum(map(prompt.line_tokens, step))
        # With no step or room left, what was fetched takes the place of what was picked, and the model must answer.
        if exchange:
            self.out_of_steps = steps == 0
            recalled = replace(recalled, hits=tuple(sorted(self.seen, key=lambda hit: -hit.share)))
        shown = {call.id for line in exchange for call in line.calls if call.name == hands.SHOW}
        results = "\n\n".join(line.text for line in exchange if line.call_id in shown)
        built = prompt.build(context, options, results and _RESULTS + results, recalled=recalled)
        self.clipped = built.clipped
        return await self.model.complete(Request(built.lines, options.answer_tokens), on_text)

    def _tools(self, recalled: Recalled) -> tuple[Tool, ...]:
        """The same in every turn, so that a server can cache them. Only a very small budget gets fewer."""
        options, memory = self.work.services.options, self.context.memory
        every = (*tools.TOOLS, *hands.tools())
        if tools.cost(every) < options.prompt_tokens * _TOOLS_SHARE:
            return every
        attached = any(each.files for each in (*self.context.earlier, self.context.message))
        return tools.TOOLS if recalled.more or attached or (memory and prompt.pack_overflows(memory, options)) else ()

    async def _prepare(self, calls: Sequence[ToolCall]) -> str:
        """What to tell the model, if it got a command wrong."""
        if not calls:
            return ""
        services = self.work.services
        texts = [text for call in calls for text in hands.commands_in(call, services.options.message_characters)]
        result = await self.work.write(errands.prepare, services, self.context, texts)
        if isinstance(result, str):
            return result
        self.outcome = result
        return ""

    def _request(self, context: Context, recalled: Recalled, reserved: int = 0) -> Request:
        options = self.work.services.options
        built = prompt.build(context, options, recalled=recalled, reserved=reserved)
        self.clipped = built.clipped
        return Request(built.lines, options.answer_tokens)

    async def _run(self, call: ToolCall, budget: int, mistake: str) -> str:
        services = self.work.services
        if call.name == hands.PREPARE:
            return prompt.clip(mistake, budget)
        if call.name == hands.SHOW:
            text = next(iter(hands.commands_in(call, services.options.item_characters)), "help")
            if not text.lower().startswith("search "):
                return prompt.clip(await self.work.write(errands.show, services, self.context, text), budget)
            call = replace(call, name=tools.SEARCH.name, arguments=json.dumps({"query": text.partition(" ")[2]}))
        asked = tools.read_call(call)
        meaning = await meaning_of(self.work.services, asked.value) if asked.tool is tools.SEARCH else None
        fetch = partial(tools.fetch, context=self.context, asked=asked, meaning=meaning)
        found = self._without_refused(await recall(self.work, self.context.channel, fetch))
        self.seen += found.hits
        share = budget // 2 if found.hits or found.entries else budget * 3 // 4
        attached = prompt.in_files(self.context, asked.value, share) if asked.tool is tools.SEARCH else ""
        return tools.result(self.context, asked, found, budget, attached=attached)
