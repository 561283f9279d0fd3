"""A data set's rows, or one label's, as a set of codes that has been checked."""

from dataclasses import dataclass, replace

import numpy as np

from gmm_core.analysis.latent import LatentReport, check_group, check_latent
from gmm_core.arrays import Floats, Ints
from gmm_core.density.rows import counted_rows, unweighted
from gmm_core.errors import DataError
from gmm_core.limits import MAX_FITTED_COLUMNS
from gmm_core.project.dataset import Dataset
from gmm_ui.charts.columns import Column, offered_columns, values_of
from gmm_ui.charts.ticks import is_scaled

_MOST_CELLS = 5_000_000
_DRAWN_CELLS = 100_000


@dataclass(frozen=True, eq=False)
class CodeSet:
    report: LatentReport
    codes: Floats  # enough complete rows to draw, in random order
    notes: tuple[str, ...]


def dimensions_of(dataset: Dataset) -> list[Column]:
    """With those that a fit leaves out, since a constant one is a finding here."""
    columns = offered_columns(dataset)
    spare = [column for column in columns if column.fitted is None]
    dropped = spare[MAX_FITTED_COLUMNS - len(dataset.names) :]
    return [column for column in columns if column not in dropped]


def check_rows(dataset: Dataset, members: Ints, overall: LatentReport | None = None) -> CodeSet:
    """Outliers stay in: setting them aside would hide heavy tails."""
    columns = dimensions_of(dataset)
    weights = None if dataset.weights is None else dataset.weights[members]
    if weights is not None and not weights.any():
        raise DataError("Every one of these rows has a weight of zero.")
    counted = counted_rows(len(members), weights, _MOST_CELLS // len(columns))
    rows = unweighted(counted)
    codes = np.array([values_of(dataset, column, members[rows.positions]) for column in columns]).T
    # A scale that the user asked for is what gets tested, so its name says so: log(x).
    formulas = dataset.features.names
    names = [
        formulas[c.fitted] if c.fitted is not None and is_scaled(c.name) else str(c.name)
        for c in columns
    ]
    report = check_group(codes, overall) if overall else check_latent(codes, names)
    complete = np.flatnonzero(np.isfinite(codes).all(axis=1))
    count = min(len(complete), max(_DRAWN_CELLS // len(columns), 5_000))
    drawn = np.random.default_rng(0).choice(complete, count, replace=False)
    notes = (
        rows.note,
        "Rows were drawn in proportion to their weights." * (counted.weights is not None),
        f"Rows left out for an empty cell: {report.missing:,}." * bool(report.missing),
        f"Curves use {count:,} rows." * (count < len(complete)),
    )
    return CodeSet(report, codes[drawn], tuple(filter(None, notes)))


def standardised(shown: CodeSet, overall: LatentReport) -> CodeSet:
    """For drawing: in the overall standard deviations from the overall means. Checks stay."""
    report, centre = shown.report, overall.moments.mean
    scale = np.where(overall.moments.deviations > 0, overall.moments.deviations, 1)
    moments = replace(
        report.moments,
        mean=(report.moments.mean - centre) / scale,
        covariance=report.moments.covariance / np.outer(scale, scale),
    )
    quantiles = replace(report.quantiles, observed=(report.quantiles.observed - centre) / scale)
    report = replace(report, moments=moments, quantiles=quantiles)
    return replace(shown, report=report, codes=(shown.codes - centre) / scale)
