"""Tests of joint normality, and of mean 0 and covariance I.

The textbook χ² limits of these statistics fail for few rows or many columns. Their distributions
under normality depend only on the table's shape, so they are simulated, with a fixed seed.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from scipy import stats
from scipy.special import poch

from gmm_core import progress
from gmm_core.arrays import Floats, Ints
from gmm_core.kernel.threads import serial_blas

PAIRED_ROWS = 1_000  # for statistics over all pairs of rows
SORTED_ROWS = 5_000  # for single directions
SEARCH_STEPS = 30
QQ_POINTS = 200
BLOCK_ROWS = 4_096
GRADES = ("negligible", "small", "moderate", "large")


@dataclass(frozen=True)
class Check:
    """One test. Its effect is what remains of the departure after allowing for chance."""

    name: str
    statistic: float
    p_value: float
    effect: float
    thresholds: tuple[float, float, float]  # the effects at which the later grades begin
    rows: int  # fewer than the table's where a sample was used
    p_is_bound: bool = False  # no simulation was as extreme, so the true p may be far smaller

    @property
    def grade(self) -> str:
        return GRADES[sum(abs(self.effect) >= threshold for threshold in self.thresholds)]


@dataclass(frozen=True)
class Moments:
    """By column. Variances divide by the number of rows."""

    rows: int
    mean: Floats
    covariance: Floats
    skewness: Floats  # NaN for a constant column
    excess_kurtosis: Floats

    @property
    def deviations(self) -> Floats:
        return np.sqrt(np.diag(self.covariance))


@dataclass(frozen=True)
class QQ:
    expected: Floats  # (points,)
    observed: Floats  # (points,) or (points, columns)


def moments_of(table: Floats, rows: Ints) -> Moments:
    """The moments of the chosen rows, with no copy of the table."""
    # Measuring from a row keeps a constant column's variance at exactly zero.
    first = table[rows[0]]
    mean = first + np.sum([(b - first).sum(axis=0) for b in blocks(table, rows)], 0) / len(rows)
    covariance, third, fourth = np.zeros((len(mean), len(mean))), 0 * mean, 0 * mean
    for block in blocks(table, rows):
        block -= mean
        squares = block * block
        covariance += block.T @ block / len(rows)
        third += np.einsum("ij,ij->j", squares, block) / len(rows)
        fourth += np.einsum("ij,ij->j", squares, squares) / len(rows)
    variances = np.where(np.diag(covariance) > 0, np.diag(covariance), np.nan)
    return Moments(len(rows), mean, covariance, third / variances**1.5, fourth / variances**2 - 3)


def whitening(covariance: Floats) -> Floats:
    """(columns, rank): maps centred rows to unit variance along each direction that varies."""
    scales = np.sqrt(np.diag(covariance))
    scales = np.where(scales > 0, scales, np.inf)
    variances, directions = np.linalg.eigh(covariance / np.outer(scales, scales))
    varies = variances > 1e-10
    return directions[:, varies] / np.sqrt(variances[varies]) / scales[:, None]


def squared_distances(table: Floats, rows: Ints, mean: Floats, whiten: Floats) -> Floats:
    whitened = ((block - mean) @ whiten for block in blocks(table, rows))
    return np.concatenate([np.einsum("ij,ij->i", block, block) for block in whitened])


def quantile_pairs(values: Floats, law: stats.rv_continuous) -> QQ:
    """Order statistics down the rows, thinned but keeping both extremes, against a law's."""
    count = len(values)
    ranks = np.arange(count)
    if count > QQ_POINTS:
        edge = stats.norm.isf(0.5 / count)
        spread = stats.norm.cdf(np.linspace(-edge, edge, QQ_POINTS))
        ranks = np.unique((spread * count).astype(np.intp))
    return QQ(law.ppf((ranks + 0.5) / count), np.sort(values, axis=0)[ranks])


def distance_law(rows: int, rank: int) -> stats.rv_continuous:
    """The exact law of a normal row's squared distance from its own sample. It tends to χ²."""
    return stats.beta(rank / 2, (rows - rank - 1) / 2, scale=rows - 1)


# On a busy machine, threads make these many small products some twenty times slower.
@serial_blas()
def shape_checks(sample: Floats, distances: Floats, rank: int) -> tuple[Check, Check, Check]:
    """Mardia's skewness and kurtosis, and the energy test.

    `sample` has at most PAIRED_ROWS rows; the squared `distances` are those of every row.
    """
    whitened = _whitened(sample)
    rows, columns = whitened.shape
    skewness, _, energy = _shape_statistics(whitened)
    null_skewness, null_kurtosis, null_energy = _simulated_shapes(rows, columns).T
    skew_effect = np.sqrt(max(0, skewness - null_skewness.mean()) / columns)
    # The energy distance is an average, over directions, of the squared gap between two CDFs.
    per_direction = _mean_length(1) / _mean_length(columns) / 2
    gap = np.sqrt(max(0, energy - null_energy.mean()) / rows * per_direction * columns)
    return (
        _simulated(
            "Mardia's skewness", skewness, null_skewness, skew_effect, (0.1, 0.3, 0.7), rows
        ),
        _kurtosis_check(distances, rank, null_kurtosis if len(distances) == rows else None),
        _simulated("Energy test", energy, null_energy, gap, (0.015, 0.04, 0.08), rows),
    )


@serial_blas()
def direction_check(sample: Floats) -> tuple[Check, int | None]:
    """Shapiro–Wilk along single directions; and the worst of them, if that is a column.

    Joint statistics average over directions, so among many they can miss one with two peaks.
    The rows must be in random order.
    """
    varying = np.flatnonzero(np.ptp(sample, axis=0))
    centred = sample[:, varying] - sample[:, varying].mean(axis=0)
    scores = [*(centred / centred.std(axis=0)).T]
    if len(varying) > 1:
        axes, lengths, _ = np.linalg.svd(centred, full_matrices=False)
        scores += [*axes[:, lengths > 1e-5 * lengths[0]].T, *_least_normal_scores(centred)]
    fits, p_values = np.array([stats.shapiro(score) for score in scores]).T
    # 1 - W is about the mean squared gap in a Q-Q plot, of which chance explains some 3 / rows.
    gaps = np.sqrt(np.maximum(0, 1 - fits - [3 / len(score) for score in scores]))
    worst = int(p_values.argmin())
    p_value, gap = min(1, p_values[worst] * len(scores)), float(gaps[worst])
    check = Check("Worst direction", fits[worst], p_value, gap, (0.05, 0.12, 0.2), len(sample))
    return check, int(varying[worst]) if worst < len(varying) else None


def _least_normal_scores(sample: Floats) -> list[Floats]:
    """Half of the rows, along directions that FastICA finds in the other half.

    Testing the rows that chose the directions would find departures in any table.
    """
    search, test = np.array_split(sample, 2)
    centred = search - search.mean(axis=0)
    whiten = whitening(centred.T @ centred / len(search))
    if len(search) < 10 * sample.shape[1] or not whiten.size:
        return []
    whitened, turn = (centred @ whiten).astype(np.float32), np.eye(whiten.shape[1], dtype="f")
    for _ in range(SEARCH_STEPS):
        bent = np.tanh(whitened @ turn)
        update = whitened.T @ bent - turn * (1 - bent**2).sum(axis=0)
        # Undamped, the steps swing to and fro where the directions are not independent.
        gain = np.sum(update * turn, axis=0)
        left, _, right = np.linalg.svd(update * np.sign(gain) + turn * np.abs(gain) / 2)
        turn = left @ right
    return [score for score in (test @ whiten @ turn).T if np.ptp(score) > 1e-9]


def standard_check(mean: Floats, covariance: Floats, rows: int) -> Check:
    """The likelihood ratio of the fitted Gaussian to N(0, I)."""
    columns = len(mean)
    variances = np.maximum(np.linalg.eigvalsh(covariance), 1e-300)
    statistic = rows * (mean @ mean + np.sum(variances - np.log(variances) - 1))
    null = _simulated_ratios(rows, columns)
    # Chance alone spreads the principal deviations over about 1 ± this (Marchenko and Pastur).
    chance = np.sqrt(columns / rows)
    effect = max(
        np.sqrt(max(0, mean @ mean - variances.sum() / rows)),
        np.sqrt(variances[-1]) - (1 + chance),
        (1 - chance) - np.sqrt(variances[0]),
        min(1, np.sqrt(max(0, statistic - null.mean()) / (2 * rows * columns))),
    )
    return _simulated("Mean 0 and covariance I", statistic, null, effect, (0.1, 0.25, 0.5), rows)


def blocks(table: Floats, rows: Ints) -> Iterator[Floats]:
    return (table[rows[start : start + BLOCK_ROWS]] for start in range(0, len(rows), BLOCK_ROWS))


def _simulated(
    name: str,
    statistic: float,
    null: Floats,
    effect: float,
    thresholds: tuple[float, float, float],
    rows: int,
) -> Check:
    as_extreme = int(np.sum(null >= statistic))
    p_value = (1 + as_extreme) / (1 + len(null))
    return Check(name, float(statistic), p_value, float(effect), thresholds, rows, not as_extreme)


def _kurtosis_check(distances: Floats, d: int, null: Floats | None) -> Check:
    """Two-sided: by simulation for a small table, and by Mardia's exact moments for a large one."""
    n, statistic = len(distances), float(np.mean(distances**2))
    excess = statistic - d * (d + 2) * (n - 1) / (n + 1)
    if null is None:
        variance = 8 * d * (d + 2) * (n - 3) * (n - d - 1) * (n - d + 1)
        variance_divisor = (n + 1) ** 2 * (n + 3) * (n + 5)
        p_value = 2 * stats.norm.sf(abs(excess) / np.sqrt(variance / variance_divisor))
        is_bound = False
    else:
        as_extreme = int(min(np.sum(null >= statistic), np.sum(null <= statistic)))
        p_value, is_bound = min(1, 2 * (1 + as_extreme) / (1 + len(null))), not as_extreme
    return Check("Mardia's kurtosis", statistic, p_value, excess / d, (0.2, 0.6, 1.5), n, is_bound)


def _whitened(sample: Floats) -> Floats:
    centred = sample - sample[0]
    centred -= centred.mean(axis=0)
    return centred @ whitening(centred.T @ centred / len(sample))


def _mean_length(columns: int) -> float:
    """The expected length of a standard normal vector."""
    return np.sqrt(2) * poch(columns / 2, 0.5)


def _mean_distance_to_normal(squares: Floats, columns: int) -> float:
    """E‖z − Z‖ for a standard normal Z, averaged over rows z with these squared lengths.

    The closed form needs ₁F₁, which SciPy returns as infinite at some points for many columns.
    This integrates the squared distance's Laplace transform against that of its mean instead.
    """
    step = 0.7
    t = np.exp(np.arange(-16, 16, step))[:, None]
    exponent = -t / (1 + 2 * t) * squares - columns / 2 * np.log1p(2 * t)
    of_mean = np.exp(np.maximum(-t * (squares + columns), -50))
    gaps = (of_mean - np.exp(np.maximum(exponent, -50))) / np.sqrt(4 * np.pi * t)
    return float(np.mean(np.sqrt(squares + columns) + step * gaps.sum(axis=0)))


def _shape_statistics(whitened: Floats) -> tuple[float, float, float]:
    """Mardia's b₁ and b₂, and Székely and Rizzo's energy statistic."""
    rows, columns = whitened.shape
    squares = np.einsum("ij,ij->i", whitened, whitened)
    # Single precision halves the time of the simulation, and errs by far less than chance does.
    single, halves = whitened.astype(np.float32), (squares / 2).astype(np.float32)
    cubes = between = 0.0
    for start in range(0, rows, 128):
        block = slice(start, start + 128)
        products = single[block] @ single.T
        cubes += np.einsum("ij,ij,ij->i", products, products, products).sum(dtype=float)
        products -= halves
        gaps = np.subtract(halves[block, None], products, out=products)
        np.fill_diagonal(gaps[:, block], 0)
        between += np.sqrt(np.abs(gaps, out=gaps), out=gaps).sum(axis=1).sum(dtype=float)
    to_normal = _mean_distance_to_normal(squares, columns)
    energy = 2 * to_normal - np.sqrt(2) * (_mean_length(columns) + between / rows**2)
    return cubes / rows**2, float(np.mean(squares**2)), rows * energy


@lru_cache(maxsize=256)
def _simulated_shapes(rows: int, columns: int) -> Floats:
    rng = np.random.default_rng([rows, columns])
    tables = int(np.clip(100_000 // rows, 200, 1_000)) - 1
    statistics = np.empty((tables, 3))
    for table in range(tables):
        statistics[table] = _shape_statistics(_whitened(rng.standard_normal((rows, columns))))
        progress.report()
    return statistics


@lru_cache(maxsize=256)
def _simulated_ratios(rows: int, columns: int) -> Floats:
    """Bartlett's decomposition makes the ratio a sum of independent χ² terms."""
    rng, draws = np.random.default_rng([rows, columns]), 9_999
    pivots = rng.chisquare(rows - 1 - np.arange(columns), (draws, columns)) / rows
    rest = rng.chisquare(columns * (columns + 1) / 2, draws)
    return rest + rows * np.sum(pivots - np.log(pivots) - 1, axis=1)
