"""Optimising many mixtures together: successive halving finds the promising, SQUAREM converges."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol, Self

import numpy as np

from gmm_core.arrays import Floats, Ints, Mask
from gmm_core.fitting.budget import BUDGET, Round, Run
from gmm_core.kernel.batch import MixtureBatch, choose
from gmm_core.linalg import diagonals, outer, positive_definite
from gmm_core.preparation.training import TrainingData

_DEGENERATE = 1e15  # a handicap that puts a degenerate model behind every other
_SAME_VALUE = 1e-3  # two models this close in the objective are one model
_AT_REST = 1e-5  # of the tolerance: steps that gain less leave nothing to extrapolate
_CYCLE = 3  # steps
_FIRST_REACH, _LEAST_REACH = 4.0, 1.5  # in steps; the reach grows or shrinks by the first of these
_FARTHEST = 1e4  # steps: a path that looks straighter than this is rounding error
_DEFINITE = 5e-12  # of a covariance's own variances: the margin that keeps it invertible


class Objective(Protocol):
    """The log-likelihood with its EM step, or the variational bound with its own."""

    @property
    def data(self) -> TrainingData: ...

    def step(self, batch: MixtureBatch, in_family: bool = True) -> tuple[MixtureBatch, Floats]: ...

    def degenerate(self, batch: MixtureBatch) -> Mask: ...

    def on(self, data: TrainingData) -> Self: ...


class Optimum(NamedTuple):
    batch: MixtureBatch  # of one model
    value: float
    degenerate: bool
    steps: int
    converged: bool

    def beats(self, other: "Optimum", margin: float = 0.0) -> bool:
        return (other.degenerate, self.value) > (self.degenerate, other.value + margin)


class Ascent(NamedTuple):
    """Models on their way up, by SQUAREM (Varadhan and Roland 2008)."""

    batch: MixtureBatch
    values: Floats
    ahead: MixtureBatch  # one step on
    reach: Floats  # the most steps that an extrapolation may stand for
    remaining: Floats  # the gain still to come, by Aitken's estimate
    calm_cycles: Ints
    steps: int

    @classmethod
    def begin(cls, objective: Objective, batch: MixtureBatch) -> "Ascent":
        """The models must already belong to the family."""
        ahead, values = objective.step(batch)
        reach, remaining = (np.full(len(values), start) for start in (_FIRST_REACH, np.inf))
        return cls(batch, values, ahead, reach, remaining, np.zeros(len(values), dtype=int), 1)

    def converged(self, calm_cycles: int = BUDGET.search.calm_cycles) -> Mask:
        return self.calm_cycles >= calm_cycles

    def has_room(self, most_steps: int) -> bool:
        return self.steps + _CYCLE <= most_steps

    def pick(self, models: Mask) -> "Ascent":
        batch, ahead = self.batch.pick(models), self.ahead.pick(models)
        progress = (self.reach[models], self.remaining[models], self.calm_cycles[models])
        return Ascent(batch, self.values[models], ahead, *progress, self.steps)

    def cycle(self, objective: Objective, tolerance: float) -> "Ascent":
        """Extrapolate the path of two steps, and keep the result only if it is higher."""
        batch, values, first, reach, _, calm_cycles, steps = self
        second, first_values = objective.step(first)
        gains = first_values - values
        if gains.max() < _AT_REST * tolerance:
            calm_cycles = calm_cycles + BUDGET.search.sure_calm_cycles
            return Ascent(first, first_values, second, reach, gains, calm_cycles, steps + 1)
        extrapolated, lengths, horizons = _extrapolate(batch, first, second, reach)
        landed = objective.step(extrapolated, in_family=False)[0]
        onward, landed_values = objective.step(landed)
        uphill = landed_values >= first_values
        reach = np.where(
            uphill,
            np.maximum(reach, _FIRST_REACH * lengths),
            np.maximum(lengths / _FIRST_REACH, _LEAST_REACH),
        )
        new_values = np.where(uphill, landed_values, first_values)
        # Aitken: steps that shrink at the rate 1 − 1/h have h steps' gain to come.
        remaining = np.maximum(gains * horizons, new_values - values)
        calm_cycles = np.where(remaining < tolerance, calm_cycles + 1, 0)
        batch, ahead = choose(uphill, landed, first), choose(uphill, onward, second)
        return Ascent(batch, new_values, ahead, reach, remaining, calm_cycles, steps + _CYCLE)


def successive_halving(
    objective: Objective, starts: MixtureBatch, schedule: Sequence[Round]
) -> MixtureBatch:
    """In each round, step them all, then keep the best, best first."""
    batch = objective.step(starts, in_family=False)[0]
    for round_ in schedule:
        for _ in range(round_.steps):
            batch, values = objective.step(batch)
        order = np.lexsort((-values.round(6), objective.degenerate(batch)))
        is_new = np.abs(values[order[1:]] - values[order[:-1]]) >= _SAME_VALUE
        batch = batch.pick(np.concatenate([order[:1], order[1:][is_new]])[: round_.survivors])
    return batch


def run_roughly(
    objective: Objective, batch: MixtureBatch, run: Run, to_beat: float = -np.inf
) -> Optimum:
    """Far enough to rank models by. A subsample's row stands for several, and so does its noise."""
    tolerance = run.tolerance * objective.data.total / objective.data.n_rows
    return squarem(objective, batch, tolerance, run.most_steps, to_beat)


def squarem(
    objective: Objective,
    batch: MixtureBatch,
    tolerance: float,
    most_steps: int,
    to_beat: float = -np.inf,
    calm_cycles: int = BUDGET.search.calm_cycles,
    sound_only: bool = False,
) -> Optimum:
    """The best model, once less than `tolerance` remains to gain or `to_beat` is out of reach.

    With `sound_only`, it is given up once it is degenerate.
    """
    ascent = Ascent.begin(objective, batch)
    while ascent.has_room(most_steps) and not ascent.converged(calm_cycles).all():
        ascent = ascent.cycle(objective, tolerance)
        hope = BUDGET.search.hope * ascent.remaining
        if (ascent.values + hope).max() < to_beat:
            break
        if (sound_only or len(hope) > 1) and ascent.steps % BUDGET.search.steps_between_culls == 0:
            if (degenerate := objective.degenerate(ascent.batch)).all() and sound_only:
                break
            standing = ascent.values - _DEGENERATE * degenerate
            ascent = ascent.pick((standing + hope > standing.max()) | (standing == standing.max()))
    degenerate = objective.degenerate(ascent.batch)
    best = int(np.lexsort((-ascent.values, degenerate))[0])
    value, converged = float(ascent.values[best]), bool(ascent.converged()[best])
    return Optimum(
        ascent.batch.pick([best]), value, bool(degenerate[best]), ascent.steps, converged
    )


def remaining_gain(values: Sequence[float]) -> float:
    """Aitken's estimate: gains that shrink by a steady ratio sum to a geometric series."""
    if len(values) < 3:
        return np.inf
    earlier, later = values[-2] - values[-3], values[-1] - values[-2]
    if later <= 1e-14 * abs(values[-1]):
        return 0.0
    return later / (1 - later / earlier) if later < earlier else np.inf


def _extrapolate(
    start: MixtureBatch, first: MixtureBatch, second: MixtureBatch, reach: Floats
) -> tuple[MixtureBatch, Floats, Floats]:
    """Extrapolated models, or `second` where invalid; the steps that they go, and that remain."""
    # Lengths are measured in each component's own widths, so that narrow ones count too.
    widths = np.sqrt(diagonals(first.covariances))
    roots = np.sqrt(first.weights)[..., None]
    scaled = roots / widths
    metric = MixtureBatch(1 / roots, scaled, outer(scaled, np.sqrt(0.5) / widths)).flattened()
    origin, middle, end = start.flattened(), first.flattened(), second.flattened()
    velocity = middle - origin
    turn = end - middle - velocity
    speed, bend = (np.vecdot(part, part) for part in (velocity * metric, turn * metric))
    horizons = np.maximum(np.sqrt(speed / (bend + speed / _FARTHEST**2 + 1e-100)), 1)
    lengths = np.minimum(horizons, reach)
    margin = 1 - _DEFINITE * np.eye(widths.shape[-1])
    for _ in range(3):
        scale = lengths[:, None]
        extrapolated = start.unflattened(origin + scale * (2 * velocity + scale * turn))
        valid = positive_definite(extrapolated.covariances * margin) & (extrapolated.weights > 0)
        if valid.all():
            return extrapolated, lengths, horizons
        lengths = np.where(valid.all(axis=1), lengths, np.sqrt(lengths))
    return choose(np.asarray(valid.all(axis=1)), extrapolated, second), lengths, horizons
