"""Where a component's rows are least like a Gaussian, and so where a split would gain most.

Along a direction, a density's distance from a Gaussian follows from its first moments (Hermite's
expansion). The directions tried are the columns and the axes of the rows' fourth moments.
"""

from typing import NamedTuple

import numpy as np

from gmm_core.arrays import Floats, Ints
from gmm_core.kernel.batch import MixtureBatch, gaussian_terms
from gmm_core.kernel.scoring import responsibilities
from gmm_core.linalg import diagonals
from gmm_core.prediction.imputation import draw_components
from gmm_core.preparation.training import TrainingData

_FEWEST_ROWS = 4  # for a fourth moment
_ELSEWHERE = 0.5  # a chosen component's other directions count this much, to give others a turn


class Misfits(NamedTuple):
    components: Ints
    steps: Floats  # one of the component's standard deviations, in that direction
    deviations: Floats  # of its rows, in such steps
    skews: Floats


def worst_misfits(
    model: MixtureBatch, data: TrainingData, count: int, rng: np.random.Generator
) -> Misfits:
    """Up to `count` of them, in different components and directions."""
    _, means, covariances = (part[0] for part in model)
    components, size = means.shape
    # Drawn, since giving each row to its likeliest component would cut off their tails.
    owners = draw_components(responsibilities(data.blocks, gaussian_terms(model)).T, rng)
    roots = np.linalg.cholesky(covariances)
    whitening = np.linalg.inv(roots)
    axes = np.tile(roots / np.sqrt(diagonals(covariances))[..., None], (1, 2, 1))
    moments, rows = np.zeros((3, components, 2 * size)), np.zeros((components, 1))
    for k in np.flatnonzero(np.bincount(owners) >= _FEWEST_ROWS):
        own = np.flatnonzero(owners == k)
        white, weights = (
            whitening[k] @ (data.filled[:, own] - means[k, :, None]),
            data.row_weights[own],
        )
        rows[k] = weights.sum()
        weights = weights / rows[k]
        axes[k, size:] = np.linalg.eigh(white * (weights * (white**2).sum(axis=0)) @ white.T)[1].T
        places = axes[k] @ white
        places -= (places @ weights)[:, None]
        squares = places**2
        moments[:, k] = squares @ weights, squares * places @ weights, squares**2 @ weights
    variances = moments[0] + 1e-9
    skews, kurtoses = moments[1] / variances**1.5, moments[2] / variances**2 - 3
    # A split suits rows that are too wide, skewed or flat-topped; an insertion suits the others.
    wide, flat = np.maximum(variances, 1), np.minimum(kurtoses, 0)
    gains = rows * (wide - 1 - np.log(wide) + np.log1p(skews**2 / 6) + flat**2 / 12) / 2
    # Of so many directions, the worst gains about this much by chance.
    chance = np.log(gains.size) * data.row_worth + 1
    chosen: list[tuple[int, int]] = []
    while len(chosen) < count and gains.max() > chance:
        k, axis = divmod(int(gains.argmax()), 2 * size)
        chosen.append((k, axis))
        gains[k] *= _ELSEWHERE * (1 - (axes[k] @ axes[k, axis]) ** 2)
    at = tuple(np.array(chosen, dtype=np.intp).reshape(-1, 2).T)
    return Misfits(at[0], np.matvec(roots[at[0]], axes[at]), np.sqrt(variances[at]), skews[at])
