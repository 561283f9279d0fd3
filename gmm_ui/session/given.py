"""A data set with nothing found from its values: for tests and recipes that take raw columns."""

from dataclasses import replace

from gmm_core.project.dataset import Dataset, build_dataset
from gmm_ui.session.cache import cached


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
