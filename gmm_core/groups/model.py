"""Groups as a model: all that is needed to place, judge and draw rows, with no row of data."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.special import chdtrc, expit, logit, logsumexp, ndtri, softmax

from gmm_core.arrays import Floats, Ints, Mask
from gmm_core.errors import DataError
from gmm_core.groups.hierarchy import Hierarchy
from gmm_core.groups.shrinkage import LEAST_BACKGROUND
from gmm_core.groups.yes_no import SURE, log_chances
from gmm_core.mixture import Mixture
from gmm_core.prediction.imputation import impute
from gmm_core.prediction.predictive import covering_grid
from gmm_core.tables.features import Cells, Features
from gmm_core.wording import counted

_CLEARLY_BACKGROUND = 0.9  # a row with a lower chance of being background goes to its best group
_NEARLY_AS_ODD = 0.8  # of a row's oddest cell
_BLOCK_ROWS = 100_000


class Placement(NamedTuple):
    probabilities: Floats  # (rows, components), given that the row is no background
    background: Floats  # the chance that it is


@dataclass(frozen=True, eq=False)
class GroupModel:
    features: Features
    mixture: Mixture  # on the columns' scales
    zero_chances: Floats  # (components, the columns in which zero means none)
    background: float  # its share
    box: Floats  # its extent, shape (2, fitted columns)
    hierarchy: Hierarchy
    n_groups: int
    names: tuple[str, ...] = ()  # that the user gave, with "" for a group that has none

    def with_count(self, count: int) -> "GroupModel":
        """Another cut of the same hierarchy."""
        if not 1 <= count <= self.mixture.n_components:
            most = counted(self.mixture.n_components, "group")
            raise DataError(f"These components make from 1 to {most}, not {count}.")
        return self if count == self.n_groups else replace(self, n_groups=count, names=())

    def with_amounts(self, amounts: Mixture, zero_share: float) -> "GroupModel":
        """For one column, where nothing else can place a zero: it goes with the least amounts."""
        if not self.features.zero_columns:
            return replace(self, mixture=amounts)
        least = np.abs(self.features.scales[0].back(amounts.means[:, 0])).argmin()
        zeros = zero_share * np.eye(amounts.n_components)[least]
        weights = amounts.weights * (1 - zero_share) + zeros
        chances = (zeros / weights).clip(SURE, 1 - SURE)[:, None]
        return replace(self, mixture=replace(amounts, weights=weights), zero_chances=chances)

    @cached_property
    def amounts(self) -> Mixture:
        """Weighted as among the rows whose first cell is not none."""
        weights = self.mixture.weights
        if self.features.zero_columns[:1] == [0]:
            weights = weights * (1 - self.zero_chances[:, 0])
        return replace(self.mixture, weights=weights / weights.sum())

    @cached_property
    def membership(self) -> Ints:
        """Each component's group. Groups are ordered by their centres in the first column."""
        found = self.hierarchy.membership(self.n_groups)
        weights = self.mixture.weights
        shares = np.bincount(found, weights)
        centres = np.bincount(found, weights * self.mixture.means[:, 0]) / shares
        if self.features.zero_columns[:1] == [0]:
            present = np.bincount(found, self.amounts.weights)
            centres = self.features.scales[0].back(centres) * present / shares
        return np.argsort(np.argsort(centres, kind="stable"))[found]

    @property
    def shares(self) -> Floats:
        """Of the rows that are no background."""
        return self.by_group(self.mixture.weights)

    @property
    def titles(self) -> tuple[str, ...]:
        names = self.names or ("",) * self.n_groups
        return tuple(name or f"Group {number + 1}" for number, name in enumerate(names))

    def of_group(self, group: int) -> Mixture:
        return self.mixture.take(np.flatnonzero(self.membership == group))

    def by_group(self, by_component: Floats) -> Floats:
        return by_component @ np.eye(self.n_groups)[self.membership]

    def place(self, cells: Cells) -> Placement:
        count = len(cells.rows)
        found = Placement(np.empty((count, self.mixture.n_components)), np.empty(count))
        for start in range(0, count, _BLOCK_ROWS):
            part = slice(start, start + _BLOCK_ROWS)
            found.probabilities[part], found.background[part] = self._place(cells.take(part))
        return found

    def labels(self, probabilities: Floats, background: Floats, empty: Mask) -> Ints:
        """From the groups' probabilities. −1 is background, or a row with no value."""
        return np.where(
            empty | (background > _CLEARLY_BACKGROUND), -1, probabilities.argmax(axis=1)
        )

    def yes_chances(self, column: int) -> Floats:
        """Each component's, of the higher value in a yes-or-no column."""
        no, yes = self.features.recordings[column].span
        return (self.mixture.means[:, column] - no) / (yes - no)

    @cached_property
    def for_drawing(self) -> Mixture:
        """With each yes-or-no column moved, so as to pass halfway with its chance of a yes."""
        means = self.mixture.means.copy()
        for j in self.features.yes_no:
            halfway = sum(self.features.recordings[j].span) / 2
            chances = self.yes_chances(j).clip(SURE, 1 - SURE)
            means[:, j] = halfway + ndtri(chances) * self.mixture.deviations[:, j]
        return replace(self.mixture, means=means)

    def draw(self, n: int, rng: np.random.Generator) -> tuple[Floats, Mask, Ints]:
        """Rows on the columns' scales, which of their cells are none, and their groups."""
        rows, components = self.for_drawing.sample(n, rng)
        labels = self.membership[components]
        # A share that only keeps the background alive during the search is none.
        scattered = rng.random(n) < self.background * (self.background > 2 * LEAST_BACKGROUND)
        rows[scattered] = rng.uniform(self.box[0], self.box[1], rows[scattered].shape)
        labels[scattered] = -1
        zeros = rng.random((n, self.zero_chances.shape[1])) < self.zero_chances[components]
        return rows, zeros, labels

    def surprise(self, cells: Cells) -> Floats:
        """−log of the chance of lying so far from the component that suits the row best."""
        found = np.full(len(cells.rows), np.inf)
        for k in range(self.mixture.n_components):
            component, rows = self.mixture.take([k]), cells.rows
            if cells.intervals is not None:
                # A cell lies at least as far out as its limit, unless the component is beyond that.
                ends = component.means.clip(*cells.intervals)
                rows = np.where(
                    np.isnan(ends), rows, np.where(ends == component.means, np.nan, ends)
                )
            missing = np.isnan(rows)
            centres = (
                np.where(missing, np.nan, component.means) if missing.any() else component.means
            )
            distances = 2 * (component.log_density(centres) - component.log_density(rows))
            found = np.minimum(found, _surprisal(distances, (~missing).sum(axis=1)))
        if cells.vague is not None:
            own = self.features.gaps.distances(self.mixture, cells.rows, cells.vague)[0].min(axis=1)
            found = np.where(
                cells.vague.any(axis=1), _surprisal(own, self.mixture.n_columns), found
            )
        return np.where(cells.unusable.any(axis=1), np.inf, found)

    def odd_cells(self, cells: Cells) -> Mask:
        """Of each row, the cells furthest from what its other cells and best component predict."""
        if self.features.loadings is not None:
            return cells.unusable
        rows, scores = cells.rows, np.zeros(cells.rows.shape)
        owners = self.mixture.scores(rows, cells.intervals).component
        for k in np.unique(owners).tolist():
            component, own = self.mixture.take([k]), owners == k
            standard = component.deviations[0]
            precision = np.linalg.inv(component.covariances[0] / np.outer(standard, standard))
            gaps = (impute(component, rows[own]).rows - component.means) / standard
            scores[own] = np.abs(gaps @ precision) / np.sqrt(np.diag(precision))
        odd = scores >= _NEARLY_AS_ODD * scores.max(axis=1, keepdims=True)
        return np.where(
            cells.unusable.any(axis=1, keepdims=True), cells.unusable, odd & ~np.isnan(rows)
        )

    @cached_property
    def cutoffs(self) -> Floats:
        """For one column: where the likeliest group changes, in the data's units."""
        if len(self.features.columns) > 1:
            raise DataError("Cut-offs need a fit of one column.")
        from scipy.optimize import brentq  # slow to import, and few tables need it

        def chances(places: Floats) -> Floats:
            return self.by_group(self.amounts.responsibilities(places[:, None]))

        # Far out in a tail the widest group takes over again, but there are no rows there.
        centres = [self.of_group(group).mean[0] for group in range(self.n_groups)]
        grid = covering_grid(self.mixture)
        grid = np.unique(np.r_[centres, grid[(grid > min(centres)) & (grid < max(centres))]])
        likeliest = chances(grid).argmax(axis=1)
        places = [
            brentq(
                lambda x, pair: np.subtract(*chances(np.array([x]))[0, pair]),
                grid[at],
                grid[at + 1],
                args=(likeliest[at : at + 2],),
            )
            for at in np.flatnonzero(np.diff(likeliest))
        ]
        return self.features.scales[0].back(np.array(places))

    def _place(self, cells: Cells) -> Placement:
        rows, intervals, features = cells.rows, cells.intervals, self.features
        seen = ~np.isnan(rows)
        if intervals is not None:
            seen &= np.isnan(intervals[0])
        terms = self._log_terms(rows, intervals)
        # Background rows are as often at a limit as any, so only exact cells tell them apart.
        exact = terms if intervals is None else self._log_terms(np.where(seen, rows, np.nan), None)
        level = logit(self.background) - seen @ np.log(self.box[1] - self.box[0])
        background = expit(level - logsumexp(exact, axis=1))
        if cells.vague is not None:
            terms = features.gaps.log_terms(self.mixture, rows, cells.vague)
            background[cells.vague.any(axis=1)] = self.background
        if columns := features.zero_columns:
            terms = terms + log_chances(cells.zeros, ~np.isnan(rows[:, columns]), self.zero_chances)
        return Placement(softmax(terms, axis=1), background)

    def _log_terms(self, rows: Floats, intervals: Floats | None) -> Floats:
        """As in the search: an answer has its chance, spread over its half of the column."""
        if not (answers := self.features.yes_no):
            return self.mixture.log_terms(rows, intervals)
        no, yes = np.transpose([self.features.recordings[j].span for j in answers])
        given, chances = rows[:, answers], np.transpose([*map(self.yes_chances, answers)])
        terms = log_chances(given > (no + yes) / 2, given <= (no + yes) / 2, chances)
        terms -= (~np.isnan(given) @ np.log(yes - no))[:, None]
        if not len(others := np.delete(np.arange(rows.shape[1]), answers)):
            return terms + np.log(self.mixture.weights)
        bounds = None if intervals is None else intervals[..., others]
        return terms + self.mixture.marginal(others).log_terms(rows[:, others], bounds)


def _surprisal(distances: Floats, columns: Ints | int) -> Floats:
    """Of squared distances, by the χ² tail."""
    distances, freedom = distances.clip(0), np.maximum(columns, 1)
    # Far out, the tail probability is below the smallest float, and its logarithm nearly this.
    with np.errstate(divide="ignore"):
        return np.minimum(-np.log(chdtrc(freedom, distances)), distances / 2 + freedom)
