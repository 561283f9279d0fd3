"""Choosing a model on awkward tables, each against a clean one; and on wide and long ones."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from sklearn import mixture as peer

from benchmarks.timing import Figure, overlapping_groups, processor_time
from gmm_core import find_groups, select_model
from gmm_core.arrays import Floats
from gmm_core.families import USUAL_FAMILIES


def measure() -> Iterator[Figure]:
    rows = overlapping_groups(3_000, 10, 4)
    clean = _choosing(rows)
    awkward = {
        "a quarter of the cells missing": _with_cells(rows, 0.25, np.nan),
        "skewed, a quarter of the cells zero": _with_cells(np.exp(rows / 2), 0.25, 0),
        "rounded to seven levels": np.round(1.3 * rows / rows.std(axis=0)).clip(-3, 3),
        "nearly collinear": np.c_[rows[:, :-1], rows[:, :-1].sum(axis=1) + 1e-3 * rows[:, -1]],
    }
    yield Figure("3,000 × 10, clean", f"{clean:.2f} s")
    for name, table in awkward.items():
        yield Figure(f"3,000 × 10, {name}", f"{_choosing(table) / clean:.1f}× the time", "4×")

    rows = overlapping_groups(5_000, 100, 4)
    ours, theirs = _choosing(rows), processor_time(partial(_grid, rows))
    yield Figure(
        "5,000 × 100",
        f"{ours:.1f} s: {theirs / ours:.1f}× the speed of scikit-learn's 9 counts × 4 families",
        "2×",
    )
    complete, gappy = _choosing(rows[:2_000]), _choosing(_with_cells(rows[:2_000], 0.2, np.nan))
    yield Figure(
        "2,000 × 100, a fifth of the cells missing",
        f"{gappy:.1f} s: {gappy / complete:.1f}× the complete table's time",
        "4×",
    )
    rows = overlapping_groups(1_000_000, 5, 4)
    ours, groups = _choosing(rows), processor_time(partial(find_groups, rows))
    yield Figure(
        "1,000,000 × 5", f"{ours:.1f} s; `find_groups` takes {groups / ours:.1f}× as long", "2×"
    )


def _choosing(rows: Floats) -> float:
    return processor_time(partial(select_model, rows))


def _with_cells(rows: Floats, share: float, value: float) -> Floats:
    return np.where(np.random.default_rng(0).random(rows.shape) < share, value, rows)


def _grid(rows: Floats) -> None:
    for count in range(1, 10):
        for family in USUAL_FAMILIES:
            model = peer.GaussianMixture(count, covariance_type=family.name, random_state=0)
            model.fit(rows).bic(rows)
