"""The covariance families, as the pages' menus name them."""

from gmm_core.families import Family, family_named
from gmm_core.project.dataset import Dataset
from gmm_ui.session import models

USUAL_FAMILIES = {"VVV": "Full", "EEE": "Tied", "VVI": "Diagonal", "VII": "Spherical"}
_OF_ONE_COLUMN = {"VVV": "Own variance", "EEE": "Equal variance"}


def short_name(family: Family, dataset: Dataset) -> str:
    return (_OF_ONE_COLUMN if len(dataset.names) == 1 else USUAL_FAMILIES).get(
        family.code, family.code
    )


def family_options(dataset: Dataset) -> dict[str, str]:
    """The usual four first, then the other ten in plain words."""
    if len(dataset.names) == 1:
        return _OF_ONE_COLUMN
    families = map(family_named, models.family_codes(dataset))
    return {f.code: f"{short_name(f, dataset)}: {f.description}" for f in families}
