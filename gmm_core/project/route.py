"""The one route from a table to a result. The app, the command and the script all take it.

Table → (DataSpec) → Dataset → (ModelSpec) → FitResult
"""

from collections.abc import Callable, Hashable
from dataclasses import replace
from typing import Any

import pandas as pd

from gmm_core.arrays import Floats
from gmm_core.errors import DataError
from gmm_core.families import family_named
from gmm_core.mixture import Mixture
from gmm_core.project.dataset import Dataset, build_dataset
from gmm_core.project.result import FitResult
from gmm_core.project.specs import DataSpec, ModelSpec
from gmm_core.selection.candidates import CandidateTable
from gmm_core.selection.scan import Watcher, rank_models, scanning_criterion
from gmm_core.tables.reading import table_from_frame
from gmm_core.tables.source import Source
from gmm_core.tables.table import Role, Table

# Gives what the function computes, or what it computed before under an equal key.
Cache = Callable[[Hashable, Callable[[], Any]], Any]


def fit_table(
    table: Table | Source | pd.DataFrame,
    data: DataSpec | None = None,
    model: ModelSpec | None = None,
) -> FitResult:
    """The result that the app shows, and the command prints, for this table and these choices."""
    if isinstance(table, pd.DataFrame):
        table = table_from_frame(table)
    source = table if isinstance(table, Source) else Source("the table", table, digest="")
    return fit_dataset(build_dataset(source, data or DataSpec()), model or ModelSpec())


def fit_dataset(
    dataset: Dataset,
    model: ModelSpec,
    cache: Cache = lambda key, compute: compute(),
    watcher: Watcher | None = None,
) -> FitResult:
    """The second half of `fit_table`, for a caller that keeps the data set and the stages."""
    training = dataset.training
    counts = None if model.components is None else [model.components]
    families = None if model.family is None else [family_named(model.family)]
    training.check_supports(model.components or 1, family_named(model.family or "diag"))
    table: CandidateTable | None = None
    if not (model.alone and (counts or families)):
        scan = ModelSpec(criterion=scanning_criterion(model.criterion), seed=model.seed)
        table = cache(
            ("candidates", dataset.digest, scan),
            lambda: rank_models(training, scan.criterion, seed=scan.seed, watcher=watcher),
        )
    if counts or families or table is None:
        known = table
        table = cache(
            ("candidates", dataset.digest, model),
            lambda: rank_models(
                training,
                model.criterion,
                counts=counts,
                families=families,
                seed=model.seed,
                known=known,
            ),
        )
    assert table is not None
    return FitResult(dataset, model, table, table.best(model.criterion, counts, families))


def refit(result: FitResult, rows: Floats, weights: Floats | None) -> Mixture:
    """The result's count and family on some of its fitted rows, from fresh starts.

    For scoring held-out rows, which the result's own fit has seen.
    """
    frame = pd.DataFrame(rows, columns=[f"“{name}”" for name in result.dataset.features.names])
    data = DataSpec(tuple(frame), (), principal=0, keep_outliers=True)
    if weights is not None:
        frame["weight"], data = weights, replace(data, weight="weight", weight_kind="counts")
    table = Table(frame, dict.fromkeys(frame, Role.MEASUREMENT))
    count, family = result.fit.mixture.n_components, result.fit.family.code
    model = replace(result.spec, components=count, family=family, alone=True)
    refitted = fit_table(table, data, model)
    if refitted.dataset.left_out:
        raise DataError(refitted.dataset.left_out[0])
    return refitted.fit.mixture
