"""Tables with known groups, as they would be recorded."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import ndtri
from sklearn.datasets import make_circles, make_moons
from sklearn.metrics import adjusted_rand_score

from gmm_core import DataError, find_groups
from gmm_core.project.dataset import build_dataset
from gmm_core.project.specs import DataSpec
from gmm_core.tables.source import Source
from gmm_core.tables.table import Role, Table
from tests import oracle


def blobs(rng, sizes=(150, 120, 90), columns=3, gap=6):
    truth = np.repeat(np.arange(len(sizes)), sizes)
    return rng.normal(size=(len(truth), columns)) + gap * np.eye(columns)[truth], truth


def agreement(groups, truth):
    return adjusted_rand_score(truth, groups.labels)


ONE_POPULATION = {
    "normal": lambda rng: rng.normal(size=(400, 3)),
    "lognormal": lambda rng: rng.lognormal(size=(600, 2)),
    "heavy tails": lambda rng: rng.standard_t(3, (600, 3)),
    "uniform": lambda rng: rng.random((600, 2)),
    "counts": lambda rng: rng.poisson(3, (600, 3)),
    "ratings": lambda rng: (
        (rng.normal(3, 1, (600, 1)) + rng.normal(0, 0.8, (600, 4))).round().clip(1, 5)
    ),
    "at a detection limit": lambda rng: rng.lognormal(size=(600, 2)).round(2).clip(0.5),
}
RECORDINGS = {
    "exponentiated": lambda rows, rng: np.exp(rows / 2),
    "rounded": lambda rows, rng: rows.round(),
    "with gaps": lambda rows, rng: oracle.with_gaps(rows, 0.08, rng),
    "at a detection limit": lambda rows, rng: rows.round(2).clip(-0.5),
    "copied": lambda rows, rng: np.repeat(rows, 3, axis=0),
    "with a constant column": lambda rows, rng: np.c_[rows, np.ones(len(rows))],
    "with a column again in other units": lambda rows, rng: np.c_[
        rows, (25.4 * rows[:, 0]).round()
    ],
    "with a total": lambda rows, rng: np.c_[
        np.exp(rows / 2), np.exp(rows / 2).sum(axis=1).round(2)
    ],
    "with a ratio": lambda rows, rng: np.c_[rows + 9, (rows[:, 0] + 9) / (rows[:, 1] + 9) ** 2],
    "with columns of noise": lambda rows, rng: np.c_[rows, rng.normal(size=(len(rows), 12))],
    "masked": lambda rows, rng: np.ma.array(rows, mask=rng.random(rows.shape) < 0.05),
}


def test_a_computed_column_is_named_with_its_sources_and_a_measured_one_is_kept(rng):
    height, weight, age = rng.normal([1.7, 75, 40], [0.1, 12, 9], (300, 3)).T
    frame = pd.DataFrame({"height": height.round(2), "weight": weight.round(), "age": age})
    frame["bmi"] = (frame["weight"] / frame["height"] ** 2).round(1)
    frame["waist"] = 3.4 * frame["bmi"] + rng.normal(0, 3, 300)
    source = Source("people", Table(frame, dict.fromkeys(frame, Role.MEASUREMENT)), digest="")
    (note,) = build_dataset(source, DataSpec()).left_out
    assert "“bmi” follows almost exactly from “height” and “weight”." in note
    assert not build_dataset(source, DataSpec(as_given=True)).left_out


def test_many_groups_with_shapes_of_their_own_are_all_found(rng):
    truth, shapes = np.arange(2400) % 20, np.eye(12) + rng.normal(0, 0.2, (20, 12, 12))
    rows = rng.normal(0, 2.5, (20, 12))[truth] + np.vecdot(
        shapes[truth], rng.normal(size=(2400, 1, 12))
    )
    assert agreement(find_groups(rows), truth) > 0.95


def test_one_population_that_is_skewed_across_many_columns_is_seldom_cut_up(rng):
    found = [find_groups(rng.gamma(2, size=(1200, 8)) @ rng.normal(size=(8, 8))) for _ in range(8)]
    assert min(groups.model.mixture.n_components for groups in found) > 1
    assert sum(groups.n_groups > 1 for groups in found) <= 2


@pytest.mark.parametrize("seed", range(4))
def test_a_long_tail_is_never_called_distinct(seed):
    rng = np.random.default_rng(seed)
    rows = 0.5 * rng.normal(size=(1500, 8)) + rng.exponential(size=(1500, 1)) * rng.normal(size=8)
    assert find_groups(rows).kind != "distinct"


@pytest.mark.parametrize(
    "levels", [[10, 30, 12, 33, 15], [9, 11, 49, 12, 19], [5, 28, 10, 12, 30, 15]]
)
def test_a_level_that_is_seldom_chosen_makes_no_groups(levels, rng):
    opinions = 0.6 * rng.normal(size=(2000, 1)) + 0.8 * rng.normal(size=(2000, 3))
    ratings = 1 + np.searchsorted(ndtri(np.cumsum(levels[:-1]) / 100), opinions)
    groups = find_groups(ratings)
    assert groups.n_groups == 1 < groups.model.mixture.n_components


@pytest.mark.parametrize("gaps", [[3, 3, 3], [6, 0, 0]])
def test_ratings_part_groups_by_a_shared_dip_or_a_deep_one(gaps, rng):
    truth = np.arange(600) % 2
    ratings = (2.5 + np.outer(truth, gaps) + rng.normal(0, 0.9, (600, 3))).round().clip(1, 10)
    assert agreement(find_groups(ratings), truth) > 0.95


@pytest.mark.parametrize("kind", ONE_POPULATION)
def test_one_population_is_not_cut_up(kind, rng):
    groups = find_groups(ONE_POPULATION[kind](rng))
    assert (groups.n_groups, groups.kind) == (1, "none")
    assert "no groups" in groups.sentence


@pytest.mark.parametrize("kind", RECORDINGS)
def test_the_way_of_recording_does_not_change_the_groups(kind, rng):
    rows, truth = blobs(rng)
    groups = find_groups(recorded := RECORDINGS[kind](rows, rng))
    assert groups.n_groups == 3
    assert agreement(groups, np.repeat(truth, len(recorded) // len(rows))) > 0.9


@pytest.mark.parametrize("make", [make_moons, lambda **how: make_circles(factor=0.4, **how)])
def test_a_curved_group_is_one_group_of_several_components(make):
    rows, truth = make(n_samples=800, noise=0.05, random_state=1)
    groups = find_groups(rows)
    assert groups.n_groups == 2 < groups.model.mixture.n_components
    assert agreement(groups, truth) > 0.95


def test_a_curve_through_many_columns_is_seldom_cut_up_and_groups_in_a_row_stay_apart(rng):
    def helix():
        t = rng.uniform(0, 7, 1500)
        return np.c_[np.sin(t), np.cos(t), t / 2, np.zeros((1500, 3))] + rng.normal(
            0, 0.15, (1500, 6)
        )

    assert sum(find_groups(helix()).n_groups == 1 for _ in range(5)) >= 3
    truth = rng.integers(4, size=1600)
    assert (
        find_groups(rng.normal(size=(1600, 5)) + np.outer(4.0 * truth, np.eye(5)[0])).n_groups == 4
    )


def test_noisy_moons_of_few_rows_are_two_groups():
    tables = (make_moons(450, noise=0.09, random_state=seed) for seed in range(6))
    assert np.mean([agreement(find_groups(rows), truth) for rows, truth in tables]) > 0.9


def test_columns_that_level_off_along_one_trait_make_no_groups_but_its_stages_do(rng):
    def responses(trait):
        return np.tanh(1.2 * trait + rng.normal(size=10)) + rng.normal(0, 0.15, (len(trait), 10))

    counts = [find_groups(responses(rng.normal(size=(1500, 1)))).n_groups for _ in range(5)]
    assert sum(counts) <= 6
    stages = rng.integers(5, size=1000)
    assert agreement(find_groups(responses(0.45 * (stages[:, None] - 2))), stages) > 0.9


def test_the_far_end_of_a_skewed_heavy_tail_is_no_group_but_a_diffuse_fifth_is(rng):
    for _ in range(6):
        weights = rng.chisquare(5, (1500, 1)) / 5
        rows = rng.normal(size=(1500, 9)) / np.sqrt(weights) + 0.5 / weights
        assert find_groups(rows).n_groups == 1
    ill = rng.random((2000, 1)) < 0.2
    rows = rng.normal(size=(2000, 5)) * (1 + ill) + 2.2 * ill
    assert agreement(find_groups(rows), ill[:, 0]) > 0.85


def test_evenly_filled_squares_keep_their_scale_and_are_seldom_cut_up(rng):
    truth = rng.integers(4, size=1200)
    corners = 1.4 * np.c_[truth % 2, truth // 2]
    found = [find_groups(rng.random((1200, 2)) + corners) for _ in range(6)]
    assert np.mean([agreement(groups, truth) for groups in found]) > 0.95
    assert {scale.kind for groups in found for scale in groups.model.features.scales} == {"none"}


def test_a_hundred_even_rows_are_seldom_cut_up_and_two_bells_of_as_many_seldom_joined(rng):
    evens = [find_groups(20 + 7 * rng.random(100)).n_groups for _ in range(30)]
    bells = [find_groups(rng.normal(4.0 * (np.arange(100) % 2))).n_groups for _ in range(30)]
    assert evens.count(1) >= 25 and bells.count(2) >= 25


def test_the_uneven_steps_of_a_price_list_make_no_groups(rng):
    prices = rng.choice([2.5, 3, 4.5, 6, 7.5, 9.99, 12, 15], 1500)
    assert find_groups(np.c_[prices, rng.normal(size=(1500, 2))]).n_groups == 1


def test_scattered_rows_are_background_and_no_group(rng):
    rows, _ = blobs(rng, (300, 300), 2, 12)
    groups = find_groups(np.r_[rows, rng.uniform(-25, 35, (90, 2))])
    assert groups.n_groups == 2
    assert (groups.labels[600:] < 0).mean() > 0.8 > 0.03 > (groups.labels[:600] < 0).mean()
    assert "background" in groups.sentence


def test_a_rare_group_in_a_long_table_is_found(rng):
    rows, _ = blobs(rng, (30_000, 20_000, 100), gap=9)
    groups = find_groups(rows)
    assert groups.n_groups == 3
    assert groups.shares.min() == pytest.approx(100 / len(rows), rel=0.3)


def test_units_and_the_order_of_rows_play_no_part(rng):
    rows, _ = blobs(rng, gap=4)
    order, groups = rng.permutation(len(rows)), find_groups(rows)
    other = find_groups(rows[order] * [1e6, 1, 1e-4])
    assert adjusted_rand_score(groups.labels[order], other.labels) > 0.99


def test_a_tally_has_the_groups_of_its_rows(rng):
    values = np.r_[rng.normal(20, 3, 3_000), rng.normal(35, 4, 1_000)].round()
    distinct, counts = np.unique(values, return_counts=True)
    tally, listed = find_groups(distinct, sample_weight=counts), find_groups(values)
    assert tally.shares == pytest.approx(listed.shares, abs=0.01)
    assert tally.shares == pytest.approx([0.75, 0.25], abs=0.02)


def test_the_verdict_tells_a_dip_from_none(rng):
    apart = find_groups(blobs(rng, (400, 400), 2, 4)[0])
    assert (apart.kind, apart.dips) == ("distinct", {(0, 1): True})
    cut = find_groups(rng.normal(size=(800, 2)), n_groups=2)
    assert (cut.kind, cut.dips) == ("none", {(0, 1): False})
    assert "support only one population" in cut.sentence


def test_every_count_up_to_the_components_is_a_cut_of_one_hierarchy(rng):
    groups = find_groups(blobs(rng, (100,) * 4, 4)[0])
    coarser = groups.with_count(2)
    assert coarser.model.mixture is groups.model.mixture
    assert (pd.crosstab(groups.labels, coarser.labels) > 0).sum(axis=1).max() == 1


def test_new_rows_are_placed_by_the_names_of_their_columns(rng):
    frame = pd.DataFrame(blobs(rng)[0], columns=list("abc"))
    groups = find_groups(frame)
    assert (groups.predict(frame[list("cab")]) == groups.labels).all()
    with pytest.raises(DataError, match="“b”"):
        groups.predict(frame[list("ac")])


def test_drawn_rows_look_recorded(rng):
    rows = np.exp(blobs(rng)[0] / 3 + 2).round()
    drawn, labels = find_groups(rows).sample(2_000, rng)
    assert (drawn == drawn.round()).all(axis=None)
    assert drawn.min(axis=None) >= 0
    assert drawn.mean().to_numpy() == pytest.approx(rows.mean(axis=0), rel=0.1)
    assert set(labels) >= {0, 1, 2}


@pytest.mark.parametrize("rate", [0.01, 0.05])
def test_ordinary_rows_are_flagged_at_the_stated_rate(rate, rng):
    groups = find_groups(blobs(rng, (4_000, 4_000))[0])
    assert groups.unusual(blobs(rng, (5_000, 5_000))[0], rate).mean() == pytest.approx(
        rate, rel=0.5
    )
    assert groups.unusual([[3, 3, 9]], rate).all()


def test_a_skewed_population_stays_one_when_it_was_standardised():
    for rng in map(np.random.default_rng, range(6)):
        spend = np.exp(rng.normal(size=(300, 1)) * 0.7 + rng.normal(size=(300, 5)) * 0.7)
        assert find_groups((spend - spend.mean(axis=0)) / spend.std(axis=0)).n_groups == 1


def turned(rows, rng):
    """So that no column's scale can straighten them."""
    return rows @ np.linalg.qr(rng.normal(size=(rows.shape[1],) * 2))[0]


@pytest.mark.parametrize(("rows", "columns"), [(300, 6), (800, 12)])
def test_a_long_tail_across_the_columns_is_no_group(rows, columns):
    counts = []
    for rng in map(np.random.default_rng, range(8)):
        table = rng.normal(size=(rows, columns))
        table[:, 0] = 2.5 * np.exp(0.9 * table[:, 0])
        counts.append(find_groups(turned(table, rng)).n_groups)
    assert counts.count(1) >= 7


@pytest.mark.parametrize("columns", [2, 6])
@pytest.mark.parametrize(("share", "apart"), [(0.3, 3.2), (0.07, 4)])
def test_two_gaussians_that_overlap_are_two_groups(columns, share, apart, rng):
    table = rng.normal(size=(1500, columns))
    table[: int(1500 * share), 0] += apart
    groups = find_groups(turned(table, rng))
    np.testing.assert_allclose(sorted(groups.shares), [share, 1 - share], atol=0.03)


def test_a_small_piece_between_two_groups_does_not_join_them():
    # With this seed, such a piece slopes evenly to both.
    rng = np.random.default_rng(121)
    classes = rng.integers(3, size=1200)
    traits = rng.normal(0, 1.8, (3, 6))[classes] + rng.normal(size=(1200, 6))
    assert (
        adjusted_rand_score(classes, find_groups((3 + 0.65 * traits).round().clip(1, 5)).labels)
        > 0.7
    )


def test_rare_groups_far_from_a_long_table_are_no_background(rng):
    centres = np.array([[0, 0], [20, 20], [-15, 10], [25, -10]])
    truth = np.repeat(np.arange(4), [20_000, 30, 30, 30])
    assert find_groups(rng.normal(centres[truth])).n_groups == 4


@pytest.mark.parametrize("count", [8, 10, 12])
def test_evenly_spaced_groups_are_distinct(count, rng):
    groups = find_groups(rng.normal(np.repeat(20.0 * np.arange(count), 100)).round(2))
    assert (groups.n_groups, groups.kind) == (count, "distinct")
    assert all(second == first + 1 for first, second in groups.dips)


def test_scales_do_not_bend_a_straight_line(rng):
    score = rng.uniform(10, 100, 1000)
    assert find_groups(score).model.features.transforms == ("share",)
    groups = find_groups(np.c_[score, rng.normal(2 * score, 1.5)])
    assert groups.model.features.transforms == ("none", "none") and groups.n_groups == 1


def test_negative_values_are_a_group_if_they_keep_together_and_else_refunds(rng):
    sales = rng.lognormal(5, 0.6, 5000).round(2)
    refunded = find_groups(np.r_[sales, -sales[:40]])
    assert refunded.model.features.transforms == ("log",) and refunded.n_groups == 1
    labels = find_groups(np.r_[sales, rng.normal(-400, 30, 40).round(2)]).labels
    assert (labels[-40:] == 0).all() and (labels[:-40] != 0).all()


def test_rare_groups_that_lie_together_are_told_apart(rng):
    values = np.r_[rng.normal(0, 20, 40_000), rng.normal(np.repeat([200, 210, 220], 200))]
    assert find_groups(values).n_groups == 4
