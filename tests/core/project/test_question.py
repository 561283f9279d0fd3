import numpy as np
import pandas as pd
import pytest

from gmm_core import fit_table
from gmm_core.project.question import Question


def asked(rows, known):
    result = fit_table(pd.DataFrame(rows).add_prefix("item "))
    return Question(result.dataset, result.fit.mixture, result.groups.model, known)


def ticks(rng, size=800):
    """Two kinds of row, each with its own half of the items."""
    kinds = rng.integers(2, size=(size, 1))
    return rng.random((size, 8)) < np.where(kinds == np.arange(8) // 4, 0.9, 0.1)


def test_synthetic_zeros_fall_together_as_the_real_ones_do(rng):
    bought = ticks(rng)
    question = asked(rng.lognormal(3, 0.5, bought.shape).round(2) * bought, {})
    made = question.recorded(*question.draw(5000, 0), 0).to_numpy()[:, :8] > 0
    for other in (1, 5):
        real = bought[bought[:, 0], other].mean()
        assert made[made[:, 0], other].mean() == pytest.approx(real, abs=0.06)


@pytest.mark.parametrize("answer", [0, 1])
def test_a_yes_is_predicted_about_as_often_as_it_occurs(answer, rng):
    answers = ticks(rng) * 1
    real = answers[answers[:, 0] == answer, 1].mean()
    assert asked(answers, {0: answer}).yes_chance(1) == pytest.approx(real, abs=0.06)


@pytest.mark.parametrize("known", [{}, {0: 0}])
def test_synthetic_answers_go_together_as_the_real_ones_do(known, rng):
    answers = ticks(rng) * 1
    question = asked(answers, known)
    made = question.recorded(*question.draw(5000, 0), 0).to_numpy()
    real = answers[answers[:, 0] == 0, 1].mean()
    assert made[made[:, 0] == 0, 1].mean() == pytest.approx(real, abs=0.05)


def test_a_count_is_predicted_in_values_that_it_has(rng):
    returns = rng.choice([0, 5, 10, 20], 900, p=[0.6, 0.2, 0.15, 0.05])
    question = asked(np.c_[rng.normal(size=900), returns, rng.poisson(60, 900)], {0: 0.0})
    assert question.median(1) == 0 and np.isin(question.intervals(1, 0.95), returns).all()
    assert not (question.intervals(2, 0.95) % 1).any()


def test_synthetic_ages_stop_where_the_real_ones_do_with_no_pile_but_a_bell_goes_on(rng):
    rows = np.c_[rng.integers(18, 80, 500), rng.normal(size=500)]
    question = asked(rows, {})
    ages, bell = question.recorded(*question.draw(20_000, 0), 0).to_numpy()[:, :2].T
    assert (ages.min(), ages.max()) == (18, 79) and np.mean(ages == 18) < 0.025
    assert bell.max() > rows[:, 1].max()


def test_rows_with_no_amount_add_nothing_to_the_prediction_of_one(rng):
    state = rng.integers(3, size=900)
    speed = np.where(state, rng.normal(1530 - 40 * state, 6), 0)
    question = asked(np.c_[rng.normal(20 * state, 3), speed].round(1), {})
    low, high = question.intervals(1, 0.95).ravel()[[0, -1]]
    assert (low, high) == pytest.approx(np.quantile(speed[state > 0], [0.012, 0.988]), abs=4)


def test_a_group_at_a_floor_with_no_amounts_keeps_its_zeros(rng):
    is_worn = rng.random(700) > 0.1
    steps = rng.lognormal(9, 0.4, 700).round() * is_worn
    energy = (1650 + 0.06 * steps + rng.normal(100, 90, 700) * is_worn).round()
    question = asked(np.c_[steps, energy, rng.gamma(2, steps / 700 + 0.01).round()], {})
    made = question.recorded(*question.draw(5000, 0), 0)
    assert (made["item 0"] == 0).mean() == pytest.approx(1 - is_worn.mean(), abs=0.02)
