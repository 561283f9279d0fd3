"""The one route from a table to a result. The app, the command and the script all take it.

Table → (DataSpec) → Dataset → (ModelSpec) → FitResult
"""

import secrets
from collections.abc import Callable, Hashable
from dataclasses import replace
from typing import Any

import pandas as pd
from numpy.typing import ArrayLike

from gmm_core.arrays import Floats
from gmm_core.errors import DataError
from gmm_core.families import family_named
from gmm_core.groups import finding
from gmm_core.groups.groups import Groups, Rows, as_frame
from gmm_core.mixture import Mixture
from gmm_core.preparation.weights import WeightKind, checked_weights
from gmm_core.project.dataset import Dataset, build_dataset
from gmm_core.project.result import FitResult
from gmm_core.project.specs import MOST_SEED, DataSpec, ModelSpec
from gmm_core.selection.candidates import CandidateTable
from gmm_core.selection.scan import Watcher, rank_models, scanning_criterion
from gmm_core.tables.names import unique_names
from gmm_core.tables.reading import table_from_frame
from gmm_core.tables.source import Source
from gmm_core.tables.table import Role, Table

# Gives what the function computes, or what it computed before under an equal key.
Cache = Callable[[Hashable, Callable[[], Any]], Any]


def _uncached(key: Hashable, compute: Callable[[], Any]) -> Any:
    return compute()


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
    cache: Cache = _uncached,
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
            ("candidates", dataset.digest, replace(model, groups=None)),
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
    chosen = table.best(model.criterion, counts, families)
    return FitResult(dataset, model, table, chosen, lambda: group_dataset(dataset, model, cache))


def find_groups(
    rows: Rows,
    *,
    n_groups: int | None = None,
    sample_weight: ArrayLike | None = None,
    weight_kind: WeightKind | None = None,
    random_state: int | None = 0,
) -> Groups:
    """The groups in an array, a data frame or a `Table`, and how sure they are.

    Of a `Table`, this uses the measurements, their limits and any column of counts.
    """
    if isinstance(rows, Table):
        table = rows
    else:
        frame = as_frame(rows)
        table = Table(frame, dict.fromkeys(frame, Role.MEASUREMENT))
    data = DataSpec(weight_kind=weight_kind)
    if sample_weight is not None:
        name = unique_names([*table.frame, "weight"])[0][-1]
        frame = table.frame.assign(**{name: checked_weights(sample_weight, len(table.frame))})
        table = replace(table, frame=frame, roles={**table.roles, name: Role.IGNORED})
        data = replace(data, weight=name)
    seed = secrets.randbelow(MOST_SEED) if random_state is None else random_state
    dataset = build_dataset(Source("the table", table, digest=""), data)
    return group_dataset(dataset, ModelSpec(groups=n_groups, seed=seed))


def group_dataset(
    dataset: Dataset,
    model: ModelSpec,
    cache: Cache = _uncached,
    watcher: finding.Watcher | None = None,
) -> Groups:
    """Any count up to that of the components is a cut of one hierarchy, and needs no refit."""

    def with_components(least: int) -> Groups:
        return cache(
            ("groups", dataset.digest, model.seed, least),
            lambda: _groups(dataset, least, model.seed, watcher),
        )

    groups = with_components(1)
    if model.groups is None:
        return groups
    if model.groups > groups.model.mixture.n_components:
        dataset.training.check_supports(model.groups, family_named("diag"))
        supported, groups = groups.n_groups, with_components(model.groups)
        # The verdict stays that of the search which was free to choose.
        hierarchy = replace(groups.model.hierarchy, n_groups=supported)
        groups = replace(groups, model=replace(groups.model, hierarchy=hierarchy))
    return groups.with_count(model.groups)


def _groups(dataset: Dataset, least: int, seed: int, watcher: finding.Watcher | None) -> Groups:
    cells = dataset.cells
    model, landscape = finding.find_structure(dataset.search_data, least, seed, watcher)
    groups = Groups(model, cells, dataset.weights, model.place(cells), landscape, dataset.columns)
    return groups.without_empty_groups(dataset.is_tally)


def refit(result: FitResult, rows: Floats, weights: Floats | None) -> Mixture:
    """The result's count and family on some of its fitted rows, from fresh starts.

    For scoring held-out rows, which the result's own fit has seen.
    """
    frame = pd.DataFrame(rows, columns=[f"{name} " for name in result.dataset.names])
    data = DataSpec(tuple(frame), (), as_given=True, principal=0, keep_outliers=True)
    if weights is not None:
        frame["weight"], data = weights, replace(data, weight="weight", weight_kind="counts")
    table = Table(frame, dict.fromkeys(frame, Role.MEASUREMENT))
    count, family = result.fit.mixture.n_components, result.fit.family.code
    model = replace(result.spec, components=count, family=family, alone=True)
    refitted = fit_table(table, data, model)
    if refitted.dataset.left_out:
        raise DataError(refitted.dataset.left_out[0])
    return refitted.fit.mixture
