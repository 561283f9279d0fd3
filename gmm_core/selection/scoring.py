"""The criteria of a batch of fits: on all the rows, or estimated where a pass is too costly."""

from collections.abc import Sequence

import numpy as np

from gmm_core.families import Family
from gmm_core.fitting.budget import BUDGET
from gmm_core.fitting.subsampling import design_effect
from gmm_core.kernel.accumulation import accumulate
from gmm_core.kernel.batch import MixtureBatch, gaussian_terms
from gmm_core.preparation.training import TrainingData
from gmm_core.selection.candidates import Candidate
from gmm_core.selection.criteria import Criteria


def criteria_of(
    batch: MixtureBatch, families: Sequence[Family], data: TrainingData
) -> list[Criteria]:
    diagonal = all(family.diagonal for family in families)
    found = accumulate(data.tallied, gaussian_terms(batch, diagonal))
    values, doubts = (found.log_likelihood - data.log_jacobian).tolist(), found.doubt.tolist()
    return [
        Criteria.of(value, doubt, family.n_parameters(*batch.means.shape[1:]), data.total)
        for value, doubt, family in zip(values, doubts, families, strict=True)
    ]


def criteria_or_estimates(
    batch: MixtureBatch,
    families: Sequence[Family],
    data: TrainingData,
    subsample: TrainingData,
    leader: Candidate,
) -> list[tuple[Criteria, bool]]:
    """With True for an estimate. Only the best, and any near the lead, get a pass over all rows.

    The others are placed by how far they lie behind the `leader` on the subsample.
    """
    (own,) = criteria_of(data.to_batch(leader.mixture), [leader.family], subsample)
    estimates = [c.moved(own, leader.criteria) for c in criteria_of(batch, families, subsample)]
    bics, sizes = np.array([(c.bic, c.n_parameters) for c in estimates]).T
    reach = BUDGET.scan.reach * sizes * design_effect(subsample, data)
    is_near = bics < min(bics.min(), leader.criteria.bic) + reach
    exact = np.flatnonzero(is_near | (bics == bics.min()))
    scored = criteria_of(batch.pick(exact), [families[n] for n in exact.tolist()], data)
    found = dict(zip(exact.tolist(), scored, strict=True))
    return [(found.get(n, criteria), n not in found) for n, criteria in enumerate(estimates)]
