"""How two groupings of the same rows relate."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from gmm_core.arrays import Floats, Ints
from gmm_core.linalg import invert, outer
from gmm_core.mixture import Mixture

MOST_LABEL_VALUES = 20


class Agreement(NamedTuple):
    table: pd.DataFrame  # components down, label values across; rare values are pooled
    adjusted_rand: float  # 1 for the same grouping, about 0 for unrelated ones


def cross(components: Ints, labels: pd.Series, weights: Floats | None = None) -> Agreement:
    """Rows with no label are left out."""
    codes, values = pd.factorize(labels, sort=True)
    known = codes >= 0
    cells = pd.Series(np.ones(known.sum()) if weights is None else weights[known])
    cells = cells.groupby([components[known], codes[known]]).sum()
    totals = cells.groupby(level=1).sum()
    index = _adjusted_rand(
        cells.to_numpy(), cells.groupby(level=0).sum().to_numpy(), totals.to_numpy()
    )
    common = totals.nlargest(MOST_LABEL_VALUES).index
    rare = ~cells.index.get_level_values(1).isin(common)
    table = cells[~rare].unstack(fill_value=0).sort_index(axis=1)
    table.columns = [label_text(values[code]) for code in table.columns]
    if rare.any():
        others = (
            cells[rare].groupby(level=0).sum().rename(f"({len(totals) - len(common):,} others)")
        )
        table = table.join(others, how="outer").fillna(0)
    return Agreement(table, index)


def label_text(value: object) -> str:
    """Codes in a column with gaps are floats, and 2007.0 should read 2007."""
    return str(int(value)) if isinstance(value, float) and value.is_integer() else str(value)


def match_components(reference: Mixture, other: Mixture) -> Ints:
    """For each component of `other`, the one in `reference` that it most resembles.

    No two share a match; those left over are numbered on from the reference's last.
    """
    scale = np.sqrt(np.diag(reference.covariance))
    first, second = reference.covariances / outer(scale), other.covariances / outer(scale)
    precisions, log_determinants = invert((second[:, None] + first) / 2)
    gaps = (other.means[:, None] - reference.means) / scale
    own = invert(second)[1][:, None] + invert(first)[1]
    # Bhattacharyya's distance, and from it the mass that two components share.
    distances = (
        np.einsum("abi,abij,abj->ab", gaps, precisions, gaps) / 8 + log_determinants / 2 - own / 4
    )
    shared = np.sqrt(np.outer(other.weights, reference.weights)) * np.exp(-distances)
    from scipy.optimize import linear_sum_assignment  # slow to import, and the command needs none

    found, matched = linear_sum_assignment(1e-9 * np.log1p(np.abs(distances)) - shared)
    matches = np.full(other.n_components, -1)
    matches[found] = matched
    spare = matches < 0
    matches[spare] = reference.n_components + np.arange(spare.sum())
    return matches


def _adjusted_rand(cells: Floats, first: Floats, second: Floats) -> float:
    """Hubert and Arabie (1985), from counts, so that weighted rows count as many."""
    both, left, right, every = (
        (n * (n - 1)).sum() for n in (cells, first, second, cells.sum(keepdims=True))
    )
    by_chance = left * right / every if every else 0.0
    most = (left + right) / 2
    return float((both - by_chance) / (most - by_chance)) if most != by_chance else 1.0
