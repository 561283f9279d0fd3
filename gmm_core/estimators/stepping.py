"""Plain steps from one start, with the record of them that `lower_bounds_` and `verbose` give."""

from collections.abc import Sequence
from dataclasses import dataclass
from time import perf_counter

import numpy as np

from gmm_core.fitting.optimisation import Objective, Optimum, remaining_gain
from gmm_core.kernel.batch import MixtureBatch
from gmm_core.kernel.threads import serial_blas


@dataclass
class Log:
    """Prints nothing at level 0, progress at 1, and values and times too at 2."""

    level: int
    interval: int

    def __post_init__(self) -> None:
        self._began = perf_counter()
        self._passes = 0

    def say(self, text: str, value: float | None = None) -> None:
        if self.level > 1:
            text += "" if value is None else f", objective {value:.5f}"
            text += f", {perf_counter() - self._began:.3f} s"
        if self.level:
            print(text)

    def count_pass(self, share: float | None) -> None:
        self._passes += 1
        if self._passes % self.interval == 0:
            self.say(f"  Pass {self._passes} over the rows")


@serial_blas()
def take_steps(
    objective: Objective,
    start: MixtureBatch,
    tolerance: float,
    most_steps: int,
    earlier: Sequence[float],
    log: Log,
) -> tuple[Optimum, list[float]]:
    """Where the steps end, and the objective before each of them, in the data's units.

    `earlier` holds the values that led to `start`, so that one step at a time can converge too.
    """
    batch, converged = start, False
    values: list[float] = []
    while len(values) < most_steps and not converged:
        batch, value = objective.step(batch, in_family=batch is not start)
        values.append(float(value[0]) - objective.data.log_jacobian)
        converged = _remaining_change([*earlier, *values[-3:]][-3:]) < tolerance
        if len(values) % log.interval == 0:
            log.say(f"  Iteration {len(values)}", values[-1])
    last = values[-1] + objective.data.log_jacobian if values else -np.inf
    degenerate = bool(objective.degenerate(batch)[0])
    return Optimum(batch, last, degenerate, len(values), converged), values


def _remaining_change(values: list[float]) -> float:
    """With `reg_covar` the objective can settle from above, so a fall counts as a rise would."""
    travelled = np.abs(np.diff(values, prepend=values[0])).cumsum()
    return remaining_gain(list(values[0] + travelled))
