"""Telling an optimum from a spike: the likelihood rewards a component that collapses."""

import numpy as np

from gmm_core.arrays import Floats, Mask
from gmm_core.fitting.constraint import Constraint
from gmm_core.kernel.batch import MixtureBatch
from gmm_core.linalg import diagonals, invert
from gmm_core.preparation.floor import in_floors, spectra_in_floors
from gmm_core.preparation.training import TrainingData

NARROWEST_ON_POINT_MASS = 16  # times less variance than components have on average

_THIN = 100  # times less variance, in some direction, than components have on average
_NEEDLE = 1_000
_FINELY_MEASURED = 64  # floors of variance within components: four rounding steps of spread


def degenerate(batch: MixtureBatch, data: TrainingData, constraint: Constraint) -> Mask:
    """The models in which some component rests on too few rows, or on one repeated value."""
    counts = batch.weights * data.total
    needed = constraint.family.rows_needed(data.n_columns)
    faulty = counts < needed - 0.5
    if needed > 1:
        precisions = invert(batch.covariances)[0]
        thinness = (precisions * batch.pooled()[:, None]).sum(axis=(-2, -1)) - data.n_columns
        # Some handful of rows always lies close to a plane by chance.
        # Thinning keeps rare rows at a higher rate than common ones, so they count for less.
        handful = (2 * needed + 1) * np.sqrt(data.row_worth)
        faulty |= (thinness > _THIN) & (counts < handful)
        faulty |= _needles(batch, data, thinness, 2 * needed + 1)
        faulty |= on_floor(batch, constraint.floor, thinness > _FINELY_MEASURED / 2)
        faulty |= on_point_mass(batch, data)
    return np.asarray(faulty.any(axis=1))


def _needles(batch: MixtureBatch, data: TrainingData, thinness: Floats, handful: int) -> Mask:
    """Components that are long as well as thin. Among more rows, more line up by chance."""
    chance_rows = handful * np.log10(max(data.total, 10)) * data.row_worth
    needles = (thinness > _NEEDLE) & (batch.weights * data.total < chance_rows)
    if needles.any():
        lengths = (batch.covariances * invert(batch.pooled())[0][:, None]).sum(axis=(-2, -1))
        needles &= thinness * lengths > _NEEDLE * data.n_columns**2
    return needles


def on_point_mass(batch: MixtureBatch, data: TrainingData) -> Mask:
    """The components that have narrowed around one of the sample's heaps."""
    heaped = np.zeros(batch.weights.shape, dtype=bool)
    for mass in data.point_masses:
        variances = batch.covariances[..., mass.column, mass.column]
        usual = (batch.weights * variances).sum(axis=1, keepdims=True)
        near = (batch.means[..., mass.column] - mass.standardised) ** 2 < 4 * variances
        heaped |= near & (variances * NARROWEST_ON_POINT_MASS < usual)
    return heaped


def on_floor(batch: MixtureBatch, floor: Floats, suspects: Mask) -> Mask:
    """Of the suspects, those held up by the floor in a direction that is finely measured."""
    heaped = np.zeros_like(suspects)
    if suspects.any():
        covariances = batch.covariances[suspects]
        spectra, axes = spectra_in_floors(covariances, floor)
        usual = in_floors(batch.pooled()[np.nonzero(suspects)[0]], covariances, floor)
        fine = diagonals(axes.mT @ usual @ axes) > _FINELY_MEASURED
        heaped[suspects] = ((spectra < 1.5) & fine).any(axis=1)
    return heaped
