"""The notes on what was done to a table between reading and fitting."""

from collections.abc import Iterator

import numpy as np

from gmm_core.notes import Note, NoteKind
from gmm_core.preparation.reduction import WIDE
from gmm_core.preparation.scales import SCALE_KINDS, SCALE_WORDS
from gmm_core.preparation.training import TrainingData
from gmm_core.tables.features import Cells, Features
from gmm_core.tables.table import Table
from gmm_core.wording import counted, listed, quoted

_MOST_NAMED = 5


def outlier_notes(
    table: Table, features: Features, cells: Cells, training: TrainingData
) -> Iterator[Note]:
    positions = np.flatnonzero(training.outliers | cells.unusable.any(axis=1))
    if not len(positions):
        return

    def described(position: int) -> str:
        """Its number, and its most extreme cell."""
        if cells.unusable[position].any():
            name = features.columns[cells.unusable[position].argmax()]
            value = float(table.frame[name].iloc[position])
        else:
            row = cells.rows[position]
            j = int(np.nanargmax(np.abs(row - training.centre) / training.scale))
            name, value = features.own_name(j), features.to_own(j, row[j])
        return f"row {table.row_numbers(np.array([position]))[0]} ({value:g} in {quoted(name)})"

    named = listed([described(at) for at in positions[:_MOST_NAMED].tolist()], len(positions))
    text = f"Far from all the rest, and set aside: {named}. Their rows' other cells still count."
    if len(training.set_aside.keys) or len(features.columns) == 1:
        text = f"Far from all the rest, and set aside: {named}."
    yield Note(NoteKind.OUTLIERS, text, rows=table.row_numbers(positions))


def weights_note(column: str | None, kind: str, worth: float) -> Note:
    how = "Many rows repeat others, wholly or nearly in some columns, as after a join, so"
    if column:
        verb = "counted" if kind == "counts" else "given relative weights"
        how = f"Rows are {verb} by {quoted(column)}, and"
    return Note(NoteKind.WEIGHTS, f"{how} the table counts as {worth:,.0f} rows.", column or None)


def recording_notes(table: Table, features: Features, cells: Cells) -> Iterator[Note]:
    pairs = list(zip(features.columns, features.recordings, strict=True))
    for kind in SCALE_KINDS[1:]:
        if names := [quoted(name) for name, recording in pairs if recording.scale.kind == kind]:
            text = f"The fit uses the {SCALE_WORDS[kind]} of {listed(names, most=WIDE)}."
            yield Note(NoteKind.FITTED_SCALE, text)
    for name, recording in pairs:
        for limit, side in zip(recording.limits, ("below", "above"), strict=True):
            if np.isfinite(limit):
                piled = counted(int((table.frame[name] == limit).sum()), "value")
                end = limit * recording.past_limits[0] if side == "below" else limit
                text = (
                    f"In {quoted(name)}, {piled} are piled at {limit:g}, and count as at or "
                    f"{side} {'it' if end == limit else f'{end:g}'}."
                )
                yield Note(NoteKind.LIMITS, text, name)
    if names := [quoted(features.columns[j]) for j in features.zero_columns]:
        text = f"Zero means none in {listed(names, most=WIDE)}: it has a chance of its own."
        if throughout := int(cells.zero_throughout.sum()):
            text += f" The Gaussians leave out {counted(throughout, 'row')} with no amount at all."
        yield Note(NoteKind.ZEROS, text)
    if len(empty := np.flatnonzero(cells.empty & ~cells.unusable.any(axis=1))):
        lack = "no value" if features.loadings is None else "too few values"
        text = f"{counted(len(empty), 'row')} with {lack} to fit, left out."
        yield Note(NoteKind.EMPTY_ROWS, text, rows=table.row_numbers(empty))
    accounted = cells.zeros.sum(axis=1) + cells.unusable.sum(axis=1)
    if gappy := int(np.sum((np.isnan(cells.rows).sum(axis=1) > accounted) & ~cells.empty)):
        text = f"Cells are missing in {counted(gappy, 'row')}, where the other cells are fitted."
        yield Note(NoteKind.GAPS, text)
    if features.loadings is not None and features.spreads is not None:
        how = "which share a unit" if features.spreads.max() == 1 else "standardised"
        text = (
            f"The fit uses {len(features.loadings)} principal components of "
            f"{len(features.columns)} "
            f"columns ({how}). They keep {features.variance_kept:.0%} of the variance."
        )
        yield Note(NoteKind.PROJECTION, text)
