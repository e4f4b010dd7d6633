"""Replays interleaved IRC logs through `minutebook run`, and checks that threads stay apart.

python -m benchmarks.irc FOLDER

Each log is a channel, each conversation a thread, and a mention goes before each line. Lines do not wait
for their answers. Every third channel is private, and its talk must be recalled nowhere else. The logs
are from Kummerfeld et al., "A Large-Scale Corpus for Conversation Disentanglement", ACL 2019 (CC BY 4.0).
"""

import argparse
import asyncio
import html
import json
import re
import sys
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from benchmarks.rig import WHOLE_ANSWERS, Rig, Stuck, open_rig
from tests.kit.model_server import ModelServer
from tests.kit.slack import Slack
from tests.kit.slack.limits import words

BOT = "channelbot"
# How many lines may be waiting for an answer at once.
IN_FLIGHT = 30
# Each answer names its request, so a post shows which request was made for which thread.
ANSWER = re.compile(r"Answer number (\d+)\.")
SPOKEN = re.compile(r"\b(?:user\d+|a bot|someone): .*")
# What a search for the message's subject found, with the name of its channel.
RECALLED = re.compile(r"^\[m\d+\] #([^,]+), [^,]+, (.*)", re.MULTILINE)


@dataclass
class Line:
    speaker: str
    text: str
    ts: str

    @property
    def as_prompted(self) -> str:
        return squeezed(f"{'a bot' if self.speaker == BOT else self.speaker}: {self.text}")


@dataclass
class Thread:
    channel: str
    lines: list[Line] = field(default_factory=list)

    @property
    def asked(self) -> list[Line]:
        return [line for line in self.lines if line.speaker != BOT]

    def replies(self, slack: Slack) -> list[str]:
        return [words(post) for post in slack.posts(self.channel, self.lines[0].ts)]

    def answers(self, slack: Slack) -> list[int]:
        return [int(number) for reply in self.replies(slack) for number in ANSWER.findall(reply)]


def squeezed(text: str) -> str:
    """Only the letters and digits, since the bot may undo markup and cut long lines."""
    return re.sub(r"[\W_]+", "", text)


def outside_threads(slack: Slack) -> list[str]:
    return [words(post) for channel in slack.channels for post in slack.posts(channel)]


async def replay(rig: Rig, rows: Sequence[dict[str, Any]]) -> list[Thread]:
    slack, users, channels = rig.slack, {}, {}
    for number, log in enumerate(dict.fromkeys(row["log"] for row in rows)):
        speakers = sorted({row["speaker"] for row in rows if row["log"] == log})
        users[log] = {name: slack.add_user(name, is_bot=name == BOT) for name in speakers}
        kind = "groups" if number % 3 == 2 else "channels"
        channels[log] = slack.add_channel(log, *users[log].values(), slack.bot, kind=kind)
    bot = await rig.start(settings=WHOLE_ANSWERS)
    threads: dict[str, Thread] = {}
    asked = 0

    def waiting() -> int:
        replies = slack.calls["chat.postMessage"] - len(outside_threads(slack))
        return int(asked - replies - slack.calls["chat.postEphemeral"])

    with suppress(Stuck):
        for row in rows:
            thread = threads.setdefault(row["conversation"], Thread(channels[row["log"]]))
            root = thread.lines[0].ts if thread.lines else None
            user, text = users[row["log"]][row["speaker"]], html.escape(row["text"], quote=False)
            thread.lines.append(Line(row["speaker"], row["text"], rig.mention(thread.channel, user, text, root)))
            asked += row["speaker"] != BOT
            await rig.until(lambda: waiting() < IN_FLIGHT, "answers")
        await rig.until(lambda: waiting() <= 0, "the last answers")
    # Whatever is in flight gets its time to finish, so a reply too many would be seen.
    await bot.stop()
    return list(threads.values())


def carried_over(thread: Thread, threads: Iterable[Thread]) -> list[Thread]:
    """The threads that the same person began earlier in the channel. A replay has them all within the time."""
    first = thread.lines[0]
    begun = (each for each in threads if (each.channel, each.lines[0].speaker) == (thread.channel, first.speaker))
    return [each for each in begun if each.lines[0].ts < first.ts]


def may_be_recalled(slack: Slack, threads: Iterable[Thread], name: str, line: str) -> bool:
    """Whether it was really said in that channel, and the channel is public. A long line is shown in part."""
    public = {key for key, channel in slack.channels.items() if channel["name"] == name and not channel["is_private"]}
    shown = squeezed(line.partition(": ")[2])
    return any(shown in said.as_prompted for each in threads if each.channel in public for said in each.lines)


def judge(slack: Slack, requests: Sequence[dict[str, Any]], threads: Sequence[Thread]) -> Counter[str]:
    tally = Counter[str]()
    for thread in threads:
        replies, answers, earlier = thread.replies(slack), thread.answers(slack), carried_over(thread, threads)
        tally["replies in threads"] += len(replies)
        tally["wrong: threads with too many or too few replies"] += len(replies) != len(thread.asked)
        own = [line.as_prompted for line in thread.lines]
        # What is said in the old thread after the new one began must not follow.
        carried = [line.as_prompted for each in earlier for line in each.lines if line.ts < thread.lines[0].ts]
        known_answers = {*answers, *(number for each in earlier for number in each.answers(slack))}
        unanswered = iter(line.as_prompted for line in thread.asked)
        for number in answers:
            prompt = "\n".join(message["content"] for message in requests[number]["messages"])
            recalled = RECALLED.findall(prompt)
            prompt = RECALLED.sub("", prompt)
            spoken = [squeezed(line.partition(" / You: ")[0]) for line in SPOKEN.findall(prompt)]
            others = [line for line in spoken if not any(each.startswith(line) for each in own)]
            foreign = [line for line in others if not any(each.startswith(line) for each in carried)]
            foreign += [each for each in ANSWER.findall(prompt) if int(each) not in known_answers]
            foreign += [name for name, _ in recalled if name == slack.channels[thread.channel]["name"]]
            tally["model requests"] += 1
            tally["requests with talk recalled from another channel"] += bool(recalled)
            allowed = all(may_be_recalled(slack, threads, *each) for each in recalled)
            tally["wrong: requests with recalled talk that was not said in public"] += not allowed
            tally["requests with carried-over text"] += bool(others)
            tally["wrong: requests with another thread's text"] += bool(foreign)
            tally["wrong: answers out of order, or to another line"] += spoken[-1] not in unanswered
    tally["wrong: requests whose answer was never posted"] = len(requests) - tally["model requests"]
    # A line that begins with "Question:" is a command, and its revision is announced in the home channel.
    tally["announcements of a revision"] = sum("The pack is now" in post for post in outside_threads(slack))
    tally["wrong: other posts outside threads"] = len(outside_threads(slack)) - tally["announcements of a revision"]
    tally["wrong: private notices"] = sum(map(len, slack.whispers.values()))
    return tally


async def run(rows: Sequence[dict[str, Any]]) -> bool:
    model = ModelServer(lambda _: f"Answer number {model.count - 1}.")
    async with open_rig(model=model) as rig:
        threads = await replay(rig, rows)
        tally = judge(rig.slack, model.requests, threads)
    speakers = Counter(row["speaker"] for row in rows)
    expected = len(rows) - speakers[BOT]
    print(f"{expected:,} lines by people and {speakers[BOT]:,} by {BOT}, in {len(threads):,} threads")
    for name, count in sorted(tally.items()):
        print(f"{name}: {count:,}")
    wrong = any(count for name, count in tally.items() if name.startswith("wrong"))
    return tally["replies in threads"] == expected and not wrong


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds messages.jsonl, or irc/messages.jsonl")
    folder = parser.parse_args().folder
    path = (folder / "irc" if (folder / "irc").is_dir() else folder) / "messages.jsonl"
    if not path.is_file():
        parser.error(f"{path} does not exist")
    return int(not asyncio.run(run([json.loads(line) for line in path.read_text("utf-8").splitlines()])))


if __name__ == "__main__":
    sys.exit(main())
