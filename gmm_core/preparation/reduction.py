"""Principal components of a wide table, and how many of them stand out from its noise."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from gmm_core.arrays import Floats, Mask
from gmm_core.errors import DataError
from gmm_core.preparation.gaps import LEAST_SHARE, Noise
from gmm_core.preparation.valleys import valleys
from gmm_core.preparation.weights import some_rows

WIDE = 30  # columns; up to here, shrinking the covariances finds groups better than reducing does

_MOST_FOUND = 20  # components: more add little but cost, even to pictures of digits
_MOST_CELLS = 10_000_000  # to find the axes from
_FEWEST_ROWS = 3
_FEWEST_PAIRS = 0.2  # of the rows: an average product from fewer is mostly noise, and is shrunk
_FULLEST = 0.9  # the quantile of the rows' shares of cells that others are measured against
_SAY = 3.0  # times its spread, so that one column rises above the noise of hundreds
_BROAD = 2.5  # times the most variance that chance gives an axis; a column and its copy give 2
_LEAST_NOISE = 0.1  # of a column's variance, so that no few columns outweigh the rest
_COPY = 0.98  # in correlation: such columns, as a flag and its opposite, share one say
_ITS_OWN = 0.7  # of it; a column with less is kept with the factors that it shares
_MOST_TIED = 3  # rows that count for a value, so that no pile or step of a count is a peak
# With fewer rows counted than both of these, the gaps are the steps of a rating or a rounding.
_FEWEST_COUNTED, _UNTIED = 150, 0.8
_ALIKE = 4  # the ranges of most columns that share a unit differ by less than this factor


class Reduction(NamedTuple):
    centre: Floats
    loadings: Floats  # (components, columns)
    spreads: Floats
    variance_kept: float
    residuals: Floats  # each column's standard deviation that the components leave
    noise: Noise


def share_a_unit(values: Floats) -> bool:
    """As pixels and embeddings do. Standardising those would blow up the columns of mere noise."""
    ranges = np.fmax.reduce(values) - np.fmin.reduce(values)
    ranges = ranges[ranges > 0]
    return len(ranges) > WIDE and ranges.max() < _ALIKE * np.quantile(ranges, 0.25)


def principal_components(
    rows: Floats, count: int | None, standardize: bool, for_groups: bool = False
) -> Reduction:
    """`for_groups` weighs standardised columns by what they can say of any groups."""
    rows = some_rows(rows, _MOST_CELLS // rows.shape[1])
    table = pd.DataFrame(rows)
    centre, spreads = table.mean().fillna(0).to_numpy(), table.std().to_numpy()
    varies = spreads > 1e-14 * np.abs(centre)
    spreads = np.where(varies, spreads if standardize else 1.0, 0.0)
    divisors = np.where(varies, spreads, np.inf)
    scaled, seen = np.nan_to_num((rows - centre) / divisors), ~np.isnan(rows)
    if len(rows) < _FEWEST_ROWS or not scaled.any():
        raise DataError("Principal components need at least 3 rows, and a column that varies.")
    # Each product is averaged over the rows that have both cells.
    fewest = _FEWEST_PAIRS * len(rows)
    pairs = len(rows) if seen.all() else np.maximum(seen.T.astype(float) @ seen, fewest)
    products = scaled.T @ scaled / pairs
    say = _say(np.where(seen, scaled, np.nan), products) if standardize and for_groups else 1.0
    total, spreads, divisors = np.trace(products), spreads / say, divisors / say
    products *= np.outer(say, say)
    variances, axes = np.linalg.eigh(products)
    variances = variances.clip(0)
    rank = min(len(rows) - 1, int(varies.sum()))
    variances, axes = variances[::-1][:rank], axes.T[::-1][:rank]
    count = count or _above_noise(variances, max(len(rows), int(varies.sum())))
    count = min(count, int(np.sum(variances > 1e-12 * variances.sum())))
    axes = (
        axes[:count] * np.sign(axes[np.arange(count), np.abs(axes[:count]).argmax(axis=1)])[:, None]
    )
    left = (np.diag(products) - variances[:count] @ axes**2).clip(0)
    kept = float(1 - (left / say**2).sum() / total)
    level = float(max(left[varies].mean(), LEAST_SHARE * variances[count - 1]))
    fullest = float(np.quantile(seen[seen.any(axis=1)].mean(axis=1), _FULLEST))
    noise = Noise(level, (level / variances[:count]).clip(LEAST_SHARE, 1), fullest)
    return Reduction(centre, axes / divisors, spreads, kept, np.sqrt(left) * spreads, noise)


def _say(standardised: Floats, correlations: Floats) -> Floats:
    """As in factor analysis, every column gets the same noise: what the broad factors leave of it.

    Otherwise the noise of sparse counts would pass for components, and their zeros for groups. A
    column that shows groups all by itself gets more say.
    """
    variances, axes = np.linalg.eigh(correlations)
    broad = variances > _BROAD * (1 + np.sqrt(len(axes) / len(standardised))) ** 2
    noise = np.maximum(1 - axes[:, broad] ** 2 @ variances[broad], _LEAST_NOISE)
    copies = np.maximum(np.count_nonzero(np.abs(correlations) > _COPY, axis=1), 1)
    own, alone = np.ones(len(noise)), noise > _ITS_OWN
    if alone.any():
        own[alone] = np.where(_show_groups(standardised[:, alone]), _SAY, 1)
    return own / np.sqrt(noise * copies)


def _show_groups(standardised: Floats) -> Mask:
    """The columns that have valleys."""
    lines = np.sort(standardised.T)
    lines[:, _MOST_TIED:][lines[:, _MOST_TIED:] == lines[:, :-_MOST_TIED]] = np.nan
    has_steps = np.isfinite(lines).sum(axis=1) < min(_FEWEST_COUNTED, _UNTIED * len(standardised))
    return valleys(lines, np.ones(len(standardised)), np.zeros(len(lines))).sure & ~has_steps


def _above_noise(variances: Floats, longer_side: int) -> int:
    """Noise has variances up to (1 + √ratio)² times its level, and a median a little below it."""
    ratio = len(variances) / longer_side
    edge = np.median(variances) / (1 - ratio / 3) * (1 + np.sqrt(ratio)) ** 2
    return int(np.clip(np.count_nonzero(variances > edge), 2, _MOST_FOUND))
