"""The course's arithmetic, and its pages that need no browser."""

import numpy as np
import pytest
from scipy.stats import norm

from gmm_core.tables.examples import EXAMPLES
from gmm_core.tables.generated import mixture_of
from gmm_ui.panels.gallery import SHOWS
from gmm_ui.views.learn.surface_figures import log_likelihoods
from gmm_ui.views.learn.worksheet import Worksheet


@pytest.mark.parametrize("seed", range(20))
def test_the_answer_key_is_what_the_worksheets_formulas_give(seed):
    sheet = Worksheet.from_seed(seed)
    x = sheet.values[:, None]
    joint = 0.5 * norm.pdf(x, sheet.start.means[:, 0], 2)
    shares = joint / joint.sum(axis=1, keepdims=True)
    counts = shares.sum(axis=0)
    means = (shares * x).sum(axis=0) / counts
    variances = (shares * (x - means) ** 2).sum(axis=0) / counts
    rows, components, scores = (t.iloc[:, 1:].to_numpy(float) for t in sheet.tables(True))
    np.testing.assert_allclose(rows[:, 3:], shares, atol=6e-5)
    np.testing.assert_allclose(components.T, [counts, counts / 6, means, variances], atol=6e-4)
    assert scores[1] > scores[0]
    task, key = sheet.page().split("Answer key")
    assert f"{variances[0]:.3f}" in key
    assert f">{variances[0]:.3f}<" not in task


def test_the_surface_is_the_mixtures_log_likelihood():
    values = np.array([1.0, 4.0, 9.0])
    expected = mixture_of((1, [2], [3], 0), (1, [7], [3], 0)).log_density(values[:, None]).sum()
    assert log_likelihoods(values, np.array([2.0, 7.0]), 3)[0, 1] == pytest.approx(expected)


def test_an_answer_follows_the_picture_as_the_learner_has_changed_it(visitor):
    visitor.open("learn", {"learn.days": "1_3_1_1"}).press("Show me")
    assert "The answer is 0.750" in visitor.text


def test_the_presenter_view_has_the_picture_alone_in_larger_type(visitor, figures):
    visitor.open("learn", {"learn.chapter": "groups"})
    usual = figures["moons"].layout.xaxis.tickfont.size
    assert "It is tempting" not in visitor.change("learn.present", True).text
    assert figures["moons"].layout.xaxis.tickfont.size > 1.3 * usual


def test_an_example_on_the_front_door_leads_to_its_groups(visitor):
    assert SHOWS.keys() == EXAMPLES.keys()
    visitor.run().app.button(key="card faithful").click()
    assert "2 distinct groups" in visitor.run().text


def test_reset_on_the_predictive_tab_spares_the_mixture_built_on_another(visitor):
    visitor.open("build", {"build.mix": "1_3_2"}).change("build.tab", "predictive").press("Reset")
    assert visitor.change("build.tab", "mixture").link["build.mix"] == "1_3_2"
