"""Filling missing cells from a mixture, with how sure each value is."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from gmm_core.arrays import Floats
from gmm_core.kernel.accumulation import exponentiate
from gmm_core.kernel.batch import MixtureBatch, gaussian_terms
from gmm_core.kernel.blocks import lay_out, reorder_in_place, sort_by_pattern
from gmm_core.kernel.centred import Centred
from gmm_core.linalg import diagonals, outer
from gmm_core.mixture import Mixture


class Imputation(NamedTuple):
    rows: Floats  # each missing cell at its mean, given the row's other cells
    deviations: Floats  # its standard deviation, which counts doubt about the component too


def impute(mixture: Mixture, rows: ArrayLike) -> Imputation:
    result = Imputation(np.array(rows, dtype=float), np.zeros(np.shape(rows)))
    mixture = mixture.take(np.flatnonzero(mixture.weights))
    centre, scale = mixture.mean, np.sqrt(diagonals(mixture.covariance))
    means, covariances = (mixture.means - centre) / scale, mixture.covariances / outer(scale)
    terms = gaussian_terms(MixtureBatch(mixture.weights[None], means[None], covariances[None]))
    columns = np.ascontiguousarray(((result.rows - centre) / scale).T)
    order = sort_by_pattern(columns)
    reorder_in_place(columns, order)
    for group in lay_out(columns, None, order):
        if group.patterns is None:
            continue
        route = Centred(terms, group.patterns.shape[1])
        for start in range(0, len(group), route.block_rows):
            block = group.cut(start, min(start + route.block_rows, len(group)))
            shares, completed = route.log_joint(block)
            shares /= exponentiate(shares)[1]
            gaps, filled, variances = completed.missing_cells()
            filled = filled + means[:, gaps]
            mean = np.einsum("kn,kni->ni", shares, filled)
            variance = np.einsum("kn,kni->ni", shares, variances + (filled - mean) ** 2)
            cells = (np.asarray(block.positions)[:, None], gaps)
            result.rows[cells] = centre[gaps] + scale[gaps] * mean
            result.deviations[cells] = scale[gaps] * np.sqrt(variance)
    return result
