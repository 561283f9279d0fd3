"""Data sets other than the chosen one: its columns as given, and an example as it comes."""

from dataclasses import replace
from functools import cache

from gmm_core.project.dataset import Dataset, build_dataset
from gmm_core.project.specs import DataSpec
from gmm_core.tables.examples import load_example
from gmm_ui.session.cache import cached


@cache
def example_dataset(key: str) -> Dataset:
    """Whatever the visitor has chosen for it, or in its place."""
    return build_dataset(load_example(key), DataSpec())


def as_given(dataset: Dataset) -> Dataset:
    """Only the scales and principal components that the user asked for remain.

    Where nothing was found, this is the same data set, so that its fits are shared.
    """
    spec, features, cells = dataset.spec, dataset.features, dataset.cells
    recordings = zip(features.columns, features.recordings, strict=True)
    found = (
        any(r.scale.kind != spec.scales.get(name, "none") for name, r in recordings)
        or (features.loadings is not None and spec.principal is None)
        or (dataset.weighting is not None and not spec.weight)
        or cells.intervals is not None
        or cells.zeros.any()
        or cells.unusable.any()
    )
    return _rebuilt(dataset, dataset.labels) if found and not spec.as_given else dataset


@cached
def _rebuilt(dataset: Dataset, labels: tuple[str, ...]) -> Dataset:
    return build_dataset(dataset.source, replace(dataset.spec, as_given=True))
