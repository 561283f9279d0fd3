"""Each scene on the EM page really shows what its two sentences promise."""

import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score

from gmm_core import GaussianMixture
from gmm_ui.panels.player import playing


@pytest.fixture
def scene(visitor, monkeypatch):
    played, runs_of = {}, playing.runs_of

    def spy(dataset, plan):
        played.update(dataset=dataset, runs=list(runs_of(dataset, plan).values()))
        return runs_of(dataset, plan)

    def play(key, **changes):
        visitor.open("em", {"scene": key})
        for setting, value in changes.items():
            visitor.change(f"em.{setting}", value)
        return played["dataset"], *played["runs"]

    monkeypatch.setattr(playing, "runs_of", spy)
    return play


def agreement(dataset, run):
    found = run.frames[-1].mixture.scores(dataset.rows).component
    return adjusted_rand_score(dataset.frame[dataset.spec.labels[0]], found)


def test_the_happy_case_ends_on_the_groups(scene):
    assert agreement(*scene("happy")) > 0.95


def test_the_bad_start_converges_far_below_the_best_fit(scene):
    _, run, best = scene("local")
    assert run.converged
    assert best.frames[0].score - run.frames[-1].score > 100


def test_the_slow_run_looks_flat_long_before_its_weights_arrive(scene):
    frames = scene("slow")[1].frames
    assert len(frames) > 300
    assert frames[11].score - frames[10].score < 1e-3 * (frames[-1].score - frames[0].score)
    assert abs(frames[10].mixture.weights - frames[-1].mixture.weights).min() > 0.2


def test_the_third_component_collapses_onto_one_row(scene):
    last = scene("collapse")[1].frames[-1]
    assert last.counts[2] == pytest.approx(1)
    assert last.mixture.deviations[2].max() < 1e-6


def test_k_means_fails_where_em_succeeds(scene):
    dataset, em, kmeans = scene("kmeans")
    assert agreement(dataset, em) > 0.95
    assert agreement(dataset, kmeans) < 0.3


def test_too_few_components_leave_a_mean_between_groups(scene):
    dataset, run = scene("few")
    densities = GaussianMixture(4).fit(dataset.rows).score_samples
    assert densities(run.frames[-1].mixture.means).min() < np.quantile(
        densities(dataset.rows), 0.05
    )


def test_spare_components_stay_under_em_and_fade_under_bayes(scene):
    assert (scene("many")[1].frames[-1].counts > 5).sum() == 7
    assert (scene("many", show="bayes")[1].frames[-1].counts > 0.5).sum() == 3


def test_two_gaussians_do_not_fit_the_moons(scene):
    assert agreement(*scene("moons")) < 0.7


def test_a_rescued_run_is_credited_to_the_move_which_another_family_drops(visitor):
    start = "0_0_-5_2~0_1_-5_-2~0_2_2_1.5~0_3_6_-3"
    visitor.open("em", {"data": "four", "em.k": 4, "moves": f"{start}~4_0_1_3.3"})
    assert "After the move by hand at step 4, EM reaches the best fit" in visitor.text
    assert "From this start" in visitor.change("em.family", "VVI").text
    assert visitor.link["moves"] == start


def test_a_scene_is_no_longer_chosen_once_a_column_is_fitted_on_another_scale(visitor):
    assert visitor.open("em", {"scene": "happy"}).app.session_state["widget scene"] == "happy"
    link = visitor.link | {"signed": "0"}
    assert visitor.reload("em", link).app.session_state["widget scene"] is None
