"""How other modules answer a message before the model is asked.

    @shortcut
    async def preference(work: Work, turn: Answer, context: Context) -> None:
        if wish := read_preference(context.message.text):
            await work.finish(save_preference, turn, context.channel, wish)  # it replies with `answers.show`

Declare it in a module of `workers`. One that finishes the job has answered; otherwise the turn goes on. It sees every
message that gets a turn, so it must decide from the text before it reads anything.
"""

from collections.abc import Awaitable, Callable
from dataclasses import replace

from minutebook.bot.formats.quotations import apart
from minutebook.bot.jobs import Answer
from minutebook.bot.persona.context import Context
from minutebook.bot.workers.work import Work

Shortcut = Callable[[Work, Answer, Context], Awaitable[None]]
_SHORTCUTS: list[Shortcut] = []


def shortcut(handler: Shortcut) -> Shortcut:
    _SHORTCUTS.append(handler)
    return handler


async def take_shortcut(work: Work, turn: Answer, context: Context) -> bool:
    if turn.quoting:
        # Someone else's words ask for nothing. They are at hand, as a file's are.
        words, quotation = apart(context.message.text)
        files = f"{context.message.files}\n{quotation}".strip()
        context = replace(context, message=replace(context.message, text=words, files=files))
    for handler in _SHORTCUTS:
        await handler(work, turn, context)
        if work.finished:
            return True
    return False
