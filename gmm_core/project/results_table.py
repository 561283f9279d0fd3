"""The user's table, row for row, with what a model says of each row."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import count

import numpy as np
import pandas as pd

from gmm_core.arrays import Floats, Mask
from gmm_core.errors import DataError
from gmm_core.groups.model import GroupModel
from gmm_core.notes import Note, NoteKind
from gmm_core.prediction.own_units import impute_in_own_units
from gmm_core.project.saving import Model, Unusual
from gmm_core.tables.features import Cells
from gmm_core.tables.names import heading
from gmm_core.tables.table import Table
from gmm_core.wording import listed, quoted

_PLACES = 12  # of a probability; a spreadsheet would read 1e-320 as text


def results_table(
    table: Table, model: Model, *, set_aside: Mask | None = None, imputed: bool = False
) -> pd.DataFrame:
    """The table's columns and then the new ones, which are blank for a row with no fitted cell.

    `set_aside` marks the outliers of the table that the model was fitted to. `imputed` adds, for
    each fitted column with gaps, a filled copy and the standard deviation of each filled cell.
    """
    if imputed:
        check_imputable(model.features.loadings is not None)
    matched = _matched(table, model)
    cells = model.features.read(matched)
    if cells.empty.all():
        raise DataError("No row has a value in any of the model's columns.")
    added = _scores(model, cells)
    if model.groups:
        added |= _groups(model.groups, cells)
    if model.groups and model.unusual:
        added |= _unusual(model.groups, model.unusual, cells)
    if set_aside is not None:
        added["set_aside"] = pd.Series(set_aside)
    if imputed:
        added |= _imputed(model, matched.frame, cells)
    own = _as_given(table)
    prefix = _free_prefix(own, added)
    return pd.DataFrame(own | {prefix + name: cells for name, cells in added.items()}, copy=False)


def plain_names(added: Sequence[str]) -> list[str]:
    """Of the new columns, without any prefix that keeps them apart from the table's own."""
    prefix = added[0].removesuffix("component")
    return [name.removeprefix(prefix) for name in added]


def unusable_cells(table: Table, model: Model) -> list[Note]:
    """A note for each column with cells that the model cannot use, which count as missing."""
    matched, notes = _matched(table, model), []
    unusable = model.features.read(matched).unusable
    for j in np.flatnonzero(unusable.any(axis=0)):
        name, positions = model.features.columns[j], np.flatnonzero(unusable[:, j])
        lines, values = table.row_numbers(positions), matched.frame[name].iloc[positions[:5]]
        cells = [f"{value:g} in row {line}" for value, line in zip(values, lines, strict=False)]
        text = (
            f"In {quoted(name)}, what is off the model's scale or among its slips counts as "
            f"missing: {listed(cells, len(positions))}."
        )
        notes.append(Note(NoteKind.OUTLIERS, text, name, lines))
    return notes


def check_imputable(projected: bool) -> None:
    if projected:
        raise DataError(
            "Missing cells can be imputed from a fit of the columns themselves, but not from a fit "
            "of their principal components."
        )


def _matched(table: Table, model: Model) -> Table:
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
    intervals = {aliases.get(name, name): ends for name, ends in table.intervals.items()}
    return replace(table, frame=table.frame.rename(columns=aliases), intervals=intervals)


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


def _blanked(numbers: dict[str, Floats], empty: Mask) -> dict[str, pd.Series]:
    return {
        name: pd.Series(np.where(empty, np.nan, column), copy=False)
        for name, column in numbers.items()
    }


def _scores(model: Model, cells: Cells) -> dict[str, pd.Series]:
    scores = model.mixture.scores(cells.rows, cells.intervals)
    shares = model.mixture.responsibilities(cells.rows, cells.intervals).round(_PLACES)
    numbers = {f"probability_{k + 1}": column for k, column in enumerate(shares.T)}
    numbers["uncertainty"] = (1 - scores.confidence).round(_PLACES)
    numbers["log_density"] = scores.log_density
    component = pd.Series(pd.arrays.IntegerArray(scores.component + 1, cells.empty))
    return {"component": component} | _blanked(numbers, cells.empty)


def _groups(groups: GroupModel, cells: Cells) -> dict[str, pd.Series]:
    """Background is group 0."""
    by_component, background = groups.place(cells)
    shares = groups.by_group(by_component)
    labels = groups.labels(shares, background, cells.empty)
    added = {"group": pd.Series(pd.arrays.IntegerArray(labels + 1, cells.empty))}
    if any(groups.names):
        titles = pd.Series([*groups.titles, "Background"], dtype="str")
        added["group_name"] = titles.take(labels).reset_index(drop=True).mask(cells.empty)
    numbers = {
        f"group_probability_{g + 1}": column for g, column in enumerate(shares.round(_PLACES).T)
    }
    return added | _blanked(numbers, cells.empty)


def _unusual(groups: GroupModel, bar: Unusual, cells: Cells) -> dict[str, pd.Series]:
    flagged = groups.surprise(cells) > bar.surprise
    names, culprits = np.array(groups.features.columns), np.full(len(flagged), None)
    if len(positions := np.flatnonzero(flagged)):
        masks, which = np.unique(
            groups.odd_cells(cells.take(positions)), axis=0, return_inverse=True
        )
        culprits[positions] = np.array([", ".join(names[mask]) or None for mask in masks])[which]
    return {
        "unusual": pd.Series(pd.arrays.BooleanArray(flagged, cells.empty)),
        "unusual_cells": pd.Series(culprits, dtype="str"),
    }


def _imputed(model: Model, frame: pd.DataFrame, cells: Cells) -> dict[str, pd.Series]:
    features, empty = model.features, cells.empty
    gaps = np.isnan(cells.rows) & ~empty[:, None]
    gaps[:, features.zero_columns] &= ~cells.zeros
    if not len(gappy := np.flatnonzero(gaps.any(axis=1))):
        return {}
    some = cells.take(gappy)
    means, deviations = impute_in_own_units(
        model.mixture, features.recordings, some.rows, some.intervals
    )
    if model.groups and (columns := features.zero_columns):
        # The missing cell may be a zero too.
        zero = model.groups.place(some).probabilities @ model.groups.zero_chances
        deviations[:, columns] = np.sqrt(
            (1 - zero) * (deviations[:, columns] ** 2 + zero * means[:, columns] ** 2)
        )
        means[:, columns] *= 1 - zero
    added: dict[str, pd.Series] = {}
    for j in np.flatnonzero(gaps.any(axis=0)):
        name, missing = features.columns[j], gaps[:, j]
        values = pd.to_numeric(frame[name]).to_numpy(float, copy=True, na_value=np.nan)
        spread = np.where(np.isnan(values), np.nan, 0.0)
        values[missing], spread[missing] = means[missing[gappy], j], deviations[missing[gappy], j]
        added |= {f"{name}_imputed": pd.Series(values), f"{name}_imputed_sd": pd.Series(spread)}
    return added
