"""`select_model`: the table of candidates, with its best as a fitted estimator."""

from collections.abc import Iterable
from dataclasses import dataclass

import pandas as pd
from numpy.typing import ArrayLike

from gmm_core.estimators.gaussian import GaussianMixture
from gmm_core.families import family_named
from gmm_core.preparation.checks import check_numeric
from gmm_core.preparation.training import TrainingData, prepare
from gmm_core.selection.candidates import CandidateTable, Watcher, rank_models


@dataclass(frozen=True, eq=False)
class Selection:
    best: GaussianMixture  # fitted; it takes rows in their own units
    table: pd.DataFrame  # every candidate, best first
    ranking: CandidateTable
    _sample: TrainingData
    _rows: ArrayLike

    def model(self, n_components: int, covariance_type: str) -> GaussianMixture:
        """Any other candidate as a fitted estimator."""
        fit = self.ranking.fit(self._sample, n_components, family_named(covariance_type))
        settings = self.best.get_params()
        del settings["n_components"], settings["covariance_type"]
        return GaussianMixture.from_fit(fit, self._sample, self._rows, **settings)


def select_model(
    rows: ArrayLike,
    criterion: str = "bic",
    *,
    n_components: Iterable[int] | None = None,
    families: Iterable[str] | None = None,
    sample_weight: ArrayLike | None = None,
    set_aside_outliers: bool = True,
    random_state: int | None = 0,
    watcher: Watcher | None = None,
) -> Selection:
    """The best mixture by "bic" (the best density), "icl" (distinct groups) or "aic".

    `watcher` is called with the candidates so far, each time one is fitted.
    """
    check_numeric(rows)
    data = prepare(rows, sample_weight, set_aside=set_aside_outliers)
    ranking = rank_models(
        data,
        criterion,
        counts=n_components,
        families=families,
        seed=random_state,
        watcher=watcher,
    )
    leader = ranking.best(criterion)
    best = GaussianMixture.from_fit(
        ranking.fit(data, leader.n_components, leader.family),
        data,
        rows,
        standardize=True,
        set_aside_outliers=set_aside_outliers,
        random_state=random_state,
    )
    return Selection(best, ranking.table(criterion), ranking, data, rows)
