import asyncio
import re

import pytest

from tests.kit.model import Held

ASK = "@Alex Look into these three options in the background: Redis, Postgres and SQLite"


class Script:
    """Clones ask side by side, so each answer is chosen by who asks and for what."""

    def __init__(self, chat):
        self.chat, self.answers, self.asked = chat, {}, []
        complete = chat.model.complete

        async def scripted(request, on_text=None):
            who = self._who(request.lines[-1].text)
            self.asked.append((who, "\n".join(line.text for line in request.lines)))
            if queued := self.answers.get(who):
                chat.model.queued.appendleft(queued.pop(0))
            elif who[1] == "report":
                chat.model.queued.appendleft(report := f"- {who[0]} would do the job.")
                try:
                    return await complete(request, on_text)
                finally:
                    # After a crash that came first, it must not answer another request.
                    if report in chat.model.queued:
                        chat.model.queued.remove(report)
            return await complete(request, on_text)

        chat.model.complete = scripted

    @staticmethod
    def _who(text):
        if task := re.search(r"Task: Look into: (.*)", text):
            return task[1], "report" if "Now report" in text else "look"
        return "", "merge" if "These are your findings" in text else "turn"

    def will(self, subject, step, *answers):
        self.answers.setdefault((subject, step), []).extend(answers)

    def hold(self, subject, step, text="Held."):
        self.will(subject, step, held := Held(text))
        return held

    def prompts(self, subject, step=None):
        return [prompt for who, prompt in self.asked if who[0] == subject and step in (None, who[1])]


@pytest.fixture
def script(chat):
    return Script(chat)


async def reached(*held):
    async with asyncio.timeout(20):
        for each in held:
            await each.asked.wait()


async def release(chat, *held):
    for each in held:
        each.release.set()
    await chat.app.settle()
