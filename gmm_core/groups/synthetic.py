"""Rows drawn from a mixture, written down as the table would have recorded them."""

import numpy as np
import pandas as pd

from gmm_core.arrays import Floats, Mask
from gmm_core.mixture import Mixture
from gmm_core.prediction.own_units import share_below
from gmm_core.preparation.rounding import running_counts
from gmm_core.tables.features import Features

_MOST_VALUES, _ROWS_ON_A_VALUE = 30, 5  # with more, or sparser ones, the next may be a new one
_GLANCE = 1_000  # rows, which mostly show that there are more, and spare a sort of the column
_DIGITS = 11


def as_recorded(
    rows: Floats,
    zeros: Mask | None,
    mixture: Mixture,
    features: Features,
    observed: Floats,
    weights: Floats | None,
    rng: np.random.Generator,
) -> pd.DataFrame:
    """A column of few values is cut where that gives them their `observed` shares.

    Rounding would not: no Gaussian is narrow enough to keep to a value, or leave one nearly empty.
    """
    table = features.restore(rows, zeros, rng)
    for j, column in enumerate(observed.T if features.loadings is None else ()):
        if len(np.unique(column[:_GLANCE])) > _MOST_VALUES + 1:
            continue
        levels, below = running_counts(column, weights)
        if len(levels) > min(_MOST_VALUES, below[-1] / _ROWS_ON_A_VALUE):
            continue
        values, name = features.scales[j].back(levels), features.columns[j]
        # The way back from a scale leaves noise in the last digits.
        values = values.round(_DIGITS - int(np.log10(np.abs(values).max()))) + 0.0
        drawn = values[np.searchsorted(below[:-1] / below[-1], share_below(mixture, j, rows[:, j]))]
        table[name] = np.where(j in features.zero_columns and table[name] == 0, 0, drawn)
    return table
