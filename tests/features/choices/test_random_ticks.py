"""Whatever people do to a choice, its card shows what a plain count would, and the pack stays as it was."""

import random

import pytest

from minutebook.bot.events import NUMBERS
from tests.conversations.test_link import link
from tests.features.choices.conftest import counts, opened

LETTERS = "ABCDEFGHIJ"
ACTS = {"pick": 4, "unpick": 2, "press": 4, "react": 7, "add": 1, "link": 1, "restart": 1, "outage": 1}


class Oracle:
    """A set of ticks for each person. It knows nothing of how the bot stores them."""

    def __init__(self, accounts):
        self.options, self.ticks = 3, {account: set() for account in accounts}

    def link(self, first, second):
        kept, absorbed = self.ticks[first], self.ticks[second]
        kept |= absorbed
        self.ticks = {account: kept if own is absorbed else own for account, own in self.ticks.items()}

    def set(self, account, place, ticked):
        if place < self.options:
            (self.ticks[account].add if ticked else self.ticks[account].discard)(place)

    @property
    def counts(self):
        people = {id(own): own for own in self.ticks.values()}.values()
        return {LETTERS[place]: sum(place in own for own in people) for place in range(self.options)}


@pytest.mark.parametrize("seed", [0, *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(1, 20))])
async def test_the_tally_matches_an_oracle_and_nothing_is_published(chat, seed):
    dice, people = random.Random(seed), [chat.alice, chat.bob, chat.carol, chat.gus, chat.person("Dee")]
    await people[-1].joins("general")
    card = await opened(chat.bob, "choose: Which CI? options: Actions; Buildkite; CircleCI")
    oracle, commits = Oracle(each.id for each in people), chat.git("rev-parse", "HEAD")

    async def react(person, place):
        there = person.id in chat.platform.reacted[card.id, NUMBERS[place]]
        await person.reacts(card, NUMBERS[place], removed=there)
        oracle.set(person.id, place, not there)

    for step, act in enumerate(dice.choices(list(ACTS), list(ACTS.values()), k=50)):
        person, other = dice.sample(people, 2)
        # Now and then an option that is not there.
        place = dice.randrange(min(oracle.options + 1, len(LETTERS)))
        if act in ("pick", "unpick"):
            await dice.choice([person, person.dm]).says(f"@Alex {act} Q1 {dice.choice([LETTERS[place], place + 1])}")
            oracle.set(person.id, place, act == "pick")
        elif act == "press" and place < oracle.options:
            await person.clicks(card, card.reply.buttons[place].label)
            oracle.set(person.id, place, place not in oracle.ticks[person.id])
        elif act == "react":
            await react(person, place)
        elif act == "add":
            await person.says(f"@Alex option Q1: Tool {step}")
            oracle.options = min(oracle.options + 1, len(LETTERS))
        elif act == "link" and oracle.ticks[person.id] is not oracle.ticks[other.id]:
            await link(chat, person, other)
            oracle.link(person.id, other.id)
        elif act == "restart":
            await chat.restart()
        elif act == "outage":
            await chat.stop()
            await react(person, place)
            await chat.wait("1m")
            await chat.start()
        chat.replies()
        assert counts(card) == oracle.counts, f"step {step}: {act} by {person.id} of {place}"
        assert chat.read(lambda tx: (tx.revisions.count(), tx.proposals.count(), tx.votes.count())) == (1, 1, 0)
    assert chat.git("rev-parse", "HEAD") == commits
