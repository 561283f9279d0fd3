"""For one column: how sure the cut-offs and shares are, and how often a cut-off errs."""

from typing import NamedTuple

import numpy as np
from scipy.special import expit, logit, ndtr, ndtri

from gmm_core import progress
from gmm_core.arrays import Floats
from gmm_core.families import FULL
from gmm_core.fitting.budget import BUDGET
from gmm_core.fitting.constraint import Constraint
from gmm_core.fitting.em import Likelihood
from gmm_core.fitting.optimisation import run_roughly
from gmm_core.groups.model import GroupModel
from gmm_core.groups.outcomes import CONFIDENCE
from gmm_core.kernel.threads import serial_blas
from gmm_core.preparation.training import TrainingData

RESAMPLES = 100

_LEAST_SHARE = 1e-6
_POINTS = 400  # quantiles that stand for the rows of a long column


class CutoffIntervals(NamedTuple):
    """Each has a first axis of two: the low ends, then the high ends."""

    cutoffs: Floats  # NaN where too many resamples have another number of cut-offs
    shares: Floats


class Errors(NamedTuple):
    too_high: float  # the share of the lower groups' rows that lie above the cut-off
    too_low: float  # and of the upper groups' rows that lie below it
    overall: float


def errors_at(model: GroupModel, border: int, cutoff: float) -> Errors:
    """If `cutoff`, in the data's units, parts the groups up to `border` from those after it."""
    mixture, scale = model.mixture, model.features.scales[0]
    place = float(np.nan_to_num(scale.forward(np.array([cutoff], dtype=float))[0], nan=-np.inf))
    above = ndtr((mixture.means[:, 0] - place) / mixture.deviations[:, 0])
    zero = model.zero_chances.sum(axis=1)
    above = mixture.weights * ((1 - zero) * above + zero * (cutoff < 0))
    lower = model.membership <= border
    high, low = above[lower].sum(), (mixture.weights - above)[~lower].sum()
    share = mixture.weights[lower].sum()
    return Errors(float(high / share), float(low / (1 - share)), float(high + low))


@serial_blas()
def cutoff_intervals(model: GroupModel, data: TrainingData, seed: int = 0) -> CutoffIntervals:
    """By the bootstrap: how far refits of the same components move, laid around the estimates."""
    rng, scale = np.random.default_rng(seed), model.features.scales[0]
    total, data = round(data.total), _summarised(data)
    start, chances = data.to_batch(model.amounts), data.row_weights / data.total
    zeros = float(model.mixture.weights @ model.zero_chances.sum(axis=1))
    rows = round(total / (1 - zeros))

    def refitted(weights: Floats) -> tuple[Floats, Floats]:
        drawn = np.flatnonzero(weights)
        objective = Likelihood(data.subset(drawn, weights[drawn]), Constraint.of(data, FULL))
        amounts = data.to_mixture(run_roughly(objective, start, BUDGET.groups.refit).batch)
        refit = model.with_amounts(amounts, rng.binomial(rows, zeros) / rows)
        found = scale.forward(refit.cutoffs)
        if len(found) != len(model.cutoffs):
            found = np.full(len(model.cutoffs), np.nan)
        return found, refit.shares

    draws = []
    for done in range(RESAMPLES):
        draws.append(refitted(rng.multinomial(total, chances).astype(float)))
        progress.report((done + 1) / RESAMPLES)
    cutoffs, shares = (np.array(part) for part in zip(*draws, strict=True))
    kept = cutoffs[~np.isnan(cutoffs).any(axis=1)]
    moves = (
        _moves(kept)
        if len(kept) > CONFIDENCE * RESAMPLES
        else np.full((2, cutoffs.shape[1]), np.nan)
    )
    # The spread of a hundred draws is much surer than their outermost few.
    spreads = logit(shares.clip(_LEAST_SHARE, 1 - _LEAST_SHARE)).std(axis=0, ddof=1)
    margins = ndtri([[(1 - CONFIDENCE) / 2], [(1 + CONFIDENCE) / 2]]) * spreads
    return CutoffIntervals(
        scale.back(scale.forward(model.cutoffs) + moves), expit(logit(model.shares) + margins)
    )


def _moves(draws: Floats) -> Floats:
    tails = [(1 - CONFIDENCE) / 2, (1 + CONFIDENCE) / 2]
    return np.quantile(draws, tails, axis=0, method="weibull") - np.median(draws, axis=0)


def _summarised(data: TrainingData) -> TrainingData:
    """Runs of neighbouring rows as their middle one. Rows are sorted, so a run is a narrow bin."""
    if data.n_rows <= 2 * _POINTS:
        return data
    weights = data.row_weights
    edges = np.cumsum([0, *map(len, data.blocks)])
    starts = np.union1d(np.arange(_POINTS) * data.n_rows // _POINTS, edges[:-1])
    middles = (starts + np.r_[starts[1:], data.n_rows] - 1) // 2
    return data.subset(middles, np.add.reduceat(weights, starts))
