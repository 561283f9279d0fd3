"""Joining components into groups.

Two components are one group if the model cannot tell their rows apart, or if they are pieces of one
stretch of density. Groups that remain are distinct if the density dips between them, and overlap if
it does not. The merges go on past the groups, to one, so that any count is at hand.
"""

from collections.abc import Iterator
from functools import cache

import numpy as np

from gmm_core.arrays import Floats, Mask
from gmm_core.groups.borders import Border, Landscape
from gmm_core.groups.curves import along_curves
from gmm_core.groups.hierarchy import Hierarchy, Merge
from gmm_core.groups.ordinal import is_one_level, valley

# Gaussians that merely share out one skewed or heavy-tailed population confuse a sixth of their
# rows or more. Two that are 3 standard deviations apart confuse a tenth.
_CONFUSED = 1 / 8
_BRIDGE = np.log(3)  # this far below two groups' peaks, a component merely touches them both
_GAP = np.log(10)  # a pass this far below a peak is no seam between pieces, however few the rows
_SEAM_DEPTH = 3.0  # standard errors; a curve has many seams, so one must be surer than a lone dip
_END_TO_END = 2.0  # times the variance along the way to each other as across it
_TURNING = 1.3  # two pieces of a bend point at each other; groups of one shape give 1
_PLATEAU = np.log(2)  # a pass within this of the higher peak
_BORNE_OUT = 0.75  # of two groups' squared distance: with this much, other columns part them alone
# One trait seldom leaves a valley a sixth emptier than simulated. Groups must, by this share and
# this many standard errors; less in proportion where their own dip is deeper than `_SHALLOW`.
_EMPTIER, _VALLEY_DEPTH, _SHALLOW = 0.25, 3.6, 0.6
_SELDOM = 0.2  # of its neighbours' rows; a level with fewer is a gap, however it was worded
_ALIKE = 0.5  # as a squared distance: groups whose means are one standard deviation apart have it
_PATTERN = 0.01  # of the rows: so few in any long survey answer at the extremes, or all alike
_SURE_DEPTH = 4.0  # standard errors; sparse rows, or many columns, leave shallower dips by chance
_HALO = 0.2  # of two components' rows: a broader one with fewer is the other's outlying rows
_LAST_SHELL = 0.1  # of the other shells' rows; a diffuse group beside a tight one has more
_ALONE = _CONFUSED / 4  # a component that confuses fewer rows with any other is no piece of it
_TIE = 0.1  # for the logarithm of a distance: too little to outweigh a real difference in falls
_DECISIVE = 8.0  # in log-likelihood: two Gaussians gain less on a small, even spread of rows


def merge_components(
    landscape: Landscape, levels: Floats, has_few_columns: bool, rng: np.random.Generator
) -> Hierarchy:
    """`levels` are the landscape's columns, with each rating as it was given."""
    merger = _Merger(landscape, levels, has_few_columns, rng)
    # The weaker reasons come later, so that a broad piece goes where it shares most rows.
    for reason in (merger.belong_together, merger.share_a_slope):
        for border in landscape.borders:
            if merger.parts(border) and reason(border) and not merger.is_nested(border):
                merger.join(border)
    for border in filter(merger.are_one_population, merger.closest_borders()):
        merger.join(border)
    n_groups = len(landscape.peaks) - len(merger.merges)
    while apart := list(filter(merger.parts, landscape.borders)):
        merger.join(min(apart, key=merger.remoteness))
    return Hierarchy(tuple(merger.merges), n_groups)


class _Merger:
    def __init__(
        self, landscape: Landscape, levels: Floats, has_few_columns: bool, rng: np.random.Generator
    ) -> None:
        self.landscape, self.levels, self.has_few_columns, self.rng = (
            landscape,
            levels,
            has_few_columns,
            rng,
        )
        self.ratings = landscape.found.prior.ratings
        self.owners = np.arange(len(landscape.peaks))
        self.tops = landscape.peaks.copy()  # of each component's group
        self.merges: list[Merge] = []
        self.curves = set() if has_few_columns else along_curves(landscape)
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

    def remoteness(self, border: Border) -> float:
        """Every wide gap falls to the background's level, and there the nearer pair goes first."""
        return float(self.fall(border) - border.confusion + _TIE * np.log(border.distance))

    def belong_together(self, border: Border) -> bool:
        is_curve = border in self.curves
        if not is_curve and self.are_two_bells(border):
            return False
        if border.confusion > _CONFUSED:
            return self.fall(border) < _BRIDGE
        lower, higher = np.sort(self.landscape.peaks[list(border[:2])]) - border.low
        # Along a curve, the density may change much from piece to piece.
        if self.fall(border) > lower + _BRIDGE or (lower if is_curve else higher) > _GAP:
            return False
        dip = self.dip(border)
        if dip.is_real and dip.depth > (_SURE_DEPTH if is_curve else _SEAM_DEPTH):
            return False
        is_bend = border.turn > _TURNING and border.confusion > _ALONE
        is_line = np.sqrt(border.elongation * border.turn) > _END_TO_END
        return bool(is_curve or is_bend or is_line or higher < _PLATEAU)

    def share_a_slope(self, border: Border) -> bool:
        """Pieces of one skewed population can be told apart by their shapes alone."""
        if self.fall(border) > _BRIDGE:
            return False
        dip = self.dip(border)
        if dip.is_real or not dip.has_shoulder:
            return not dip.is_real
        # Pieces beside these two take rows from their seam, and so can make a shoulder.
        whole = self.landscape.dip(border.first, border.second, self.owners)
        return not (whole.is_real or whole.has_shoulder)

    def is_nested(self, border: Border) -> bool:
        """In many columns a broad group keeps to a shell, with room for a tight one inside."""
        if self.has_few_columns:
            return False
        pair = list(border[:2])
        weights, _, covariances = (part[0, pair] for part in self.landscape.found.model)
        tight, broad = np.argsort(np.linalg.slogdet(covariances)[1]).tolist()
        if weights[broad] < _HALO * weights.sum():
            return False
        dip = self.landscape.radial_dip(pair[tight], pair[broad])
        return dip.is_real and dip.depth > _SEAM_DEPTH

    def are_one_population(self, border: Border) -> bool:
        """Seen through short scales, if those are what parts them; or else with a long tail."""
        weights, means, covariances = (part[0] for part in self.landscape.found.model)
        sides = self._sides(border) * weights / self.shares[list(border[:2]), None]
        gap, spread = (sides[1] - sides[0]) @ means, np.tensordot(sides.sum(axis=0), covariances, 1)

        def distance(without: list[int]) -> float:
            others = np.delete(np.arange(len(gap)), without)
            return float(gap[others] @ np.linalg.solve(spread[np.ix_(others, others)], gap[others]))

        if len(gap) == 1 or distance(self.ratings) >= _BORNE_OUT * distance([]):
            return self.is_a_tail(border) and not self.is_nested(border)
        alone = (j for j in self.ratings if distance([j]) < _ALIKE)
        if any(is_one_level(self.levels[j], self._rows(border)) for j in alone):
            return True
        return self.shares[list(border[:2])].min() < _PATTERN or self.scales_make_the_dip(border)

    def _rows(self, border: Border) -> Floats:
        """Each row's weight in each of its two groups."""
        weights = self.landscape.responsibilities.T * self.landscape.found.prior.data.row_weights
        return np.asarray(self._sides(border) @ weights)

    def scales_make_the_dip(self, border: Border) -> bool:
        """They make dips of their own: at a seldom-chosen level, and between their ends."""
        dip = self.landscape.dip(border.first, border.second, self.owners)
        if dip.ratio < _SELDOM:
            return False
        found = valley(self.levels, self.ratings, self._rows(border), self.rng)
        own = dip.ratio
        if len(self.landscape.found.prior.yes_no) == len(self.ratings):
            # Spreading blurs a dip between answers, but not how seldom their rows are confused.
            own = min(own, border.confusion / _CONFUSED)
        is_emptier = 1 - found.ratio > _EMPTIER * min(own / _SHALLOW, 1)
        return not (is_emptier and found.depth > _VALLEY_DEPTH * own)

    def are_two_bells(self, border: Border) -> bool:
        """Two Gaussians on their own, with a shoulder that no skew explains, overlap as groups."""
        pair = border[:2]
        others = (other for other in self.landscape.borders if len({*pair, *other[:2]}) == 3)
        if border.elongation > _END_TO_END or any(other.confusion > _ALONE for other in others):
            return False
        dip, (first, second) = self.dip(border), self._sides(border)
        return dip.has_shoulder and (
            self.landscape.gain_over_skew(first, second, first | second, dip) > _DECISIVE
        )

    def is_a_tail(self, border: Border) -> bool:
        """A long tail that runs across the columns has no scale to shorten it, and breaks up."""
        shares = self.shares
        piece, body = sorted(self._sides(border), key=lambda side: shares[side][0])
        if (dip := self.dip(border)).depth > _SURE_DEPTH:
            return False
        # Ever broader shells end in a light one with no peak of its own; a curve, in sparse rows.
        is_last = body.sum() > 1 and shares[piece][0] < _LAST_SHELL * shares[body][0]
        is_curve = any(body[link.first] for link in self.curves)
        if is_last and not dip.is_real and (is_curve or self.fall(border) < _PLATEAU / 2):
            return True
        # The other groups may be the rest of the same population.
        wholes = np.unique([piece | body, np.ones_like(piece)], axis=0)
        return any(self.landscape.gain_over_skew(piece, body, whole, dip) < 0 for whole in wholes)

    def join(self, border: Border) -> None:
        self.merges.append(Merge(border.first, border.second))
        both = self._sides(border).any(axis=0)
        self.owners[both], self.tops[both] = self.owners[border.first], self.tops[both].max()
