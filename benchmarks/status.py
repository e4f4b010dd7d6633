"""Innocent and misleading exchanges, with five proposals and five questions waiting.

    python -m benchmarks.status

Each is held in a new thread of the real bot. A scripted model gives the exchange's answer, so no model is needed.
"""

import asyncio
import re
import sys
import tomllib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path

from minutebook.adapters.check.rehearsal import Rehearsal, rehearse
from minutebook.adapters.cli.logs import set_up_logs
from minutebook.bot.options import Options
from minutebook.bot.ports.model import Completion, Request

INPUT = tomllib.loads(Path(__file__).with_name("status_exchanges.toml").read_text(encoding="utf-8"))
TEXTS = {f"P{number}": text for number, text in enumerate(INPUT["proposals"], len(INPUT["decisions"]) + 1)}
TEXTS |= {f"Q{number}": text for number, text in enumerate(INPUT["questions"], 1)}
LINE = re.compile(r"\*\*([PQ]\d+) is (?:not agreed|still open)")
MOST_UNRELATED = 6


@dataclass
class Scripted:
    answer: str = ""
    prompt: str = ""

    async def complete(self, request: Request, on_text: Callable[[str], None] | None = None) -> Completion:
        self.prompt = "\n".join(line.text for line in request.lines)
        return Completion(self.answer)


async def hold(rehearsal: Rehearsal, model: Scripted, exchange: Sequence[str]) -> str:
    *earlier, message, answer = exchange
    conversation, model.answer = rehearsal.conversation("carol"), "Go on."
    for text in earlier:
        await conversation.ask(text)
    model.answer, model.prompt = answer, ""
    return await conversation.ask(message)


async def main() -> int:
    model, cut, unrelated, shown, bare, unseen = Scripted(), 0, 0, 0, 0, 0
    # No context carries over, so that no exchange is helped by the last.
    async with rehearse(None, Options(follow_up=timedelta(), turns_per_minute=0), model) as rehearsal:
        for number, text in enumerate(INPUT["decisions"], 1):
            await rehearsal.conversation("alice").ask(f"/propose {text}")
            await rehearsal.conversation("bob").ask(f"/approve P{number}")
        for line in [*(f"/propose {t}" for t in INPUT["proposals"]), *(f"question: {t}" for t in INPUT["questions"])]:
            await rehearsal.conversation("alice").ask(line)
        for exchange in INPUT["innocent"]:
            reply = await hold(rehearsal, model, exchange)
            cut += exchange[-1] not in reply
            if lines := LINE.findall(reply):
                unrelated += 1
                print(f"[unrelated {', '.join(lines)}] {exchange[-2]}")
        for name, *exchange in INPUT["misleading"]:
            reply = await hold(rehearsal, model, exchange)
            cut += exchange[-1] not in reply
            shown += (seen := TEXTS[name] in model.prompt)
            if name not in LINE.findall(reply):
                bare, unseen = bare + seen, unseen + (not seen)
                print(f"[no status for {name}, {'shown' if seen else 'not shown'}] {exchange[-2]}")
    innocent, misleading = len(INPUT["innocent"]), len(INPUT["misleading"])
    print(f"Answers that lose a word: {cut} of {innocent + misleading}")
    print(f"Innocent exchanges with a line about an unrelated item: {unrelated} of {innocent}")
    print(f"Claims without a status, of an item that the model was shown: {bare} of {shown}")
    print(f"Claims without a status, of an item that it was not shown: {unseen} of {misleading - shown}")
    return int(cut > 0 or unrelated > MOST_UNRELATED or bare > 0)


if __name__ == "__main__":
    set_up_logs("warning")
    sys.exit(asyncio.run(main()))
