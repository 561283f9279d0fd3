"""The one value that carries every model: hand-built, fitted, Bayesian or conditioned."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from gmm_core.arrays import Floats, Ints
from gmm_core.errors import DataError
from gmm_core.families import Family
from gmm_core.kernel import scoring
from gmm_core.kernel.batch import LogJointTerms, MixtureBatch, gaussian_terms
from gmm_core.kernel.blocks import Blocks, lay_out, reorder_in_place, sort_by_pattern
from gmm_core.linalg import diagonals, outer, positive_definite

_FARTHEST = 1e100  # in standard deviations; squares of anything larger could overflow
_ORDINARY = 1e40  # numbers, and the reciprocals of scales, that need no standardising to be squared


class Ellipse(NamedTuple):
    centre: Floats
    radii: Floats  # the long one first
    angle: float  # of the long axis, in radians from the first column's axis

    def outline(self, points: int = 73) -> Floats:
        turn = np.linspace(0, 2 * np.pi, points)
        cos, sin = np.cos(self.angle), np.sin(self.angle)
        upright = np.c_[np.cos(turn), np.sin(turn)] * self.radii
        return self.centre + upright @ np.array([[cos, sin], [-sin, cos]])


class LaidOut(NamedTuple):
    blocks: Blocks
    terms: LogJointTerms
    log_jacobians: Floats | float  # of each row
    centre: Floats
    scale: Floats


@dataclass(frozen=True, eq=False)
class Mixture:
    """p(x) = Σ_k π_k N(x | μ_k, Σ_k).

    Wherever rows are given, their shape is (rows, columns), and a NaN cell is marginalised out.
    `intervals`, shape (2, rows, columns), gives the ends between which a cell is known to lie, in
    place of its value. It is NaN for any other cell.
    """

    weights: Floats  # (components,)
    means: Floats  # (components, columns)
    covariances: Floats  # (components, columns, columns)
    family: Family | None = None  # that it was fitted in, if it was

    def __post_init__(self) -> None:
        parts = [np.array(p, dtype=float) for p in (self.weights, self.means, self.covariances)]
        _check_parameters(*parts)
        for name, part in zip(("weights", "means", "covariances"), parts, strict=True):
            part.flags.writeable = False
            object.__setattr__(self, name, part)

    @property
    def n_components(self) -> int:
        return self.means.shape[0]

    @property
    def n_columns(self) -> int:
        return self.means.shape[1]

    @property
    def deviations(self) -> Floats:
        """Standard deviations, shape (components, columns)."""
        return np.sqrt(diagonals(self.covariances))

    @property
    def mean(self) -> Floats:
        return self.weights @ self.means

    @property
    def covariance(self) -> Floats:
        """Of the whole mixture: the spread within components plus that between them."""
        return np.tensordot(self.weights, self.covariances + outer(self.means - self.mean), 1)

    def log_density(self, rows: ArrayLike, intervals: Floats | None = None) -> Floats:
        laid_out = self.lay_out(rows, intervals)
        result = scoring.log_densities(laid_out.blocks, laid_out.terms)
        result -= laid_out.log_jacobians
        return result

    def log_terms(self, rows: ArrayLike, intervals: Floats | None = None) -> Floats:
        """log π_k N(x | μ_k, Σ_k), shape (rows, components)."""
        laid_out = self.lay_out(rows, intervals)
        result = scoring.log_terms(laid_out.blocks, laid_out.terms)
        result -= np.reshape(laid_out.log_jacobians, (-1, 1))
        return result

    def log_responsibilities(self, rows: ArrayLike, intervals: Floats | None = None) -> Floats:
        return scoring.log_responsibilities(*self.lay_out(rows, intervals)[:2])

    def responsibilities(self, rows: ArrayLike, intervals: Floats | None = None) -> Floats:
        """The posterior p(z = k | x), shape (rows, components)."""
        return scoring.responsibilities(*self.lay_out(rows, intervals)[:2])

    def scores(self, rows: ArrayLike, intervals: Floats | None = None) -> scoring.Scores:
        """Each row's log density, likeliest component and its responsibility, in one pass."""
        laid_out = self.lay_out(rows, intervals)
        result = scoring.scores(laid_out.blocks, laid_out.terms)
        result.log_density[:] -= laid_out.log_jacobians
        return result

    def sample(self, n: int, rng: np.random.Generator) -> tuple[Floats, Ints]:
        """Draw each row's component from the weights, then the row from that component."""
        components = rng.choice(self.n_components, size=n, p=self.weights / self.weights.sum())
        rows = rng.standard_normal((n, self.n_columns))
        for k, root in enumerate(np.linalg.cholesky(self.covariances)):
            drawn = components == k
            rows[drawn] = self.means[k] + rows[drawn] @ root.T
        return rows, components

    def marginal(self, columns: Sequence[int] | Ints) -> "Mixture":
        kept = np.asarray(columns, dtype=np.intp)
        return Mixture(self.weights, self.means[:, kept], self.covariances[:, kept[:, None], kept])

    def condition(self, observed: Mapping[int, float]) -> "Mixture":
        """The mixture over the other columns, in their order, given these columns' values."""
        if not observed:
            return self
        given = np.fromiter(observed, dtype=np.intp)
        values = np.fromiter(observed.values(), dtype=float)
        rest = np.setdiff1d(np.arange(self.n_columns), given)
        if len(given) + len(rest) != self.n_columns or not len(rest):
            raise DataError(
                f"Give values for some of the columns 0 to {self.n_columns - 1}, but not for all."
            )
        if not np.isfinite(values).all():
            raise DataError("The given values must be finite numbers.")
        seen = self.marginal(given)
        across = self.covariances[:, given[:, None], rest]
        slopes = np.linalg.solve(seen.covariances, across)
        covariances = self.covariances[:, rest[:, None], rest] - across.mT @ slopes
        return Mixture(
            seen.responsibilities(values[None])[0],
            self.means[:, rest] + np.einsum("kg,kgr->kr", values - seen.means, slopes),
            (covariances + covariances.mT) / 2,
        )

    def transformed(self, matrix: Floats, shift: Floats) -> "Mixture":
        """The mixture of `matrix @ x + shift`."""
        covariances = matrix @ self.covariances @ matrix.T
        means = self.means @ matrix.T + shift
        return Mixture(self.weights, means, (covariances + covariances.mT) / 2)

    def take(self, components: Sequence[int] | Ints) -> "Mixture":
        """These components, in this order, with their weights scaled to sum to one."""
        kept = np.asarray(components, dtype=np.intp)
        weights = self.weights[kept]
        return Mixture(weights / weights.sum(), self.means[kept], self.covariances[kept])

    def ellipses(self, coverage: float = 0.95) -> list[Ellipse]:
        """For two columns: the ellipse that holds this share of each component."""
        if self.n_columns != 2:
            raise ValueError("Ellipses need two columns; take a marginal first.")
        variances, axes = np.linalg.eigh(self.covariances)
        # The quantile of χ² with two degrees of freedom.
        radii = np.sqrt(-2 * np.log1p(-coverage) * np.abs(variances[:, ::-1]))
        angles = np.arctan2(axes[:, 1, 1], axes[:, 0, 1])
        return [Ellipse(*parts) for parts in zip(self.means, radii, angles, strict=True)]

    def lay_out(self, rows: ArrayLike, intervals: Floats | None = None) -> LaidOut:
        """Rows and parameters as the kernel takes them, standardised unless they are plain."""
        table = np.asarray(rows, dtype=float)
        if table.ndim != 2 or table.shape[1] != self.n_columns or not len(table):
            raise DataError(
                f"The model needs rows of {self.n_columns} columns, but got shape {table.shape}."
            )
        # NaN fails these comparisons too.
        plain = intervals is None and table.min() > -_ORDINARY and table.max() < _ORDINARY
        if plain and self._plain_terms is not None:
            centre, scale = np.zeros(self.n_columns), np.ones(self.n_columns)
            return LaidOut(lay_out(table.T, None, None), self._plain_terms, 0.0, centre, scale)
        centre, scale = self.mean, np.sqrt(diagonals(self.covariance))
        columns = np.subtract(table.T, centre[:, None], order="C")
        columns /= scale[:, None]
        columns.clip(-_FARTHEST, _FARTHEST, out=columns)
        if intervals is not None:
            intervals = np.ascontiguousarray(((intervals - centre) / scale).mT)
            columns[~np.isnan(intervals[0])] = np.nan
        order = sort_by_pattern(columns, intervals)
        log_jacobians = np.log(scale).sum()
        if order is not None:
            log_jacobians = sum(
                ~np.isnan(column) * np.log(unit)
                for column, unit in zip(columns, scale, strict=True)
            )
        reorder_in_place(columns, order)
        reorder_in_place(intervals, order)
        blocks = lay_out(columns, None, order, intervals)
        return LaidOut(blocks, self._terms(centre, scale), log_jacobians, centre, scale)

    def _terms(self, centre: Floats, scale: Floats) -> LogJointTerms:
        means, covariances = (self.means - centre) / scale, self.covariances / outer(scale)
        terms = gaussian_terms(MixtureBatch(self.weights[None], means[None], covariances[None]))
        terms.offsets[0, self.weights == 0] = -1e300
        return terms

    @cached_property
    def _plain_terms(self) -> LogJointTerms | None:
        """In the data's own units, if those are ordinary."""
        extremes = (np.abs(self.means), self.deviations, 1 / self.deviations)
        if max(part.max() for part in extremes) > _ORDINARY:
            return None
        return self._terms(np.zeros(self.n_columns), np.ones(self.n_columns))


def _check_parameters(weights: Floats, means: Floats, covariances: Floats) -> None:
    if (
        means.ndim != 2
        or not means.size
        or weights.shape != means.shape[:1]
        or covariances.shape != (*means.shape, means.shape[1])
    ):
        raise DataError(
            "A mixture needs K weights, K × D means and K × D × D covariances, but got shapes "
            f"{weights.shape}, {means.shape} and {covariances.shape}."
        )
    if not all(np.isfinite(part).all() for part in (weights, means, covariances)):
        raise DataError("A mixture's parameters must be finite numbers.")
    if weights.min() < 0 or abs(weights.sum() - 1) > 1e-6:
        raise DataError("A mixture's weights must not be negative, and must sum to 1.")
    tolerance = 1e-6 * outer(np.sqrt(np.abs(diagonals(covariances))))
    symmetric = (np.abs(covariances - covariances.mT) <= tolerance).all(axis=(1, 2))
    if not (valid := symmetric & positive_definite(covariances)).all():
        raise DataError(
            f"The covariance of component {valid.argmin() + 1} is not symmetric positive definite."
        )
