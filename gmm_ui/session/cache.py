"""Remembering results: once for all visitors when the data is public, per visitor otherwise.

Keys hold a digest of all the content. Streamlit's caches hash only a sample of a large table, and
cannot show progress from within.
"""

import pickle
import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from functools import wraps
from typing import Any, Concatenate, ParamSpec, TypeVar

import streamlit as st

from gmm_core import progress
from gmm_core.project.dataset import Dataset
from gmm_ui.session.scheduler import standing_aside, taking_turns

Value = TypeVar("Value")
Arguments = ParamSpec("Arguments")

_SHARED_BYTES = 200_000_000
_SESSION_BYTES = 100_000_000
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

    def _keep(self, key: Hashable, value: object) -> None:
        arrays: list[pickle.PickleBuffer] = []
        size = len(pickle.dumps(value, protocol=5, buffer_callback=arrays.append)) + 1_000
        size += sum(memoryview(array).nbytes for array in arrays)
        with self._lock:
            self._entries[key] = value, size
            self.size += size
            while self.size > self._budget and len(self._entries) > _ALWAYS_KEPT:
                self.size -= self._entries.popitem(last=False)[1][1]


_shared = Cache(_SHARED_BYTES)


def cache_for(public: bool) -> Cache:
    """A visitor's own memory is freed with their session."""
    return _shared if public else st.session_state.setdefault("memory", Cache(_SESSION_BYTES))


def cached(
    compute: Callable[Concatenate[Dataset, Arguments], Value],
) -> Callable[Concatenate[Dataset, Arguments], Value]:
    """For a function of a data set and hashable arguments. Callers must not change its result.

    The data set's labels are not part of the key, so pass any label that is used by name.
    """

    @wraps(compute)
    def get_or_compute(
        dataset: Dataset, /, *args: Arguments.args, **kwargs: Arguments.kwargs
    ) -> Value:
        key = (
            compute.__module__,
            compute.__qualname__,
            dataset.digest,
            args,
            tuple(kwargs.items()),
        )
        memory = cache_for(dataset.source.public)
        return memory.get_or_compute(key, lambda: compute(dataset, *args, **kwargs))

    return get_or_compute
