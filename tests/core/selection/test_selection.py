import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score

from gmm_core import DataError, select_model
from gmm_core.project.dataset import build_dataset, default_spec
from gmm_core.project.result import FitResult, skew_advice
from gmm_core.selection.candidates import rank_models
from gmm_core.tables.reading import table_from_frame
from gmm_core.tables.source import Source
from tests import oracle

USUAL = ["full", "tied", "diag", "spherical"]


@pytest.fixture(scope="module")
def penguins():
    return select_model(oracle.penguins()[0], "icl")


def test_bic_finds_four_penguin_components_and_icl_the_species(penguins):
    rows, species = oracle.penguins()
    assert len(penguins.table) == 9 * 14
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
    assert seen[:4] == [1, 2, 3, 4]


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


def test_a_heap_that_stands_apart_is_one_group(rng):
    rows = np.r_[np.zeros((300, 1)), rng.normal(10, 1, (500, 1))]
    assert np.bincount(select_model(rows).best.predict(rows)).tolist() == [300, 500]


def test_an_unknown_criterion_is_refused(rng):
    with pytest.raises(DataError, match="bic, icl, aic"):
        select_model(rng.normal(size=(20, 1)), "dic")


def findings_of(**columns):
    table = table_from_frame(pd.DataFrame(columns))
    dataset = build_dataset(Source("", table, ""), default_spec(table))
    ranking = rank_models(dataset.training, families=USUAL)
    leader = ranking.best()
    return FitResult(
        dataset, ranking, ranking.fit(dataset.training, leader.n_components, leader.family)
    )


def test_the_answer_says_when_the_criteria_differ(rng):
    answer = findings_of(x=np.r_[rng.normal(0, 1, 1500), rng.normal(2.6, 1, 1500)]).answer
    assert "2 components" in answer
    assert "no distinct groups" in answer


def test_components_that_only_follow_skew_are_called_out(rng):
    result = findings_of(income=rng.lognormal(3, 0.8, 1000), age=rng.normal(40, 5, 1000))
    advice = skew_advice(result.dataset, result.ranking)
    assert advice.columns == ("income",)
    assert "1 component would do" in advice.sentence


def test_real_groups_in_a_skewed_column_are_not(rng):
    result = findings_of(size=np.r_[rng.normal(10, 1, 800), rng.normal(30, 3, 100)])
    assert skew_advice(result.dataset, result.ranking) is None


def test_survey_weights_invent_no_evidence(rng):
    rows, weights = rng.normal(size=(150, 2)), rng.uniform(500, 2000, 150)
    assert select_model(rows, sample_weight=weights, families=USUAL).best.n_components == 1


@pytest.mark.parametrize(("rates", "groups"), [([1], 1), ([2], 1), ([1, 14], 2)])
def test_icl_finds_groups_in_counts_only_where_there_are_some(rates, groups):
    rng = np.random.default_rng(1)
    rows = np.c_[rng.normal(size=1000), rng.poisson(np.resize(rates, 1000))]
    assert select_model(rows, "icl", families=[*USUAL, "EEI"]).best.n_components == groups
