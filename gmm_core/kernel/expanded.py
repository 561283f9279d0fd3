"""The kernel's fast route: a Gaussian's log density is linear in [1, x, upper triangle of x xᵀ].

One matrix product with those features gives every log density of a block, and a second one with
the responsibilities gives every sufficient statistic.
"""

from functools import cache

import numpy as np

from gmm_core.arrays import Floats, Ints, Mask
from gmm_core.kernel.batch import LogJointTerms
from gmm_core.kernel.blocks import Block
from gmm_core.kernel.threads import scratch
from gmm_core.linalg import diagonals, from_diagonals

# The terms of the expansion are this much larger than their sum, at most: six digits are lost.
_GREATEST_REACH = 1e6
_ROUGH_REACH = 1e11  # the five digits that are left are enough to rank models by
_CACHED_CELLS = 240_000


def cancels(terms: LogJointTerms, rough: bool = False) -> Mask:
    """The models with a component so narrow, and so far out, that the expansion would cancel."""
    reach = np.vecdot(terms.means**2, diagonals(terms.precisions))
    return reach.max(axis=1) > (_ROUGH_REACH if rough else _GREATEST_REACH)


@cache
def _pairs(size: int, diagonal: bool) -> tuple[Ints, Floats]:
    """Each product's place in a flattened matrix, and its share of the quadratic form."""
    left, right = (np.arange(size),) * 2 if diagonal else np.triu_indices(size)
    return left * size + right, np.where(left == right, -0.5, -1.0)


@cache
def _features_by_cell(size: int) -> Ints:
    """The feature that holds the product of each two columns."""
    left, right = np.triu_indices(size)
    features = np.empty((size, size), dtype=np.intp)
    features[left, right] = features[right, left] = 1 + size + np.arange(len(left))
    return features


class Expanded:
    def __init__(self, terms: LogJointTerms) -> None:
        self.terms = terms
        self.size = terms.means.shape[-1]
        cells, shares = _pairs(self.size, terms.diagonal)
        means = terms.means.reshape(-1, self.size)
        precisions = terms.precisions.reshape(-1, self.size, self.size)
        linear = np.matvec(precisions, means)
        constant = terms.offsets.ravel() - np.vecdot(linear, means) / 2
        quadratic = precisions.reshape(len(means), -1).take(cells, axis=1) * shares
        self.coefficients = np.concatenate([constant[:, None], linear, quadratic], axis=1)
        self.block_rows = max(_CACHED_CELLS // sum(self.coefficients.shape), 360)

    def log_joint(self, block: Block) -> tuple[Floats, Floats]:
        """Log terms, shape (models × components, rows), and the features that `sums` needs."""
        columns, size = block.columns, self.size
        features = scratch("features", self.coefficients.shape[1], len(block))
        features[0] = 1
        features[1 : size + 1] = columns
        columns = features[1 : size + 1]
        start = size + 1
        if self.terms.diagonal:
            np.square(columns, out=features[start:])
        else:
            for j in range(size):
                np.multiply(columns[j], columns[j:], out=features[start : start + size - j])
                start += size - j
        log_terms = scratch("log_terms", len(self.coefficients), len(block))
        return np.matmul(self.coefficients, features, out=log_terms), features

    def sums(self, responsibilities: Floats, features: Floats) -> Floats:
        return responsibilities @ features.T

    def moments(self, sums: Floats) -> tuple[Floats, Floats, Floats]:
        """Counts, first and second moments about the origin."""
        if self.terms.diagonal:
            second = from_diagonals(sums[:, self.size + 1 :])
        else:
            second = sums.take(_features_by_cell(self.size), axis=1)
        return sums[:, 0], sums[:, 1 : self.size + 1], second
