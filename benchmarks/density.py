"""The speed of `kde` on a million rows, as a multiple of KDEpy's FFTKDE.

`kde` is timed with its defaults, so it also chooses the bandwidth, bounds and grid.
"""

from collections.abc import Callable, Iterator
from functools import partial
from time import perf_counter

import numpy as np
from KDEpy import FFTKDE

from benchmarks.timing import Figure
from gmm_core.density.estimate import kde

ROWS = 1_000_000
REPEATS = 9


def speed_ratio(ours: Callable[[], object], theirs: Callable[[], object]) -> float:
    """Their best time over ours, taking turns so that both meet the same load."""
    times = np.empty((REPEATS, 2))
    for repeat in range(REPEATS):
        for side, run in enumerate((ours, theirs)):
            start = perf_counter()
            run()
            times[repeat, side] = perf_counter() - start
    our_best, their_best = times.min(axis=0)
    return float(their_best / our_best)


def measure() -> Iterator[Figure]:
    rng = np.random.default_rng(0)
    pair = rng.normal(size=(ROWS, 2)) + 4 * rng.integers(2, size=(ROWS, 1))
    column = pair[:, 0].copy()
    cases = {
        "one column, KDEpy given its bandwidth": (column, 1024, 0.08),
        "one column, KDEpy choosing its bandwidth": (column, 1024, "ISJ"),
        "two columns, KDEpy given its bandwidth": (pair, 256, 0.11),
    }
    for case, (rows, points, bandwidth) in cases.items():
        ratio = speed_ratio(
            partial(kde, rows, points=points), partial(_theirs, rows, points, bandwidth)
        )
        yield Figure(f"Kernel density, 1,000,000 rows, {case}", f"{ratio:.1f}× KDEpy", "1×")


def _theirs(rows: np.ndarray, points: int, bandwidth: object) -> object:
    return FFTKDE(bw=bandwidth).fit(rows).evaluate(points)
