"""The covariance families, as the pages' menus name them."""

from gmm_core.families import distinct_families
from gmm_core.project.dataset import Dataset

USUAL_FAMILIES = {"VVV": "Full", "EEE": "Tied", "VVI": "Diagonal", "VII": "Spherical"}


def family_options(dataset: Dataset) -> dict[str, str]:
    """The usual four first, then the other ten in plain words."""
    if len(dataset.names) == 1:
        return {"VVV": "Own variance", "EEE": "Equal variance"}
    return {
        family.code: f"{USUAL_FAMILIES.get(family.code, family.code)}: {family.description}"
        for family in distinct_families(len(dataset.names))
    }
