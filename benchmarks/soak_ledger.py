"""What the soak's people said, held against what the bot posted and what Git holds.

Each post is known by a mark, which has the number of the message that began its subject:

    q7        an answer
    r7        a reminder
    c7        a capture's draft
    k7, t7    the choice's own card, and that card once it shows both ticks
    p7        a proposal's card: typed, captured or chosen
    vp7, vo7  the news that it is published, or that a choice's question is

A mark with a colon, such as home:vp7, is for a post that need not come, and must not come twice.
"""

import re
import subprocess
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from minutebook.storage.store import Store
from tests.kit.slack import Slack
from tests.kit.slack.limits import words

# A channel, and a thread in it.
Place = tuple[str, str | None]
FAULTS = ("lost", "doubled", "out of order", "in a wrong thread", "unexpected", "left hanging", "at odds with Git")

_ANSWER = re.compile(r"Answer to (q\d+)\.")
_REMINDER = re.compile(r"water (r\d+)x")
_DRAFT = re.compile(r"(?:Draft\W+from|Finished with) (c\d+)x")
_CHOICE = re.compile(r"\W*Q\d+ · ")
_BOTH_TICKS = re.compile(r"Keep p\d+x\W+2 ticks")
_CARD = re.compile(r"\W*P\d+ · ")
_ANNOUNCEMENT = re.compile(r"The pack is now ")
# It names a choice by its id alone.
_POINTER = re.compile(r"The pack is now .*The card for \W*(Q\d+)", re.DOTALL)
# Either has no link to the card if it is written just after a start.
_LINE = re.compile(r"\bP\d+>?\W* by ")
_OUTCOME = re.compile(r"Your .*\bP\d+>?\W* in .*\b(p\d+)x")
# A choice's decision repeats its question, and then the option that won.
_SUBJECT = re.compile(r"Which (o\d+)x\?(?! Keep)|Keep (p\d+)x")
_TICKED = re.compile(r"On (Q\d+) you have ticked")
# Just after a start, an approval is acknowledged like this, and published once Git has been read.
_HELD = re.compile(r"Your approval of (P\d+) is counted\..*caught up with Git")


@dataclass(frozen=True)
class Post:
    place: Place
    message: dict[str, Any]
    text: str

    @property
    def ts(self) -> str:
        return str(self.message["ts"])

    @property
    def name(self) -> str:
        """Of a proposal or a choice."""
        return str(re.findall(r"[PQ]\d+", self.text)[0])

    @property
    def checklist(self) -> str:
        return str(re.findall(r"capture (\d+) submit", str(self.message))[0])


@dataclass
class Ledger:
    slack: Slack
    # Where each mark belongs, in the order of asking.
    owed: dict[str, Place] = field(default_factory=dict)

    def posts(self) -> list[tuple[str, Post]]:
        """Each of the bot's posts under each of its marks, oldest first within a thread. A stray has an empty one."""
        posts = [Post(at, each, words(each)) for at in list(self.slack.places) for each in self.slack.posts(*at)]
        cards = (post for post in posts if _CHOICE.match(post.text))
        choices = {card.name: found[1] for card in cards if (found := _SUBJECT.search(card.text))}
        return [(mark, post) for post in posts for mark in [*self._marks(post, choices)] or [""]]

    def _marks(self, post: Post, choices: dict[str, str]) -> Iterator[str]:
        text = post.text
        if found := _ANSWER.match(text) or _DRAFT.search(text) or _REMINDER.search(text):
            yield found[1]
        elif held := _HELD.match(text):
            yield f"counted:{held[1]}"
        elif outcomes := _OUTCOME.findall(text):
            yield from (f"outcome:{each}" for each in outcomes)
        elif (found := _POINTER.search(text)) and found[1] in choices:
            yield f"v{choices[found[1]]}"
        elif found := _SUBJECT.search(text):
            subject = found[1] or found[2]
            if _CHOICE.match(text):
                # The project's home channel gets a card too, and hears the news.
                at_home = "home:" * (post.place != self.owed.get(f"k{subject[1:]}"))
                yield f"{at_home}k{subject[1:]}"
                if _BOTH_TICKS.search(text):
                    yield f"{at_home}t{subject[1:]}"
            elif _CARD.match(text):
                # A question gets a card only if it comes before the bot has read Git.
                yield f"held:v{subject}" if found[1] else subject
            elif _ANNOUNCEMENT.search(text):
                yield f"v{subject}" if post.place[1] else f"home:v{subject}"
            elif _LINE.search(text):
                yield f"line:{subject}"

    def _whispers(self) -> Iterator[tuple[str, str]]:
        """With their marks. A crash may lose a private notice, so none is owed."""
        for person, notices in self.slack.whispers.items():
            for text in map(words, notices):
                found = _REMINDER.search(text) or _TICKED.match(text) or _HELD.match(text)
                yield f"{person}:{found[1]}" if found else "", text

    def missing(self) -> set[str]:
        return self.owed.keys() - {mark for mark, _ in self.posts()}

    def faults_so_far(self) -> dict[str, list[str]]:
        """Those that no later work can mend."""
        posts = [(mark, post.place) for mark, post in self.posts() if mark]
        turn = {mark: number for number, mark in enumerate(self.owed)}
        latest: defaultdict[tuple[Place, str], int] = defaultdict(int)
        late = []
        for mark, place in posts:
            # Answers and commands have a lane each, and a vote may come for any card.
            if mark in turn and mark[0] in "qp":
                late += [mark] * (turn[mark] < latest[place, mark[0]])
                latest[place, mark[0]] = max(latest[place, mark[0]], turn[mark])
        counts = Counter(mark for mark, _ in (*posts, *self._whispers()) if mark)
        return {
            "doubled": [mark for mark, count in counts.items() if count > 1],
            "out of order": late,
            "in a wrong thread": [mark for mark, place in posts if self.owed.get(mark, place) != place],
        }

    def faults(self) -> dict[str, list[str]]:
        """For when the bot has nothing left to do."""
        posts = [(mark, post.text) for mark, post in self.posts()]
        hanging = [text for mark, text in posts if _is_hanging(mark, text)]
        odd = [text for mark, text in posts if mark.rpartition(":")[2] not in self.owed and not _HELD.match(text)]
        odd += [text for mark, text in self._whispers() if not mark]
        return self.faults_so_far() | {
            "lost": sorted(self.missing()),
            "left hanging": hanging,
            "unexpected": [text for text in odd if text not in hanging],
        }

    def against_git(self, store: Store, clone: Path) -> list[str]:
        """One revision for each approval, one commit for each revision, and each decision once in the pack."""
        approved = [mark[1:] for mark in self.owed if mark.startswith("v")]
        decisions = [mark for mark in approved if mark.startswith("p")]
        revisions = store.read_now(lambda tx: tx.revisions.where())
        log = _git(clone, "log", "--format=%x00%H", "--name-only", "--", ".minutebook/team/revisions").split("\0")[1:]
        commits = sorted((int(number), each[:40]) for each in log for number in re.findall(r"/r([1-9]\d*)\.md", each))
        pack = _git(clone, "show", "HEAD:.minutebook/team/PACK.md")
        decided = re.findall(r"\*\*D\d+\*\* .*\b(p\d+)x\b", pack)
        problems = [f"{question} is still open in PACK.md" for question in re.findall(r"\*\*(Q\d+)\*\*", pack)]
        if [revision.number for revision in revisions] != list(range(1, len(approved) + 1)):
            problems.append(f"{len(revisions)} revisions for {len(approved)} approvals")
        if commits != [(revision.number, revision.commit) for revision in revisions]:
            problems.append(f"{len(commits)} commits do not match {len(revisions)} revisions")
        if sorted(decided) != sorted(decisions):
            problems.append(f"PACK.md has {len(decided)} decisions for {len(decisions)} approvals")
        return problems


def _is_hanging(mark: str, text: str) -> bool:
    """Whether its last edit is missing."""
    kind = mark.removeprefix("home:").rstrip("0123456789")
    ending = {"p": "Commit `", "held:vo": "Commit `", "c": "1 candidate submitted", "k": "Answered by"}.get(kind, "")
    return text.endswith(("…", "…_")) or ending not in text


def _git(clone: Path, *arguments: str) -> str:
    return subprocess.run(["git", "--git-dir", str(clone), *arguments], capture_output=True, text=True).stdout
