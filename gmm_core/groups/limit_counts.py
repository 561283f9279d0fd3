"""Where to count the cells that are only known to lie beyond a limit, when limits differ.

Counted at their limits, the cells of a coarser assay would look higher than those of a finer one.
"""

import numpy as np

from gmm_core.arrays import Floats


def redistributed(counts: Floats, below: Floats, above: Floats) -> tuple[Floats, Floats]:
    """Each group's counts of ascending values: for its quantiles, and for comparing it with others.

    Of the `counts`, some lie `below` their value and some `above`. Those go to the group's own
    values beyond, as in Kaplan and Meier's estimate. If it has none, they stay for its quantiles,
    and go to the other groups' values for comparisons, so that they make no difference.
    """
    own, low = _downward(counts, below)
    own, high = (part[:, ::-1] for part in _downward(own[:, ::-1], above[:, ::-1]))
    return own, own + _to_others(own, low) + _to_others(own[:, ::-1], high[:, ::-1])[:, ::-1]


def _downward(counts: Floats, below: Floats) -> tuple[Floats, Floats]:
    """The new counts, and those that stayed."""
    lower = counts.cumsum(axis=1) - counts
    moved = np.where(lower > 0, below, 0)
    growth = 1 + moved / np.maximum(lower, 1e-300)
    from_higher = growth[:, ::-1].cumprod(axis=1)[:, ::-1] / growth
    return (counts - moved) * from_higher, (below - moved) * from_higher


def _to_others(counts: Floats, stayed: Floats) -> Floats:
    """The change in the counts."""
    every = counts.sum(axis=0)
    lower = every.cumsum() - every
    moved = np.where(lower > 0, stayed, 0)
    rates = moved / np.maximum(lower, 1e-300)
    return np.asarray((rates[:, ::-1].cumsum(axis=1)[:, ::-1] - rates) * every - moved)
