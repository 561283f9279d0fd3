"""Fitting several families in one batch. On a small table, that costs little more than one."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from gmm_core.arrays import Floats, Ints, Mask
from gmm_core.families import Family
from gmm_core.fitting.budget import BUDGET, Run, Schedule
from gmm_core.fitting.constraint import Constraint
from gmm_core.fitting.covariances import Families
from gmm_core.fitting.em import Likelihood
from gmm_core.fitting.optimisation import Ascent
from gmm_core.kernel.accumulation import accumulate
from gmm_core.kernel.batch import MixtureBatch, gaussian_terms
from gmm_core.linalg import are_diagonal
from gmm_core.preparation.training import TrainingData

ROWS_FOR_A_COMPONENT = 3  # among many rows, some two lie close enough together to please BIC


class Entries(NamedTuple):
    """Models of one count, each in a family of its own, which holds on standardised columns."""

    objective: Likelihood
    batch: MixtureBatch

    @classmethod
    def of(
        cls, data: TrainingData, starts: MixtureBatch, pairs: Sequence[tuple[int, Family]]
    ) -> "Entries":
        """Each pair takes one of the starts into a family. They share that start's E-step."""
        numbers, families = zip(*pairs, strict=True)
        constraint, chosen = Constraint(Families(families), data.floors), list(numbers)
        terms = gaussian_terms(starts, constraint.diagonal and are_diagonal(starts.covariances))
        observed = accumulate(data.tallied, terms, rough=True).as_batch().pick(chosen)
        covariances = constraint.covariances(observed, starts.covariances[chosen], in_family=False)
        return cls(
            Likelihood(data, constraint, True, ROWS_FOR_A_COMPONENT),
            observed._replace(covariances=covariances),
        )

    @property
    def families(self) -> tuple[Family, ...]:
        return self.objective.constraint.families.each

    def pick(self, models: Ints | Mask) -> "Entries":
        return Entries(self.objective.pick(models), self.batch.pick(models))

    def on(self, data: TrainingData) -> "Entries":
        return Entries(self.objective.on(data), self.batch)

    def halved(self, schedule: Schedule) -> "Entries":
        """Successive halving within each family."""
        entries = self
        for round_ in schedule:
            objective, batch = entries
            if max(Counter(entries.families).values()) <= round_.survivors:
                continue
            for _ in range(round_.steps):
                batch, values = objective.step(batch)
            kept: dict[Family, list[int]] = {family: [] for family in entries.families}
            for n in np.lexsort((-values.round(6), objective.degenerate(batch))):
                kept[entries.families[n]].append(n)
            best = [n for own in kept.values() for n in own[: round_.survivors]]
            entries = Entries(objective, batch).pick(np.array(best))
        return entries

    def climbed(self, run: Run, penalties: Floats, to_beat: float, losses: Floats) -> "Entries":
        """Each model stops once it has converged, or cannot lead when its penalty is taken off.

        `losses` are the most that the models can be short of their optima to begin with.
        """
        objective, data = self.objective, self.objective.data
        reached = MixtureBatch(*(part.copy() for part in self.batch))
        ascent, live = Ascent.begin(objective, self.batch), np.arange(reached.n_models)
        while True:
            for part, latest in zip(reached, ascent.ahead, strict=True):
                part[live] = latest
            standing = ascent.values - penalties[live]
            going = (standing + losses >= max(to_beat, standing.max())) & ~ascent.converged()
            if not going.any() or not ascent.has_room(run.most_steps):
                return Entries(self.objective, reached)
            if not going.all():
                objective, ascent, live = objective.pick(going), ascent.pick(going), live[going]
            ascent = ascent.cycle(objective, run.tolerance * data.total / data.n_rows)
            losses = BUDGET.scan.hope * ascent.remaining
