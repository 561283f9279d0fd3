"""Which rows of a weighted or large table a density is made from."""

from dataclasses import dataclass

import numpy as np

from gmm_core.arrays import Floats, Ints, at_most, some_of


@dataclass(frozen=True, eq=False)
class Rows:
    positions: Ints  # a row that counts three times is here three times
    weights: Floats | None  # only those that are not whole numbers
    total: int  # more than there are positions, if these are a sample

    @property
    def note(self) -> str:
        drawn = len(self.positions)
        return f"From a sample of {drawn:,} of the {self.total:,} rows." * (drawn < self.total)


def counted_rows(count: int, weights: Floats | None, most: int) -> Rows:
    """At most `most` rows. `weights` come from `resolve_weights`; whole ones become copies."""
    if weights is None:
        return Rows(some_of(count, most), None, count)
    if (weights == np.rint(weights)).all() and weights.sum() < 2**53:
        total = int(weights.sum())
        return Rows(np.searchsorted(np.cumsum(weights), some_of(total, most), "right"), None, total)
    counted = np.flatnonzero(weights)
    positions = at_most(counted, most)
    return Rows(positions, weights[positions], len(counted))


def unweighted(rows: Rows) -> Rows:
    """Each row is kept with a chance in proportion to its weight, and none is repeated."""
    if rows.weights is None:
        return rows
    chances = np.random.default_rng(0).random(len(rows.weights)) * rows.weights.max()
    return Rows(rows.positions[chances < rows.weights], None, rows.total)
