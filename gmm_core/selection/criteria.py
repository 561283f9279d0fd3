"""Information criteria. Lower is better, as in scikit-learn; mclust's sign is the opposite."""

import math
from typing import NamedTuple

import numpy as np

from gmm_core.arrays import Floats
from gmm_core.errors import DataError
from gmm_core.kernel.scoring import Scores

CRITERIA = ("bic", "icl", "aic")


class Criteria(NamedTuple):
    log_likelihood: float
    n_parameters: int
    bic: float
    icl: float
    aic: float

    @classmethod
    def of(cls, log_likelihood: float, doubt: float, n_parameters: int, rows: float) -> "Criteria":
        """`doubt` is −Σ log of each row's largest responsibility."""
        bic = n_parameters * math.log(rows) - 2 * log_likelihood
        aic = 2 * n_parameters - 2 * log_likelihood
        return cls(log_likelihood, n_parameters, bic, bic + 2 * doubt, aic)

    def moved(self, start: "Criteria", end: "Criteria") -> "Criteria":
        """By as much as another model's have from one set of rows to another."""
        log_likelihood, _, bic, icl, aic = (np.array(self) + end - start).tolist()
        return Criteria(log_likelihood, self.n_parameters, bic, icl, aic)


def criteria_from_scores(scores: Scores, weights: Floats, n_parameters: int) -> Criteria:
    doubt = -float(weights @ np.log(scores.confidence))
    return Criteria.of(float(weights @ scores.log_density), doubt, n_parameters, weights.sum())


def check_criterion(criterion: str) -> None:
    if criterion not in CRITERIA:
        raise DataError(f"The criterion must be one of {', '.join(CRITERIA)}, not {criterion!r}.")
