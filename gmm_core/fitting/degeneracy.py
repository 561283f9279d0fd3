"""Telling an optimum from a spike: the likelihood rewards a component that collapses."""

from dataclasses import replace

import numpy as np

from gmm_core.arrays import Floats, Mask
from gmm_core.fitting.constraint import Constraint
from gmm_core.kernel.accumulation import accumulate
from gmm_core.kernel.batch import MixtureBatch, gaussian_terms
from gmm_core.linalg import diagonals, from_diagonals, invert, positive_definite
from gmm_core.preparation.floor import Floor, in_floors, own_floors, spectra_in_floors
from gmm_core.preparation.training import TrainingData

_THIN = 100  # times less variance, in some direction, than components have on average
_NEEDLE = 1_000
_FINELY_MEASURED = 64  # floors of variance within components: four rounding steps of spread
_HELD = 1.5  # floors of variance: two thirds of such a component's rows share one value
_ENRICHED, _MOSTLY_MASS = 1.1, 0.2  # times the table's share of it; and of the component's rows
_APART = 0.02  # of a component's own density; others with less than this at its mean are far off
_FAR = 4.0  # standard deviations of a difference, in one column: no rows are shared


def degenerate(
    batch: MixtureBatch, data: TrainingData, constraint: Constraint, fewest_rows: int = 0
) -> Mask:
    """The models in which some component rests on too few rows, or on one repeated value."""
    needed = constraint.family.rows_needed(data.n_columns)
    counts = _rows_under(batch, data, chance_rows(needed, data), constraint.diagonal)
    faulty = (counts < needed - 0.5) | on_one_value(batch, constraint.floor)
    if needed > 1:
        faulty |= counts < fewest_rows - 0.5
        precisions = invert(batch.covariances)[0]
        thinness = (precisions * batch.pooled()[:, None]).sum(axis=(-2, -1)) - data.n_columns
        # Some handful of rows always lies close to a plane by chance.
        faulty |= (thinness > _THIN) & (counts < 2 * needed + 1)
        few = counts < chance_rows(needed, data)
        faulty |= _needles(batch, thinness, few)
        faulty |= on_floor(batch, constraint.floor.least, few & (thinness > _FINELY_MEASURED / 2))
    return np.asarray(faulty.any(axis=1))


def _rows_under(batch: MixtureBatch, data: TrainingData, few: float, diagonal: bool) -> Floats:
    """Of each component. Where those may be `few`, a subsample's rows count once each."""
    counts = batch.weights * data.total
    if data.row_worth > 1 and len(small := np.flatnonzero(counts.min(1) < few * data.row_worth)):
        once = tuple(replace(block, weights=None) for block in data.blocks)
        counts[small] = accumulate(
            once, gaussian_terms(batch.pick(small), diagonal), rough=True
        ).counts
    return counts


def chance_rows(needed: int, data: TrainingData) -> float:
    """As many as may line up by chance, in a table this long. Any more keep to a formula."""
    return float((2 * needed + 1) * np.log10(max(data.total, 10)))


def _needles(batch: MixtureBatch, thinness: Floats, suspects: Mask) -> Mask:
    """Of the suspects, those that are long as well as thin."""
    needles = suspects & (thinness > _NEEDLE)
    if needles.any():
        lengths = (batch.covariances * invert(batch.pooled())[0][:, None]).sum(axis=(-2, -1))
        needles &= thinness * lengths > _NEEDLE * batch.means.shape[-1] ** 2
    return needles


def on_one_value(batch: MixtureBatch, floor: Floor) -> Mask:
    """The components that only take one value of a column out of the midst of another.

    One that has such a value to itself, far from the others, is a finding and no fault.
    """
    variances, floors = diagonals(batch.covariances), floor.at(batch.means)
    held, (on_mass, amid) = variances < _HELD * floors, _on_point_masses(batch, floor)
    # A comb of narrow components leaves each apart from the next, in the midst of the rows.
    combs, held = _among_others(batch, held & amid), held | on_mass
    faulty = np.zeros(batch.weights.shape, dtype=bool)
    if batch.n_components == 1 or not held.any():
        return faulty
    models, components = np.nonzero(held.any(axis=2))
    offsets, means, precisions, _ = gaussian_terms(batch)
    own = (models, components)
    gaps = means[own][:, None] - means[models]
    # Others are judged at the edge of the value's own interval, on their side of it.
    edges = np.where(held[own], np.sqrt(np.broadcast_to(floors, held.shape)[own]), 0)[:, None]
    reach = gaps - gaps.clip(-edges, edges)
    # Gathered by the component that measures them, so that no precision is copied.
    by_other = np.zeros((*faulty.shape, *means.shape[1:]))
    by_other[models, :, components] = reach
    terms = offsets[models] - np.vecdot(by_other @ precisions, by_other)[models, :, components] / 2
    # Its height owes most to the floor, so it is judged as if it had the usual width.
    widening = np.maximum(diagonals(batch.pooled())[models] / variances[own], 1)
    height = offsets[own] - (held[own] * np.log(widening)).sum(axis=1) / 2
    same_value = held[models] & (reach == 0)
    differs = (held[own][:, None] & ~same_value).any(axis=2)
    faulty[own] = (differs * np.exp((terms - height[:, None]).clip(max=0))).sum(axis=1) > _APART
    return faulty | combs


def _among_others(batch: MixtureBatch, tied: Mask) -> Mask:
    """The components that are `tied` in a column, and near a freer one in all the others."""
    if not tied.any():
        return np.asarray(tied.any(axis=2))
    means, variances = batch.means, diagonals(batch.covariances)
    gaps = (means[:, :, None] - means[:, None]) ** 2 / (variances[:, :, None] + variances[:, None])
    near = (tied[:, :, None] | (gaps < _FAR**2)).all(axis=3)
    freer = (tied[:, :, None] & ~tied[:, None]).any(axis=3)
    return np.asarray(np.any(near & freer, axis=2))


def _on_point_masses(batch: MixtureBatch, floor: Floor) -> tuple[Mask, Mask]:
    """For each component and column: has it far more than its share of a point mass?

    And the same, for the masses that lie amid other rows.
    """
    found, amid = np.zeros((2, *batch.means.shape), dtype=bool)
    for j, resolution in enumerate(floor.resolutions):
        for mass in resolution.point_masses:
            variances = batch.covariances[..., j, j]
            terms = -((mass.value - batch.means[..., j]) ** 2 / variances + np.log(variances)) / 2
            densities = np.exp(terms - terms.max(axis=1, keepdims=True))
            enrichment = densities / (
                (batch.weights * densities).sum(axis=1, keepdims=True) + 1e-300
            )
            takes = (enrichment > _ENRICHED) & (enrichment * mass.share > _MOSTLY_MASS)
            found[..., j] |= takes
            amid[..., j] |= takes & mass.is_amid
    return found, amid


def on_floor(batch: MixtureBatch, floor: Floats, suspects: Mask) -> Mask:
    """Of the suspects, those held up by the floor in a direction that is finely measured."""
    flat = np.zeros_like(suspects)
    if suspects.any():
        # Eigenvectors are dear, and most suspects are clear of the floor in every direction.
        least = from_diagonals(_HELD * own_floors(batch.covariances, floor))
        suspects = suspects & ~positive_definite(batch.covariances - least)
    if suspects.any():
        covariances = batch.covariances[suspects]
        spectra, axes = spectra_in_floors(covariances, floor)
        usual = in_floors(batch.pooled()[np.nonzero(suspects)[0]], covariances, floor)
        fine = diagonals(axes.mT @ usual @ axes) > _FINELY_MEASURED
        flat[suspects] = ((spectra < _HELD) & fine).any(axis=1)
    return flat
