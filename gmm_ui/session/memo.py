"""Results within a budget of memory."""

import pickle
import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from typing import Any, TypeVar

from gmm_core import progress
from gmm_ui.session.scheduler import standing_aside, taking_turns

Value = TypeVar("Value")

_ALWAYS_KEPT = 6  # the newest results stay whatever their size, or a page could never finish


class Cache:
    """The most recently used results within a budget. Two callers never compute the same one."""

    def __init__(self, budget: int) -> None:
        self._budget = budget
        self._entries: OrderedDict[Hashable, tuple[Any, int]] = OrderedDict()
        self._under_way: dict[Hashable, threading.Event] = {}
        self._lock = threading.Lock()
        self.size = 0

    def get_or_compute(self, key: Hashable, compute: Callable[[], Value]) -> Value:
        while True:
            with self._lock:
                if key in self._entries:
                    self._entries.move_to_end(key)
                    return self._entries[key][0]
                finished = self._under_way.get(key)
                if finished is None:
                    finished = self._under_way[key] = threading.Event()
                    break
            with standing_aside():
                while not finished.wait(0.1):
                    progress.report()
        try:
            with taking_turns():
                value = compute()
            self._keep(key, value)
            return value
        finally:
            with self._lock:
                del self._under_way[key]
            finished.set()

    def clear(self) -> None:
        with self._lock:
            self._entries.clear()
            self.size = 0

    def _keep(self, key: Hashable, value: object) -> None:
        arrays: list[pickle.PickleBuffer] = []
        size = len(pickle.dumps(value, protocol=5, buffer_callback=arrays.append)) + 1_000
        size += sum(memoryview(array).nbytes for array in arrays)
        with self._lock:
            self._entries[key] = value, size
            self.size += size
            while self.size > self._budget and len(self._entries) > _ALWAYS_KEPT:
                self.size -= self._entries.popitem(last=False)[1][1]
