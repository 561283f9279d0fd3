"""The covariance families, as the pages' menus name them."""

from gmm_core.families import family_named
from gmm_core.project.dataset import Dataset
from gmm_ui.session import models

USUAL_FAMILIES = {"VVV": "Full", "EEE": "Tied", "VVI": "Diagonal", "VII": "Spherical"}


def family_options(dataset: Dataset) -> dict[str, str]:
    """The usual four first, then the other ten in plain words."""
    if len(dataset.names) == 1:
        return {"VVV": "Own variance", "EEE": "Equal variance"}
    families = map(family_named, models.family_codes(dataset))
    return {f.code: f"{USUAL_FAMILIES.get(f.code, f.code)}: {f.description}" for f in families}
