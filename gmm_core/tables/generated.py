"""Tables drawn from a known distribution, each to show one thing."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from gmm_core.mixture import Mixture
from gmm_core.tables.table import Role, Table

TRUE_COMPONENT = "true component"


def mixture_of(*components: tuple[float, Sequence[float], Sequence[float], float]) -> Mixture:
    """From (weight, means, standard deviations, correlation), in one or two dimensions."""
    weights, means, deviations, correlations = (
        np.array(p, float) for p in zip(*components, strict=True)
    )
    size = means.shape[1]
    shapes = np.eye(size) + correlations[:, None, None] * (1 - np.eye(size))
    return Mixture(
        weights / weights.sum(), means, shapes * deviations[:, :, None] * deviations[:, None]
    )


THREE_GROUPS = mixture_of(
    (0.4, (-3, -1), (1.2, 0.9), 0.6),
    (0.35, (1, 2.6), (1.3, 0.7), -0.4),
    (0.25, (3.2, -1.6), (0.8, 1), 0),
)
FOUR_GROUPS = mixture_of(
    (0.25, (-5, 0), (1.2, 1.5), 0.2),
    (0.25, (1, 3.2), (0.9, 0.6), 0),
    (0.25, (2, -0.2), (0.9, 0.6), 0.3),
    (0.25, (6, -3), (1.1, 0.7), -0.3),
)
LESSON = mixture_of((0.5, [-2], [np.sqrt(0.5)], 0), (0.2, [1], [np.sqrt(2)], 0), (0.3, [4], [1], 0))
TWO_CITIES = mixture_of((0.55, [9], [4], 0), (0.45, [24], [3.5], 0))
OVERLAPPING = mixture_of((0.75, [0], [1], 0), (0.25, [2.3], [1], 0))
LONG_GROUPS = mixture_of((0.5, (-0.8, 1), (3, 2.4), 0.98), (0.5, (0.8, -1), (3, 2.4), 0.98))


def table_of(columns: dict[str, np.ndarray], labels: dict[str, np.ndarray] | None = None) -> Table:
    labels = labels or {}
    roles = dict.fromkeys(columns, Role.MEASUREMENT) | dict.fromkeys(labels, Role.LABEL)
    return Table(pd.DataFrame(columns | labels), roles)


def drawn_from(
    mixture: Mixture, rows: int, seed: int = 0, names: Sequence[str] = ("x₁", "x₂"), of: int = 0
) -> Table:
    """The first `rows` of `of` draws, so that a sample can grow without changing."""
    values, components = mixture.sample(max(rows, of), np.random.default_rng(seed))
    columns = dict(zip(names, values[:rows].T, strict=False))
    return table_of(columns, {TRUE_COMPONENT: components[:rows] + 1})


def moons(rows: int = 600) -> Table:
    rng = np.random.default_rng(0)
    lower = np.arange(rows) % 2
    angles = rng.uniform(0, np.pi, rows)
    x = np.cos(angles) + lower + rng.normal(0, 0.07, rows)
    y = np.where(lower, 0.4 - np.sin(angles), np.sin(angles)) + rng.normal(0, 0.07, rows)
    return table_of({"x₁": x, "x₂": y}, {"moon": np.where(lower, "lower", "upper")})


def plus_or_minus(rows: int = 2_000) -> Table:
    """Each column is standard normal and the two are uncorrelated, yet they are far from normal."""
    rng = np.random.default_rng(0)
    x, signs = rng.standard_normal(rows), rng.choice([-1, 1], rows)
    return table_of({"x": x, "y": signs * x}, {"sign": np.where(signs > 0, "y = +x", "y = −x")})


def with_a_straggler() -> Table:
    """Two groups, and one row apart from them that a component can collapse onto."""
    pair = mixture_of((0.5, (-2, 0), (0.9, 0.8), 0.3), (0.5, (1.6, 0.6), (0.8, 0.9), -0.3))
    rows = np.r_[pair.sample(80, np.random.default_rng(1))[0], [[4.6, 3.0]]]
    return table_of({"x₁": rows[:, 0], "x₂": rows[:, 1]})
