"""Cheap stand-ins for a table, on which the search explores before it turns to the table itself.

A large table is subsampled so as to keep the rare rows that a plain sample would lose. Missing
cells are drawn from a pilot model, since complete rows go through the kernel many times faster.
"""

from dataclasses import replace
from functools import cached_property

import numpy as np

from gmm_core.families import FULL, Family
from gmm_core.fitting.budget import BUDGET
from gmm_core.fitting.constraint import Constraint
from gmm_core.fitting.em import Likelihood
from gmm_core.fitting.optimisation import successive_halving
from gmm_core.fitting.starts import single_gaussian, varied_starts
from gmm_core.kernel.batch import LogJointTerms, gaussian_terms
from gmm_core.kernel.scoring import log_densities
from gmm_core.prediction.imputation import draw_missing
from gmm_core.preparation.training import TrainingData

_BLOCK_ROWS = 100_000
_SIZES = BUDGET.subsamples


class Subsampler:
    """Each stand-in depends on the seed and its size alone, not on which were asked for before."""

    def __init__(self, data: TrainingData, seed: int | None) -> None:
        self.data = data
        self.seed = np.random.SeedSequence(seed).entropy
        self._made: dict[tuple[int, bool], TrainingData] = {}

    def rows(self, size: int) -> TrainingData:
        """About that many rows, weighted so that sums over them estimate the table's."""
        if size * _SIZES.slack >= self.data.n_rows:
            return self.data
        if (size, False) not in self._made:
            self._made[size, False] = self._draw(size)
        return self._made[size, False]

    def complete_rows(self, size: int) -> TrainingData:
        """The same, with every missing cell drawn, unless the gaps cost too little to matter."""
        rows = self.rows(size)
        if rows.is_complete or (
            rows is self.data and BUDGET.cost.of_step(rows) < _SIZES.cheap_gaps
        ):
            return rows
        if (key := (rows.n_rows, True)) not in self._made:
            self._made[key] = self.completed(rows)
        return self._made[key]

    def completed(self, rows: TrainingData) -> TrainingData:
        return rows if rows.is_complete else completed(rows, self._pilot, self.rng(rows.n_rows, 1))

    def rng(self, *purpose: int) -> np.random.Generator:
        return np.random.default_rng(np.random.SeedSequence(self.seed, spawn_key=purpose))

    @cached_property
    def _pilot(self) -> LogJointTerms:
        data, rng = self.data, self.rng()
        rows = np.sort(rng.choice(data.n_rows, min(_SIZES.pilot_rows, data.n_rows), replace=False))
        pilot = data.subset(rows, None if data.weights is None else data.weights[rows])
        supported = pilot.n_rows // (_SIZES.rows_for_each_mean * data.n_columns)
        family = (
            FULL if supported and data.n_columns <= _SIZES.pilot_full_columns else Family("VVI")
        )
        if family.diagonal and not data.is_complete and pilot.n_rows > 2 * data.n_columns:
            family = Family("EEE")  # draws must keep the correlations
        count = min(
            _SIZES.pilot_components,
            max(supported, 2),
            pilot.count_distinct(2 * _SIZES.pilot_components),
        )
        objective, filled = Likelihood(pilot, Constraint.of(pilot, family)), pilot
        if not pilot.is_complete:
            # Cells put at their mean or limit would be a point mass for a component to sit on.
            single = successive_halving(objective, single_gaussian(pilot), _SIZES.first_guess)
            filled = completed(pilot, gaussian_terms(single), rng)
        starts = varied_starts(filled, count, _SIZES.pilot_starts, rng, None)
        model = successive_halving(objective.on(filled), starts, _SIZES.pilot)
        if not pilot.is_complete:
            model = successive_halving(objective, model, _SIZES.pilot_on_gaps)
        return gaussian_terms(model, family.diagonal)

    @cached_property
    def _log_density(self) -> np.ndarray:
        return log_densities(self.data.blocks, self._pilot).astype(np.float32)

    def _draw(self, size: int) -> TrainingData:
        """The rarest rows are all kept, the next rarest drawn generously, and the rest evenly."""
        data, log_density, rng = self.data, self._log_density, self.rng(size)
        rarest = int(_SIZES.rarest_share * size)
        rare = max(int(_SIZES.rare_share * data.n_rows), 2 * rarest)
        limits = np.partition(log_density, [rarest, rare])[[rarest, rare]]
        common = (size - 2 * rarest) / (data.n_rows - rare)
        rates = np.array([1.0, max(rarest / (rare - rarest), common), common])
        kept, chances = [], []
        for start in range(0, data.n_rows, _BLOCK_ROWS):
            block = log_density[start : start + _BLOCK_ROWS]
            chance = rates[(block >= limits[0]).astype(np.int8) + (block >= limits[1])]
            if data.weights is not None:
                worth = data.weights[start : start + _BLOCK_ROWS] * data.n_rows / data.total
                chance = np.where(chance < 1, np.minimum(chance * worth, 1), 1)
            drawn = np.flatnonzero(rng.random(len(block)) < chance)
            kept.append(start + drawn)
            chances.append(chance[drawn])
        rows = np.concatenate(kept)
        weights = (1 if data.weights is None else data.weights[rows]) / np.concatenate(chances)
        return data.subset(rows, weights * data.total / weights.sum(), 1 / min(common, 1))


def completed(data: TrainingData, model: LogJointTerms, rng: np.random.Generator) -> TrainingData:
    """With each missing cell drawn from the model, given its row and any bounds."""
    if data.is_complete:
        return data
    return replace(
        data, columns=draw_missing(data.columns, data.blocks, model, rng), intervals=None
    )


def design_effect(subsample: TrainingData, whole: TrainingData) -> float:
    """How many times noisier a sum over the subsample is than one over all rows (Kish 1965)."""
    if subsample.n_rows == whole.n_rows or subsample.weights is None:
        return 1.0
    # A row of weight w that was kept as it stood is w rows, and adds no noise of its own.
    own = whole.total if whole.weights is None else whole.weights @ whole.weights
    return max(float(subsample.weights @ subsample.weights / own), 1.0)
