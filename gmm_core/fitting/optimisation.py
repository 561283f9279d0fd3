"""Optimising many mixtures together: successive halving finds the promising, SQUAREM converges."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol, Self

import numpy as np

from gmm_core.arrays import Floats, Mask
from gmm_core.fitting.budget import BUDGET, Round, Run
from gmm_core.kernel.batch import MixtureBatch, choose
from gmm_core.linalg import diagonals, from_diagonals, positive_definite
from gmm_core.preparation.training import TrainingData

_DEGENERATE = 1e15  # a handicap that puts a degenerate model behind every other
_SAME_VALUE = 1e-3  # two models this close in the objective are one model
_AT_REST = 1e-5  # of the tolerance: steps that gain less leave nothing to extrapolate
_CALM_CYCLES = 2  # Aitken's estimate is rough, so it must be small twice running
_CYCLE = 3  # steps
_FIRST_REACH, _LEAST_REACH = 4.0, 1.5  # in steps; the reach grows or shrinks by the first of these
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


def successive_halving(
    objective: Objective, starts: MixtureBatch, schedule: Sequence[Round]
) -> MixtureBatch:
    """In each round, step them all, then keep the best, best first."""
    batch = objective.step(starts, in_family=False)[0]
    for round_ in schedule:
        for _ in range(round_.steps):
            batch, values = objective.step(batch)
        order = np.lexsort((-values.round(6), objective.degenerate(batch)))
        repeats = np.r_[False, np.abs(np.diff(values[order])) < _SAME_VALUE]
        batch = batch.pick(order[~repeats][: round_.survivors])
    return batch


def run_roughly(objective: Objective, batch: MixtureBatch, run: Run) -> Optimum:
    """Far enough to rank models by. A subsample's row stands for several, and so does its noise."""
    tolerance = run.tolerance * objective.data.total / objective.data.n_rows
    return squarem(objective, batch, tolerance, run.most_steps)


def squarem(
    objective: Objective,
    batch: MixtureBatch,
    tolerance: float,
    most_steps: int,
    to_beat: float = -np.inf,
) -> Optimum:
    """The best model, once less than `tolerance` remains to gain or `to_beat` is out of reach.

    Each cycle extrapolates the path of two steps (Varadhan and Roland 2008), and keeps the result
    only if it is higher. The models must already belong to the family.
    """
    first, values = objective.step(batch)
    reach = np.full(batch.n_models, _FIRST_REACH)
    calm_cycles = np.zeros(batch.n_models, dtype=int)
    steps = 1
    while steps + _CYCLE <= most_steps and (calm_cycles < _CALM_CYCLES).any():
        second, first_values = objective.step(first)
        steps += 1
        if (first_values - values).max() < _AT_REST * tolerance:
            batch, values, calm_cycles = first, first_values, calm_cycles + _CALM_CYCLES
            break
        extrapolated, lengths = _extrapolate(batch, first, second, reach)
        landed = objective.step(extrapolated, in_family=False)[0]
        onward, landed_values = objective.step(landed)
        steps += 2
        uphill = landed_values >= first_values
        reach = np.where(
            uphill,
            np.maximum(reach, _FIRST_REACH * lengths),
            np.maximum(lengths / _FIRST_REACH, _LEAST_REACH),
        )
        new_values = np.where(uphill, landed_values, first_values)
        # Aitken: steps that shrink at the rate 1 − 1/length have `length` steps' gain to come.
        remaining = np.maximum((first_values - values) * lengths, new_values - values)
        calm_cycles = np.where(remaining < tolerance, calm_cycles + 1, 0)
        batch, first = choose(uphill, landed, first), choose(uphill, onward, second)
        values = new_values
        hope = BUDGET.search.hope * remaining
        if (values + hope).max() < to_beat:
            break
        if batch.n_models > 1 and steps % BUDGET.search.steps_between_culls == 0:
            standing = values - _DEGENERATE * objective.degenerate(batch)
            live = (standing + hope > standing.max()) | (standing == standing.max())
            batch, first = batch.pick(live), first.pick(live)
            values, reach, calm_cycles = values[live], reach[live], calm_cycles[live]
    degenerate = objective.degenerate(batch)
    best = int(np.lexsort((-values, degenerate))[0])
    converged = bool(calm_cycles[best] >= _CALM_CYCLES)
    return Optimum(
        batch.pick([best]), float(values[best]), bool(degenerate[best]), steps, converged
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
) -> tuple[MixtureBatch, Floats]:
    """Extrapolated models, and how many steps ahead they are; `second` where one is invalid."""
    models = start.n_models
    # Lengths are measured in each component's own widths, so that narrow ones count too.
    widths = np.sqrt(diagonals(first.covariances))
    roots = np.sqrt(first.weights)[..., None]
    metrics = (
        1 / roots[..., 0],
        roots / widths,
        (roots / widths)[..., None] / widths[..., None, :] / np.sqrt(2),
    )
    velocity = [b - a for a, b in zip(start, first, strict=True)]
    turn = [c - b - v for b, c, v in zip(first, second, velocity, strict=True)]

    def squared_norm(parts: list[Floats]) -> Floats:
        flat = np.hstack([(p * m).reshape(models, -1) for p, m in zip(parts, metrics, strict=True)])
        return np.einsum("si,si->s", flat, flat)

    lengths = np.sqrt(squared_norm(velocity) / (squared_norm(turn) + 1e-100)).clip(1, reach)
    for _ in range(3):
        scales = (lengths.reshape(-1, *[1] * axes) for axes in (1, 2, 3))
        extrapolated = MixtureBatch(
            *(
                a + s * (2 * v + s * t)
                for a, v, t, s in zip(start, velocity, turn, scales, strict=True)
            )
        )
        margin = from_diagonals(_DEFINITE * np.abs(diagonals(extrapolated.covariances)))
        valid = (
            (extrapolated.weights > 0) & positive_definite(extrapolated.covariances - margin)
        ).all(axis=1)
        if valid.all():
            break
        lengths = np.where(valid, lengths, np.sqrt(lengths))
    return choose(np.asarray(valid), extrapolated, second), lengths
