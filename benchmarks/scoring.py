"""`predict_proba` and `score_samples` against scikit-learn's, on the same mixture."""

from collections.abc import Iterator
from functools import partial

from sklearn import mixture as peer

from benchmarks.timing import Figure, overlapping_groups, processor_time
from gmm_core import GaussianMixture

CASES = [
    (300, 2, "full"),
    (300, 30, "full"),
    (5_000, 10, "full"),
    (200_000, 2, "full"),
    (5_000, 100, "full"),
    (5_000, 100, "diag"),
]


def measure() -> Iterator[Figure]:
    for count, columns, family in CASES:
        rows = overlapping_groups(count, columns, 4)
        theirs = peer.GaussianMixture(4, covariance_type=family, random_state=0).fit(rows[:2_000])
        ours = GaussianMixture(4, covariance_type=family)
        for name in ("weights_", "means_", "covariances_", "n_features_in_"):
            setattr(ours, name, getattr(theirs, name))
        ratios = [
            processor_time(partial(getattr(theirs, method), rows))
            / processor_time(partial(getattr(ours, method), rows))
            for method in ("predict_proba", "score_samples")
        ]
        yield Figure(
            f"{count:,} × {columns}, K = 4, {family}",
            f"{ratios[0]:.1f}× and {ratios[1]:.1f}×",
            "2×",
        )
