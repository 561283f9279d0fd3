"""What lies between two components: the density on the way across, and a dip in the rows."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.sparse.csgraph import minimum_spanning_tree
from scipy.special import expit

from gmm_core.arrays import Floats, Ints, Mask
from gmm_core.groups.components import Components
from gmm_core.groups.skew import gain_over_skew
from gmm_core.kernel.batch import LogJointTerms, MixtureBatch, gaussian_terms
from gmm_core.kernel.blocks import lay_out
from gmm_core.kernel.scoring import log_densities, log_responsibilities, responsibilities
from gmm_core.linalg import invert
from gmm_core.mixture import Mixture
from gmm_core.preparation.valleys import rims

_RIDGE_SHARES = expit(np.linspace(-7, 7, 29))  # spaced so as to pass between unequal widths too
_NEAREST = 8  # a border is looked for with this many of a component's neighbours
PROFILE = np.linspace(-0.5, 1.5, 41)  # 0 and 1 are the two centres
_BETWEEN = (PROFILE >= 0) & (PROFILE <= 1)
_BANDWIDTH = 0.45  # standard deviations: keeps the dip of Gaussians 3 apart, and little noise
_SIGNIFICANT = 2.0  # standard errors; the deepest place is picked, so this is nearer 5% than 2%
_DEEP = 0.8  # of the lower peak: on many rows even a ripple is significant
# One population is log-concave, or nearly. Gaussians 3 apart sag by a fifth, even at 9 rows to 1.
_SAG, _SAG_DEPTH = 0.9, 1.0  # of the slope's height; and in standard errors


class Dip(NamedTuple):
    """The rows' density along the direction that parts two sets of them best."""

    profile: Floats  # at `PROFILE`, with its peak at 1
    ratio: float  # of the lowest point to the lower of the peaks on either side
    depth: float  # in standard errors
    has_shoulder: bool  # it sags below an exponential slope from centre to centre

    @property
    def is_real(self) -> bool:
        return self.depth > _SIGNIFICANT and self.ratio < _DEEP


class Border(NamedTuple):
    first: int
    second: int
    confusion: float  # the share of the smaller one's rows that the model gives to the other
    low: float  # the least log density on the ridge between them
    elongation: float  # how many times their variance towards each other is that across
    turn: float  # the same for the rounder of the two, against the average component's shape
    distance: float  # between their means, squared, against their two covariances


@dataclass(frozen=True, eq=False)
class Landscape:
    """The fitted density, with the rows under it."""

    found: Components
    responsibilities: Floats  # (rows, components), without the background's
    peaks: Floats  # the log density at each mean
    borders: list[Border]  # the highest first

    @property
    def mixture(self) -> Mixture:
        """On the columns' scales, and in any flags for zeros after those."""
        return self.found.prior.data.to_mixture(self.found.model)

    def dip(self, first: int, second: int, owners: Ints | None = None) -> Dip:
        """Between two components or, given each component's owner, between their two groups."""
        owners = np.arange(len(self.peaks)) if owners is None else owners
        near, far = (np.flatnonzero(owners == owners[k]) for k in (first, second))
        return self._dip([first, second], near, far, between=near[:0])

    def dip_between(self, first: Ints, second: Ints) -> Dip:
        """Between two sets of components, across the highest pass from one to the other."""
        passes = (pair for border in self.borders for pair in (border[:2], border[1::-1]))
        peaks = [int(side[self.peaks[side].argmax()]) for side in (first, second)]
        pair = next(([a, b] for a, b in passes if a in first and b in second), peaks)
        # Whole groups have more rows to show a dip with, but curved ones hide it from a projection.
        sides = [(first, second), (np.array(pair[:1]), np.array(pair[1:]))]
        dips = (self._dip(pair, a, b, self._on_the_way(pair)) for a, b in sides)
        return max(dips, key=lambda dip: (dip.is_real, dip.depth))

    def radial_dip(self, inner: int, outer: int) -> Dip:
        """In the logarithm of the rows' distances from the `inner` of two components."""
        data, (_, means, covariances) = self.found.prior.data, self.found.model
        gaps = data.columns - means[0, inner, :, None]
        places = np.log((invert(covariances[0, inner])[0] @ gaps * gaps).sum(axis=0) + 1e-300)
        sides = self.responsibilities[:, [inner, outer]].T * data.row_weights + 1e-300
        start, end = sides @ places / sides.sum(axis=1)
        places = (places - start) / (end - start)
        widths = np.vecdot(sides, (places - [[0], [1]]) ** 2) / sides.sum(axis=1)
        return _profile_dip(places, sides.sum(axis=0), widths)

    def gain_over_skew(self, first: Mask, second: Mask, counted: Mask, dip: Dip) -> float:
        """Of the `counted` components, in the direction that parts two sets of them best."""
        data, (weights, means, covariances) = self.found.prior.data, self.found.model
        sides = np.array([first, second]) * weights[0]
        sides /= sides.sum(axis=1, keepdims=True)
        spreads = np.tensordot(sides, covariances[0], 1)
        direction = np.linalg.solve(spreads.sum(axis=0), (sides[1] - sides[0]) @ means[0])
        width = np.sqrt((direction @ spreads @ direction).min()) + 1e-300
        shares = self.responsibilities[:, counted].T * data.row_weights
        # Groups of other shapes can look flat from one direction, in spite of their dip.
        may_be_flat = not dip.is_real or np.count_nonzero(counted) == 2
        return gain_over_skew(direction @ data.columns / width, shares, may_be_flat)

    def _dip(self, pair: list[int], first: Ints, second: Ints, between: Ints) -> Dip:
        """Of two sets of components' rows, in the direction that parts this pair best.

        The rows of the components `between` them count too, since they fill the gap.
        """
        data, model = self.found.prior.data, self.found.model
        means, covariances = model.means[0], model.covariances[0]
        direction = np.linalg.solve(covariances[pair].sum(axis=0), np.diff(means[pair], axis=0)[0])
        places = direction @ data.columns
        sides = [
            self.responsibilities[:, side].sum(axis=1) * data.row_weights
            for side in (first, second)
        ]
        # Medians, since a piece beyond a limit can drift far from the rest of its group.
        start, end = (
            np.quantile(places, 0.5, weights=side + 1e-300, method="inverted_cdf") for side in sides
        )
        if not abs(end - start) > 0:
            return Dip(np.ones(len(PROFILE)), 1.0, 0.0, False)
        places = (places - start) / (end - start)
        widths = direction @ covariances[pair] @ direction / (end - start) ** 2
        counted = np.unique(np.r_[first, second, between])
        weights = self.responsibilities[:, counted].sum(axis=1) * data.row_weights
        return _profile_dip(places, weights, widths)

    def _on_the_way(self, pair: list[int]) -> Ints:
        """The likeliest component at each point of the ridge between two."""
        terms = gaussian_terms(self.found.model)
        means, precisions = terms.means[0, pair], terms.precisions[0, pair]
        ridge = _ridge(precisions, np.einsum("kij,kj->ki", precisions, means))
        return np.asarray(_log_terms(terms, np.arange(self.found.count), ridge).argmax(axis=0))


def survey(found: Components, intervals: Floats | None) -> Landscape:
    """The cells that have `intervals` were drawn within them."""
    prior, data, model = found.prior, found.prior.data, found.model
    terms = prior.with_background(gaussian_terms(model))
    means, covariances, precisions = model.means[0], model.covariances[0], terms.precisions[0, :-1]

    def heights(points: Floats) -> Floats:
        columns = np.ascontiguousarray(points.reshape(-1, data.n_columns).T)
        return log_densities(lay_out(columns, None, None), terms).reshape(points.shape[:-1])

    own = prior.terms(model)
    shares = np.exp(log_responsibilities(prior.blocks, prior.with_background(own)))[:, :-1]
    if found.count == 1:
        return Landscape(found, shares, heights(means), [])
    first, second, distances = _neighbours(means, covariances)
    weights = data.row_weights * shares.sum(axis=1)
    # A missing cell says nothing against two groups, but a limit that hides their difference does.
    given = prior.blocks
    if intervals is not None:
        given = prior.blocks_without(~np.isnan(intervals[0]), intervals)
    confusions = _confusions(responsibilities(given, own), weights)[first, second]

    # All the peaks and passes of two Gaussians lie on this curve (Ray and Lindsay 2005).
    pulls = np.einsum("kij,kj->ki", precisions, means)
    ridges = np.array(
        [_ridge(precisions[[a, b]], pulls[[a, b]]) for a, b in zip(first, second, strict=True)]
    )
    along = heights(ridges)
    # Where the two are equally likely, they meet.
    odds = sum(sign * _log_terms(terms, side, ridges) for sign, side in ((1, first), (-1, second)))
    meetings = ridges[np.arange(len(ridges)), np.abs(odds).argmin(axis=1)]
    in_table, in_average = (
        np.array([_elongations(model, side, meetings, yardstick) for side in (first, second)])
        for yardstick in (data.covariance, model.pooled()[0])
    )
    shapes = np.sqrt(in_table.prod(axis=0)), in_average.min(axis=0)
    parts = (
        part.tolist() for part in (first, second, confusions, along.min(axis=1), *shapes, distances)
    )
    borders = sorted(map(Border, *parts), key=lambda border: -border.low)
    return Landscape(found, shares, heights(means), borders)


def _confusions(responsibilities: Floats, weights: Floats) -> Floats:
    weighted = responsibilities * weights[:, None]
    sizes = weighted.sum(axis=0) + 1e-300
    return weighted.T @ responsibilities / np.minimum.outer(sizes, sizes)


def _neighbours(means: Floats, covariances: Floats) -> tuple[Ints, Ints, Floats]:
    """Each component's nearest, and enough other pairs to connect them all; and how far."""
    first, second = np.triu_indices(len(means), 1)
    gaps = means[second] - means[first]
    pulls = np.linalg.solve(covariances[first] + covariances[second], gaps[..., None])[..., 0]
    distances = np.full((len(means), len(means)), np.inf)
    distances[first, second] = distances[second, first] = (gaps * pulls).sum(axis=1) + 1e-12
    near = distances <= np.sort(distances, axis=1)[:, min(_NEAREST, len(means) - 1) - 1, None]
    near |= minimum_spanning_tree(np.where(np.isinf(distances), 0, distances)).toarray() > 0
    kept = (near | near.T)[first, second]
    return first[kept], second[kept], distances[first, second][kept]


def _ridge(precisions: Floats, pulls: Floats) -> Floats:
    shares = np.c_[_RIDGE_SHARES, 1 - _RIDGE_SHARES]
    return np.linalg.solve(np.tensordot(shares, precisions, 1), (shares @ pulls)[..., None])[..., 0]


def _log_terms(terms: LogJointTerms, components: Ints, points: Floats) -> Floats:
    """Of each of some components, at its own line of points."""
    gaps = points - terms.means[0, components, None]
    distances = (gaps @ terms.precisions[0, components] * gaps).sum(axis=-1)
    return terms.offsets[0, components, None] - distances / 2


def _elongations(
    model: MixtureBatch, components: Ints, towards: Floats, yardstick: Floats
) -> Floats:
    """Measured with the `yardstick` made round, so that a correlation is no elongation."""
    whitening, log_volume = invert(yardstick)
    precisions, log_volumes = invert(model.covariances[0, components])
    gaps = towards - model.means[0, components] + 1e-12
    lengths, own = (
        np.einsum("pi,ij,pj->p", gaps, whitening, gaps),
        np.einsum("pi,pij,pj->p", gaps, precisions, gaps),
    )
    return lengths / own / np.exp((log_volumes - log_volume) / len(yardstick))


def shortfall(found: Floats, expected: Floats) -> Floats:
    """In standard errors. A kernel sum is nearly a Poisson count, whose root has one variance."""
    return (np.sqrt(expected) - np.sqrt(found)) * 2 / 2**0.25


def _profile_dip(places: Floats, weights: Floats, variances: Floats) -> Dip:
    """`variances` are those of the two sides, in the units of `places`."""
    bandwidth = _BANDWIDTH * variances.prod() ** 0.25
    near = weights > 1e-4 * weights.max()
    spacing = PROFILE[1] - PROFILE[0]
    kernels = np.exp(-(((places[near] - PROFILE[:, None]) / max(bandwidth, spacing)) ** 2) / 2)
    profile = kernels @ weights[near] + 1e-300
    inner = profile[_BETWEEN]
    filled, slope = rims(inner), np.geomspace(inner[0], inner[-1], len(inner))
    depth, sag = shortfall(inner, np.array([filled, slope])).max(axis=1).tolist()
    has_shoulder = bool((inner / slope).min() < _SAG and sag > _SAG_DEPTH)
    return Dip(profile / profile.max(), float((inner / filled).min()), depth, has_shoulder)
