"""Running many mixtures uphill together: a race to find the promising, a polish to converge."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol, Self

import numpy as np

from gmm_core.arrays import Floats, Mask
from gmm_core.kernel.batch import Batch, choose
from gmm_core.linalg import diagonals, from_diagonals, positive_definite
from gmm_core.preparation.training import Sample

_UNSOUND = 1e15  # a handicap that puts a degenerate model behind every sound one


class Objective(Protocol):
    """The log-likelihood with its EM step, or the variational bound with its own."""

    @property
    def sample(self) -> Sample: ...

    def step(self, batch: Batch, in_family: bool = True) -> tuple[Batch, Floats]: ...

    def sound(self, batch: Batch) -> Mask: ...

    def on(self, sample: Sample) -> Self: ...


class Summit(NamedTuple):
    batch: Batch  # of one model
    height: float
    sound: bool
    steps: int
    converged: bool

    def beats(self, other: "Summit", margin: float = 0.0) -> bool:
        return (self.sound, self.height) > (other.sound, other.height + margin)


def race(objective: Objective, starts: Batch, heats: Sequence[tuple[int, int]]) -> Batch:
    """For each (steps, survivors): step them all, then keep the best, best first."""
    batch = objective.step(starts, in_family=False)[0]
    for steps, survivors in heats:
        for _ in range(steps):
            batch, heights = objective.step(batch)
        order = np.lexsort((-heights.round(6), ~objective.sound(batch)))
        # Models at the same height are the same model, and one of them is enough.
        repeats = np.r_[False, np.abs(np.diff(heights[order])) < 1e-3]
        batch = batch.pick(order[~repeats][:survivors])
    return batch


def polish(objective: Objective, batch: Batch, tolerance: float, most_steps: int) -> Summit:
    """Climb until less than `tolerance` remains to gain, and give the best model.

    Each cycle leaps along the path of two steps (SQUAREM; Varadhan and Roland 2008), and keeps
    the leap only if it went uphill. The models must already belong to the family.
    """
    first, heights = objective.step(batch)
    reach = np.full(batch.n_models, 4.0)
    calm_cycles = np.zeros(batch.n_models, dtype=int)
    steps = 1
    while steps + 3 <= most_steps and (calm_cycles < 2).any():
        second, first_heights = objective.step(first)
        steps += 1
        if (first_heights - heights).max() < 1e-5 * tolerance:
            batch, heights, calm_cycles = first, first_heights, calm_cycles + 2
            break
        leap, lengths = _leap(batch, first, second, reach)
        landed = objective.step(leap, in_family=False)[0]
        onward, landed_heights = objective.step(landed)
        steps += 2
        uphill = landed_heights >= first_heights
        reach = np.where(uphill, np.maximum(reach, 4 * lengths), np.maximum(lengths / 4, 1.5))
        new_heights = np.where(uphill, landed_heights, first_heights)
        # Aitken: steps that shrink at the rate 1 − 1/length have `length` steps' gain to come.
        remaining = np.maximum((first_heights - heights) * lengths, new_heights - heights)
        calm_cycles = np.where(remaining < tolerance, calm_cycles + 1, 0)
        batch, first = choose(uphill, landed, first), choose(uphill, onward, second)
        heights = new_heights
        if batch.n_models > 1 and steps % 4 == 0:
            standing = heights - _UNSOUND * ~objective.sound(batch)
            live = (standing + 30 * remaining > standing.max()) | (standing == standing.max())
            batch, first = batch.pick(live), first.pick(live)
            heights, reach, calm_cycles = heights[live], reach[live], calm_cycles[live]
    sound = objective.sound(batch)
    best = int(np.lexsort((-heights, ~sound))[0])
    converged = bool(calm_cycles[best] >= 2)
    return Summit(batch.pick([best]), float(heights[best]), bool(sound[best]), steps, converged)


def walk(objective: Objective, start: Batch, tolerance: float, most_steps: int) -> Summit:
    """Plain steps for one model. The height is that of the model before the last step."""
    batch, heights = start, [-np.inf]
    converged = False
    while len(heights) <= most_steps and not converged:
        batch, height = objective.step(batch, in_family=batch is not start)
        heights.append(float(height[0]))
        converged = remaining_gain(heights[2:]) < tolerance
    return Summit(batch, heights[-1], bool(objective.sound(batch)[0]), len(heights) - 1, converged)


def remaining_gain(heights: Sequence[float]) -> float:
    """Aitken's estimate: gains that shrink by a steady ratio sum to a geometric series."""
    if len(heights) < 3:
        return np.inf
    earlier, later = heights[-2] - heights[-3], heights[-1] - heights[-2]
    if later <= 1e-14 * abs(heights[-1]):
        return 0.0
    return later / (1 - later / earlier) if later < earlier else np.inf


def _leap(start: Batch, first: Batch, second: Batch, reach: Floats) -> tuple[Batch, Floats]:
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
        leap = Batch(
            *(
                a + s * (2 * v + s * t)
                for a, v, t, s in zip(start, velocity, turn, scales, strict=True)
            )
        )
        margin = from_diagonals(5e-12 * np.abs(diagonals(leap.covariances)))
        valid = ((leap.weights > 0) & positive_definite(leap.covariances - margin)).all(axis=1)
        if valid.all():
            break
        lengths = np.where(valid, lengths, np.sqrt(lengths))
    return choose(np.asarray(valid), leap, second), lengths
