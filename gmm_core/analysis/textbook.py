"""The textbook's comparison: scikit-learn's two mixtures with every setting at its default."""

import warnings
from dataclasses import dataclass
from typing import Any

from sklearn import mixture
from sklearn.exceptions import ConvergenceWarning

from gmm_core import progress
from gmm_core.arrays import Floats, Ints
from gmm_core.errors import DataError
from gmm_core.kernel.threads import serial_blas
from gmm_core.mixture import Mixture

TEXTBOOK_SEED = 42
MOST_ROWS = 5_000


@dataclass(frozen=True, eq=False)
class TextbookFit:
    mixture: Mixture
    components: Ints  # of each row, as scikit-learn assigns it


class _Reporting:
    """scikit-learn has no hook for each step, and without one a long fit could not be stopped."""

    def _m_step(self, *args: Any, **kwargs: Any) -> None:
        progress.report()
        super()._m_step(*args, **kwargs)  # type: ignore[misc]


class _Likelihood(_Reporting, mixture.GaussianMixture):
    pass


class _Bayesian(_Reporting, mixture.BayesianGaussianMixture):
    pass


@serial_blas()
def textbook_fit(
    rows: Floats, components: int, bayesian: bool, seed: int, concentration: float | None = None
) -> TextbookFit:
    """`rows` must be complete, and are fitted in their raw units."""
    model: mixture.GaussianMixture = _Likelihood(components, random_state=seed)
    if bayesian:
        model = _Bayesian(
            n_components=components, weight_concentration_prior=concentration, random_state=seed
        )
    try:
        # Stopping early is one of the defaults on show.
        with warnings.catch_warnings(category=ConvergenceWarning, action="ignore"):
            model.fit(rows)
    except ValueError as error:
        raise DataError(f"scikit-learn could not fit these rows: {error}") from error
    weights = model.weights_ / model.weights_.sum()
    return TextbookFit(Mixture(weights, model.means_, model.covariances_), model.predict(rows))
