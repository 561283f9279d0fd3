"""What a fit expects of a row, given some of its cells."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from gmm_core.arrays import Floats, Ints
from gmm_core.errors import DataError
from gmm_core.groups.model import GroupModel, Placement
from gmm_core.groups.synthetic import Recorder
from gmm_core.groups.yes_no import log_chances
from gmm_core.mixture import Mixture
from gmm_core.prediction.own_units import quantiles
from gmm_core.prediction.predictive import highest_density_intervals
from gmm_core.prediction.presence import weights_among_present
from gmm_core.project.dataset import Dataset
from gmm_core.tables.features import Cells
from gmm_core.tables.names import unique_names
from gmm_core.wording import quoted

_FURTHEST = 1e3  # standard deviations of a column: further out, rounding error decides the answer


@dataclass(frozen=True, eq=False)
class Question:
    dataset: Dataset
    mixture: Mixture
    groups: GroupModel
    known: Mapping[int, float]  # by the fitted column's position, in the data's units

    @cached_property
    def given(self) -> dict[int, float]:
        """On the columns' scales. A zero that means none has no place there."""
        features, training = self.dataset.features, self.dataset.training
        given = {j: features.to_fitted(j, x) for j, x in self.known.items() if j not in self._zeros}
        for j, place in given.items():
            if abs(place - training.centre[j]) > _FURTHEST * training.scale[j]:
                name = quoted(features.own_name(j))
                raise DataError(f"{self.known[j]:g} is too far from every {name} to predict from.")
        return given

    @property
    def others(self) -> list[int]:
        return [j for j in range(self.mixture.n_columns) if j not in self.known]

    @cached_property
    def group_probabilities(self) -> Floats:
        return self.groups.by_group(self._placement.probabilities)[0]

    @property
    def component_probabilities(self) -> Floats:
        if not (given := self.given):
            return self._given_zeros.weights
        return self._given_zeros.marginal(list(given)).responsibilities([list(given.values())])[0]

    def predictive(self, *columns: int) -> Mixture:
        """Of columns that are not known, if they are not zero."""
        marginal = self._conditional.marginal([self._free.index(j) for j in columns])
        return replace(marginal, weights=weights_among_present(marginal, self._presence, columns))

    def median(self, column: int) -> float:
        place = quantiles(self.predictive(column), [0.5])
        return float(self._recorder(self.mixture).quantiles(column, place)[0])

    def intervals(self, column: int, mass: float) -> Floats:
        """The highest-density region in the data's units, shape (intervals, 2)."""
        ends = np.array(highest_density_intervals(self.predictive(column), mass))
        ends = self._recorder(self.mixture).quantiles(column, ends.ravel())
        # Intervals that end on the same recorded value are one.
        is_apart = np.r_[True, np.repeat(ends[2::2] > ends[1:-1:2], 2), True]
        return ends[is_apart].reshape(-1, 2)

    def zero_chance(self, column: int) -> float:
        chances = self._placement.probabilities[0] @ self.groups.zero_chances
        by_column = dict(zip(self.dataset.features.zero_columns, chances.tolist(), strict=True))
        return by_column.get(column, 0.0)

    def yes_chance(self, column: int) -> float:
        """Of the higher value in a yes-or-no column. Only the groups' model has such chances."""
        chance = self._placement.probabilities[0] @ self.groups.yes_chances(column)
        return float(np.clip(chance, 0, 1))

    def draw(self, count: int, seed: int) -> tuple[Floats, Ints]:
        """Whole rows on the columns' scales, which hold the given values, and their components."""
        rows = np.empty((count, self.mixture.n_columns))
        rows[:, list(self.given)] = list(self.given.values())
        mixture = self._conditional
        if self._draws_by_groups:
            weights = self._placement.probabilities[0]
            mixture = replace(self.groups.for_drawing.condition(self.given), weights=weights)
        rows[:, self._free], components = mixture.sample(count, np.random.default_rng(seed))
        return rows, components

    def recorded(self, rows: Floats, components: Ints, seed: int) -> pd.DataFrame:
        """Drawn rows as the table would hold them: rounded, within limits, and with its zeros."""
        features, rng = self.dataset.features, np.random.default_rng([seed, 1])
        source, name, numbers, zeros = self.mixture, "component", components, None
        if self._draws_by_groups:
            source, name = self.groups.for_drawing, "group"
            numbers, chances = self.groups.membership[components], self.groups.zero_chances
            zeros = rng.random((len(rows), chances.shape[1])) < chances[components]
        table = self._recorder(source).table(rows, zeros, rng)
        if features.loadings is None:
            for j, value in self.known.items():
                table[features.columns[j]] = value
        table[unique_names([*table.columns, name])[0][-1]] = numbers + 1
        return table

    def _recorder(self, mixture: Mixture) -> Recorder:
        return Recorder(mixture, self.dataset.features, self.dataset.rows, self.dataset.weights)

    @property
    def _draws_by_groups(self) -> bool:
        """Only their model was fitted with chances for a yes, or for a zero."""
        return bool(self.dataset.features.yes_no or self.dataset.features.zero_columns)

    @property
    def _zeros(self) -> list[int]:
        return [j for j in self.dataset.features.zero_columns if self.known.get(j) == 0]

    @property
    def _free(self) -> list[int]:
        """The columns of `_conditional`."""
        return [j for j in range(self.mixture.n_columns) if j not in self.given]

    @cached_property
    def _given_zeros(self) -> Mixture:
        """Reweighted by which of the known cells are none, and which are not."""
        columns, mixture = self.dataset.features.zero_columns, self.mixture
        if not np.isin(columns, list(self.known)).any():
            return mixture
        zeros, amounts = np.isin(columns, self._zeros), np.isin(columns, list(self.given))
        chances = self.dataset.zero_chances(mixture)
        weights = mixture.weights * np.exp(log_chances(zeros, amounts, chances))
        return replace(mixture, weights=weights / weights.sum())

    @cached_property
    def _presence(self) -> Floats:
        return self.dataset.presence(self.mixture)

    @cached_property
    def _conditional(self) -> Mixture:
        return self._given_zeros.condition(self.given)

    @cached_property
    def _placement(self) -> Placement:
        features = self.dataset.features
        row = np.array([[self.given.get(j, np.nan) for j in range(self.mixture.n_columns)]])
        zeros = np.isin([features.zero_columns], self._zeros)
        return self.groups.place(Cells(row, None, zeros, np.zeros(row.shape, dtype=bool)))
