"""`select_model`: the table of candidates, with its best as a fitted estimator."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from gmm_core.estimators.gaussian import GaussianMixture
from gmm_core.families import family_named
from gmm_core.kernel.threads import serial_blas
from gmm_core.preparation.checks import check_numeric
from gmm_core.preparation.training import TrainingData, prepare
from gmm_core.preparation.weights import WeightKind
from gmm_core.selection.candidates import CandidateTable
from gmm_core.selection.scan import Watcher, rank_models


@dataclass(frozen=True, eq=False)
class Selection:
    best: GaussianMixture  # fitted; it takes rows in their own units
    table: pd.DataFrame  # every candidate, best first
    ranking: CandidateTable
    _data: TrainingData
    _rows: ArrayLike

    def model(self, n_components: int, covariance_type: str) -> GaussianMixture:
        """Any count and family as a fitted estimator, after the full search."""
        family = family_named(covariance_type)
        self._data.check_supports(n_components, family)
        table = rank_models(
            self._data,
            counts=[n_components],
            families=[family],
            seed=self.ranking.seed,
            known=self.ranking,
        )
        fit = table.best("bic", [n_components], [family]).fit
        settings = self.best.get_params()
        del settings["n_components"], settings["covariance_type"]
        return GaussianMixture.from_fit(fit, self._data, self._rows, **settings)


@serial_blas()
def select_model(
    rows: ArrayLike,
    criterion: str = "bic",
    *,
    n_components: int | Iterable[int] | None = None,
    families: str | Iterable[str] | None = None,
    sample_weight: ArrayLike | None = None,
    weight_kind: WeightKind | None = None,
    set_aside_outliers: bool = True,
    random_state: int | None = 0,
    watcher: Watcher | None = None,
) -> Selection:
    """The best mixture by "bic" (the best density), "icl" (crisp components) or "aic".

    `watcher` is called with the candidates so far, each time some are fitted.
    """
    check_numeric(rows)
    data = prepare(rows, sample_weight, weight_kind=weight_kind, set_aside=set_aside_outliers)
    ranking = rank_models(
        data,
        criterion,
        counts=[n_components] if isinstance(n_components, int | np.integer) else n_components,
        families=[families] if isinstance(families, str) else families,
        seed=random_state,
        watcher=watcher,
    )
    best = GaussianMixture.from_fit(
        ranking.best(criterion).fit,
        data,
        rows,
        standardize=True,
        set_aside_outliers=set_aside_outliers,
        random_state=random_state,
    )
    return Selection(best, ranking.table(criterion), ranking, data, rows)
