"""How often the search reaches the best optimum known, and how steady the choice of a model is.

`python -m benchmarks.optima` searches much harder, and records any better optimum that it finds.
"""

import json
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from sklearn.datasets import make_blobs

from benchmarks.timing import Figure, example_rows, overlapping_groups
from gmm_core import GaussianMixture, select_model
from gmm_core.arrays import Floats

_RECORD = Path(__file__).with_name("optima.json")
_SAME_OPTIMUM = 0.5  # in log-likelihood
_SEEDS, _HARDER_SEEDS = range(3), range(100, 108)
_COUNTS = {
    "penguins": (3, 5),
    "faithful": (3, 4),
    "iris": (3, 4),
    "wine": (3,),
    "moons": (6,),
    "long": (2,),
    "twenty blobs": (20,),
    "overlapping": (6,),
    "gaps": (3,),
}
_FAMILIES = ("VVV", "EEE", "VVI", "VEV")


def measure() -> Iterator[Figure]:
    known = json.loads(_RECORD.read_text())
    for seed in _SEEDS:
        started = time.process_time()
        found = dict(_optima(seed))
        misses = [case for case, value in found.items() if value < known[case] - _SAME_OPTIMUM]
        yield Figure(
            f"Best known optimum, seed {seed}",
            f"{len(found) - len(misses)} of {len(found)}, in {time.process_time() - started:.0f} s "
            f"of processor time; missed: {', '.join(misses) or 'none'}",
            "9 in 10",
        )
    for name in ("penguins", "iris", "wine"):
        winners = [select_model(_rows(name), random_state=seed).table.iloc[0] for seed in range(5)]
        chosen = sorted({f"{best['n_components']} {best['family']}" for best in winners})
        yield Figure(f"The model chosen on {name}, five seeds", ", ".join(chosen), "one model")


def _rows(name: str) -> Floats:
    match name:
        case "twenty blobs":
            return make_blobs(2_000, centers=20, cluster_std=0.6, random_state=0)[0]
        case "overlapping":
            return overlapping_groups(3_000, 4, 6)
        case "gaps":
            rows = _rows("penguins")
            return np.where(np.random.default_rng(0).random(rows.shape) < 0.2, np.nan, rows)
    return example_rows(name)


def _optima(seed: int) -> Iterator[tuple[str, float]]:
    for name, counts in _COUNTS.items():
        rows = _rows(name)
        for count in counts:
            for family in _FAMILIES:
                model = GaussianMixture(count, covariance_type=family, random_state=seed).fit(rows)
                value = -np.inf if model.degenerate_ else model.score(rows) * len(rows)
                yield f"{name} {count} {family}", value


if __name__ == "__main__":
    best = json.loads(_RECORD.read_text()) if _RECORD.exists() else {}
    for seed in _HARDER_SEEDS:
        for case, value in _optima(seed):
            best[case] = max(best.get(case, -np.inf), round(value, 2))
    _RECORD.write_text(json.dumps(best, indent=1) + "\n")
