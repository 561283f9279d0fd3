"""The M-step's covariances under a constraint: in a family, and no narrower than the floor."""

from dataclasses import dataclass

import numpy as np

from gmm_core.arrays import Floats
from gmm_core.families import Family
from gmm_core.fitting.covariances import estimate_covariances
from gmm_core.kernel.batch import MixtureBatch
from gmm_core.linalg import diagonals, from_diagonals, invert, outer, positive_definite
from gmm_core.preparation.floor import (
    FLATTEST,
    Floor,
    clip_eigenvalues,
    own_floors,
    spectra_in_floors,
)
from gmm_core.preparation.training import TrainingData

_CLIPPED_EXACTLY = {"VVV", "EEE", "VVI", "EEI"}
_NUDGE = 1e-9  # of the floor: keeps a scatter matrix invertible, and changes no digit that matters


@dataclass(frozen=True)
class Constraint:
    family: Family
    floor: Floor
    units: Floats | None = None  # the columns' relative scales, if the family holds in those
    ridge: Floats | None = None  # added to each standardised column's variance: `reg_covar`

    @classmethod
    def of(cls, data: TrainingData, family: Family, standardize: bool = False) -> "Constraint":
        if standardize or not family.depends_on_units:
            return cls(family, data.floors)
        return cls(family, data.floors, data.scale / np.exp(np.log(data.scale).mean()))

    def covariances(self, observed: MixtureBatch, previous: Floats, in_family: bool) -> Floats:
        """The best allowed covariances for the `observed` weights and scatter matrices.

        `in_family` says that the `previous` covariances are allowed, and can be fallen back on.
        """
        if self.ridge is not None:
            widened = observed.covariances + from_diagonals(self.ridge)
            observed = observed._replace(covariances=widened)
        weights, means, scatters = observed
        floor = self.floor.at(means)
        if self.family.code in _CLIPPED_EXACTLY:
            if floor.ndim > 1 and self.family.code[0] == "E":
                floor = floor.max(axis=1, keepdims=True)
            estimate = estimate_covariances(self.family, weights, scatters, previous)
            return clip_eigenvalues(estimate, floor, self.family.diagonal)
        nudge = FLATTEST * diagonals(scatters) + _NUDGE * floor
        estimate = self._estimate(weights, scatters + from_diagonals(nudge), previous)
        floors = own_floors(estimate, floor)
        if self.family.diagonal:
            allowed = (diagonals(estimate) >= floors).all(axis=(1, 2))
        else:
            allowed = positive_definite(estimate - from_diagonals(floors)).all(axis=1)
        if not allowed.all():
            low = np.asarray(~allowed)
            estimate[low] = self._at_floor(observed.pick(low), previous[low], in_family)
        return estimate

    def _estimate(self, weights: Floats, scatters: Floats, previous: Floats) -> Floats:
        if self.units is None:
            return estimate_covariances(self.family, weights, scatters, previous)
        units = outer(self.units)
        return (
            estimate_covariances(self.family, weights, scatters * units, previous * units) / units
        )

    def _at_floor(self, observed: MixtureBatch, previous: Floats, in_family: bool) -> Floats:
        """Clipping would leave the family, so swell the volume instead, unless that is worse."""
        weights, means, scatters = observed
        floor = self.floor.at(means)
        round_ = self.family.code[1] == "I"
        lifted = scatters if round_ else clip_eigenvalues(scatters, floor, self.family.diagonal)
        estimate = self._estimate(weights, lifted + from_diagonals(_NUDGE * floor), previous)
        narrowest = spectra_in_floors(estimate, floor)[0][..., 0]
        if self.family.code[0] == "E":
            narrowest = narrowest.min(axis=1, keepdims=True)
        estimate = estimate / narrowest.clip(1e-12, 1)[..., None, None]
        # Only where rounding has made a covariance singular does this change anything.
        estimate = clip_eigenvalues(estimate, floor / 2, self.family.diagonal)
        if in_family:
            worse = _misfit(observed, estimate) > _misfit(observed, previous)
            estimate[worse] = previous[worse]
        return estimate


def _misfit(observed: MixtureBatch, covariances: Floats) -> Floats:
    """The part of −2 Q per row that depends on the covariances."""
    precisions, log_determinants = invert(covariances)
    traces = (precisions * observed.covariances).sum(axis=(-2, -1))
    return (observed.weights * (log_determinants + traces)).sum(axis=1)
