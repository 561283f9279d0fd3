"""Joining components into groups.

Two components are one group if the model cannot tell their rows apart, or if they are pieces of one
stretch of density. Groups that remain are distinct if the density dips between them, and overlap if
it does not. The merges go on past the groups, to one, so that any count is at hand.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np

from gmm_core.arrays import Floats, Ints, Mask
from gmm_core.groups.borders import Border, Landscape
from gmm_core.groups.components import FEW_COLUMNS
from gmm_core.groups.ordinal import gain_in_traits

# Gaussians that merely share out one skewed or heavy-tailed population confuse a sixth of their
# rows or more. Two that are 3 standard deviations apart confuse a tenth.
_CONFUSED = 1 / 8
_BRIDGE = np.log(3)  # this far below two groups' peaks, a component merely touches them both
_GAP = np.log(10)  # a pass this far below a peak is no seam between pieces, however few the rows
_SEAM_DEPTH = 3.0  # standard errors; a curve has many seams, so one must be surer than a lone dip
_END_TO_END = 2.0  # times the variance along the way to each other as across it
_PLATEAU = np.log(2)  # a pass within this of the higher peak
_FLAT = 0.85  # the rows' own ratio of pass to peak, from which they show no dip at all
_BIMODAL = 2.0  # standard deviations: two equal Gaussians any closer have one peak
_SELDOM = 0.2  # of its neighbours' rows; a level with fewer is a gap, however it was worded
_PATTERN = 0.01  # of the rows: so few in any long survey answer at the extremes, or all alike
_SURE_DEPTH = 4.0  # standard errors; the sparse rows of a long tail leave shallower dips by chance
_ALONE = _CONFUSED / 4  # a component that confuses fewer rows with any other is no piece of it
_DECISIVE = 8.0  # in log-likelihood: two Gaussians gain less on a small, even spread of rows


class Merge(NamedTuple):
    first: int  # a component of each side
    second: int


@dataclass(frozen=True)
class Hierarchy:
    merges: tuple[Merge, ...]  # one fewer than there are components
    n_groups: int  # that the rows support

    def membership(self, count: int) -> Ints:
        """Each component's group, in no particular order, when there are `count` groups."""
        owners = np.arange(len(self.merges) + 1)
        for merge in self.merges[: len(owners) - count]:
            owners[owners == owners[merge.second]] = owners[merge.first]
        return np.unique(owners, return_inverse=True)[1]

    def between(self, count: int) -> tuple[Merge, ...]:
        """The merges that `count` groups leave undone, the closest first."""
        return self.merges[len(self.merges) + 1 - count :]


def merge_components(landscape: Landscape, levels: Floats, rng: np.random.Generator) -> Hierarchy:
    """`levels` are the landscape's columns, with each rating as it was given."""
    merger = _Merger(landscape, levels, rng)
    # The weaker reasons come later, so that a broad piece goes where it shares most rows.
    for reason in (merger.belong_together, merger.share_a_slope):
        for border in landscape.borders:
            if merger.parts(border) and reason(border):
                merger.join(border)
    for reason in (merger.differ_in_ratings, merger.is_a_tail):
        for border in filter(reason, merger.closest_borders()):
            merger.join(border)
    n_groups = len(landscape.peaks) - len(merger.merges)
    while apart := list(filter(merger.parts, landscape.borders)):
        merger.join(min(apart, key=lambda border: merger.fall(border) - border.confusion))
    return Hierarchy(tuple(merger.merges), n_groups)


class _Merger:
    def __init__(self, landscape: Landscape, levels: Floats, rng: np.random.Generator) -> None:
        self.landscape, self.levels, self.rng = landscape, levels, rng
        self.ratings = landscape.found.prior.ratings
        self.owners = np.arange(len(landscape.peaks))
        self.tops = landscape.peaks.copy()  # of each component's group
        self.merges: list[Merge] = []
        # Several reasons ask for a pair's own dip, which no merge changes.
        self.dip = cache(lambda border: landscape.dip(border.first, border.second))

    @property
    def shares(self) -> Floats:
        """Of each component's group."""
        return (self.owners[:, None] == self.owners) @ self.landscape.found.model.weights[0]

    def parts(self, border: Border) -> bool:
        return bool(self.owners[border.first] != self.owners[border.second])

    def closest_borders(self) -> Iterator[Border]:
        """Between each two groups, where they share most rows; again whenever either has grown."""
        borders = sorted(self.landscape.borders, key=lambda border: -border.confusion)
        seen: set[bytes] = set()
        merged = -1
        while merged < len(self.merges):
            merged = len(self.merges)
            for border in filter(self.parts, borders):
                if (both := self._sides(border).any(axis=0).tobytes()) not in seen:
                    seen.add(both)
                    yield border

    def _sides(self, border: Border) -> Mask:
        """The components of each of its two groups."""
        return np.asarray(self.owners == self.owners[list(border[:2]), None])

    def fall(self, border: Border) -> float:
        """From the peak of the lower of the two groups, down to this pass."""
        return max(min(self.tops[border.first], self.tops[border.second]) - border.low, 0.0)

    def belong_together(self, border: Border) -> bool:
        # Beyond a limit, a piece of a group can drift any distance off, with no row to object.
        lighter = min(border[:2], key=lambda k: self.landscape.found.model.weights[0, k])
        if border.unseen > _CONFUSED and (self.owners == self.owners[lighter]).sum() == 1:
            return True
        if self.are_two_bells(border):
            return False
        if border.confusion > _CONFUSED:
            return self.fall(border) < _BRIDGE
        lower, higher = np.sort(self.landscape.peaks[list(border[:2])]) - border.low
        if self.fall(border) > lower + _BRIDGE or higher > _GAP:
            return False
        dip = self.dip(border)
        if dip.is_real and dip.depth > _SEAM_DEPTH:
            return False
        # Gaussians laid along an even ridge dip where they meet, and the rows do not.
        false_dip = dip.ratio > _FLAT > np.exp(-lower)
        is_even = false_dip or border.elongation > _END_TO_END or higher < _PLATEAU
        return bool(is_even) and not self.is_a_bridge(border)

    def share_a_slope(self, border: Border) -> bool:
        """In many columns, pieces of one skewed population are told apart by their shapes alone."""
        if self.landscape.found.prior.data.n_columns <= FEW_COLUMNS or self.fall(border) > _BRIDGE:
            return False
        dip = self.dip(border)
        if dip.is_real or not dip.has_shoulder:
            return not (dip.is_real or self.is_a_bridge(border))
        # Pieces beside these two take rows from their seam, and so can make a shoulder.
        whole = self.landscape.dip(border.first, border.second, self.owners)
        return not (whole.is_real or whole.has_shoulder)

    def is_a_bridge(self, border: Border) -> bool:
        """In many columns, a small piece can slope to two groups that have a sure dip between."""
        if self.landscape.found.prior.data.n_columns <= FEW_COLUMNS:
            return False
        first, second = np.where(self._sides(border), self.landscape.peaks, -np.inf).argmax(axis=1)
        whole = self.landscape.dip(first, second, self.owners)
        return whole.is_real and whole.depth > _SURE_DEPTH

    def differ_in_ratings(self, border: Border) -> bool:
        """Short scales make dips of their own: at a seldom-chosen level, and between their ends."""
        data, model = self.landscape.found.prior.data, self.landscape.found.model
        pair, others = list(border[:2]), np.delete(np.arange(data.n_columns), self.ratings)
        if data.n_columns == 1 or not self.ratings:
            return False
        if not len(others) and self.shares[pair].min() < _PATTERN:
            return True
        dip = self.landscape.dip(border.first, border.second, self.owners)
        if dip.ratio < _SELDOM:
            return False
        gap = np.diff(model.means[0, pair], axis=0)[0, others]
        spread = model.covariances[0, pair].mean(axis=0)[np.ix_(others, others)]
        # Less is asked of the traits where the dip is deep, or the other columns bear it out.
        bar = _DECISIVE * dip.ratio * (gap @ np.linalg.solve(spread, gap) < _BIMODAL**2)
        sides = self._sides(border) @ self.landscape.responsibilities.T * data.row_weights
        return bool(gain_in_traits(self.levels, self.ratings, sides, self.rng) < bar)

    def are_two_bells(self, border: Border) -> bool:
        """Two Gaussians on their own, with a shoulder that no skew explains, overlap as groups."""
        pair = border[:2]
        others = (other for other in self.landscape.borders if len({*pair, *other[:2]}) == 3)
        if border.elongation > _END_TO_END or any(other.confusion > _ALONE for other in others):
            return False
        if border.unseen > _ALONE:  # a shoulder among drawn cells is the model's own
            return False
        dip, (first, second) = self.dip(border), self._sides(border)
        return dip.has_shoulder and (
            self.landscape.gain_over_skew(first, second, first | second, dip) > _DECISIVE
        )

    def is_a_tail(self, border: Border) -> bool:
        """A long tail that runs across the columns has no scale to shorten it, and breaks up."""
        shares = self.shares
        piece, body = sorted(self._sides(border), key=lambda side: shares[side][0])
        # A group of several components may be curved, which one direction would hide.
        if piece.sum() > 1 or (dip := self.dip(border)).depth > _SURE_DEPTH:
            return False
        # Lighter groups count too, since they may be the rest of the tail.
        counted = piece | body | (shares < shares[piece][0])
        # With fewer rows than columns, the direction is fitted to their noise, and gains by chance.
        data = self.landscape.found.prior.data
        bar = (data.n_columns - 1) / 2 if shares[piece][0] * data.total < data.n_columns else 0
        return self.landscape.gain_over_skew(piece, body, counted, dip) < bar

    def join(self, border: Border) -> None:
        self.merges.append(Merge(border.first, border.second))
        both = self._sides(border).any(axis=0)
        self.owners[both], self.tops[both] = self.owners[border.first], self.tops[both].max()
