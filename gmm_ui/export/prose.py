"""The sentences and the table of parameters that the exports and the command line share."""

import numpy as np
import pandas as pd

from gmm_core.mixture import Mixture
from gmm_core.notes import Note, NoteKind
from gmm_core.project.dataset import Dataset
from gmm_core.project.result import FitResult
from gmm_core.project.results_table import plain_names
from gmm_core.project.saving import Model
from gmm_core.tables.table import Table
from gmm_core.wording import counted, listed, quoted
from gmm_ui.charts.ticks import is_scaled, middle_range
from gmm_ui.formatting import digits, percent, span, value

_BEYOND = 2  # standard deviations past a limit: too few rows show to give a component a place


def goodness(result: FitResult) -> str:
    fit = result.fit
    free = fit.family.n_parameters(fit.mixture.n_components, fit.mixture.n_columns)
    where = " on the fitted scales" * any(map(is_scaled, result.dataset.names))
    return (
        f"Log-likelihood {fit.log_likelihood:,.1f}{where}, with {counted(free, 'free parameter')}."
    )


def parameter_rows(result: FitResult) -> list[list[str]]:
    """A header, then the weights, then where each component lies in each fitted column."""
    mixture = result.fit.mixture
    rows = [
        ["", *(f"Component {k + 1}" for k in range(mixture.n_components))],
        ["weight", *(digits(weight, min(weight, 0.5)) for weight in mixture.weights)],
    ]
    unplaced = unplaced_cells(result.dataset, mixture)
    for j, name in enumerate(result.dataset.names):
        parts = zip(unplaced[:, j], mixture.means[:, j], mixture.deviations[:, j], strict=True)
        rows.append([name, *(text or _location(name, mean, sd) for text, mean, sd in parts)])
    return rows + zero_rows(result.dataset, mixture)


def unplaced_cells(dataset: Dataset, mixture: Mixture) -> np.ndarray:
    """For each component and column: what to say where its rows give it no centre, or else ""."""
    texts, features = np.full(mixture.means.shape, "", dtype=object), dataset.features
    for j, recording in enumerate(features.recordings if features.loadings is None else ()):
        for side, sign, bound in zip((-1, 1), "≤≥", recording.bounds, strict=True):
            inner = mixture.means[:, j] - side * _BEYOND * mixture.deviations[:, j]
            texts[side * (recording.scale.back(inner) - bound) > 0, j] = f"{sign} {value(bound)}"
    texts[dataset.presence(mixture) == 0] = "–"
    return texts


def zero_rows(dataset: Dataset, mixture: Mixture) -> list[list[str]]:
    columns = zip(dataset.features.zero_columns, dataset.zero_chances(mixture).T, strict=True)
    return [[f"{dataset.names[j]}: zero", *map(percent, chances)] for j, chances in columns]


def zero_key(dataset: Dataset, mixture: Mixture) -> str:
    names = [quoted(dataset.names[j]) for j in dataset.features.zero_columns]
    keys = [f"Centres and spreads of {listed(names)} leave out the zeros."] * bool(names)
    if not dataset.presence(mixture).all():
        keys.append("A dash: hardly any of the component's rows have an amount there.")
    return " ".join(keys)


def parameter_key(result: FitResult) -> str:
    scaled = "; for a column fitted on a scale, the median and the middle 68%"
    key = f"Mean ± standard deviation{scaled * any(map(is_scaled, result.dataset.names))}."
    return f"{key} {zero_key(result.dataset, result.fit.mixture)}".rstrip()


def _location(name: str, mean: float, sd: float) -> str:
    if not is_scaled(name):
        return f"{digits(mean, sd)} ± {digits(sd)}"
    low, middle, high = middle_range(name, mean, sd)
    return f"{digits(middle, min(high - low, abs(middle)))} ({span(low, high)})"


def scoring_notes(table: Table) -> list[Note]:
    """Those of the reader's notes that bear on scoring, in which roles play no part."""
    return [note for note in table.notes if note.kind is not NoteKind.ROLE]


def scoring_outcome(table: Table, model: Model, results: pd.DataFrame) -> str:
    added = results.iloc[:, table.frame.shape[1] :]
    added = added.set_axis(plain_names(list(added)), axis=1)
    kind, titles = "component", {}
    if model.groups:
        kind = "group"
        titles = dict(enumerate(["the background", *map(quoted, model.groups.titles)]))
    sizes = added[kind].value_counts().sort_index()
    shares = ", ".join(
        f"{size:,} in {titles.get(n, f'component {n}')}" for n, size in sizes.items()
    )
    text = f"Scored {counted(int(sizes.sum()), 'row')}: {shares}."
    if blank := len(results) - int(sizes.sum()):
        text += f" Left blank: {counted(blank, 'row')} with no value in the model's columns."
    if model.unusual:
        flagged = counted(int(added["unusual"].sum()), "row")
        rate = f"{100 * model.unusual.rate:.3g}%"
        text += f" Flagged as unusual: {flagged}; of ordinary rows, about {rate} are."
    return text
