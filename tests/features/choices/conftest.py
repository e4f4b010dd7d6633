import re

import pytest

from minutebook.bot.events import NUMBERS
from tests.conversations.test_sides import apart, both  # noqa: F401

ONE, TWO, THREE, FOUR = NUMBERS[:4]
CI = "choose: Which CI? options: Actions; Buildkite; CircleCI by friday"


async def opened(person, command=CI):
    await person.says(f"@Alex {command}")
    (card,) = [each for each in person.chat.replies() if "a choice" in each]
    return card


async def told(person, command):
    await person.says(f"@Alex {command}")
    return person.chat.reply(person.platform)


def counts(card):
    """What a reader sees: each option's letter, and its ticks."""
    return {letter: int(count) for letter, count in re.findall(r"\*\*([A-J])\*\* .* · (\d+) tick", card.reply.text)}


@pytest.fixture
async def card(chat):
    """Bob's, who is no owner of the project."""
    return await opened(chat.bob)
