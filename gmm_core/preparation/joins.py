"""Columns that go with a key, as a customer's age does with each of her orders after a join."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import pandas as pd

from gmm_core.arrays import Floats, Ints
from gmm_core.preparation.weights import COPIED_SHARE, FEWEST_COPIED, worth_of_copies

_GLANCE = 20_000  # rows, in which a key that repeats at all will have done so
# Intraclass correlations: from which each key's rows clump, and at which they only repeat.
_CLUMPED, _REPEATED = 0.75, 0.99
_ENOUGH_WORTH = 200  # rows; with fewer, a discount would hide a small group in the other columns


class Join(NamedTuple):
    key: str
    worth: float  # the independent rows in the columns that go with the key
    better_left_out: list[int]  # such as a shop's floor area, beside the columns of its sales


def find_join(rows: Floats, keys: Iterable[pd.Series]) -> Join | None:
    """Of several, the one that leaves least evidence. A blank key is nobody's."""
    joins = []
    for key in keys:
        if key.head(_GLANCE).dropna().is_unique:
            continue
        codes = pd.factorize(key)[0]
        copies = np.r_[np.bincount(codes[codes >= 0]), np.ones(np.count_nonzero(codes < 0))]
        repeats = copies[copies > 1]
        if len(repeats) < FEWEST_COPIED or repeats.sum() < COPIED_SHARE * len(key):
            continue
        alike = np.array([_intraclass(column, codes) for column in rows.T])
        if len(own := np.flatnonzero(alike > _CLUMPED)):
            worth = worth_of_copies(copies)
            is_minor = 2 * len(own) <= len(alike) and alike[own].min() > _REPEATED
            left_out = own.tolist() if is_minor and worth < _ENOUGH_WORTH else []
            joins.append(Join(str(key.name), worth, left_out))
    return min(joins, key=lambda join: join.worth, default=None)


def _intraclass(column: Floats, codes: Ints) -> float:
    """The share of the variance that lies between keys; in ranks, which no slip outweighs."""
    known = (codes >= 0) & ~np.isnan(column)
    ranks, owners = pd.Series(column[known]).rank().to_numpy(), codes[known]
    counts = np.bincount(owners)
    if (freedom := len(ranks) - np.count_nonzero(counts)) < FEWEST_COPIED or not np.ptp(ranks):
        return 0.0
    within = ranks - (np.bincount(owners, ranks) / counts.clip(1))[owners]
    return float(1 - within @ within / freedom / ranks.var())
