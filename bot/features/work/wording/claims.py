"""Claims on paths."""

from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta

from minutebook.bot.features.work.formats.claims import Claim
from minutebook.bot.reply import Reply
from minutebook.bot.wording.text import bullets, listed, plain, span, typed, vetted

_MOST_LINES = 40


def paths(patterns: Iterable[str]) -> str:
    return listed([vetted(each) for each in patterns], most=8)


def claimed(name: str, patterns: Iterable[str], length: timedelta) -> Reply:
    return Reply(f"{plain(name)} has {paths(patterns)} for {span(length)}. {typed('work release')} ends that sooner.")


def released(patterns: Iterable[str]) -> Reply:
    return Reply(f"Released {paths(patterns)}.")


def _held(claim: Claim, now: datetime) -> str:
    return f"{vetted(claim.holder.name)} has claimed {vetted(claim.path)}, with {span(claim.until - now, round)} to go"


def taken(path: str, other: Claim, now: datetime) -> Reply:
    return Reply(f"{_held(other, now)}. That overlaps {plain(path)}, so ask them to release it, or wait.")


def dropped(claim: Claim, other: Claim, now: datetime) -> Reply:
    whose = f"{vetted(claim.holder.name)}'s claim on {vetted(claim.path)}"
    return Reply(f"{whose}, made in Git, is refused. {_held(other, now)}.")


def shown(claims: Sequence[Claim], now: datetime) -> Reply:
    lines = [_held(claim, now) for claim in claims[:_MOST_LINES]]
    lines += [f"and {len(claims) - _MOST_LINES} more, in `CLAIMS.md`"] if claims[_MOST_LINES:] else []
    return Reply(bullets(lines) or f"No path is claimed. Claim one with {typed('work claim src/api for 2h')}.")


def nothing_to_release(own: Sequence[Claim]) -> Reply:
    return Reply(
        f"You have no such claim. Yours: {paths(each.path for each in own)}." if own else "You have no claims."
    )


def how_to_claim(longest: timedelta) -> Reply:
    return Reply(
        f"Name paths, and a time from a minute to {span(longest)}: {typed('work claim src/api, docs for 2h')}."
    )


def too_many(most: int) -> Reply:
    return Reply(f"A project holds at most {most} claims at once. Claim the folders that hold the paths.")
