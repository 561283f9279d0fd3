"""How often 95% intervals hold the truth, over 200 simulated tables of 400 rows."""

from collections.abc import Iterator

import numpy as np

from benchmarks.timing import Figure
from gmm_core import BayesianGaussianMixture, GaussianMixture, Mixture, prepare
from gmm_core.analysis.bootstrap import bootstrap
from gmm_core.families import FULL


def measure() -> Iterator[Figure]:
    rng = np.random.default_rng(0)
    for gap in (6, 3.5):
        truth = Mixture(np.array([0.35, 0.65]), np.array([[0], [gap]]), np.ones((2, 1, 1)))
        true = (truth.weights, truth.means, truth.deviations)
        hits: dict[str, list[list[float]]] = {"Bootstrap": [], "Credible": []}
        for _ in range(200):
            rows = truth.sample(400, rng)[0]
            fitted = GaussianMixture(2).fit(rows).mixture_
            found = (
                bootstrap(prepare(rows), fitted, FULL, rows[:1], resamples=99).intervals,
                BayesianGaussianMixture(2).fit(rows).posterior_.credible_intervals(),
            )
            for kept, intervals in zip(hits.values(), found, strict=True):
                pairs = zip(intervals, true, strict=True)
                kept.append([((low <= t) & (t <= high)).mean() for (low, high), t in pairs])
        for kind, kept in hits.items():
            weights, means, deviations = np.mean(kept, axis=0)
            yield Figure(
                f"{kind} intervals, two groups {gap:g} sd apart",
                f"weights {weights:.0%}, means {means:.0%}, sd {deviations:.0%}",
                "95%",
            )
