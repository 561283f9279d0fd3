"""The table that a latent profile paper prints: a row for each number of components."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pandas as pd
from scipy.special import entr

from gmm_core.analysis.ratio_test import ratio_test
from gmm_core.arrays import Floats
from gmm_core.kernel.accumulation import exponentiate, visit
from gmm_core.kernel.batch import gaussian_terms
from gmm_core.kernel.blocks import Block
from gmm_core.limits import MAX_COMPONENTS
from gmm_core.preparation.training import TrainingData
from gmm_core.selection.candidates import Candidate, CandidateTable
from gmm_core.selection.coverage import supports
from gmm_core.selection.scan import rank_models

_FEWEST_COUNTS = 6
_BEYOND = 2  # counts past the chosen one, to show that they do no better
_BEYOND_CHANCE = 3  # times the most that any simulated table gained; a longer search adds far less


def profile_candidates(
    data: TrainingData, known: CandidateTable, chosen: Candidate, seed: int
) -> list[Candidate]:
    """In the chosen family. Each gets the full search, which a scan gives only to contenders."""
    family, most = chosen.family, max(chosen.n_components + _BEYOND, _FEWEST_COUNTS)
    return [
        chosen
        if count == chosen.n_components
        else rank_models(data, counts=[count], families=[family], seed=seed, known=known).best(
            "bic", [count], [family]
        )
        for count in range(1, min(most, data.count_distinct(most), MAX_COMPONENTS) + 1)
        if count <= chosen.n_components or supports(data, count, family)
    ]


def profile_table(candidates: Sequence[Candidate], data: TrainingData) -> pd.DataFrame:
    """With a column that marks the degenerate fits, if there are any."""
    table = pd.DataFrame(_row(candidate, data) for candidate in candidates)
    if any(flags := [candidate.degenerate for candidate in candidates]):
        table.insert(1, "degenerate", flags)
    return table


def ratio_p_values(candidates: Sequence[Candidate], data: TrainingData) -> list[float]:
    """Of each against the one before it."""
    p_values = [np.nan]
    for smaller, larger in pairwise(candidates):
        test = ratio_test(data, smaller.mixture, larger.family)
        gain = 2 * (larger.criteria.log_likelihood - smaller.criteria.log_likelihood)
        gain *= test.rows / data.total
        # The test's search is short, and can miss an optimum that no search finds by chance.
        if not larger.degenerate and gain > max(
            _BEYOND_CHANCE * test.simulated.max(), test.statistic
        ):
            test = replace(test, statistic=gain)
        p_values.append(test.p_value)
    return p_values


def _row(candidate: Candidate, data: TrainingData) -> dict[str, float]:
    """Entropy is scaled so that 1 is a sure classification. Classes are by likeliest component."""
    count, criteria = candidate.n_components, candidate.criteria
    parts: list[Floats] = []

    def receive(block: Block, log_terms: Floats) -> None:
        shares = log_terms / exponentiate(log_terms)[1]
        weights = np.ones(len(block)) if block.weights is None else block.weights
        classes = shares.argmax(axis=0)
        sums = (weights, weights * shares.max(axis=0), weights * entr(shares).sum(axis=0))
        parts.append(np.array([np.bincount(classes, part, count) for part in sums]))

    visit(data.blocks, gaussian_terms(data.to_batch(candidate.mixture)), receive)
    sizes, sureness, doubt = np.sum(parts, axis=0)
    posteriors = sureness[sizes > 0] / sizes[sizes > 0]
    adjusted = criteria.n_parameters * math.log((data.total + 2) / 24) - 2 * criteria.log_likelihood
    return {
        "K": count,
        "log-likelihood": criteria.log_likelihood,
        "parameters": criteria.n_parameters,
        "AIC": criteria.aic,
        "BIC": criteria.bic,
        "sample-adjusted BIC": adjusted,
        "ICL": criteria.icl,
        "entropy": 1 - doubt.sum() / (data.total * math.log(count)) if count > 1 else np.nan,
        "smallest class": sizes.min() / data.total,
        "lowest mean posterior": posteriors.min(),
        "highest mean posterior": posteriors.max(),
    }
