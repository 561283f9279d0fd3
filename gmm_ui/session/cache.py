"""Remembering results: once for all visitors when the data is public, per visitor otherwise.

Keys hold a digest of all the content. Streamlit's caches hash only a sample of a large table, and
cannot show progress from within.
"""

from collections.abc import Callable, Hashable
from functools import wraps
from typing import Concatenate, ParamSpec, TypeVar

from gmm_core.project.dataset import Dataset
from gmm_ui.session.memo import Cache
from gmm_ui.session.workers import on_any_core
from gmm_ui.session.workspace import workspace

Value = TypeVar("Value")
Arguments = ParamSpec("Arguments")

_SHARED_BYTES = 200_000_000

_shared = Cache(_SHARED_BYTES)


def cache_for(public: bool) -> Cache:
    return _shared if public else workspace().results


def remembered(dataset: Dataset, key: Hashable, compute: Callable[[], Value]) -> Value:
    """The `key` must hold all that the result depends on."""
    return cache_for(dataset.source.public).get_or_compute(key, compute)


def fits_of(dataset: Dataset) -> Callable[[Hashable, Callable[[], Value]], Value]:
    """The cache as `gmm_core`'s route takes it, with its work done on any core."""
    memory = cache_for(dataset.source.public)
    return lambda key, compute: memory.get_or_compute(key, lambda: on_any_core(dataset, compute))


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
        return remembered(dataset, key, lambda: compute(dataset, *args, **kwargs))

    return get_or_compute
