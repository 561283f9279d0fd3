"""Lets a caller watch long work, and stop it by raising from its listener."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

Listener = Callable[[float | None], None]

_listeners: ContextVar[tuple[Listener, ...]] = ContextVar("listeners", default=())


@contextmanager
def watching(listener: Listener) -> Iterator[None]:
    """Call `listener` after each pass over the rows, with the share done where that is known."""
    token = _listeners.set((*_listeners.get(), listener))
    try:
        yield
    finally:
        _listeners.reset(token)


def report(share: float | None = None) -> None:
    for listener in _listeners.get():
        listener(share)
