"""Flat views of a fit: one column, a pair of them, or two directions that blend them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.linalg import eigh

from gmm_core.arrays import Floats, Ints
from gmm_core.linalg import outer
from gmm_core.mixture import Mixture
from gmm_core.prediction.imputation import impute
from gmm_core.preparation.training import TrainingData

_MOST_COLUMNS_FOR_A_PAIR = 6
_TIE_BREAK = 1e-3
_NAMED = 1 / 3  # of the first column's correlation; with less, a second has no part in a direction


@dataclass(frozen=True, eq=False)
class View:
    """Shows a row x at `matrix @ x + shift`."""

    names: tuple[str, ...]
    matrix: Floats
    shift: Floats
    columns: tuple[int, ...] | None  # None for directions that blend the columns

    def of_mixture(self, mixture: Mixture) -> Mixture:
        return mixture.transformed(self.matrix, self.shift)

    def of_rows(self, rows: Floats, mixture: Mixture | None = None) -> Floats:
        """A row that lacks a shown column is NaN. A blend fills gaps from `mixture`."""
        if self.columns is not None:
            return rows[:, self.columns]
        filled = rows if mixture is None else impute(mixture, rows).rows
        return filled @ self.matrix.T + self.shift

    def moved(self, point: Floats, shown_at: Floats, scale: Floats) -> Floats:
        """The nearest point, in columns of this `scale`, that is shown at the given place."""
        gap = shown_at - self.matrix @ point - self.shift
        return point + scale * (np.linalg.pinv(self.matrix * scale, rtol=0) @ gap)


def column_view(names: Sequence[str], columns: Sequence[int]) -> View:
    matrix = np.eye(len(names))[list(columns)]
    return View(tuple(names[j] for j in columns), matrix, np.zeros(len(columns)), tuple(columns))


def usual_view(names: Sequence[str], data: TrainingData) -> View:
    """The first two columns, unless there are so many that two would show little."""
    if len(names) > _MOST_COLUMNS_FOR_A_PAIR:
        return principal_view(data)
    return column_view(names, range(min(len(names), 2)))


def principal_view(data: TrainingData) -> View:
    """Of the standardised columns, so that their units do not matter."""
    variances, axes = np.linalg.eigh(data.covariance)
    leading = axes[:, :-3:-1].T
    leading *= np.sign(leading[[0, 1], np.abs(leading).argmax(axis=1)])[:, None]
    shares = variances[:-3:-1] / variances.sum()
    names = tuple(f"PC{n + 1} ({share:.0%} of the variance)" for n, share in enumerate(shares))
    matrix = leading / data.scale
    return View(names, matrix, -matrix @ data.centre, None)


def separating_view(names: Sequence[str], mixture: Mixture, membership: Ints) -> View:
    """Fisher's discriminant directions, in standard deviations within a component.

    Two groups differ along one direction alone. The other then shows the most that is left: the
    differences between components, and failing those the rows' own spread.
    """
    scale = np.sqrt(np.diag(mixture.covariance))
    weights, means = mixture.weights, (mixture.means - mixture.mean) / scale
    within = np.tensordot(weights, mixture.covariances, 1) / outer(scale)
    members = np.eye(membership.max() + 1)[membership].T * weights
    centres = (members @ means / members.sum(axis=1, keepdims=True))[membership]
    # Each share is rooted, so that a small group is not lost beside large ones.
    between, pieces = (points.T * np.sqrt(weights) @ points for points in (centres, means))
    wanted = between + _TIE_BREAK * (pieces + _TIE_BREAK * within @ within)
    leading = eigh(wanted, within + _TIE_BREAK**2 * np.eye(len(scale)))[1][:, :-3:-1].T
    # A direction is named by the columns that go with it most, and points the way of the first.
    correlations = leading @ (mixture.covariance / outer(scale))
    titles = []
    for direction, along in zip(leading, correlations, strict=True):
        first, second = np.argsort(-np.abs(along))[:2]
        direction *= np.sign(along[first])
        other = "more" if along[first] * along[second] > 0 else "less"
        counts = bool(abs(along[second]) > _NAMED * abs(along[first]))
        titles.append(f"more {names[first]}" + f", {other} {names[second]}" * counts)
    matrix = leading / scale
    return View(tuple(titles), matrix, -matrix @ mixture.mean, None)
