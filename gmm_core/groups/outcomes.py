"""How a column that was not fitted differs by group, allowing for rows in the wrong group.

Sorting rows into their likeliest groups blurs every difference. The BCH correction (Bolck, Croon
and Hagenaars 2004) undoes that: the rows given to a group are a known blend of the true groups, so
their means are a known blend of the true means, and the blend can be inverted. It assumes that
within a true group the outcome is unrelated to the fitted columns.
"""

import unicodedata
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import chdtrc, ndtri, stdtrit

from gmm_core.analysis.agreement import Agreement, cross, label_text
from gmm_core.arrays import Floats, Ints
from gmm_core.errors import DataError
from gmm_core.groups.censored_outcomes import expected_cells
from gmm_core.groups.groups import Groups
from gmm_core.tables.table import Role, Table
from gmm_core.wording import quoted

CONFIDENCE = 0.95
MOST_CATEGORIES = 10

_FEWEST_ROWS = 2  # with an outcome, in each group
_ROWS_TO_TEST, _MOST_TESTED = 5, 1_000  # in a category of its own; and such categories


@dataclass(frozen=True, eq=False)
class Outcome:
    name: str
    categories: tuple[str, ...] | None  # None for a numeric outcome
    estimates: Floats  # (groups, categories or 1): each group's mean, or its shares
    intervals: Floats  # (2, groups, categories or 1)
    statistic: float  # Wald's χ², of no difference between the groups
    freedom: int
    agreement: Agreement | None  # for categories: the plain cross-table
    at_limits: int = 0  # cells that were taken at their expected values

    @property
    def is_sparse(self) -> bool:
        """By Cochran's rule, under which χ² is a poor guide."""
        if self.agreement is None:
            return False
        counts = self.agreement.table.to_numpy()
        expected = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / counts.sum()
        return bool(expected.min() < 1 or (expected < 5).mean() > 0.2)

    @property
    def p_value(self) -> float:
        return float(chdtrc(self.freedom, self.statistic))


def relate(groups: Groups, table: Table, name: str, are_counts: bool = False) -> Outcome:
    """Weights add to the evidence only if they `are_counts`. Background rows are left out."""
    if groups.n_groups == 1:
        raise DataError(f"With one group, {quoted(name)} has nothing to be compared between.")
    column = table.frame[name]
    is_given = column.notna().to_numpy()
    is_numeric = column.dtype.kind in "iuf" and table.roles[name] is not Role.LABEL
    if (is_numeric := is_numeric and column.nunique() > 2) and name in table.intervals:
        is_given = is_given | ~np.isnan(table.intervals[name][:, 0])
    used = groups.members[is_given[groups.members]]
    labels, weights, column = groups.labels[used], groups.row_weights[used], column.iloc[used]
    if column.nunique() < 2:
        raise DataError(f"{quoted(name)} does not vary among the rows in groups.")
    sizes = np.bincount(labels, weights if are_counts else None, groups.n_groups)
    if sizes.min() < _FEWEST_ROWS:
        group = groups.model.titles[sizes.argmin()]
        raise DataError(f"{quoted(group)} has fewer than {_FEWEST_ROWS} rows with {quoted(name)}.")
    # A count of 3 is three independent rows; a relative weight of 3 is one row, made louder.
    # Relative weights sum to the rows that they are worth, which allows for copied rows too.
    overall = groups.row_weights
    noise = weights if are_counts else weights**2 * overall.sum() / (overall @ overall)
    blend = _Blend(labels, groups.probabilities[used], weights, noise)
    if is_numeric:
        found = blend.means(
            *expected_cells(table, name, used, labels, weights), sizes.astype(float)
        )
        return Outcome(name, None, *found, groups.n_groups - 1, None, int(column.isna().sum()))
    column = _one_spelling(column)
    every, values = pd.factorize(column, sort=True)
    codes, categories = _categories(every, values, MOST_CATEGORIES)
    shares, intervals, _ = blend.shares(codes, len(categories))
    # The test takes every category that has some rows, since those not shown may be what differs.
    filled = int((np.bincount(every) >= _ROWS_TO_TEST).sum())
    codes, tested = _categories(
        every, values, int(np.clip(filled + 1, MOST_CATEGORIES, _MOST_TESTED))
    )
    statistic = blend.shares(codes, len(tested))[2]
    freedom = (groups.n_groups - 1) * (len(tested) - 1)
    agreement = cross(labels, column, weights if are_counts else None)
    return Outcome(name, categories, shares, intervals, statistic, freedom, agreement)


class _Blend:
    def __init__(self, labels: Ints, probabilities: Floats, weights: Floats, noise: Floats) -> None:
        self.labels, self.probabilities, self.weights = labels, probabilities, weights
        self.count = probabilities.shape[1]
        self.noise = noise
        self.unblend = np.linalg.pinv(
            np.column_stack([self._sums(weights * p) for p in probabilities.T])
        )

    def means(self, values: Floats, unsure: Floats, sizes: Floats) -> tuple[Floats, Floats, float]:
        """`unsure` is the variance of each value that was not measured."""
        means = self.unblend @ self._sums(self.weights * values)
        residuals = values - self.probabilities @ means
        variances = self._sums(self.noise * (residuals**2 + unsure)) * sizes / (sizes - 1)
        covariance = self._covariance(variances + 1e-12 * variances.max() + 1e-300)
        margins = stdtrit(sizes - 1, (1 + CONFIDENCE) / 2) * np.sqrt(np.diag(covariance))
        intervals = np.array([means - margins, means + margins])
        return means[:, None], intervals[..., None], _wald(means[:, None], covariance, np.ones(1))

    def shares(self, codes: Ints, count: int) -> tuple[Floats, Floats, float]:
        """With Wilson's intervals and Pearson's test, for the rows that each group is worth."""
        cells = self.labels * count + codes
        sums = np.bincount(cells, self.weights, self.count * count).reshape(self.count, count)
        shares, covariance = self.unblend @ sums, self._covariance(self._sums(self.noise))
        statistic = _wald(shares, covariance, sums.sum(axis=0) / sums.sum())
        shares = shares.clip(0) / shares.clip(0).sum(axis=1, keepdims=True)
        spread = ndtri((1 + CONFIDENCE) / 2) ** 2 * np.diag(covariance)[:, None]
        centres = (shares + spread / 2) / (1 + spread)
        margins = np.sqrt(spread * (shares * (1 - shares) + spread / 4)) / (1 + spread)
        return shares, np.array([centres - margins, centres + margins]).clip(0, 1), statistic

    def _sums(self, values: Floats) -> Floats:
        return np.bincount(self.labels, values, self.count).astype(float)

    def _covariance(self, variances: Floats) -> Floats:
        return self.unblend * variances @ self.unblend.T


def _wald(estimates: Floats, covariance: Floats, variances: Floats) -> float:
    """Summed over the columns of `estimates`, each of which has `covariance` times its variance."""
    contrasts = np.diff(np.eye(len(estimates)), axis=0)
    gaps = contrasts @ estimates
    pulls = np.linalg.lstsq(contrasts @ covariance @ contrasts.T, gaps)[0]
    return float(((gaps * pulls).sum(axis=0) / variances).sum())


def _one_spelling(column: pd.Series) -> pd.Series:
    """`Male`, `male.` and `MALE` are the commonest of them. `AA`, `Aa` and `aa` stay apart."""
    if not isinstance(column.dtype, pd.StringDtype):
        return column
    commonest: dict[str, str] = {}
    spellings = {}
    for text in column.value_counts().index:
        key = unicodedata.normalize("NFKC", text).rstrip(". ")
        is_word = len(set(key.lower())) > 1 and key in (
            key.lower(),
            key.upper(),
            key.capitalize(),
            key.title(),
        )
        spellings[text] = commonest.setdefault(key.lower() if is_word else key, text)
    return column.map(spellings)


def _categories(codes: Ints, values: pd.Index, most: int) -> tuple[Ints, tuple[str, ...]]:
    """The commonest values in sorted order, and then all others as one."""
    if len(values) <= most:
        return codes, tuple(map(label_text, values.tolist()))
    common = np.sort(np.argsort(-np.bincount(codes), kind="stable")[: most - 1])
    places = np.full(len(values), len(common))
    places[common] = np.arange(len(common))
    others = f"({len(values) - len(common):,} others)"
    return places[codes], (*map(label_text, values[common].tolist()), others)
