"""The speed of `kde` on a million rows, as a multiple of KDEpy's FFTKDE.

`kde` is timed with its defaults, so it also chooses the bandwidth, bounds and grid.
"""

from collections.abc import Callable
from time import perf_counter

import numpy as np
from KDEpy import FFTKDE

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


def measure() -> dict[str, float]:
    rng = np.random.default_rng(0)
    pair = rng.normal(size=(ROWS, 2)) + 4 * rng.integers(2, size=(ROWS, 1))
    column = pair[:, 0].copy()
    return {
        "one column, KDEpy given its bandwidth": speed_ratio(
            lambda: kde(column, points=1024), lambda: FFTKDE(bw=0.08).fit(column).evaluate(1024)
        ),
        "one column, KDEpy choosing its bandwidth": speed_ratio(
            lambda: kde(column, points=1024), lambda: FFTKDE(bw="ISJ").fit(column).evaluate(1024)
        ),
        "two columns, KDEpy given its bandwidth": speed_ratio(
            lambda: kde(pair, points=256), lambda: FFTKDE(bw=0.11).fit(pair).evaluate(256)
        ),
    }


def main() -> None:
    for case, ratio in measure().items():
        print(f"{case}: {ratio:.2f} times KDEpy's speed")


if __name__ == "__main__":
    main()
