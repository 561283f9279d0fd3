"""The user's table, row for row, with what a model says of each row."""

from collections.abc import Collection
from itertools import count

import numpy as np
import pandas as pd

from gmm_core.arrays import Floats, Mask
from gmm_core.errors import DataError
from gmm_core.prediction.imputation import impute
from gmm_core.project.saving import Model
from gmm_core.tables.names import heading
from gmm_core.tables.table import Table
from gmm_core.wording import quoted

_PLACES = 12  # of a probability; a spreadsheet would read 1e-320 as text


def results_table(
    table: Table, model: Model, *, set_aside: Mask | None = None, imputed: bool = False
) -> pd.DataFrame:
    """The table's columns and then the new ones, which are blank for a row with no fitted cell.

    `set_aside` marks the wild rows of the table that the model was fitted to. `imputed` adds, for
    each fitted column with gaps, a filled copy and the standard deviation of each filled cell.
    """
    if imputed:
        check_imputable(model.features.loadings is not None)
    frame = _matched(table, model)
    rows = model.features.apply(frame)
    empty = np.asarray(np.isnan(rows).all(axis=1))
    if empty.all():
        raise DataError("No row has a value in any of the model's columns.")
    added = _scores(model, rows, empty)
    if set_aside is not None:
        added["set_aside"] = pd.Series(set_aside)
    if imputed:
        added |= _imputed(model, frame, rows, empty)
    own = _as_given(table)
    prefix = _free_prefix(own, added)
    return pd.DataFrame(own | {prefix + name: cells for name, cells in added.items()}, copy=False)


def check_imputable(projected: bool) -> None:
    if projected:
        raise DataError(
            "Missing cells can be imputed from a fit of the columns themselves, but not from a fit "
            "of their principal components."
        )


def _matched(table: Table, model: Model) -> pd.DataFrame:
    """The model's columns are found by their names, or by the headings that results give them."""
    aliases = {}
    for name, unit in model.units.items():
        if table.units.get(name, unit) != unit:
            raise DataError(
                f"Column {quoted(name)} is in {quoted(table.units[name])}, but the model was "
                f"fitted in {quoted(unit)}. Units are never converted, so change the file's."
            )
        if name not in table.frame and heading(name, unit) not in model.features.columns:
            aliases[heading(name, unit)] = name
    return table.frame.rename(columns=aliases)


def _as_given(table: Table) -> dict[str, pd.Series]:
    columns = {}
    for name, cells in table.as_typed().items():
        title = heading(name, table.units.get(name))
        columns[name if title in table.frame or title in columns else title] = cells
    return columns


def _free_prefix(own: Collection[str], added: Collection[str]) -> str:
    """All the new columns share it. Spreadsheets and databases ignore case, so this does too."""
    taken = {name.casefold() for name in own}
    prefixes = ({0: "", 1: "gmm_"}.get(number, f"gmm{number}_") for number in count())
    return next(p for p in prefixes if taken.isdisjoint((p + name).casefold() for name in added))


def _scores(model: Model, rows: Floats, empty: Mask) -> dict[str, pd.Series]:
    scores, shares = model.mixture.scores(rows), model.mixture.responsibilities(rows)
    shares.round(_PLACES, out=shares)
    numbers = {f"probability_{k + 1}": column for k, column in enumerate(shares.T)}
    numbers["uncertainty"] = (1 - scores.confidence).round(_PLACES)
    numbers["log_density"] = scores.log_density
    for column in numbers.values():
        column[empty] = np.nan
    component = pd.Series(pd.arrays.IntegerArray(scores.component + 1, empty))
    return {"component": component} | {
        name: pd.Series(column, copy=False) for name, column in numbers.items()
    }


def _imputed(model: Model, frame: pd.DataFrame, rows: Floats, empty: Mask) -> dict[str, pd.Series]:
    gaps = np.isnan(rows) & ~empty[:, None]
    gappy = gaps.any(axis=1)
    if not gappy.any():
        return {}
    means, deviations = _own_moments(model, rows[gappy])
    added: dict[str, pd.Series] = {}
    for j in np.flatnonzero(gaps.any(axis=0)):
        name, missing = model.features.columns[j], gaps[:, j]
        values = pd.to_numeric(frame[name]).to_numpy(float, copy=True, na_value=np.nan)
        spread = np.where(empty, np.nan, 0.0)
        values[missing], spread[missing] = means[missing[gappy], j], deviations[missing[gappy], j]
        added |= {f"{name}_imputed": pd.Series(values), f"{name}_imputed_sd": pd.Series(spread)}
    return added


def _own_moments(model: Model, rows: Floats) -> tuple[Floats, Floats]:
    """The mean and standard deviation of each missing cell, in the table's own units.

    Within one component a logged column is log-normal, so the logarithm is undone there, before
    the components are pooled. Undoing it afterwards would give too low a mean.
    """
    mixture, transforms = model.mixture, np.array(model.features.transforms)
    logged, shares = transforms != "none", mixture.responsibilities(rows)
    mean, squares, total = np.zeros(rows.shape), np.zeros(rows.shape), np.zeros((len(rows), 1))
    for k in np.flatnonzero(mixture.weights).tolist():
        centre, deviation = impute(mixture.take([k]), rows)
        variance, share = deviation**2, shares[:, [k]]
        # A component that has no share in a row may place it beyond what exp can hold.
        exponent = np.where(share > 0, centre[:, logged] + variance[:, logged] / 2, 0)
        centre[:, logged] = np.exp(exponent)
        variance[:, logged] = np.exp(2 * exponent) * np.expm1(variance[:, logged])
        total += share
        gap = centre - mean
        mean += gap * (share / np.where(total > 0, total, 1))
        squares += share * (variance + gap * (centre - mean))
    return mean - (transforms == "log1p"), np.sqrt(squares.clip(min=0))
