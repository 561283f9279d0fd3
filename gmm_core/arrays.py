"""Names for the kinds of array that pass between modules, and a sample of positions."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.intp]
Mask = NDArray[np.bool_]


def at_most(positions: Ints, most: int) -> Ints:
    """All of them, or an even sample in the same order, which is the same each time."""
    if len(positions) <= most:
        return positions
    return np.sort(np.random.default_rng(0).choice(positions, most, replace=False))
