"""Columns that go with a key, as a customer's age does with each of her orders after a join."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import pandas as pd

from gmm_core.arrays import Floats, Ints
from gmm_core.preparation.weights import (
    COPIED_SHARE,
    FEWEST_COPIED,
    row_keys,
    some_rows,
    worth_of_copies,
)

_GLANCE = 20_000  # rows, in which a key that repeats at all will have done so
# Intraclass correlations: from which each key's rows clump, and at which they only repeat.
_CLUMPED, _REPEATED = 0.75, 0.99
_ROWS_JUDGED, _MOST_TRIED = 5_000, 8  # to keep the look for an implied key quick
_FEWEST_KEYS = 30  # values, and repeats of them; a column with fewer is a rating or a code
_KEPT_TO = 0.4  # of the variance, within an implied key, as some customers share a value by chance
_ROUGH = 1.0  # variance from one key to the next, over that of all: 2 if unrelated, 0 on a curve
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


def implied_key(rows: Floats) -> pd.Series | None:
    """Without an identifier: a fine column's ties, if most keep to them but to no curve."""
    some = some_rows(rows, _ROWS_JUDGED)
    if len(some := some[~np.isnan(some).any(axis=1)]) < 2 * _FEWEST_KEYS:
        return None
    places = [np.unique(column, return_inverse=True)[1] for column in some.T]
    distinct = np.array([own.max() + 1 for own in places])
    repeating = np.flatnonzero((distinct >= _FEWEST_KEYS) & (len(some) - distinct >= _FEWEST_KEYS))
    tried = repeating[np.argsort(-distinct[repeating])][:_MOST_TRIED].tolist()
    for key in tried:
        own = [j for j in tried if j != key and _keeps_to(places[j], places[key])]
        if 2 * (len(own) + 1) > rows.shape[1] and own:
            return pd.Series(row_keys(rows[:, [key, *own]]))
    return None


def _keeps_to(places: Ints, codes: Ints) -> bool:
    """Whether rows with one code are far more alike than those with the next code are."""
    means = np.bincount(codes, places) / np.bincount(codes)
    within = ((places - means[codes]) ** 2).sum() / (len(codes) - len(means))
    return bool(within < _KEPT_TO * places.var() and np.diff(means).var() > _ROUGH * places.var())


def _intraclass(column: Floats, codes: Ints) -> float:
    """The share of the variance that lies between keys; in ranks, which no slip outweighs."""
    known = (codes >= 0) & ~np.isnan(column)
    ranks, owners = pd.Series(column[known]).rank().to_numpy(), codes[known]
    counts = np.bincount(owners)
    if (freedom := len(ranks) - np.count_nonzero(counts)) < FEWEST_COPIED or not np.ptp(ranks):
        return 0.0
    within = ranks - (np.bincount(owners, ranks) / counts.clip(1))[owners]
    return float(1 - within @ within / freedom / ranks.var())
