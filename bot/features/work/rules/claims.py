"""Claiming paths, and letting them go."""

from collections.abc import Iterable
from datetime import datetime, timedelta

from minutebook.bot.features.work.formats.board import CLAIMS, Board
from minutebook.bot.features.work.formats.claims import Claim, write_claims
from minutebook.bot.features.work.formats.permissions import read_patterns
from minutebook.bot.features.work.rules.hands import Hand, bounds
from minutebook.bot.features.work.rules.permissions import covers, overlap
from minutebook.bot.features.work.rules.requests import ClaimPaths, Outcome, ReleasePaths
from minutebook.bot.features.work.wording import claims as wording
from minutebook.bot.features.work.wording import handoffs as card_wording
from minutebook.bot.reply import Refused

SHORTEST, LONGEST = timedelta(minutes=1), timedelta(days=7)
MOST = 500


def standing(claims: Iterable[Claim], now: datetime) -> list[Claim]:
    return [claim for claim in claims if claim.until > now]


def in_the_way(claims: Iterable[Claim], new: Claim) -> Claim | None:
    """A person and their own agent can get in each other's way too."""
    return next((each for each in claims if each.holder != new.holder and overlap(each.path, new.path)), None)


def require_path(board: Board, hand: Hand, path: str) -> None:
    """Every card in the chain must let it be written. None reaches outside the repository."""
    outside = path.partition("/")[0] == ".."
    if not all(not outside and any(covers(pattern, path) for pattern in each.write) for each in bounds(board, hand)):
        raise Refused(card_wording.path_not_granted(hand.under, path))


def decide(board: Board, hand: Hand, request: ClaimPaths | ReleasePaths, now: datetime) -> Outcome:
    claims, paths = standing(board.claims, now), read_patterns(request.paths)
    if isinstance(request, ReleasePaths):
        own = [each for each in claims if (each.holder == hand.holder if hand.agent else hand.answers_to(each.holder))]
        gone = [each for each in own if not paths or any(covers(path, each.path) for path in paths)]
        if not gone:
            raise Refused(wording.nothing_to_release(own))
        text = write_claims(each for each in claims if each not in gone)
        return Outcome("PathsReleased", {CLAIMS: text}, paths=tuple(each.path for each in gone))
    if not (paths and SHORTEST <= request.length <= LONGEST):
        raise Refused(wording.how_to_claim(LONGEST))
    wanted = [Claim(path, hand.holder, (now + request.length).replace(microsecond=0)) for path in paths]
    for claim in wanted:
        require_path(board, hand, claim.path)
        if other := in_the_way(claims, claim):
            raise Refused(wording.taken(claim.path, other, now))
    # Claiming a path again renews it.
    claims = [each for each in claims if each.holder != hand.holder or each.path not in paths] + wanted
    if len(claims) > MOST:
        raise Refused(wording.too_many(MOST))
    return Outcome("PathsClaimed", {CLAIMS: write_claims(claims)}, paths=paths)
