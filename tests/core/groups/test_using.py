"""What is said of groups once they are found: profiles, outcomes, cut-offs and names."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from gmm_core import DataError, DataSpec, ModelSpec, find_groups, read_table
from gmm_core.groups.cutoffs import cutoff_intervals, errors_at
from gmm_core.groups.description import describe
from gmm_core.groups.naming import name_for, named
from gmm_core.groups.outcomes import relate
from gmm_core.groups.stability import stability
from gmm_core.project.dataset import build_dataset
from gmm_core.project.route import group_dataset
from gmm_core.tables.reading import table_from_frame
from gmm_core.tables.source import Source

SIMULATIONS = 400


def grouped(frame, columns, count=None):
    dataset = build_dataset(Source("t", table_from_frame(frame), ""), DataSpec(columns))
    return dataset, group_dataset(dataset, ModelSpec(groups=count))


def two_groups(rng, rows, gap):
    truth = rng.random(rows) < 0.4
    return pd.DataFrame({"x": rng.normal(gap * truth), "noise": rng.normal(size=rows)}), truth


def test_profiles_are_the_quantiles_of_each_groups_own_rows(rng):
    frame = np.exp(two_groups(rng, 601, 6)[0] / 2)
    dataset, groups = grouped(frame, ("noise", "x"))
    description = describe(groups, dataset.source.table)
    for group in (0, 1):
        own = frame[groups.labels == group]
        expected = np.quantile(
            own[["noise", "x"]], [0.1, 0.5, 0.9], axis=0, method="averaged_inverted_cdf"
        )
        assert description.quantiles[group] == pytest.approx(expected.T)
        assert description.traits(group) == [1]
        assert (groups.labels[description.typical[group]] == group).all()
    placed = frame[groups.labels >= 0]
    by_group = [rows["x"] for _, rows in placed.groupby(groups.labels[groups.labels >= 0])]
    assert description.separation[1] == pytest.approx(
        stats.kruskal(*by_group)[0] / (len(placed) - 1)
    )
    assert description.ranking.tolist() == [1, 0]


def test_a_tallys_typical_row_is_at_the_median_of_its_counts():
    lengths = np.arange(1.0, 30)
    frame = pd.DataFrame({"length": lengths, "count": np.round(1 + 400 * 0.7**lengths)})
    spec = DataSpec(("length",), weight="count", weight_kind="counts")
    dataset = build_dataset(Source("t", table_from_frame(frame), ""), spec)
    description = describe(group_dataset(dataset, ModelSpec(groups=1)), dataset.source.table)
    assert lengths[description.typical[0][0]] == np.median(
        lengths.repeat(frame["count"].astype(int))
    )


@pytest.fixture(scope="module")
def overlapping():
    """Groups with a tenth of their rows misplaced, and a way to draw true groups to match."""
    dataset, groups = grouped(two_groups(np.random.default_rng(0), 600, 2.6)[0], ("x",), 2)
    table = dataset.source.table

    def outcome(draw, rng):
        truth = rng.random(600) < groups.probabilities[:, 1]
        frame = table.frame.assign(noise=draw(truth))
        return relate(groups, replace(table, frame=frame), "noise"), frame["noise"]

    return groups, outcome


def test_intervals_for_a_mean_hold_the_truth_where_plain_means_miss_it(overlapping, rng):
    groups, outcome = overlapping
    found = [outcome(lambda truth: rng.normal(2.0 * truth), rng) for _ in range(SIMULATIONS)]
    low, high = np.array([each.intervals[..., 0] for each, _ in found]).transpose(1, 0, 2)
    assert ((low < [0, 2]) & (high > [0, 2])).mean(axis=0) == pytest.approx(0.95, abs=0.03)
    assert np.mean([values[groups.labels == 1].mean() for _, values in found]) < 1.85


def test_intervals_for_a_share_hold_the_truth(overlapping, rng):
    def draw(truth):
        return np.where(rng.random(600) < np.where(truth, 0.7, 0.2), "yes", "no")

    found = [overlapping[1](draw, rng)[0].intervals[..., 1] for _ in range(SIMULATIONS)]
    low, high = np.array(found).transpose(1, 0, 2)
    assert ((low < [0.2, 0.7]) & (high > [0.2, 0.7])).mean(axis=0) == pytest.approx(0.95, abs=0.035)


@pytest.mark.parametrize("kind", ["numbers", "categories"])
def test_an_unrelated_outcome_is_significant_one_time_in_twenty(kind, overlapping, rng):
    def draw(_):
        return rng.exponential(size=600) if kind == "numbers" else rng.choice(list("abc"), 600)

    chances = np.array([overlapping[1](draw, rng)[0].p_value for _ in range(SIMULATIONS)])
    assert (chances < 0.05).mean() == pytest.approx(0.05, abs=0.03)


def test_categories_beyond_those_shown_are_tested_too(rng):
    frame, truth = two_groups(rng, 1000, 30)
    towns = np.where(
        rng.random(1000) < 0.4,
        rng.integers(9, size=1000),
        9 + 15 * truth + rng.integers(15, size=1000),
    )
    frame["town"] = [f"town {number}" for number in towns]
    dataset, groups = grouped(frame, ("x",))
    pearson = stats.chi2_contingency(pd.crosstab(truth, towns))
    outcome = relate(groups, dataset.source.table, "town")
    assert (outcome.statistic, outcome.freedom) == pytest.approx(
        (pearson.statistic, pearson.dof), rel=0.01
    )


def test_with_sure_groups_the_test_is_pearsons(rng):
    frame, truth = two_groups(rng, 300, 30)
    frame["kind"] = np.where(rng.random(300) < 0.4 + 0.2 * truth, "a", "b")
    dataset, groups = grouped(frame, ("x",))
    pearson = stats.chi2_contingency(pd.crosstab(truth, frame["kind"]), correction=False)
    assert relate(groups, dataset.source.table, "kind").statistic == pytest.approx(
        pearson.statistic
    )
    with pytest.raises(DataError, match="one group"):
        relate(groups.with_count(1), dataset.source.table, "kind")


def test_the_cutoff_and_its_errors_are_those_of_the_true_mixture(rng):
    frame, _ = two_groups(rng, 6_000, 4)
    dataset, groups = grouped(np.exp(frame), ("x",))
    best = 2 + np.log(0.6 / 0.4) / 4
    intervals = cutoff_intervals(groups.model, dataset.training)
    assert np.exp(best - 0.2) < intervals.cutoffs[0, 0] < np.exp(best) < intervals.cutoffs[1, 0]
    assert np.ptp(intervals.shares[:, 1]) == pytest.approx(
        2 * 1.96 * np.sqrt(0.24 / 6_000), rel=0.3
    )
    errors = errors_at(groups.model, 0, np.exp(1))
    assert errors[:2] == pytest.approx([stats.norm.sf(1), stats.norm.cdf(-3)], abs=0.015)


def test_real_groups_come_back_and_forced_ones_do_not(rng):
    dataset, groups = grouped(two_groups(rng, 200, 8)[0], ("x", "noise"))
    assert stability(groups, dataset.search_data).returns.min() > 0.9
    dataset, groups = grouped(two_groups(rng, 200, 0)[0], ("x", "noise"), 3)
    assert stability(groups, dataset.search_data).returns.min() < 0.6


def test_a_name_follows_its_rows_through_a_refit_and_is_not_lent_to_a_merger(rng):
    rows = rng.normal(size=(300, 2)) + np.repeat([[0, 20], [10, 6], [12, 0]], 100, axis=0)
    groups = find_groups(rows)
    names = [name_for(groups, 0, " far  off "), name_for(groups, 2, "low")]
    assert named(find_groups(rows[:, ::-1]), names).model.titles == ("low", "Group 2", "far off")
    assert named(groups.with_count(2), names).model.titles == ("far off", "Group 2")


@pytest.mark.parametrize(
    ("typed", "read"),
    [
        (["male", "male", "Male", "\uff4dale.", "no"], ("male", "no")),
        (["AA", "Aa", "aa"], ("AA", "Aa", "aa")),
    ],
)
def test_spellings_of_one_word_are_one_category(typed, read, rng):
    frame = two_groups(rng, 200, 9)[0].assign(kind=np.resize(typed, 200))
    dataset, groups = grouped(frame, ("x",))
    assert relate(groups, dataset.source.table, "kind").categories == read


def test_synthetic_rows_keep_the_decimals_and_lack_what_their_group_lacks(rng):
    is_keeper = np.arange(400) < 80
    frame = pd.DataFrame(
        {
            "run": rng.normal(10 - 5 * is_keeper, 0.4),
            "pay": rng.lognormal(10, 0.5, 400),
            "saves": np.where(is_keeper, rng.normal(70, 4, 400), np.nan),
        }
    )
    rows, labels = find_groups(frame.round(2)).sample(500, rng)
    assert (rows["pay"] == rows["pay"].round(2)).all()
    assert (rows["saves"].notna() == (labels == 0)).mean() > 0.99


def with_limits(frame, **texts):
    return read_table(frame.assign(**texts).to_csv(index=False).encode())


def test_an_outcome_at_a_limit_counts_as_beyond_it(rng):
    is_ill = np.arange(800) < 300
    rate = rng.normal(90 - 20 * is_ill, 15).round()
    frame = pd.DataFrame({"x": rng.normal(-8 * is_ill).round(2)})
    table = with_limits(frame, rate=np.where(rate > 90, ">90", rate.astype(str)))
    outcome = relate(find_groups(frame), table, "rate")
    assert outcome.at_limits == (rate > 90).sum()
    truth = [rate[is_ill].mean(), rate[~is_ill].mean()]
    assert outcome.estimates[:, 0] == pytest.approx(truth, abs=1.5)


def test_a_cell_beyond_a_limit_is_as_unusual_as_the_limit_unless_rows_often_are(rng):
    frame = pd.DataFrame(rng.normal(50, 5, (600, 2)).round(1), columns=["a", "b"])
    groups = find_groups(with_limits(frame, a=frame["a"].astype(str).mask(frame["a"] < 47, "<47")))
    new = with_limits(frame.head(12) * 0 + 50, b=[">90", "<10", "<60", ">45", *[50.5, 49] * 4])
    assert groups.unusual(new)[:4].tolist() == [True, True, False, False]
