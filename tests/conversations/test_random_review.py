"""Random proposals, amendments, votes, edits, changes of policy, restarts and restores, on clocks that disagree.

Each is held against a clerk's own books. The clerk shares no code with the rules of review,
and reads each policy from the files in Git.
"""

import random
import re
from collections import defaultdict
from copy import copy
from dataclasses import dataclass, field
from datetime import timedelta

import pytest

from minutebook.bot.formats.pack import read_pack, write_pack
from tests.backup.test_restore import back_up, restore
from tests.conversations.test_sides import join

OWNERS = {"alice", "cleo"}


@dataclass
class Paper:
    """One version of a proposal."""

    proposer: str
    text: str
    cards: dict = field(default_factory=dict)
    # Each person's votes that could still count, the last on top.
    stacks: dict = field(default_factory=lambda: defaultdict(list))
    reactions: set = field(default_factory=set)
    # The message that holds each person's typed vote.
    messages: dict = field(default_factory=dict)
    # An objection's message was deleted, so it waits for one more vote.
    held: bool = False
    # Of the changes that have been set apart.
    gaps: set = field(default_factory=set)

    @property
    def is_policy(self):
        return self.text.startswith("policy")

    def saying(self, *marks):
        return {name for name, stack in self.stacks.items() if stack and stack[-1] in marks}


class Clerk:
    def __init__(self, chat, slug, people):
        self.chat, self.slug, self.people = chat, slug, {person.id: person for person in people}
        self.pack = chat.pack_of(slug)
        self.papers, self.published, self.divided = {}, 0, 0
        # Every card as it was first posted, with the text that it showed.
        self.shown = []

    @property
    def approvers(self):
        return {who.name.lower() for who in self.pack.policy.approvers} or set(self.people) - {"gus"}

    def enough(self, names):
        names = names & self.approvers
        sides = {self.people[name].channel for name in names}
        return len(names) >= self.pack.policy.quorum and sides == {each.channel for each in self.people.values()}

    def voters(self, paper):
        return self.approvers | (OWNERS if paper.is_policy else set())

    def backers(self, paper):
        return self.voters(paper) - ({paper.proposer} if self.enough(self.approvers - {paper.proposer}) else set())

    def approvals(self, paper):
        return paper.saying("approve", "✅") & self.backers(paper)

    def passes(self, paper):
        ayes = self.approvals(paper)
        owned = not paper.is_policy or OWNERS & (ayes | {paper.proposer})
        return self.enough(ayes) and owned and not paper.saying("reject", "❌") & self.voters(paper)

    async def write(self, name, command, text):
        """Propose or amend, confirming where the bot asks."""
        await self.people[name].types(f"/minutebook {command} {text}")
        for reply in list(self.chat.platform.unread):
            if "Check before it is sent" in reply:
                await self.people[name].clicks(reply, "Submit")
        self.file_cards(Paper(name, text))

    def file_cards(self, paper=None):
        fresh = {}
        for reply in self.chat.replies():
            if found := re.match(r"P(\d+) · proposed by", reply.versions[0] if reply.versions else reply.text):
                number = int(found[1])
                like = paper or self.papers[number]
                fresh.setdefault(number, Paper(like.proposer, like.text)).cards[reply.place.channel] = reply
                self.shown.append((copy(reply), fresh[number]))
        self.papers |= fresh

    async def vote(self, name, number, mark):
        person, paper = self.people[name], self.papers[number]
        paper.held = paper.held and not (mark == "approve" and name in self.backers(paper))
        allowed = name in (self.backers(paper) if mark in ("approve", "✅") else self.voters(paper))
        card, stack = paper.cards[person.channel], paper.stacks[name]
        if mark.isalpha():
            said = await person.says(f"@Alex {mark} P{number}")
            if allowed:
                stack[:], paper.messages[name] = [mark], said
        elif (name, mark) in paper.reactions:
            paper.reactions.remove((name, mark))
            await person.unreacts(card, mark)
            stack[:] = [each for each in stack if each != mark]
        else:
            await person.reacts(card, mark)
            if allowed:
                paper.reactions.add((name, mark))
                stack[:] = [*(each for each in stack if not each.isalpha()), mark]
            else:
                await person.unreacts(card, mark)

    async def object_to_one(self, dice, name, number):
        whole = self.papers[number]
        lines = whole.text.split("\n")
        at = dice.randrange(len(lines))
        label = [each for each in range(1, 9) if each not in whole.gaps][at]
        await self.people[name].says(f"@Alex object to {label} in P{number}: no")
        if name not in self.voters(whole):
            return
        apart = self.chat.read(lambda tx: tx.projects.find(slug=self.slug)).counters["P"]
        self.papers[apart] = Paper(whole.proposer, lines.pop(at))
        self.papers[number] = Paper(whole.proposer, "\n".join(lines))
        self.file_cards()
        self.papers[number].gaps = whole.gaps | {label}
        self.papers[apart].stacks[name] = ["reject"]
        for other in whole.saying("reject", "❌") - {name}:
            self.papers[number].stacks[other], self.papers[apart].stacks[other] = ["reject"], ["reject"]
        self.divided += 1

    async def unsay(self, name, number, edit):
        paper = self.papers[number]
        person, said = self.people[name], paper.messages.pop(name)
        await (person.edits(said, "never mind") if edit else person.deletes(said))
        paper.stacks[name][:] = [each for each in paper.stacks[name] if not each.isalpha()]
        paper.held = True

    async def press_a_dead_card(self, dice):
        """Its text was amended, closed or lost. The audit fails if the press counts for any other."""
        dead = [card for card, paper in self.shown if all(paper is not each for each in self.papers.values())]
        if cards := [card for card in dead if card.reply.buttons]:
            card = dice.choice(cards)
            person = dice.choice([each for each in self.people.values() if each.channel == card.place.channel])
            await person.clicks(card, "Approve")
            assert self.chat.private(person)

    async def go_back(self, dice, file):
        """Back up, go on for a while without publishing, and restore."""
        await back_up(self.chat, file)
        kept = dict(self.papers)
        await self.write(dice.choice(sorted(self.people)), "propose", "This will be lost.")
        for number in dice.sample(sorted(kept), 1):
            await self.write(kept[number].proposer, f"amend P{number}:", "This too.")
        for paper in kept.values():
            # Someone takes every ✅ off the cards, so that the reactions in the books are those on the platform.
            for name, mark in sorted(each for each in paper.reactions if each[1] == "✅"):
                paper.reactions.remove((name, mark))
                self.chat.platform.reacted[paper.cards[self.people[name].channel].id, mark].discard(name)
        self.papers = kept
        await restore(self.chat, file)
        await self.chat.start()
        for paper in kept.values():
            paper.messages = {name: said for name, said in paper.messages.items() if "reject" in paper.stacks[name]}
            for stack in paper.stacks.values():
                stack[:] = [each for each in stack if each not in ("approve", "✅")]
            paper.held = True
        self.file_cards()

    def audit(self, waited):
        """Check what has been published since the last time, and that nothing else should have been."""
        project = self.chat.read(lambda tx: tx.projects.find(slug=self.slug))
        for revision in self.chat.read(lambda tx: tx.revisions.after(project.id, self.pack.revision)):
            paper = self.papers.pop(revision.proposal)
            assert revision.number == self.pack.revision + 1
            assert self.passes(paper)
            assert waited or not self.pack.policy.wait_seconds
            assert {who.name.lower() for who in revision.approvers} == self.approvals(paper)
            file = self.chat.git("show", f"{revision.commit}:.minutebook/{self.slug}/PACK.md", slug=self.slug)
            before, self.pack = self.pack, read_pack(file)
            assert write_pack(self.pack) == file
            added = [item.text for item in self.pack.items if item not in before.items]
            assert added == ([] if paper.is_policy else paper.text.split("\n"))
            self.published += 1
        assert self.pack == self.chat.pack_of(self.slug)
        self.file_cards()
        waiting = {each.number for each in self.chat.read(lambda tx: tx.proposals.waiting(project.id))}
        self.papers = {number: paper for number, paper in self.papers.items() if number in waiting}
        if not self.pack.policy.wait_seconds:
            assert not [number for number, paper in self.papers.items() if self.passes(paper) and not paper.held]


async def play(clerk, dice, steps, *, lists=False):
    chat, names = clerk.chat, sorted(clerk.people)
    for step in range(steps):
        name, roll = dice.choice(names), dice.random()
        text = f"Rule {step}: " + "".join(dice.choices(["*a*", "#", " b ", "`", "<c>", "\\", "决定", "- "], k=4)) + "."
        number = dice.choice(sorted(clerk.papers)[-3:] or [None])
        waited = False
        if lists and (number is None or roll < 0.12):
            await clerk.write(name, "propose", "\n".join(f"Rule {step}{letter} holds." for letter in "abcd"))
        elif lists and roll > 0.8 and "\n" in clerk.papers[number].text:
            await clerk.object_to_one(dice, name, number)
        elif number is None or roll < 0.08:
            await clerk.write(name, "propose", text)
        elif roll < 0.18:
            peers = [each for each in names if clerk.people[each].channel == clerk.people[name].channel]
            named = " ".join(f"@{each.title()}" for each in dice.sample(peers, dice.randint(1, len(peers))))
            rule = dice.choice(["quorum 1", "quorum 2", "quorum 3", f"approvers {named}", "wait 1h", "wait off"])
            await clerk.write(name, "propose", f"policy {rule}")
        elif roll < 0.23:
            await clerk.write(clerk.papers[number].proposer, f"amend P{number}:", text)
        elif roll < 0.26:
            await chat.restart()
        elif waited := roll < 0.32:
            await chat.wait("61m")
        elif roll < 0.34:
            await clerk.go_back(dice, chat.home / f"backup-{step}.tar.gz")
        elif roll < 0.40:
            await clerk.press_a_dead_card(dice)
        elif roll < 0.50 and clerk.papers[number].messages:
            await clerk.unsay(dice.choice(sorted(clerk.papers[number].messages)), number, edit=dice.random() < 0.5)
        else:
            (mark,) = dice.choices(["approve", "✅", "reject", "❌", "abstain"], [8, 8, 1, 1, 1])
            await clerk.vote(name, number, mark)
        clerk.audit(waited)
    assert clerk.published >= 2


@pytest.mark.parametrize(("seed", "ahead"), [(1, 90), pytest.param(2, -90, marks=pytest.mark.slow)])
async def test_one_side_publishes_just_what_its_policy_allows(chat, seed, ahead):
    chat.platform.ahead = timedelta(seconds=ahead)
    await play(Clerk(chat, "team", [chat.alice, chat.bob, chat.carol, chat.gus]), random.Random(seed), 70)


@pytest.mark.parametrize("seed", [1])
async def test_objections_to_single_changes_publish_just_what_the_policy_allows(chat, seed):
    clerk = Clerk(chat, "team", [chat.alice, chat.bob, chat.carol, chat.gus])
    await play(clerk, random.Random(seed), 70, lists=True)
    assert clerk.divided >= 2


@pytest.mark.slow
@pytest.mark.parametrize("seed", [1])
async def test_two_sides_publish_just_what_their_policy_allows(chat, seed):
    agency = await chat.channel("agency", chat.alice, chat.bob, private=True)
    client = await chat.channel("client", *(chat.person(name, channel=None) for name in ("Cleo", "Dan")), private=True)
    await join(chat, client[0], agency[0])
    await play(Clerk(chat, "agency", agency + client), random.Random(seed), 100)
