"""Information criteria. Lower is better, as in scikit-learn; mclust's sign is the opposite."""

from typing import NamedTuple

import numpy as np

from gmm_core.arrays import Floats
from gmm_core.kernel.scoring import Scores

CRITERIA = ("bic", "icl", "aic")


class Criteria(NamedTuple):
    log_likelihood: float
    n_parameters: int
    bic: float
    icl: float
    aic: float


def criteria_from_scores(scores: Scores, weights: Floats, n_parameters: int) -> Criteria:
    log_likelihood = float(weights @ scores.log_density)
    doubt = -float(weights @ np.log(scores.confidence))
    bic = n_parameters * float(np.log(weights.sum())) - 2 * log_likelihood
    aic = 2 * n_parameters - 2 * log_likelihood
    return Criteria(log_likelihood, n_parameters, bic, bic + 2 * doubt, aic)
