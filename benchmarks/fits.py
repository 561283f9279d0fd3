"""Whole default fits: small tables, a million rows against scikit-learn, and growth with size."""

import tracemalloc
from collections.abc import Iterator
from functools import partial

import numpy as np
from sklearn import mixture as peer

from benchmarks.timing import Figure, example_rows, fastest, overlapping_groups, processor_time
from gmm_core import GaussianMixture, Mixture, e_step, prepare


def measure() -> Iterator[Figure]:
    for name in ("penguins", "iris", "wine", "faithful"):
        rows = example_rows(name)
        models = GaussianMixture(3), peer.GaussianMixture(3, n_init=5, random_state=0)
        ours, theirs = (processor_time(partial(model.fit, rows)) for model in models)
        yield Figure(
            f"Default fit, {name}, K = 3",
            f"{theirs / ours:.1f}× scikit-learn's five starts ({ours * 1e3:.0f} ms)",
            "1×",
        )
    yield _against_scikit_learn()
    yield from _growth()
    yield _scattered_gaps()


def _against_scikit_learn() -> Figure:
    ratios, gains = [], []
    for seed in range(5):
        rows = overlapping_groups(1_000_000, 2, 8, seed)
        ours, theirs = GaussianMixture(8), peer.GaussianMixture(8, random_state=0)
        slow, fast = (fastest(partial(model.fit, rows), repeats=1) for model in (theirs, ours))
        ratios.append(slow / fast)
        gains.append((ours.score(rows) - theirs.score(rows)) * len(rows))
    return Figure(
        "Default fit, 1,000,000 × 2, K = 8, five tables",
        f"{np.median(ratios):.1f}× scikit-learn's one start "
        f"({min(ratios):.1f} to {max(ratios):.1f}); "
        f"log-likelihood higher by {min(gains):,.0f} to {max(gains):,.0f}",
        "5×",
    )


def _growth() -> Iterator[Figure]:
    for columns in (2, 5):
        seconds, peaks = [], []
        for count in (1_000_000, 10_000_000):
            rows = overlapping_groups(count, columns, 4)
            seconds.append(fastest(partial(GaussianMixture(4).fit, rows), repeats=1))
            tracemalloc.start()
            GaussianMixture(4).fit(rows)
            peaks.append(1 + tracemalloc.get_traced_memory()[1] / rows.nbytes)
            tracemalloc.stop()
        yield Figure(
            f"From 1 to 10 million rows × {columns}, K = 4",
            f"{seconds[1] / seconds[0]:.1f}× the time ({seconds[1]:.1f} s); peak memory, the data "
            f"included, {peaks[0]:.1f}× and {peaks[1]:.1f}× the data",
            "10×; 3×",
        )


def _scattered_gaps() -> Figure:
    rows = overlapping_groups(20_000, 30, 3)
    start = Mixture(np.full(3, 1 / 3), rows[:3], np.stack([np.cov(rows.T)] * 3))
    gappy = np.where(np.random.default_rng(0).random(rows.shape) < 0.15, np.nan, rows)
    patterns = len(np.unique(np.isnan(gappy), axis=0))
    seconds = fastest(partial(e_step, prepare(gappy), start))
    return Figure(
        f"E-step, 20,000 × 30, K = 3, 15% missing in {patterns:,} patterns",
        f"{seconds / len(rows) * 1e6:.1f} µs a row",
    )
