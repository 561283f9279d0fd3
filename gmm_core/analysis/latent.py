"""Is this set of vectors standard normal? One verdict, with its evidence and its reasons."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike
from scipy import stats

from gmm_core.analysis import normality
from gmm_core.analysis.normality import QQ, Check, Moments
from gmm_core.arrays import Floats, Ints, Mask
from gmm_core.density.points import as_table
from gmm_core.errors import DataError
from gmm_core.limits import MAX_FITTED_COLUMNS

Verdict = Literal["standard normal", "close", "normal but not standard", "not normal"]

# Between them, the five checks object to about 5% of truly standard normal tables.
ALPHA = 0.05 / 5
UNUSED_VARIANCE = 0.01
LARGEST_CODE = 5  # a mean or standard deviation beyond this marks a table of measurements
SPARE_ROWS = 8


@dataclass(frozen=True)
class Checks:
    skewness: Check
    kurtosis: Check
    energy: Check
    direction: Check
    standard: Check

    @property
    def shape(self) -> tuple[Check, ...]:
        """Those that any Gaussian passes, whatever its mean and covariance."""
        return self.skewness, self.kurtosis, self.energy, self.direction

    @property
    def every(self) -> tuple[Check, ...]:
        return *self.shape, self.standard


@dataclass(frozen=True)
class LatentReport:
    """Moments and `quantiles` cover every dimension; the rest leave out the unused ones."""

    verdict: Verdict
    reasons: tuple[str, ...]  # plain text that quotes the columns' names, the deciding one first
    checks: Checks
    names: tuple[str, ...]
    unused: Mask
    missing: int  # rows left out for an empty or infinite cell
    moments: Moments
    quantiles: QQ  # each dimension against N(0, 1)
    distances: QQ  # squared distances from the fitted Gaussian, against χ²
    exact_distances: Floats  # where normal rows would put `distances.observed`, however few
    rank: int  # the degrees of freedom of that χ²


def check_latent(codes: ArrayLike, names: Sequence[str] | None = None) -> LatentReport:
    table, names = _checked_table(codes, names)
    return _report(table, names, unused=None)


def check_group(codes: ArrayLike, overall: LatentReport) -> LatentReport:
    """For some of the rows, such as one label's, on the dimensions that the whole set uses."""
    table, names = _checked_table(codes, overall.names)
    return _report(table, names, overall.unused)


def unused_dimensions(moments: Moments) -> Mask:
    """Where the encoder's means hardly vary, beside both the prior and the widest dimension.

    Among measurements a small variance is only a matter of units, so it takes a constant.
    """
    variances = np.diag(moments.covariance)
    faint = variances <= UNUSED_VARIANCE * min(1, variances.max())
    return variances == 0 if _too_large_for_codes(moments, ~faint) else faint


def could_be_codes(report: LatentReport) -> bool:
    """Whether the values are anywhere near the scale of N(0, I). Measurements seldom are."""
    too_small = report.moments.deviations.max() < 0.1
    return not (too_small or _too_large_for_codes(report.moments, ~report.unused))


def most_dependent_pair(codes: Floats) -> tuple[int, int]:
    """The two columns whose squares are most correlated. Under N(0, I), none are."""
    centred = codes - codes.mean(axis=0)
    squares = (centred / np.maximum(np.abs(centred).max(axis=0), 1e-300)) ** 2
    squares -= squares.mean(axis=0)
    squares /= np.maximum(np.linalg.norm(squares, axis=0), 1e-300)
    first, second = np.triu_indices(codes.shape[1], 1)
    best = np.abs(squares.T @ squares)[first, second].argmax()
    return int(first[best]), int(second[best])


def too_few_to_trust(rows: int, unused: Mask) -> bool:
    """Whether passing the checks says little."""
    return rows < max(50, 5 * int(np.sum(~unused)))


def is_significant(check: Check) -> bool:
    return check.p_value <= ALPHA


def _too_large_for_codes(moments: Moments, used: Mask) -> bool:
    return bool((np.maximum(np.abs(moments.mean), moments.deviations)[used] > LARGEST_CODE).any())


def _checked_table(codes: ArrayLike, names: Sequence[str] | None) -> tuple[Floats, tuple[str, ...]]:
    table, names = as_table(codes, names)
    if len(names) > MAX_FITTED_COLUMNS:
        raise DataError(f"There are {len(names)} dimensions; the limit is {MAX_FITTED_COLUMNS}.")
    return table, names


def _report(table: Floats, names: tuple[str, ...], unused: Mask | None) -> LatentReport:
    rows = _complete_rows(table)
    moments = normality.moments_of(table, rows)
    if unused is None:
        unused = unused_dimensions(moments)
    used = np.flatnonzero(~unused)
    whiten = normality.whitening(moments.covariance * np.outer(~unused, ~unused))
    rank = whiten.shape[1]
    if not rank:
        raise DataError("Every row is the same, so there is no distribution to check.")
    _check_enough_rows(len(rows), len(used))

    distances = normality.squared_distances(table, rows, moments.mean, whiten)
    sample = _seeded_sample(table, rows, distances, used)
    direction, worst = normality.direction_check(sample[:, used])
    checks = Checks(
        *normality.shape_checks(sample[: normality.PAIRED_ROWS, used], distances, rank),
        direction,
        normality.standard_check(moments.mean[used], moments.covariance[used][:, used], len(rows)),
    )
    verdict = _verdict(checks, flat=rank < len(used))
    shape = _shape_reasons(checks, None if worst is None else names[used[worst]])
    standard = [_standard_reason(checks.standard, moments, used, names)]
    if rank < len(used):
        flat = f"The rows fill only {rank} of the {len(used)} dimensions"
        standard.insert(0, f"{flat}: some are constant, or fixed by the others.")
    shape_decides = verdict == "not normal" or not is_significant(checks.standard)
    reasons = shape + standard if shape_decides else standard + shape
    return LatentReport(
        verdict,
        (*reasons, *_caveats(checks, names, unused)),
        checks,
        names,
        unused,
        len(table) - len(rows),
        moments,
        normality.quantile_pairs(sample, stats.norm),
        normality.quantile_pairs(distances, stats.chi2(rank)),
        normality.quantile_pairs(distances, normality.distance_law(len(rows), rank)).expected,
        rank,
    )


def _complete_rows(table: Floats) -> Ints:
    offered = np.arange(len(table))
    blocks = (np.abs(block).max(axis=1) for block in normality.blocks(table, offered))
    sizes = np.concatenate(list(blocks))
    complete = np.isfinite(sizes)
    _check_enough_rows(int(complete.sum()), 1)
    if not 1e-50 < (sizes[complete].max() or 1) < 1e50:
        raise DataError("The values are too extreme to check. Look for an outlier, or rescale.")
    return offered[complete]


def _check_enough_rows(rows: int, dimensions: int) -> None:
    if rows < dimensions + SPARE_ROWS:
        raise DataError(
            f"There are too few complete rows to check: {rows}. It takes at least {SPARE_ROWS} "
            "more rows than dimensions."
        )


def _seeded_sample(table: Floats, rows: Ints, distances: Floats, used: Ints) -> Floats:
    count = min(len(rows), normality.SORTED_ROWS)
    sample = table[np.random.default_rng(0).choice(rows, count, replace=False)]
    if not np.ptp(sample[: normality.PAIRED_ROWS, used], axis=0).any():
        sample[0] = table[rows[distances.argmax()]]  # The draw missed the few rows that differ.
    return sample


def _matters(check: Check) -> bool:
    return is_significant(check) and check.grade in ("moderate", "large")


def _verdict(checks: Checks, flat: bool) -> Verdict:
    if any(map(_matters, checks.shape)):
        return "not normal"
    if flat or _matters(checks.standard):
        return "normal but not standard"
    if any(map(is_significant, checks.every)):
        return "close"
    return "standard normal"


def p_text(check: Check) -> str:
    if check.p_value < 0.001:
        return "p < 0.001"
    return f"p {'≤' if check.p_is_bound else '='} {check.p_value:.2g}"


def _evidence(check: Check) -> str:
    return f"a {check.grade} departure ({p_text(check)})"


def _shape_reasons(checks: Checks, worst: str | None) -> list[str]:
    tails = "heavier" if checks.kurtosis.effect > 0 else "lighter"
    direction = "One slanted direction" if worst is None else f"“{worst}”"
    result = (
        "The cloud of rows is lopsided",
        f"The tails are {tails} than a Gaussian's",
        "The distances between rows are not a Gaussian's",
        f"{direction} is not normal by itself",
    )
    pairs = sorted(zip(checks.shape, result, strict=True), key=lambda pair: not _matters(pair[0]))
    reasons = [f"{text}: {_evidence(check)}." for check, text in pairs if is_significant(check)]
    return reasons or ["No check finds a departure from a Gaussian's shape."]


def _standard_reason(check: Check, moments: Moments, used: Ints, names: tuple[str, ...]) -> str:
    if not is_significant(check):
        return "The mean and covariance are within chance of 0 and I."
    farthest = used[np.abs(moments.mean[used]).argmax()]
    variances = np.linalg.eigvalsh(moments.covariance[used][:, used])
    least, most = np.sqrt(np.maximum(variances[[0, -1]], 0))
    spread = (
        f"{most:.3g}" if len(used) == 1 else f"{least:.3g} to {most:.3g}, depending on direction"
    )
    return (
        f"The mean and covariance are not 0 and I: {_evidence(check)}. The mean farthest from 0 "
        f"is {moments.mean[farthest]:,.4g}, in “{names[farthest]}”, and the standard deviation "
        f"is {spread}."
    )


def _caveats(checks: Checks, names: tuple[str, ...], unused: Mask) -> list[str]:
    rows, caveats = checks.standard.rows, []
    if unused.any():
        listed = ", ".join(f"“{names[column]}”" for column in np.flatnonzero(unused))
        caveats.append(f"Left out as nearly constant, so unused by the encoder: {listed}.")
    if too_few_to_trust(rows, unused):
        caveats.append(f"With only {rows} rows, even a large departure can go unnoticed.")
    if checks.energy.rows < rows:
        caveats.append(
            f"Skewness and the energy test use {checks.energy.rows:,} rows drawn at random, and "
            f"single directions use {checks.direction.rows:,}."
        )
    return caveats
