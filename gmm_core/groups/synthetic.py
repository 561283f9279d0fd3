"""Rows drawn from a mixture, written down as the table would have recorded them."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from gmm_core.arrays import Floats, Mask
from gmm_core.mixture import Mixture
from gmm_core.prediction.own_units import share_below
from gmm_core.prediction.presence import presence
from gmm_core.preparation.rounding import running_counts
from gmm_core.tables.features import Features

_MOST_VALUES, _ROWS_ON_A_VALUE = 30, 5  # with more, or sparser ones, the next may be a new one
_GLANCE = 1_000  # rows, which mostly show that there are more, and spare a sort of the column
_DIGITS, _MOST_DECIMALS = 11, 6
# A column ends abruptly if this much of its range holds so large a share of its rows, and so many.
_EDGE, _EDGE_SHARE, _EDGE_ROWS = 0.08, 0.04, 10


@dataclass(frozen=True, eq=False)
class Recorder:
    """Takes places on the columns' scales to values that the `observed` table could hold."""

    mixture: Mixture
    features: Features
    observed: Floats
    weights: Floats | None

    def table(self, rows: Floats, zeros: Mask | None, rng: np.random.Generator) -> pd.DataFrame:
        """A draw beyond an abrupt end is mirrored in it, so that none pile up there."""
        features = self.features
        if features.loadings is not None:
            return features.restore(rows, zeros, rng)
        ends = np.transpose([*map(self._ends, range(rows.shape[1]))])
        table = features.restore((2 * rows.clip(*ends) - rows).clip(*ends), zeros, rng)
        for j, name in enumerate(features.columns):
            if (drawn := self._levels(j, rows[:, j])) is None:
                drawn = self._rounded(j, table[name].to_numpy())
            table[name] = np.where(j in features.zero_columns and table[name] == 0, 0, drawn)
        lacking = presence(self.mixture, self.observed, self.weights) == 0
        lacking[:, features.zero_columns] = False
        if lacking.any():
            return table.mask(lacking[self.mixture.responsibilities(rows).argmax(axis=1)])
        return table

    def quantiles(self, column: int, places: Floats) -> Floats:
        """Keeps their order."""
        if self.features.loadings is not None:
            return places
        if (levels := self._levels(column, places)) is not None:
            return levels
        written = self.features.recordings[column].write(places.clip(*self._ends(column)))
        return self._rounded(column, written)

    def _rounded(self, column: int, values: Floats) -> Floats:
        """To the column's decimals, which show even where no two values tie."""
        own = self.features.scales[column].back(self.observed[:_GLANCE, column])
        for places in range(_MOST_DECIMALS + 1) if (own := own[~np.isnan(own)]).any() else ():
            if np.allclose(own, own.round(places), rtol=10.0**-_DIGITS, atol=0):
                return values.round(places)
        return values

    def _levels(self, column: int, places: Floats) -> Floats | None:
        """A column of few values is cut where that gives them their observed shares.

        Rounding would not: no Gaussian is narrow enough to keep to a value, or leave one empty.
        """
        observed = self.observed[:, column]
        if len(np.unique(observed[:_GLANCE])) > _MOST_VALUES + 1:
            return None
        levels, below = running_counts(observed, self.weights)
        if len(levels) > min(_MOST_VALUES, below[-1] / _ROWS_ON_A_VALUE):
            return None
        values = self.features.scales[column].back(levels)
        # The way back from a scale leaves noise in the last digits.
        values = values.round(_DIGITS - int(np.log10(np.abs(values).max()))) + 0.0
        shares = share_below(self.mixture, column, places)
        return np.asarray(values[np.searchsorted(below[:-1] / below[-1], shares)])

    def _ends(self, column: int) -> Floats:
        """Where the values stop short, as adults' ages do at 18. At a limit they pile up."""
        observed, recording = self.observed[:, column], self.features.recordings[column]
        observed = observed[~np.isnan(observed)]
        ends, outward = np.array([observed.min(), observed.max()]), np.array([-np.inf, np.inf])
        near = (np.abs(observed - ends[:, None]) <= _EDGE * np.ptp(ends)).sum(axis=1)
        is_open = recording.write(ends + np.sign(outward) * np.ptp(ends)) != recording.write(ends)
        is_abrupt = is_open & (near >= max(_EDGE_SHARE * len(observed), _EDGE_ROWS))
        return np.where(is_abrupt, ends, outward)
