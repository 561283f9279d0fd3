"""The M-step's covariances under a constraint: in a family, and no narrower than the floor."""

from dataclasses import dataclass, replace

import numpy as np

from gmm_core.arrays import Floats, Ints, Mask
from gmm_core.errors import DataError
from gmm_core.families import Family
from gmm_core.fitting.covariances import ALL, Families, Some, estimate_covariances
from gmm_core.kernel.batch import MixtureBatch
from gmm_core.linalg import decompose, diagonals, from_diagonals, invert, outer, positive_definite
from gmm_core.preparation.floor import FLATTEST, Floor, clip_eigenvalues, in_floors, own_floors
from gmm_core.preparation.training import TrainingData

_CLIPPED_EXACTLY = "VVV|EEE|VVI|EEI"
_CLEAR = 1.001  # of the floor: clear of it, even beside slight covariances
_NUDGE = 1e-9  # of the floor: keeps a scatter matrix invertible, and changes no digit that matters
_MOST_DECADES = 70  # between the columns' spreads: their ratio's fourth power must fit in a float


@dataclass(frozen=True)
class Constraint:
    families: Families
    floor: Floor
    units: Floats | None = None  # the columns' relative scales, if the family holds in those
    ridge: Floats | None = None  # added to each standardised column's variance: `reg_covar`

    @classmethod
    def of(cls, data: TrainingData, family: Family, standardize: bool = False) -> "Constraint":
        if standardize or not family.depends_on_units:
            return cls(Families([family]), data.floors)
        if np.ptp(np.log10(data.scale)) > _MOST_DECADES:
            raise DataError(
                f"The family {family.code} needs the columns in comparable units, but their "
                f"spreads differ by a factor of over 1e{_MOST_DECADES}. Rescale or standardise "
                "them, or choose another family."
            )
        return cls(Families([family]), data.floors, data.scale / np.exp(np.log(data.scale).mean()))

    @property
    def family(self) -> Family:
        """Of a constraint that is the same for every model."""
        (family,) = self.families.each
        return family

    @property
    def view(self) -> Floats | None:
        """The map under which distances are in the columns' own units, if those count."""
        return None if self.units is None else np.diag(self.units / self.units.max())

    @property
    def diagonal(self) -> bool:
        return self.families.like("..I") is ALL

    def pick(self, models: Some | Ints | Mask) -> "Constraint":
        families = self.families.pick(models)
        return self if families is self.families else replace(self, families=families)

    def covariances(self, observed: MixtureBatch, previous: Floats, in_family: bool) -> Floats:
        """The best allowed covariances for the `observed` weights and scatter matrices.

        `in_family` says that the `previous` covariances are allowed, and can be fallen back on.
        """
        if self.ridge is not None:
            widened = observed.covariances + from_diagonals(self.ridge)
            observed = observed._replace(covariances=widened)
        weights, means, scatters = observed
        floor = self.floor.at(means)
        if floor.ndim > 1 and (some := self.families.like("EE[EI]")):
            floor[some] = floor[some].max(axis=1, keepdims=True)
        if self.families.like(_CLIPPED_EXACTLY) is ALL:
            return clip_eigenvalues(
                self._estimate(weights, scatters, previous), floor, self.diagonal
            )
        nudge = FLATTEST * diagonals(scatters) + _NUDGE * floor
        estimate = self._estimate(weights, scatters + from_diagonals(nudge), previous)
        allowed = positive_definite(estimate - from_diagonals(own_floors(estimate, floor)))
        if allowed.all():
            return estimate
        low, floor = np.asarray(~allowed.all(axis=1)), np.broadcast_to(floor, means.shape)
        if some := self.families.like(_CLIPPED_EXACTLY):
            estimate[some], low[some] = clip_eigenvalues(estimate[some], floor[some]), False
        if low.any():
            estimate[low] = self.pick(low)._at_floor(
                observed.pick(low), previous[low], floor[low], in_family
            )
        return estimate

    def _estimate(self, weights: Floats, scatters: Floats, previous: Floats) -> Floats:
        if self.units is None:
            return estimate_covariances(self.families, weights, scatters, previous)
        units = outer(self.units)
        return (
            estimate_covariances(self.families, weights, scatters * units, previous * units) / units
        )

    def _at_floor(
        self, observed: MixtureBatch, previous: Floats, floor: Floats, in_family: bool
    ) -> Floats:
        """Clipping would leave the family, so swell the volume instead, unless that is worse."""
        weights, _, scatters = observed
        # Most often a column alone is too narrow, and lifting that needs no eigenvectors.
        lifted = scatters + from_diagonals(np.maximum(_CLEAR * floor - diagonals(scatters), 0))
        if some := self.families.like("..[EV]"):
            lifted[some] = clip_eigenvalues(lifted[some], floor[some])
        if some := self.families.like(".II"):
            lifted[some] = scatters[some] + from_diagonals(_NUDGE * floor[some])
        estimate = self._estimate(weights, lifted, previous)
        narrowest = np.ones(weights.shape)
        low = ~positive_definite(estimate - from_diagonals(own_floors(estimate, floor)))
        if low.any():
            scaled = in_floors(estimate[low], estimate[low], floor[low])
            spectra = diagonals(scaled) if self.diagonal else decompose(scaled)[0]
            narrowest[low] = spectra.min(axis=-1).clip(1e-12, 1)
            if some := self.families.like("E.."):
                narrowest[some] = narrowest[some].min(axis=1, keepdims=True)
            # Only where rounding has made a covariance singular does clipping change anything.
            estimate /= narrowest[..., None, None]
            estimate = clip_eigenvalues(estimate, floor / 2, self.diagonal)
        if in_family:
            worse = _misfit(observed, estimate) > _misfit(observed, previous)
            estimate[worse] = previous[worse]
        return estimate


def is_on_floor(batch: MixtureBatch, floor: Floor) -> bool:
    least = from_diagonals(_CLEAR**2 * floor.at(batch.means))
    return not positive_definite(batch.covariances - least).all()


def _misfit(observed: MixtureBatch, covariances: Floats) -> Floats:
    """The part of −2 Q per row that depends on the covariances."""
    precisions, log_determinants = invert(covariances)
    traces = (precisions * observed.covariances).sum(axis=(-2, -1))
    return (observed.weights * (log_determinants + traces)).sum(axis=1)
