"""Kernel density estimates of one or two columns."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import get_args

import numpy as np
from numpy.typing import ArrayLike

from gmm_core.arrays import Floats
from gmm_core.density.bandwidth import (
    Rule,
    at_least,
    conditional_widths,
    plugin_kernel,
    reference_kernel,
)
from gmm_core.density.bounds import Bounds, natural_bounds, stated_bounds, with_counts_levelled
from gmm_core.density.grid import density_on, grown
from gmm_core.density.lattice import REACH, affordable
from gmm_core.density.points import Points, fences, make_points, survey
from gmm_core.errors import DataError
from gmm_core.preparation.weights import WeightKind

# The grid runs this many bandwidths past the outermost rows.
MARGIN = 3.5
# By the number of columns: the usual points an axis, the most, and the widest step in bandwidths.
POINTS = {1: 512, 2: 128}
MAX_POINTS = {1: 16_384, 2: 512}
WIDEST_STEP = {1: 0.4, 2: 1.5}


@dataclass(frozen=True)
class Estimate:
    """A density on a grid. For a log axis, every field is in base-10 logarithms of the data."""

    axes: tuple[Floats, ...]
    density: Floats  # indexed in the order of the axes
    kernel_covariance: Floats
    bounds: Floats  # (columns, 2), infinite on an open side
    sample: Points  # the rows used, their names, and counts of those that could not be
    beyond: int  # rows that lie off the grid, whether far out or past a bound
    widened: bool  # whether the rule's kernel was too narrow to compute or draw
    share: float = 1.0  # the total mass, which is less than 1 for a group

    @property
    def bandwidths(self) -> Floats:
        """The kernel's standard deviation along each axis."""
        return np.sqrt(np.diag(self.kernel_covariance))


def kde(
    rows: ArrayLike,
    bandwidth: Rule = "auto",
    *,
    factor: float = 1.0,
    bounds: Bounds = "auto",
    log: bool | Sequence[bool] = False,
    weights: ArrayLike | None = None,
    weight_kind: WeightKind | None = None,
    points: int | None = None,
    names: Sequence[str] | None = None,
) -> Estimate:
    """Estimate the density of one or two columns, leaving out rows with an empty cell.

    `factor` multiplies the bandwidth. `bounds` is "auto", None for no bounds, a pair (low, high)
    in the data's units with None for an open side, or one of those for each column. `points` is
    the fewest points an axis; it gets more where the kernel would fall between them.
    `weight_kind` is "counts" or "relative"; by default, only those of a tally are counts.
    """
    sample = make_points(rows, weights, weight_kind, names, log)
    columns = len(sample.names)
    points = POINTS[columns] if points is None else points
    _check_settings(bandwidth, factor, points, MAX_POINTS[columns])
    stated = stated_bounds(bounds, sample)
    offered = sample.values.shape[1]
    _check_spread(sample)
    sample = sample.crop(_open_where_unstated(stated))
    _check_spread(sample, " within the bounds")

    core, reached = _within_fences(sample)
    kernel, limits = _kernel_and_bounds(sample, core, reached, stated, bandwidth)
    sample = with_counts_levelled(sample.crop(limits), limits)
    asked = _no_wider_than(kernel * factor**2, limits)
    # A thinner kernel would slip between the points of the finest grid.
    thinnest = np.ptp(reached, axis=1) / MAX_POINTS[columns] / WIDEST_STEP[2]
    kernel = at_least(asked, thinnest) if bandwidth == "auto" else asked
    kernel = affordable(sample.crop(grown(reached, kernel, MARGIN + REACH)), kernel)

    window = np.clip(grown(reached, kernel, MARGIN), limits[:, :1], limits[:, 1:])
    axes = _axes(window, kernel, points)
    return Estimate(
        axes,
        density_on(axes, sample, kernel, limits),
        kernel,
        limits,
        sample,
        beyond=offered - sample.crop(window).values.shape[1],
        widened=not np.array_equal(kernel, asked),
    )


def _check_settings(bandwidth: Rule, factor: float, points: int, most: int) -> None:
    if bandwidth not in get_args(Rule):
        raise DataError(f"The bandwidth rule must be one of {', '.join(get_args(Rule))}.")
    if not 1e-3 <= factor <= 1e3:
        raise DataError("The bandwidth factor must be between 0.001 and 1,000.")
    if not 2 <= points <= most:
        raise DataError(f"An axis of this grid takes between 2 and {most:,} points.")


def _check_spread(sample: Points, where: str = "") -> None:
    count, needed = sample.values.shape[1], len(sample.names) + 1
    if count < needed or sample.effective_rows < 1.01:
        kind = "positive values for a log axis" if sample.nonpositive else "values"
        raise DataError(
            f"A density of {_quoted(sample)} needs at least {needed} rows with {kind}{where}."
        )
    for column, (low, high) in enumerate(sample.extent):
        if high - low <= 16 * np.spacing(max(-low, high)):
            value = 10**low if sample.log[column] else low
            raise DataError(
                f"“{sample.names[column]}” is {value:g} in every row{where}, "
                "so it has no density to draw.",
                column,
            )


def _within_fences(sample: Points) -> tuple[Points, Floats]:
    """A survey of the rows inside the fences, and the extent of all such rows."""
    surveyed = survey(sample)
    box = np.array([fences(column, surveyed.counts) for column in surveyed.values])
    core = surveyed.crop(box)
    if core.effective_rows < 2 or not np.ptp(core.values, axis=1).all() or _on_a_line(core):
        core, reached = surveyed, sample.extent
    else:
        reached = sample.crop(box).extent
    spans = np.ptp(reached, axis=1)
    if spans.max() > 1e100 or spans.min() < 1e-100:
        raise DataError(f"The values of {_quoted(sample)} are too extreme; change their units.")
    if _on_a_line(core):
        which = "The rows" if core is sample or _on_a_line(sample) else "Nearly all the rows"
        raise DataError(
            f"{which} of {_quoted(sample)} lie on one straight line: each column fixes the "
            "other, so the pair has no density. Look at either column alone.",
            1,
        )
    return core, reached


def _on_a_line(sample: Points) -> bool:
    if len(sample.values) == 1:
        return False
    # A log axis bends the line, but each column still fixes the other.
    pairs = zip(sample.values, sample.log, strict=True)
    unlogged = (10 ** (column - column.max()) if log else column for column, log in pairs)
    # Over many decades, the largest row alone would make the unlogged rows look straight.
    short = any(sample.log) and np.ptp(sample.values[list(sample.log)], axis=1).max() < 5
    return _straight(sample.values) or (short and _straight(np.array([*unlogged])))


def _straight(values: Floats) -> bool:
    scaled = (values - values[:, :1]) / np.ptp(values, axis=1)[:, None]
    return 1 - np.corrcoef(scaled)[0, 1] ** 2 < 1e-12


def _kernel_and_bounds(
    sample: Points, core: Points, reached: Floats, stated: Floats, rule: Rule
) -> tuple[Floats, Floats]:
    """Bounds are judged with the kernel that would spill over them, and then refine it."""
    first = _open_where_unstated(stated)
    by_reference = rule in ("scott", "silverman")
    if by_reference:
        with np.errstate(over="ignore", invalid="ignore"):
            kernel = reference_kernel(sample, rule)
        if not (np.abs(kernel) < 1e200).all() or not conditional_widths(kernel).all():
            raise DataError(
                f"Outliers in {_quoted(sample)} defeat this bandwidth rule. Use the default."
            )
    else:
        kernel = plugin_kernel(core, sample.effective_rows, first, rule)
    limits = np.where(np.isnan(stated), natural_bounds(core, reached, kernel), stated)
    if not by_reference and (limits != first).any():
        kernel = plugin_kernel(core, sample.effective_rows, limits, rule)
    return kernel, limits


def _open_where_unstated(stated: Floats) -> Floats:
    return np.where(np.isnan(stated), [-np.inf, np.inf], stated)


def _no_wider_than(kernel: Floats, bounds: Floats) -> Floats:
    """A kernel as wide as the gap between two bounds is already flat there."""
    shrink = np.minimum(1, (bounds[:, 1] - bounds[:, 0]) / np.sqrt(np.diag(kernel)))
    return kernel * np.outer(shrink, shrink)


def _axes(window: Floats, kernel: Floats, points: int) -> tuple[Floats, ...]:
    columns = len(kernel)
    needed = np.ptp(window, axis=1) / (WIDEST_STEP[columns] * conditional_widths(kernel))
    most = MAX_POINTS[columns] * min(1, points / POINTS[columns])
    counts = np.clip(np.ceil(needed) + 1, points, most).astype(int)
    return tuple(map(np.linspace, window[:, 0], window[:, 1], counts))


def _quoted(sample: Points) -> str:
    return " and ".join(f"“{name}”" for name in sample.names)


@dataclass(frozen=True)
class Smoothing:
    rule: Rule = "auto"
    factor: float = 1.0
