"""Telling owners of trouble, once however many replicas see it and however often they restart."""

from datetime import datetime, timedelta

from minutebook.bot.actions.failures import note_failure
from minutebook.bot.actions.posting import post
from minutebook.bot.actions.queues import log, set_timer
from minutebook.bot.jobs import Job
from minutebook.bot.reads.projects import owner_of
from minutebook.bot.rules.actors import System
from minutebook.bot.wording import troubles as wording
from minutebook.storage.records.projects import Side
from minutebook.storage.tx import Tx

# Trouble that comes back sooner than this is still the same trouble.
_OVER = timedelta(hours=1)
_SHORTEST_PAUSE, _LONGEST_PAUSE = timedelta(minutes=1), timedelta(minutes=30)


def note_trouble(tx: Tx, subject: str, notice: str) -> None:
    """Call it again and again while the trouble lasts."""
    name = f"trouble:{subject}"
    last_seen = tx.marks.value("", name)
    tx.marks.set("", name, tx.now.isoformat())
    if last_seen and tx.now - datetime.fromisoformat(last_seen) < _OVER:
        return
    log(tx, System(), "TroubleTold", subject=subject)
    for home_id, side in _first_sides(tx):
        post(tx, tx.channels.get(home_id), None, wording.to_owner(owner_of(tx, side), notice))


def come_round_again(tx: Tx, job: Job, key: str, subject: str, error: Exception) -> None:
    """For a recurring job that failed. The pause grows, and owners hear of it once the fault has lasted."""
    fault = note_failure(tx, subject, error)
    lasted = tx.now - fault.since
    # The job may have set its own next time.
    if not tx.timers.count(key=key):
        set_timer(tx, key, tx.now + min(max(lasted, _SHORTEST_PAUSE), _LONGEST_PAUSE), job)
    if lasted >= _LONGEST_PAUSE:
        note_trouble(tx, subject, wording.keeps_failing(subject, fault.since))


def _first_sides(tx: Tx) -> list[tuple[int, Side]]:
    """One for each platform, with its home. Whoever set the bot up invited it first; later owners could not help."""
    found: dict[str, tuple[int, Side]] = {}
    for side in sorted(tx.sides.where(), key=lambda side: (not side.default, side.id)):
        if side.installation not in found and side.home_id and tx.channels.get(side.home_id).present:
            found[side.installation] = side.home_id, side
    return list(found.values())
