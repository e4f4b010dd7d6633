"""How often the channel listener is right when it takes talk to have settled something.

OPENAI_BASE_URL=... OPENAI_API_KEY=... MINUTEBOOK_SMALL_MODEL=... python -m benchmarks.listener DATA

DATA holds qmsum/meetings.jsonl (Zhong et al., QMSum) and irc/messages.jsonl (Kummerfeld et al.). Each line of
listener_labels.jsonl points at one passage, which costs one call. The labels are model-labelled, before any answer
was seen: "settled" means that the speakers accept a course of action or a property of what they are making.
Ratings, agendas and advice to a stranger do not count. Of the 40 passages, 22 end where a span ends whose question
or answer speaks of deciding, 8 are from random places in the meetings, and 10 are random short IRC conversations.
Decisions are thus far commoner here than in real chat, where precision will be lower. Only the kind of a finding is
scored; its wording is printed for the reader.
"""

import argparse
import asyncio
import os
import re
from datetime import UTC, datetime
from pathlib import Path

from benchmarks.stage import records
from minutebook.adapters.model.client import ChatModel, Server
from minutebook.bot.features.blackboard.persona import Noticed, notice
from minutebook.bot.features.blackboard.rules import LIKELY, SURE
from minutebook.bot.ports.model import ModelFailed
from minutebook.storage.records.blackboard import Type
from minutebook.storage.records.talk import Message

LABELS = Path(__file__).with_name("listener_labels.jsonl")


def passages(data: Path) -> list[tuple[list[Message], bool]]:
    meetings = {meeting["id"]: meeting["turns"] for meeting in records(data / "qmsum" / "meetings.jsonl")}
    irc, found = records(data / "irc" / "messages.jsonl"), []
    for label in records(LABELS):
        if "meeting" in label:
            turns = meetings[label["meeting"]][label["turns"][0] : label["turns"][1] + 1]
        else:
            turns = [line for line in irc if line["conversation"] == label["conversation"]]
        speakers = [turn["speaker"] for turn in turns]
        said = [(turn["speaker"], re.sub(r"\{\w+\}", "", turn["text"]).strip()) for turn in turns]
        messages = [
            Message(0, 0, "", speakers.index(who), who, text, datetime.now(UTC), id=number)
            for number, (who, text) in enumerate(said, 1)
            if text
        ]
        found.append((messages, label["settled"]))
    return found


async def measure(model: ChatModel, sample: list[tuple[list[Message], bool]]) -> None:
    results: list[tuple[Noticed | None, bool]] = []
    for number, (messages, settled) in enumerate(sample, 1):
        try:
            noticed = await notice(model, messages)
        except ModelFailed as error:
            print(number, "failed:", error, flush=True)
            continue
        print(number, "settled" if settled else "not settled", noticed, flush=True)
        results.append((noticed, settled))
    positives = sum(settled for _, settled in results)
    print(f"\n{len(results)} of {len(sample)} passages answered, {positives} of them settled (model-labelled)")
    for name, bar in (("on the blackboard", 0.0), ("in a digest or thread", LIKELY), ("offered in the thread", SURE)):
        taken = [settled for n, settled in results if n and n.type is Type.CANDIDATE and n.confidence >= bar]
        print(f"{name}: precision {sum(taken)}/{len(taken)}, recall {sum(taken)}/{positives}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data
    url, name = os.environ.get("OPENAI_BASE_URL"), os.environ.get("MINUTEBOOK_SMALL_MODEL")
    if not (url and name):
        parser.error("set OPENAI_BASE_URL and MINUTEBOOK_SMALL_MODEL to the model to measure")
    server = Server(url, os.environ.get("OPENAI_API_KEY", ""), silence_seconds=280, temperature=0)
    asyncio.run(measure(ChatModel(server, name, setting="MINUTEBOOK_SMALL_MODEL"), passages(data)))


if __name__ == "__main__":
    main()
