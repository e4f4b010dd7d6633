import asyncio
from collections import deque

from minutebook.bot.ports.model import Completion


class Held:
    """An answer that does not come until it is released."""

    def __init__(self, text):
        self.text = text
        self.asked = asyncio.Event()
        self.release = asyncio.Event()
        self.stream = None
        self.abandoned = False


class FakeModel:
    """Gives the queued answers in order (text, a Completion, an exception or a function), then the default."""

    def __init__(self):
        self.requests = []
        self.queued = deque()
        self.default = "Noted."

    def will(self, *answers):
        self.queued.extend(answers)

    def hold(self, text):
        self.queued.append(held := Held(text))
        return held

    @property
    def prompts(self):
        return ["\n".join(line.text for line in request.lines) for request in self.requests]

    @property
    def prompt(self):
        return self.prompts[-1]

    async def complete(self, request, on_text=None):
        roles = [line.role for line in request.lines]
        assert roles[0] == "system"
        assert roles[-1] in ("user", "tool"), "a prompt ends with something to answer"
        self.requests.append(request)
        answer = self.queued.popleft() if self.queued else self.default
        if isinstance(answer, Held):
            answer.stream = on_text
            answer.asked.set()
            try:
                await answer.release.wait()
            except asyncio.CancelledError:
                answer.abandoned = True
                raise
            answer = answer.text
        if callable(answer):
            answer = answer(request)
        if isinstance(answer, Exception):
            raise answer
        return answer if isinstance(answer, Completion) else Completion(answer)
