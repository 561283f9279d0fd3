"""Held-out log density: the one score on which any two kinds of density can be compared."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from gmm_core import progress
from gmm_core.arrays import Floats

# Takes training rows, their weights and test rows; gives each test row's log density.
Contender = Callable[[Floats, Floats | None, Floats], Floats]


@dataclass(frozen=True, eq=False)
class HeldOut:
    log_densities: dict[str, Floats]  # of each row, under the model fitted without its fold
    weights: Floats

    def mean(self, name: str) -> tuple[float, float]:
        """Per row, with its standard error."""
        return self._summary(self.log_densities[name])

    def lead(self, name: str, over: str) -> tuple[float, float]:
        """The same rows test both, so this error is far smaller than those of the two means."""
        return self._summary(self.log_densities[name] - self.log_densities[over])

    def _summary(self, values: Floats) -> tuple[float, float]:
        mean = np.average(values, weights=self.weights)
        variance = np.average((values - mean) ** 2, weights=self.weights)
        return float(mean), float(np.sqrt(variance / max(self.weights.sum() - 1, 1)))


def cross_validate(
    rows: Floats, weights: Floats | None, contenders: Mapping[str, Contender], folds: int = 5
) -> HeldOut:
    """Every contender is fitted afresh for each fold, and never sees the rows it is scored on."""
    rng = np.random.default_rng(0)
    if weights is not None:
        rows, weights = _dealt_out(rows, weights, folds, rng)
        fold_of = np.arange(len(rows)) % folds
        rows, fold_of, weights = rows[weights > 0], fold_of[weights > 0], weights[weights > 0]
    else:
        fold_of = rng.permutation(len(rows)) % folds
    results = {name: np.empty(len(rows)) for name in contenders}
    for fold in np.unique(fold_of):
        test = fold_of == fold
        for name, contender in contenders.items():
            training_weights = None if weights is None else weights[~test]
            results[name][test] = contender(rows[~test], training_weights, rows[test])
        progress.report((fold + 1) / folds)
    return HeldOut(results, np.ones(len(rows)) if weights is None else weights)


def _dealt_out(
    rows: Floats, weights: Floats, folds: int, rng: np.random.Generator
) -> tuple[Floats, Floats]:
    """A row that counts many is dealt among the folds, as its copies would be."""
    copies = np.maximum(weights.round(), 1).astype(np.int64)
    dealt = rng.multinomial(copies, np.full(folds, 1 / folds)) * (weights / copies)[:, None]
    return rows.repeat(folds, axis=0), dealt.ravel()
