import numpy as np
import pandas as pd
import pytest
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score

from gmm_core import prepare
from gmm_core.analysis.agreement import cross, match_components
from gmm_core.fitting.runs import Algorithm, record
from gmm_core.fitting.starts import simple_start
from tests import oracle


@pytest.mark.parametrize("values", [3, 500])
def test_the_rand_index_is_scikit_learns_even_when_rare_labels_are_pooled(rng, values):
    components = rng.integers(3, size=2000)
    labels = np.where(rng.random(2000) < 0.6, components, rng.integers(values, size=2000))
    table, index = cross(components, pd.Series(labels))
    assert index == pytest.approx(adjusted_rand_score(components, labels))
    assert table.to_numpy().sum() == 2000
    assert table.shape[1] <= 21


def test_shuffled_components_are_matched_back(rng):
    mixture = oracle.random_mixture(rng, 5, 3)
    assert match_components(mixture, mixture.take([3, 0, 4, 1, 2])).tolist() == [3, 0, 4, 1, 2]
    assert match_components(mixture.take([0, 1]), mixture.take([4, 1, 0])).tolist() == [2, 1, 0]


@pytest.mark.parametrize(
    ("algorithm", "same"),
    [
        (Algorithm("kmeans"), True),
        (Algorithm("shared", variance=1e-6), True),
        (Algorithm("shared"), False),
    ],
    ids=["k-means", "a vanishing variance", "a variance of one"],
)
def test_em_is_k_means_only_as_its_shared_variance_vanishes(rng, algorithm, same):
    rows = oracle.random_mixture(rng, 3, 2, spread=1.5).sample(300, rng)[0]
    rows = (rows - rows.mean(axis=0)) / rows.std(axis=0)
    sample = prepare(rows)
    start = simple_start(sample, 3, "random", rng)
    expected = KMeans(3, init=start.means, n_init=1, tol=0).fit(rows).cluster_centers_
    assert (
        np.allclose(record(sample, start, algorithm).frames[-1].mixture.means, expected, atol=1e-6)
        == same
    )
