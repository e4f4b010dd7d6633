"""The thread that writes. Actions that wait at the same time are handed over together, to share a commit."""

import asyncio
import threading
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from queue import SimpleQueue
from typing import Any

from minutebook.storage.tx import Tx


@dataclass(slots=True)
class Write:
    action: Callable[[Tx], Any]
    result: Any = None
    error: BaseException | None = None


_Waiting = tuple[Write, asyncio.Future[Any]]


class Writer:
    def __init__(self, commit: Callable[[Sequence[Write]], None], most_together: int) -> None:
        """`commit` gives each write its result or its error, and raises if none of them was committed."""
        self._commit, self._most_together = commit, most_together
        self._waiting: deque[_Waiting] = deque()
        # True to look for work, and False to look for the last time.
        self._bell: SimpleQueue[bool] = SimpleQueue()
        self._thread = threading.Thread(target=self._serve, name="store-write", daemon=True)
        self._closed = False
        self._thread.start()

    def submit(self, action: Callable[[Tx], Any], *, at_once: bool = True) -> asyncio.Future[Any]:
        """Actions run in this order. One whose future is cancelled before its turn does not run."""
        if self._closed:
            raise RuntimeError("The store is closed.")
        loop = asyncio.get_running_loop()
        future = loop.create_future()
        self._waiting.append((Write(action), future))
        if at_once:
            self._bell.put(True)
        else:
            loop.call_soon(self._bell.put, True)
        return future

    def close(self) -> None:
        self._closed = True
        self._bell.put(False)
        self._thread.join()

    def _serve(self) -> None:
        more = True
        while more:
            more = self._bell.get()
            while self._waiting:
                taken = [self._waiting.popleft() for _ in range(min(len(self._waiting), self._most_together))]
                if wanted := [each for each in taken if not each[1].cancelled()]:
                    self._run(wanted)

    def _run(self, group: Sequence[_Waiting]) -> None:
        try:
            self._commit([write for write, _ in group])
        except BaseException as error:
            for write, _ in group:
                write.error = write.error or error
        for loop in {future.get_loop() for _, future in group}:
            # A loop that has closed has nobody left to tell.
            with suppress(RuntimeError):
                loop.call_soon_threadsafe(_tell, [each for each in group if each[1].get_loop() is loop])


def _tell(group: Sequence[_Waiting]) -> None:
    for write, future in group:
        if future.cancelled():
            continue
        if isinstance(write.error, StopIteration):
            # A future refuses this one error, and its caller would wait for ever.
            future.set_exception(RuntimeError("An action raised StopIteration."))
        elif write.error:
            future.set_exception(write.error)
        else:
            future.set_result(write.result)
