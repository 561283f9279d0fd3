from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_wine
from sklearn.metrics import adjusted_rand_score

from gmm_core import (
    BayesianGaussianMixture,
    DataError,
    DataSpec,
    ModelSpec,
    find_groups,
    fit_table,
    progress,
    read_table,
    select_model,
)
from gmm_core.fitting.budget import BUDGET
from gmm_core.notes import NoteKind
from gmm_core.selection import coverage, fitter
from tests import oracle

USUAL = ["full", "tied", "diag", "spherical"]
WAGES = [[2000, 30], [5000, 45], [3300, 10]]


@pytest.fixture(scope="module")
def penguins():
    return select_model(oracle.penguins()[0], "icl")


def test_bic_finds_four_penguin_components_and_icl_the_species(penguins):
    rows, species = oracle.penguins()
    assert len(penguins.table) == 3 + 8 * 14  # with one component, only three families differ
    assert penguins.ranking.best("bic").n_components == 4
    assert adjusted_rand_score(species, penguins.best.predict(rows)) > 0.9


def test_the_table_holds_the_criteria_of_the_models_it_lists(penguins):
    rows, first = oracle.penguins()[0], penguins.table.iloc[0]
    best = penguins.best
    assert (best.bic(rows), best.icl(rows), best.aic(rows)) == pytest.approx(
        tuple(first[["bic", "icl", "aic"]]), abs=0.1
    )
    listed = penguins.table.query("n_components == 5 and family == 'EVE'")["bic"].item()
    assert penguins.model(5, "EVE").bic(rows) <= listed + 1e-6


def test_the_groups_are_the_same_in_any_units(penguins):
    rows = oracle.penguins()[0]
    converted = rows * [1e-6, 1e3, 1 / 25.4, 1e-3] + 5
    assert (
        select_model(converted, "icl").best.predict(converted) == penguins.best.predict(rows)
    ).all()


def test_the_count_is_extended_when_the_best_is_at_the_edge(rng):
    rows = np.vstack([rng.normal((9 * (k % 4), 9 * (k // 4)), 1, (40, 2)) for k in range(12)])
    assert select_model(rows, families=USUAL).best.n_components == 12


def test_candidates_are_reported_as_they_come(rng):
    seen = []
    select_model(
        rng.normal(size=(80, 1)), n_components=[1, 2], watcher=lambda found: seen.append(len(found))
    )
    assert seen[:2] == [1, 3]


@pytest.mark.parametrize(
    "make",
    [
        lambda rng: rng.normal(10, 1.5, (1000, 1)).round(),
        lambda rng: np.r_[rng.normal(50, 10, (800, 1)), np.full((200, 1), 50)],
        lambda rng: rng.normal(size=(25, 12)),
        lambda rng: rng.normal(size=(4, 3)),
        lambda rng: oracle.with_gaps(rng.normal(size=(200, 2)), 0.3, rng),
        lambda rng: rng.normal(size=(100_000, 1)),
    ],
    ids=["rounded", "heaped", "wide", "tiny", "gaps", "large"],
)
def test_one_group_is_seen_as_one(rng, make):
    assert select_model(make(rng), families=USUAL).best.n_components == 1


@pytest.mark.parametrize("seed", [0, 6, 7])
def test_a_point_mass_amid_one_population_gets_no_spike_and_no_group(seed):
    rows = np.r_[np.random.default_rng(seed).normal(50, 10, (800, 1)), np.full((200, 1), 50)]
    assert select_model(rows, families=USUAL).best.n_components == 1
    assert find_groups(rows).n_groups == 1


def test_a_default_in_one_column_leaves_the_real_components_in_another(rng):
    rows = rng.normal(size=(900, 3)) + np.outer(rng.integers(2, size=900), [6, 0, 0])
    rows[:200, 1] = 0.1
    rows[150:300, 2] = np.nan
    assert select_model(rows, families=USUAL).best.n_components == 2


def test_a_group_that_is_far_off_in_one_column_may_be_constant_in_others(rng):
    rows = rng.normal(size=(400, 4)).round(2)
    rows[:100, :2], rows[:100, 2] = [0.3, -0.4], rows[:100, 2] + 12
    selection = select_model(rows)
    assert selection.best.n_components == 2
    assert selection.table["bic"].argmin() == 0


@pytest.mark.parametrize("seed", range(3))
def test_groups_that_each_keep_to_a_formula_are_the_model_with_any_seed(rng, seed):
    groups = np.repeat([0, 1, 2], 200)
    pay, hours = (rng.normal(size=(600, 2)) * [300, 3] + np.array(WAGES)[groups]).T
    tax = np.choose(groups, [0.2 * pay, 0.4 * pay - 500, rng.normal(300, 60, 600)])
    rows = np.c_[pay, tax, hours].round(2)
    best = select_model(rows, random_state=seed).best
    assert (best.n_components, best.covariance_type) == (3, "VVV")
    for model in (best, BayesianGaussianMixture(10, random_state=seed).fit(rows)):
        assert adjusted_rand_score(groups, model.predict(rows)) > 0.99


def test_two_close_rows_in_a_little_noise_are_no_component(rng):
    rows = rng.normal(size=(20, 10))
    rows[1] = rows[0] + 0.45 * rng.normal(size=10)
    selection = select_model(rows)
    assert selection.best.n_components == 1
    assert selection.table["bic"].min() < selection.table["bic"].iloc[0]


def test_a_point_mass_that_stands_apart_is_one_component(rng):
    rows = np.r_[np.zeros((300, 1)), rng.normal(10, 1, (500, 1))]
    assert np.bincount(select_model(rows).best.predict(rows)).tolist() == [300, 500]


def test_an_unknown_criterion_is_refused(rng):
    with pytest.raises(DataError, match="bic, icl, aic"):
        select_model(rng.normal(size=(20, 1)), "dic")


def test_survey_weights_invent_no_evidence(rng):
    rows, weights = rng.normal(size=(150, 2)), rng.uniform(500, 2000, 150)
    assert select_model(rows, sample_weight=weights, families=USUAL).best.n_components == 1


@pytest.mark.parametrize(
    ("rates", "groups"), [([0.5], 1), ([1], 1), ([2], 1), ([0.1, 14], 2), ([1, 14], 2)]
)
def test_icl_finds_groups_in_counts_only_where_there_are_some(rates, groups):
    rng = np.random.default_rng(1)
    rows = np.c_[rng.normal(size=1000), rng.poisson(np.resize(rates, 1000))]
    assert select_model(rows, "icl", families=[*USUAL, "EEI"]).best.n_components == groups


@pytest.mark.parametrize("criterion", ["bic", "icl", "aic"])
def test_the_answer_leads_with_the_chosen_criterion(rng, criterion):
    frame = pd.DataFrame({"x": np.r_[rng.normal(0, 1, 1500), rng.normal(2.6, 1, 1500)]})
    result = fit_table(frame, model=ModelSpec(criterion=criterion))
    first, *others = result.answer.split(". ")
    assert first.startswith(criterion.upper())
    assert f"chooses {result.fit.mixture.n_components} component" in first
    assert bool(others) or criterion == "aic"


@pytest.mark.parametrize(
    "make",
    [
        lambda rng: rng.normal(size=(60_000, 1)) + 4 * rng.integers(2, size=(60_000, 1)),
        lambda rng: np.maximum(rng.normal(size=(400, 2)), -0.5),
        lambda rng: np.r_[oracle.with_gaps(rng.normal(size=(300, 2)), 0.2, rng), [[1e4, 0]]],
    ],
    ids=["large", "piled", "gaps and a slip"],
)
def test_every_criterion_listed_is_that_of_its_model_on_all_the_rows(rng, make):
    rows = make(rng)
    selection = select_model(rows, families=USUAL, n_components=[1, 2, 3])
    table, best = selection.table, selection.best
    expected = table["n_parameters"] * np.log((~np.isnan(rows).all(axis=1)).sum())
    np.testing.assert_allclose(table["bic"], expected - 2 * table["log_likelihood"])
    assert (best.bic(rows), best.icl(rows)) == pytest.approx(tuple(table.loc[0, ["bic", "icl"]]))


def test_the_winner_stands_whatever_the_order_and_whoever_is_opened(rng):
    rows = load_wine().data[:, :7]
    selection, shuffled = (select_model(table) for table in (rows, rng.permutation(rows)))
    pd.testing.assert_frame_equal(selection.table, shuffled.table)
    for count, family in selection.table[["n_components", "family"]][1:12].to_numpy():
        opened = selection.model(count, family)
        assert opened.degenerate_ or opened.bic(rows) >= selection.best.bic(rows)


def test_a_difference_too_slight_for_a_sample_is_found_on_all_the_rows(rng):
    rows = rng.normal(size=(300_000, 1))
    rows[::2] += 1.25
    assert select_model(rows).best.n_components == 2


def test_a_small_table_shows_its_groups_and_says_where_it_stopped(rng):
    rows = rng.normal(size=(21, 4)) + 12 * np.eye(3, 4)[np.arange(21) % 3]
    result = fit_table(pd.DataFrame(rows))
    assert result.fit.mixture.n_components == 3
    assert result.ranking.untried == (8, 9)
    assert "8 or more components" in result.cautions[0]


def test_significant_figures_leave_fine_groups_beside_a_coarse_one(rng):
    values = np.r_[rng.normal(3, 0.1, 80), rng.normal(4, 0.1, 80), rng.normal(700, 50, 900)]
    rows = np.array([[float(f"{value:.3g}")] for value in values])
    np.testing.assert_allclose(select_model(rows).best.means_[:, 0], [3, 4, 700], rtol=0.02)


def test_a_spent_allowance_saves_passes_and_still_converges_the_winner(monkeypatch):
    def choose():
        passes = []
        with progress.watching(passes.append):
            return select_model(oracle.penguins()[0]), len(passes)

    freely = choose()[1]
    monkeypatch.setattr(coverage, "_EFFORT", replace(BUDGET.scan, allowance=0))
    selection, passes = choose()
    assert passes < freely / 2
    assert selection.best.converged_
    assert selection.best.n_components in (3, 4)


def test_a_slight_shoulder_on_a_long_table_takes_one_component_and_no_more():
    rows = np.random.default_rng(11).normal(size=(300_000, 2))
    rows[:4_000, 1] -= 2
    assert select_model(rows).best.n_components == 2


def test_the_leading_family_climbs_on_and_a_spent_allowance_is_stated(rng):
    """Markers that are off or lognormal: the best count is high, and one shared shape hopeless."""
    kinds = np.array([[1, 1, 0, 0], [1, 0, 1, 0], [0, 0, 0, 1], [0, 0, 0, 0]])
    markers = kinds[rng.integers(4, size=12_000)] * rng.lognormal(4, 0.4, (12_000, 4))
    frame = pd.DataFrame(markers + rng.normal(size=markers.shape), columns=[*"abcd"])
    result = fit_table(frame, DataSpec(as_given=True))
    count, family = result.chosen.key
    tried = {candidate.key for candidate in result.ranking.candidates}
    assert {(count + step, family) for step in (1, 2, 3)} <= tried
    assert max(tried)[0] < count + 10
    assert NoteKind.CUT_SHORT in [note.kind for note in result.cautions]


def test_one_gaussian_is_chosen_where_nearly_all_of_it_is_below_a_limit(rng):
    cells = pd.Series(rng.lognormal(0, 1, 1500).round(2))
    text = cells.astype(str).mask(cells < 4.5, "<4.5").to_frame("level").to_csv(index=False)
    assert fit_table(read_table(text.encode())).chosen.n_components == 1


def test_where_a_pass_is_costly_fewer_are_listed_but_each_on_all_the_rows(monkeypatch, rng):
    rows = rng.normal(size=(30_000, 3)) + 5 * np.eye(3)[rng.integers(3, size=30_000)]
    rows[rng.random(rows.shape) < 0.1] = np.nan
    whole = select_model(rows)
    monkeypatch.setattr(fitter, "_EFFORT", replace(BUDGET.scan, costly_pass=0))
    short = select_model(rows)
    assert short.best.bic(rows) == pytest.approx(whole.best.bic(rows), abs=0.5)
    assert len(short.table) < len(whole.table) / 2
    for listed in short.ranking.candidates:
        own = listed.mixture.log_density(rows[~np.isnan(rows).all(axis=1)]).sum()
        assert listed.criteria.log_likelihood == pytest.approx(own)
