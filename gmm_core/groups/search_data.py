"""What the search for groups is given: the fitted columns, and which of their cells are zero."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from gmm_core.arrays import Floats, Mask
from gmm_core.fitting.subsampling import completed
from gmm_core.groups.yes_no import YesNo
from gmm_core.kernel.batch import MixtureBatch, gaussian_terms
from gmm_core.preparation.recording import Recording
from gmm_core.preparation.rounding import Resolution
from gmm_core.preparation.training import TrainingData, prepare
from gmm_core.tables.features import Cells, Features

FEW_COLUMNS = 3  # in no more, rows are dense enough to show where pieces of one group touch
_FLAG = Recording(resolution=Resolution(np.zeros(1), np.ones(1)), span=(0, 1))


@dataclass(frozen=True, eq=False)
class SearchData:
    data: TrainingData  # the fitted columns, and then any flags: 0 where a cell is "none"
    features: Features
    is_tally: bool  # then each of a row's counts is a row of its own
    zero_share: float = 0.0  # of a lone column, which has no flag: nothing could go with it
    gappy: Cells | None = None  # the table's, if some rows' principal components are vague

    @classmethod
    def of(
        cls,
        training: TrainingData,
        features: Features,
        cells: Cells,
        weights: Floats | None,
        is_tally: bool,
    ) -> "SearchData":
        if not features.zero_columns:
            return cls(training, features, is_tally, gappy=None if cells.vague is None else cells)
        rows, intervals = with_zero_flags(cells, features), cells.intervals
        if training.n_columns == 1:
            counted = ~cells.empty * (1 if weights is None else weights)
            share = np.average(cells.zeros[:, 0], weights=counted)
            return cls(training, features, is_tally, float(share))
        if intervals is not None:
            intervals = np.dstack([intervals, np.full((2, *cells.zeros.shape), np.nan)])
        rows[training.outliers] = np.nan
        flagged = prepare(
            rows, weights, weight_kind="counts", set_aside=False, intervals=intervals, checked=False
        )
        return cls(flagged, features, is_tally)

    def is_complete(self, rows: TrainingData) -> bool:
        return rows.is_complete and self.gappy is None

    def with_draws(
        self, rows: TrainingData, model: MixtureBatch, rng: np.random.Generator
    ) -> TrainingData:
        """With whatever is unknown of these rows drawn from the model."""
        if self.gappy:
            scores, missing = self.gaps_of(rows)
            drawn = self.features.gaps.drawn(rows.to_mixture(model), scores, missing, rng)
            columns = np.where(
                missing.any(axis=1), ((drawn - rows.centre) / rows.scale).T, rows.columns
            )
            rows = replace(rows, columns=np.ascontiguousarray(columns)).by_pattern()
        return completed(rows, gaussian_terms(model), rng)

    def gaps_of(self, rows: TrainingData) -> tuple[Floats, Mask]:
        """Their principal components, and the gaps that leave any of those vague."""
        assert self.gappy and self.gappy.vague is not None
        return self.gappy.rows[rows.positions], self.gappy.vague[rows.positions]

    @property
    def has_few_columns(self) -> bool:
        return len(self.features.scales) <= FEW_COLUMNS

    @cached_property
    def with_flags(self) -> Features:
        """As if each flag were a yes-or-no column of the table."""
        own, count = self.features, self.data.n_columns - len(self.features.scales)
        names, recordings = own.columns + ("",) * count, own.recordings + (_FLAG,) * count
        return replace(own, columns=names, recordings=recordings)

    @cached_property
    def yes_no(self) -> YesNo:
        data, features = self.data, self.with_flags
        columns = np.array(features.yes_no, dtype=np.intp)
        spans = np.reshape([features.recordings[j].span for j in columns], (-1, 2)).T
        no, yes = (spans - data.centre[columns]) / data.scale[columns]
        others = np.delete(np.arange(data.n_columns), columns)
        return YesNo(columns, others, no, yes - no)

    @cached_property
    def blur(self) -> Floats:
        """The variance to add to each column, so that no Gaussian gains by keeping to a level.

        It is that of a second spreading of each rating, which in few columns is drawn.
        """
        steps = np.zeros(self.data.n_columns)
        for j in () if self.has_few_columns else self.features.ratings:
            steps[j] = self.features.recordings[j].plain_step
        return (steps / self.data.scale) ** 2 / 12


def with_zero_flags(cells: Cells, features: Features) -> Floats:
    """The rows, and then for each column in which zero means none, whether it has an amount."""
    is_known = cells.zeros | ~np.isnan(cells.rows[:, features.zero_columns])
    return np.hstack([cells.rows, np.where(is_known, ~cells.zeros, np.nan)])
