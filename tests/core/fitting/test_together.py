"""Families that share a batch do as each would alone."""

import numpy as np
import pytest

from gmm_core import prepare
from gmm_core.families import FAMILIES
from gmm_core.fitting.budget import Round, Run
from gmm_core.fitting.constraint import Constraint
from gmm_core.fitting.em import Likelihood
from gmm_core.fitting.starts import varied_starts
from gmm_core.fitting.together import Entries
from tests import oracle


def every_family(rng, rows, starts=1):
    data = prepare(rows, set_aside=False)
    batch = varied_starts(data, 3, starts, rng, None)
    return data, batch, Entries.of(data, batch, [(n, f) for f in FAMILIES for n in range(starts)])


@pytest.mark.parametrize("kind", ["plain", "gaps", "on the floor"])
def test_steps_in_one_batch_are_each_familys_own(rng, kind):
    rows = oracle.random_mixture(rng, 3, 4).sample(150, rng)[0]
    rows = {"gaps": oracle.with_gaps(rows, 0.2, rng), "on the floor": (rows / 3).round()}.get(
        kind, rows
    )
    data, start, (objective, batch) = every_family(rng, rows)
    batch, values = objective.step(batch)
    degenerate = objective.degenerate(batch)
    for n, family in enumerate(FAMILIES):
        alone = Likelihood(data, Constraint.of(data, family, standardize=True))
        expected, (value,) = alone.step(alone.step(start, in_family=False)[0])
        assert values[n] == pytest.approx(value), family
        np.testing.assert_allclose(batch.covariances[n], expected.covariances[0], 1e-5, 1e-8)
        assert degenerate[n] == alone.degenerate(expected)[0]


def test_halving_keeps_the_best_start_of_each_family(rng):
    entries = every_family(rng, oracle.random_mixture(rng, 5, 2).sample(300, rng)[0], starts=4)[2]
    objective, batch = entries
    stepped, values = objective.step(batch)
    standing = np.where(objective.degenerate(stepped), values - 1e9, values).round(6)
    best = standing.reshape(-1, 4).argmax(axis=1) + 4 * np.arange(len(FAMILIES))
    kept = entries.halved([Round(1, 1)])
    assert kept.families == FAMILIES
    np.testing.assert_array_equal(kept.batch.means, stepped.means[best])


def test_a_model_that_cannot_lead_is_left_where_it_stands(rng):
    entries = every_family(rng, rng.exponential(size=(300, 3)))[2]
    objective, penalties = entries.objective, np.r_[0, np.full(len(FAMILIES) - 1, 1e9)]
    climbed = entries.climbed(Run(40), penalties, -np.inf, np.full(len(FAMILIES), 100))
    one_step = objective.step(entries.batch)[0]
    gains = objective.step(climbed.batch)[1] - objective.step(one_step)[1]
    assert gains[0] > 1
    np.testing.assert_allclose(gains[1:], 0, atol=1e-9)
