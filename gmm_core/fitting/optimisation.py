"""Running many mixtures uphill together: a race to find the promising, a polish to converge."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol, Self

import numpy as np

from gmm_core.arrays import Floats, Mask
from gmm_core.kernel.batch import MixtureBatch, choose
from gmm_core.linalg import diagonals, from_diagonals, positive_definite
from gmm_core.preparation.training import TrainingData

_DEGENERATE = 1e15  # a handicap that puts a degenerate model behind every other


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
    objective: Objective, starts: MixtureBatch, schedule: Sequence[tuple[int, int]]
) -> MixtureBatch:
    """For each (steps, survivors): step them all, then keep the best, best first."""
    batch = objective.step(starts, in_family=False)[0]
    for steps, survivors in schedule:
        for _ in range(steps):
            batch, values = objective.step(batch)
        order = np.lexsort((-values.round(6), objective.degenerate(batch)))
        # Models at the same height are the same model, and one of them is enough.
        repeats = np.r_[False, np.abs(np.diff(values[order])) < 1e-3]
        batch = batch.pick(order[~repeats][:survivors])
    return batch


def squarem(
    objective: Objective, batch: MixtureBatch, tolerance: float, most_steps: int
) -> Optimum:
    """Climb until less than `tolerance` remains to gain, and give the best model.

    Each cycle leaps along the path of two steps (SQUAREM; Varadhan and Roland 2008), and keeps
    the leap only if it went uphill. The models must already belong to the family.
    """
    first, values = objective.step(batch)
    reach = np.full(batch.n_models, 4.0)
    calm_cycles = np.zeros(batch.n_models, dtype=int)
    steps = 1
    while steps + 3 <= most_steps and (calm_cycles < 2).any():
        second, first_values = objective.step(first)
        steps += 1
        if (first_values - values).max() < 1e-5 * tolerance:
            batch, values, calm_cycles = first, first_values, calm_cycles + 2
            break
        extrapolated, lengths = _extrapolate(batch, first, second, reach)
        landed = objective.step(extrapolated, in_family=False)[0]
        onward, landed_values = objective.step(landed)
        steps += 2
        uphill = landed_values >= first_values
        reach = np.where(uphill, np.maximum(reach, 4 * lengths), np.maximum(lengths / 4, 1.5))
        new_values = np.where(uphill, landed_values, first_values)
        # Aitken: steps that shrink at the rate 1 − 1/length have `length` steps' gain to come.
        remaining = np.maximum((first_values - values) * lengths, new_values - values)
        calm_cycles = np.where(remaining < tolerance, calm_cycles + 1, 0)
        batch, first = choose(uphill, landed, first), choose(uphill, onward, second)
        values = new_values
        if batch.n_models > 1 and steps % 4 == 0:
            standing = values - _DEGENERATE * objective.degenerate(batch)
            live = (standing + 30 * remaining > standing.max()) | (standing == standing.max())
            batch, first = batch.pick(live), first.pick(live)
            values, reach, calm_cycles = values[live], reach[live], calm_cycles[live]
    degenerate = objective.degenerate(batch)
    best = int(np.lexsort((-values, degenerate))[0])
    converged = bool(calm_cycles[best] >= 2)
    return Optimum(
        batch.pick([best]), float(values[best]), bool(degenerate[best]), steps, converged
    )


def plain_steps(
    objective: Objective, start: MixtureBatch, tolerance: float, most_steps: int
) -> Optimum:
    """Plain steps for one model. The height is that of the model before the last step."""
    batch, values = start, [-np.inf]
    converged = False
    while len(values) <= most_steps and not converged:
        batch, value = objective.step(batch, in_family=batch is not start)
        values.append(float(value[0]))
        converged = remaining_gain(values[2:]) < tolerance
    return Optimum(
        batch, values[-1], bool(objective.degenerate(batch)[0]), len(values) - 1, converged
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
    """Extrapolated models, and the lengths of the leaps in steps; `second` where one is invalid."""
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
        margin = from_diagonals(5e-12 * np.abs(diagonals(extrapolated.covariances)))
        valid = (
            (extrapolated.weights > 0) & positive_definite(extrapolated.covariances - margin)
        ).all(axis=1)
        if valid.all():
            break
        lengths = np.where(valid, lengths, np.sqrt(lengths))
    return choose(np.asarray(valid), extrapolated, second), lengths
