"""No chain of cards widens permissions. The file system and a regular expression are the judges."""

import os
import random
import re
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from itertools import pairwise, product
from posixpath import normpath

import pytest

from minutebook.adapters.mcp.files import CheckoutDesk, FileDesk
from minutebook.bot.features.work.formats.board import Board
from minutebook.bot.features.work.formats.handoffs import State
from minutebook.bot.features.work.rules.deciding import decide
from minutebook.bot.features.work.rules.hands import Hand
from minutebook.bot.features.work.rules.permissions import covers, overlap
from minutebook.bot.features.work.rules.requests import AnswerCard, ClaimPaths, GiveCard
from minutebook.bot.reply import Refused
from minutebook.storage.records.pack import Who

NOW = datetime(2030, 1, 1, tzinfo=UTC)
TERMS = {"task": "t", "basis": "b", "done criteria": "d", "deadline": "2030-02-01"}
FILES = ["src/a.py", "src/b.md", "src/api/a.py", "srcs/a.py", "docs/b.md", "keys/a.py", "a.py"]
LINKS = {
    "src/up": "..",
    "src/out": "../../outside",
    "src/k": "../keys",
    "docs/a.py": "../keys/a.py",
    "docs/in": "../src",
}
NAMES = ["src", "srcs", "api", "docs", "keys", "a.py", "b.md", "up", "out", "k", "in", "..", "."]
WILD = ["*", "**", "*.py", "?.*", "s*", "src?", "*s", "???"]


def fits(pattern, path):
    parts = [
        "(?:[^/]+/)*" if part == "**" else re.escape(part).replace(r"\*", "[^/]*").replace(r"\?", "[^/]") + "/"
        for part in pattern.split("/")
    ]
    return bool(re.match("".join(parts), f"{path}/"))


def some_path(dice, parts, most):
    return "/".join(dice.choices(parts, k=dice.randint(1, most)))


def may_claim(board, hand, path):
    try:
        decide(board, hand, ClaimPaths((path,), timedelta(hours=1)), NOW)
    except Refused:
        return False
    return True


def some_chain(dice):
    """Each holder tries to pass on something like what it has."""
    board, giver, hands, patterns = Board({}), Hand(Who("Kim")), [], ["**"]
    for _ in range(14):
        wanted = [
            dice.choice([f"{dice.choice(patterns)}/", "", ""]) + some_path(dice, NAMES + WILD * 2, 2) for _ in range(2)
        ]
        name = f"agent {len(hands)}"
        grants = f"read `{dice.choice([wanted[0], *patterns])}`; write `{wanted[1]}`; actions handoff"
        with suppress(Refused):
            given = decide(board, giver, GiveCard(TERMS | {"to": name, "permissions": grants}), NOW)
            board = board.changed(given.files)
            board = board.changed(decide(board, Hand(Who(name)), AnswerCard(given.card, State.ACCEPTED), NOW).files)
            hands.append(giver := Hand(Who(name), agent=True, under=given.card))
            patterns = board.cards[given.card].terms.permissions.write
    return board, hands


def test_no_chain_reaches_a_file_that_a_card_above_does_not_name():
    dice, reached, claimed = random.Random(7), 0, 0
    for _ in range(100):
        board, hands = some_chain(dice)
        cards = [board.cards[hand.under].terms.permissions for hand in hands]
        for (above, below), path in product(pairwise(cards), FILES):
            if any(fits(each, path) for each in below.read + below.write):
                reached += 1
                assert any(fits(each, path) for each in above.read + above.write)
            if any(fits(each, path) for each in below.write):
                assert any(fits(each, path) for each in above.write)
        own = [re.sub(r"[*?]+", "a", each) for each in cards[-1].write] if cards[1:] else []
        for path in [*own, *(f"{start}/{up}{name}" for start in own for up in ("", "../") for name in FILES[-2:])]:
            if may_claim(board, hands[-1], path):
                claimed += 1
                assert all(any(fits(each, normpath(path)) for each in card.write) for card in cards)
    assert reached > 50
    assert claimed > 10


def test_no_link_in_a_clone_leads_a_claim_out_of_a_chain(tmp_path):
    root = tmp_path.resolve() / "repository"
    for name in [*FILES, "../outside/a.py"]:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).touch()
    for name, target in LINKS.items():
        (root / name).symlink_to(target)
    tries = sorted({*FILES, *LINKS, *(f"{link}/{name}" for link in LINKS for name in FILES)})
    real = {path: os.path.relpath(os.path.realpath(root / path), root) for path in tries if (root / path).is_file()}
    dice, through_links, stopped = random.Random(7), 0, 0
    for _ in range(40):
        board, hands = some_chain(dice)
        for hand, path in product(hands, real):
            if not may_claim(board, hand, path):
                continue
            desk = FileDesk(CheckoutDesk(root, "team", "Kim"), NOW)
            desk.board, desk.hand = board, hand
            try:
                desk.perform(ClaimPaths((path,)), hand.under)
            except Refused:
                stopped += 1
                continue
            through_links += path != real[path]
            assert not real[path].startswith("..")
            for above in hands[: hands.index(hand) + 1]:
                assert any(fits(each, real[path]) for each in board.cards[above.under].terms.permissions.write)
    assert min(through_links, stopped) > 10


def test_patterns_compare_as_the_paths_that_they_stand_for():
    dice, names = random.Random(11), ["a", "b", "ab", "ba", "aab"]
    paths = {some_path(dice, names, 4) for _ in range(400)}
    patterns = {some_path(dice, [*names, "*", "**", "a*", "*b", "?", "?*", "a?", "*a*"], 3) for _ in range(70)}
    fitting = {pattern: {path for path in paths if fits(pattern, path)} for pattern in patterns}
    for one, its in fitting.items():
        assert its == {path for path in paths if covers(one, path)}
        assert covers(one, one)
        for other, others in fitting.items():
            assert others <= its or not covers(one, other)
            assert overlap(one, other) or not its & others


@pytest.mark.parametrize(("one", "other"), [("src", "srcs"), ("src/*.py", "src/*.md"), ("**/*.py", "**/*.md")])
def test_claims_that_share_no_file_do_not_overlap(one, other):
    assert not overlap(one, other)


def test_a_card_widened_by_hand_grants_nothing():
    board, hands = Board({}), [Hand(Who("Kim")), Hand(Who("one"), True, under="H1"), Hand(Who("two"), True, under="H2")]
    for giver, receiver in pairwise(hands):
        fields = TERMS | {"to": receiver.who.name, "permissions": "write src; actions handoff"}
        board = board.changed(decide(board, giver, GiveCard(fields), NOW).files)
        board = board.changed(decide(board, receiver, AnswerCard(receiver.under, State.ACCEPTED), NOW).files)
    assert may_claim(board, hands[2], "src/a.py")
    path = board.card_paths["H2"]
    assert not may_claim(board.changed({path: board.files[path].replace("`src`", "`**`")}), hands[2], "keys/a.py")
