"""Long computations take turns.

Python runs one thread at a time, and ten fits that fight over it each take far more than ten times
as long. Quick work never queues, and no turn lasts long, so a large fit holds no one up for long.
"""

import threading
import time
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager

from gmm_core import progress

_QUICK_SECONDS = 0.15  # of this thread's own processor time
_TURN_SECONDS = 2.5

_queue: deque[object] = deque()  # whoever is first has the turn
_changed = threading.Condition()
_own = threading.local()


@contextmanager
def taking_turns() -> Iterator[None]:
    if getattr(_own, "ticket", None):
        yield
        return
    _own.ticket, _own.until, _own.aside = object(), None, False
    quick_until = time.thread_time() + _QUICK_SECONDS

    def between_passes(share: float | None) -> None:
        if _own.aside or time.thread_time() < quick_until:
            return
        if _own.until is None or time.monotonic() > _own.until:
            _wait_for_turn()

    try:
        with progress.watching(between_passes):
            yield
    finally:
        _leave_queue()
        _own.ticket = None


@contextmanager
def standing_aside() -> Iterator[None]:
    """For a thread that is only waiting, perhaps for work that needs the turn."""
    _leave_queue()
    _own.aside = True
    try:
        yield
    finally:
        _own.aside = False


def _wait_for_turn() -> None:
    with standing_aside():
        with _changed:
            _queue.append(_own.ticket)
        while True:
            with _changed:
                if _changed.wait_for(lambda: _queue[0] is _own.ticket, timeout=0.25):
                    break
            progress.report()  # so that the visitor can still stop it
    _own.until = time.monotonic() + _TURN_SECONDS


def _leave_queue() -> None:
    _own.until = None
    with _changed:
        if getattr(_own, "ticket", None) in _queue:
            _queue.remove(_own.ticket)
            _changed.notify_all()
