"""What every benchmark shares: a timer, test data, and the shape of a result."""

import timeit
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from gmm_core.arrays import Floats


class Figure(NamedTuple):
    what: str
    measured: str
    target: str = ""


def fastest(work: Callable[[], object], repeats: int = 5) -> float:
    return min(timeit.repeat(work, number=1, repeat=repeats))


def overlapping_groups(rows: int, columns: int, groups: int, seed: int = 0) -> Floats:
    """Unit normals whose centres lie about seven standard deviations apart, some of them closer."""
    rng = np.random.default_rng(seed)
    centres = rng.normal(0, 5 / np.sqrt(columns), (groups, columns))
    table = rng.standard_normal((rows, columns))
    table += centres[rng.integers(groups, size=rows)]
    return table
