"""The textbook's comparison: scikit-learn's two mixtures with every setting at its default."""

import warnings
from dataclasses import dataclass

from sklearn import mixture
from sklearn.exceptions import ConvergenceWarning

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


@serial_blas()
def textbook_fit(
    rows: Floats, components: int, bayesian: bool, seed: int, concentration: float | None = None
) -> TextbookFit:
    """`rows` must be complete, and are fitted in their raw units."""
    model = mixture.GaussianMixture(components, random_state=seed)
    if bayesian:
        model = mixture.BayesianGaussianMixture(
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
