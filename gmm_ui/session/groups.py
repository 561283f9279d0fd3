"""The groups that pages share, with the names that the visitor gave them."""

import json
from collections.abc import Callable, Hashable

from gmm_core import Groups, ModelSpec
from gmm_core.groups.description import Description, describe
from gmm_core.groups.finding import Watcher
from gmm_core.groups.naming import LONGEST_NAME, Name, group_of, name_for, named
from gmm_core.limits import MAX_COMPONENTS
from gmm_core.project.dataset import Dataset
from gmm_core.project.route import group_dataset
from gmm_ui.session import settings
from gmm_ui.session.cache import Value, fits_of, remembered
from gmm_ui.session.waiting import working
from gmm_ui.session.workers import Here

_ROWS_FOR_A_GROUP = 2


def allowed_counts(dataset: Dataset) -> range:
    distinct = dataset.training.count_distinct(_ROWS_FOR_A_GROUP * MAX_COMPONENTS)
    most = min(MAX_COMPONENTS, distinct, int(dataset.training.total // _ROWS_FOR_A_GROUP))
    return range(1, max(most, 1) + 1)


def current_groups(dataset: Dataset, watcher: Watcher | None = None) -> Groups:
    spec = settings.spec(ModelSpec, allowed={"groups": allowed_counts(dataset)})
    with working("Looking for groups"):
        groups = group_dataset(dataset, spec, fits_of(dataset), Here(watcher) if watcher else None)
    return named(groups, _names())


def rename(groups: Groups, group: int, text: str) -> None:
    """The names of groups that do not exist at present are kept, for when they come back."""
    names = [name for name in _names() if group_of(name, groups) != group]
    names += [name_for(groups, group, text)] * bool(text.strip())
    written = json.dumps(names[-MAX_COMPONENTS:], separators=(",", ":"), ensure_ascii=False)
    settings.put("names", written if names else None)


def description_of(dataset: Dataset, groups: Groups) -> Description:
    return cached_for(
        dataset, groups, "description", lambda: describe(groups, dataset.source.table)
    )


def cached_for(
    dataset: Dataset, groups: Groups, name: Hashable, compute: Callable[[], Value]
) -> Value:
    """A result that depends on these groups alone, or also on what `name` holds."""
    return remembered(dataset, (name, key_of(dataset, groups)), compute)


def key_of(dataset: Dataset, groups: Groups) -> Hashable:
    return dataset.digest, groups.model.mixture.means.tobytes(), groups.n_groups


def _names() -> list[Name]:
    return settings.parsed("names", _parse_names, [])


def _parse_names(text: str) -> list[Name]:
    try:
        return [
            Name(
                str(name)[:LONGEST_NAME].encode().decode(),
                tuple(abs(int(row)) for row in rows),
                int(settings.within(size, 0)),
            )
            for name, rows, size in json.loads(text)
        ]
    except (TypeError, OverflowError, RecursionError) as error:
        raise ValueError(text) from error
