"""How much of Slack's rate limits is left. Nothing finished is held back until Slack itself has said to wait."""

from collections import defaultdict, deque
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field

POST, UPDATE = "chat.postMessage", "chat.update"

_WINDOW_SECONDS = 60
# What Slack promises in a window: posts for each channel, and updates for the whole workspace.
_PROMISED = {POST: 60, UPDATE: 50}
# Unfinished text may take this share, and the final edits that it leads to a larger one. The rest is kept for cards.
_STREAM_SHARE, _OWED_SHARE = 0.6, 0.8
# A limit met early may have been another replica's doing, so it is not believed for ever.
_LESSON_SECONDS = 600
# So short a wait means that calls are let through one by one, and not that a window is full.
_PACED_SECONDS = 2
# Calls do not arrive as evenly as they leave.
_SLACK_IN_THE_PACE = 1.05
# A stream that was refused asks again well within this.
_WAITING_SECONDS = 5


@dataclass(slots=True)
class _Bucket:
    promised: int
    calls: deque[float] = field(default_factory=deque)
    blocked_until: float = 0
    # The allowance that a refusal showed, and until when it holds.
    learned: int = 0
    learned_until: float = 0
    # Those who were told to wait, each with the time of their turn. All coming back at once would be refused again.
    turns: dict[Hashable, float] = field(default_factory=dict)
    last_turn: float = -_WINDOW_SECONDS
    last_admitted: float = -_WINDOW_SECONDS

    @property
    def gap(self) -> float:
        return _WINDOW_SECONDS / self.promised * _SLACK_IN_THE_PACE

    def recent(self, now: float) -> deque[float]:
        while self.calls and self.calls[0] <= now - _WINDOW_SECONDS:
            self.calls.popleft()
        return self.calls

    def spare(self, now: float, share: float) -> float:
        if max(self.blocked_until, self.last_turn) > now:
            return 0
        return (self.learned if self.learned_until > now else self.promised) * share - len(self.recent(now))

    def give_turn(self, now: float, who: Hashable) -> float:
        self.turns = {each: at for each, at in self.turns.items() if at > now - _WINDOW_SECONDS}
        self.turns[who] = self.last_turn = max(self.blocked_until, self.last_turn + self.gap)
        return self.last_turn - now


@dataclass(slots=True)
class _Stream:
    asked_at: float
    admitted: bool = False
    posted: bool = False


class Budget:
    def __init__(self, now: Callable[[], float]) -> None:
        self._now = now
        self._buckets: dict[tuple[str, str], _Bucket] = {}
        self._streams: defaultdict[Hashable, _Stream] = defaultdict(lambda: _Stream(now()))

    def wait_seconds(self, method: str, channel: str, who: Hashable = None) -> float:
        """`who` tells one caller from another, so that each keeps its turn."""
        bucket, now = self._bucket(method, channel), self._now()
        if who in bucket.turns:
            if (until := max(bucket.turns[who], bucket.blocked_until)) > now:
                return until - now
            del bucket.turns[who]
        elif bucket.last_turn > now:
            return bucket.give_turn(now, who)
        return max(0.0, bucket.blocked_until - now)

    def spend(self, method: str, channel: str) -> None:
        if method in _PROMISED:
            now = self._now()
            self._bucket(method, channel).recent(now).append(now)

    def refused(self, method: str, channel: str, retry_seconds: float, who: Hashable = None) -> float:
        """Returns how long this caller should wait."""
        bucket, now = self._bucket(method, channel), self._now()
        bucket.blocked_until = now + retry_seconds
        if method not in _PROMISED:
            return retry_seconds
        # A short wait after a few calls speaks of a burst, not of a small allowance for the minute.
        allowed = max(len(bucket.recent(now)) - 1, int(_WINDOW_SECONDS / max(retry_seconds, 1)))
        bucket.learned, bucket.learned_until = min(allowed, bucket.promised), now + _LESSON_SECONDS
        return bucket.give_turn(now, who) if retry_seconds <= _PACED_SECONDS else retry_seconds

    def can_stream(self, channel: str, key: Hashable) -> bool:
        """Every stream gets its first post before any gets an edit, and its final edit is set aside for it."""
        now, posts, updates = self._now(), self._bucket(POST, channel), self._bucket(UPDATE, channel)
        for old, each in list(self._streams.items()):
            if each.asked_at <= now - (_WINDOW_SECONDS if each.admitted else _WAITING_SECONDS):
                del self._streams[old]
        stream = self._streams[key]
        stream.asked_at = now
        if stream.posted:
            return posts.blocked_until <= now and updates.spare(now, _STREAM_SHARE) > len(self._streams)
        if posts.spare(now, _STREAM_SHARE) < 1:
            return False
        if not stream.admitted:
            last = max(posts.last_admitted, posts.calls[-1]) if posts.calls else posts.last_admitted
            owed = sum(each.admitted for each in self._streams.values())
            if now - last >= posts.gap and updates.spare(now, _OWED_SHARE) > owed + 1:
                stream.admitted, posts.last_admitted = True, now
        return stream.admitted

    def posted(self, key: Hashable) -> None:
        """Whatever this stream shows from now on is an edit."""
        if key in self._streams:
            self._streams[key].posted = self._streams[key].admitted

    def _bucket(self, method: str, channel: str) -> _Bucket:
        key = method, channel if method == POST else ""
        if key not in self._buckets:
            self._buckets[key] = _Bucket(_PROMISED.get(method, _WINDOW_SECONDS))
        return self._buckets[key]
