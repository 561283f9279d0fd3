"""What every benchmark shares: a timer, test data, and the shape of a result."""

import time
import timeit
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from gmm_core.arrays import Floats
from gmm_core.tables.examples import load_example


class Figure(NamedTuple):
    what: str
    measured: str
    target: str = ""


def fastest(work: Callable[[], object], repeats: int = 5) -> float:
    return min(timeit.repeat(work, number=1, repeat=repeats))


def processor_time(work: Callable[[], object]) -> float:
    """The least of up to 20 runs, or as many as fit in a second.

    BLAS and OpenMP get one thread, since their idle threads spin, and that would count.
    """
    times: list[float] = []
    with threadpool_limits(1):
        while len(times) < 20 and sum(times) < 1:
            times.append(timeit.timeit(work, number=1, timer=time.process_time))
    return min(times)


def example_rows(name: str) -> Floats:
    """The complete rows of a bundled table."""
    table = load_example(name).table
    return table.frame[list(table.measurements)].dropna().to_numpy(float)


def overlapping_groups(rows: int, columns: int, groups: int, seed: int = 0) -> Floats:
    """Unit normals whose centres lie about seven standard deviations apart, some of them closer."""
    rng = np.random.default_rng(seed)
    centres = rng.normal(0, 5 / np.sqrt(columns), (groups, columns))
    table = rng.standard_normal((rows, columns))
    table += centres[rng.integers(groups, size=rows)]
    return table
