"""Ways of writing values down that put peaks into one population, and must make no groups."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_digits
from sklearn.metrics import adjusted_rand_score

from gmm_core import find_groups, fit_table, read_table
from gmm_core.groups.cutoffs import cutoff_intervals, errors_at
from gmm_core.groups.description import describe
from gmm_core.groups.ordinal import one_population
from gmm_core.groups.outcomes import relate
from gmm_core.notes import NoteKind
from gmm_core.preparation.rounding import resolution_of, sort_column
from gmm_core.preparation.weights import discount_copies

BRACKETS = [10, 15, 25, 35, 50, 75, 100, 150, 200]


def histogram(values, edges):
    bins = [f"<{edges[0]}", *map("{}-{}".format, edges, edges[1:]), f"{edges[-1]}+"]
    return {"size": bins, "count": np.histogram(values, [-np.inf, *edges, np.inf])[0]}


def heaped(values, rng, steps=(10, 5, 1)):
    steps = rng.choice(steps, len(values), p=[0.45, 0.15, 0.4])
    return (values / steps).round() * steps


def to_one_figure(values):
    return np.array([float(f"{value:.0e}") for value in values])


# Each records standard normal values, or two groups of them.
RECORDED = {
    "even bins": lambda z, rng: histogram(40 + 5 * z, list(range(28, 84, 2))),
    "widening bins": lambda z, rng: histogram(np.exp(3.2 + 0.35 * z), BRACKETS),
    "dilutions": lambda z, rng: {"titre": 10 * 2 ** (4 + 1.2 * z).round().clip(0)},
    "one figure": lambda z, rng: {"staff": to_one_figure(np.exp(3 + 0.8 * z))},
    "quarter hours": lambda z, rng: {"minutes": heaped(200 + 40 * z, rng, (30, 60, 15))},
    "prices": lambda z, rng: {
        "price": np.floor(8 + 2 * z) + rng.choice([0.99, 0.49, 0.79], len(z), p=[0.7, 0.2, 0.1])
    },
    "fives and tens": lambda z, rng: {"pressure": heaped(80 + 9 * z, rng)},
    "a slight ceiling": lambda z, rng: {"mark": (93 - 8 * z).round().clip(max=100)},
}


def as_read(columns):
    return read_table(pd.DataFrame(columns).to_csv(index=False).encode())


@pytest.mark.parametrize("kind", RECORDED)
@pytest.mark.parametrize("shares", [[1.0], [0.6, 0.4]])
def test_the_groups_are_those_of_the_true_values(kind, shares, rng):
    values = rng.normal(size=3000) + 5 * rng.choice(len(shares), 3000, p=shares)
    groups = find_groups(as_read(RECORDED[kind](values, rng)))
    np.testing.assert_allclose(sorted(groups.shares), sorted(shares), atol=0.03)


def test_synthetic_titres_are_dilutions(rng):
    columns = RECORDED["dilutions"](rng.normal(size=1000), rng)
    drawn = find_groups(as_read(columns)).sample(5000, rng)[0]["titre"]
    assert set(drawn) <= set(columns["titre"])
    assert (drawn == 160).mean() == pytest.approx((columns["titre"] == 160).mean(), abs=0.05)


@pytest.mark.parametrize(("far", "count"), [(lambda cm: cm / 100, 1), (lambda cm: cm + 1530, 2)])
def test_values_in_another_unit_are_slips_but_a_rare_group_is_not(far, count, rng):
    heights = rng.normal(170, 9, 600)
    heights[:12] = far(heights[:12])
    assert find_groups(heights.round(3)).n_groups == count


def test_only_an_unmistakable_name_makes_a_column_the_weights(rng):
    second = np.arange(600) % 2
    hours, weights = rng.normal(25 + 20 * second, 3), (4 - 3 * second) * rng.uniform(0.8, 1.2, 600)
    survey = fit_table(as_read({"hours": hours, "survey_weight": weights}))
    assert survey.groups.shares[0] == pytest.approx(0.8, abs=0.02)
    assert fit_table(as_read({"hours": hours, "sample weight": weights})).dataset.weights is None


def test_rows_below_the_limit_in_every_column_are_no_group():
    # With this seed, the first draws of those cells are far too narrow.
    rng = np.random.default_rng(204)
    rows = rng.multivariate_normal([0, 0], [[1, 0.5], [0.5, 1]], 1500, method="cholesky")
    assert find_groups(np.exp(rows).clip(0.5).round(3)).n_groups == 1


@pytest.mark.parametrize("spread", [0.5, 2])
def test_one_significant_figure_makes_no_groups_and_is_kept(spread, rng):
    amounts = to_one_figure(np.exp(4.6 + spread * rng.normal(size=30_000)))
    groups = find_groups(amounts)
    assert groups.n_groups == 1
    assert set(groups.sample(1000, rng)[0]["1"]) <= set(amounts)


def test_a_long_questionnaire_is_reduced_with_its_rounding(rng):
    traits = 0.75 * rng.normal(size=(1500, 1)) + 0.66 * rng.normal(size=(1500, 40))
    groups = find_groups(np.digitize(traits, [0, 0.8, 1.4]))
    assert groups.n_groups == 1
    assert set(np.unique(groups.sample(200, rng)[0])) == {0, 1, 2, 3}


def test_a_count_that_is_mostly_one_is_one_population(rng):
    assert find_groups(rng.zipf(2.2, 5000)).n_groups == 1


def test_a_stray_count_makes_no_ladder_of_the_rest():
    counts = np.repeat([*range(12), 13, 19], [401, 447, 290, 188, 93, 37, 22, 13, 3, 2, 1, 1, 1, 1])
    assert resolution_of(sort_column(counts.astype(float), None)).ladder is None


def test_a_few_people_who_answer_all_alike_are_no_group(rng):
    traits = rng.normal(size=(2000, 5))[:, np.arange(20) % 5]
    answers = np.clip(np.round(3.5 + traits + rng.normal(size=traits.shape)), 1, 6)
    answers[:14] = np.where(np.arange(20) % 2, 1, 6)
    assert find_groups(answers).n_groups == 1


@pytest.mark.parametrize("cuts", [[0.3], [0, 0.7, 1.3], [-1.5, -0.8, 0, 0.7]])
def test_one_trait_on_a_short_scale_is_one_population(cuts, rng):
    traits = 0.8 * rng.normal(size=(1000, 1)) + 0.6 * rng.normal(size=(1000, 8))
    assert find_groups(np.digitize(traits, cuts)).n_groups == 1


@pytest.mark.parametrize("cuts", [[0], [-0.9, -0.3, 0.3, 0.9]])
def test_classes_of_answers_are_groups_and_not_background(cuts, rng):
    classes = rng.integers(2, size=800)
    traits = rng.normal(size=(800, 20)) + np.outer(classes - 0.5, np.resize([1.3, -1.3], 20))
    assert adjusted_rand_score(classes, find_groups(np.digitize(traits, cuts)).labels) > 0.9


def test_a_simulated_population_has_the_answers_and_correlations_of_the_table(rng):
    traits = 0.85 * rng.normal(size=3000) + 0.53 * rng.normal(size=(3, 3000))
    table = np.array([traits[0] > 0.4, np.digitize(traits[1], [0, 1.2]), traits[2]], dtype=float)
    table = (table - table.mean(axis=1, keepdims=True)) / table.std(axis=1, keepdims=True)
    drawn = one_population(table, [0, 1], np.ones(3000), rng)
    np.testing.assert_allclose(np.corrcoef(drawn), np.corrcoef(table), atol=0.03)
    for real, made in zip(table[:2], drawn, strict=False):
        shares = (np.unique(each, return_counts=True)[1] / len(each) for each in (real, made))
        np.testing.assert_allclose(*shares, atol=0.02)


def test_classes_that_differ_in_five_yes_or_no_items_are_groups(rng):
    classes = rng.integers(2, size=800)
    answers = rng.random((800, 5)) < np.where(classes, 0.9, 0.1)[:, None]
    assert adjusted_rand_score(classes, find_groups(answers * 1.0).labels) > 0.9


def baskets(rng, size=1200):
    """Two kinds of shopper, who spend alike on what they buy."""
    kinds = rng.integers(2, size=size)
    chances = np.where(kinds[:, None] == np.arange(8) // 4, 0.85, 0.15)
    return rng.lognormal(3, 0.6, (size, 8)).round(1) * (rng.random((size, 8)) < chances), kinds


def test_groups_that_differ_only_in_their_zeros_are_found(rng):
    rows, kinds = baskets(rng)
    groups = find_groups(rows)
    assert groups.kind == "distinct" and adjusted_rand_score(kinds, groups.labels) > 0.9
    drawn, labels = groups.sample(5000, rng)
    bought = (drawn[labels == 0] > 0).mean().sort_values()
    np.testing.assert_allclose(bought, np.repeat([0.15, 0.85], 4), atol=0.07)


@pytest.mark.parametrize("loading", [0, 0.7, 0.85])
def test_zeros_that_follow_one_trait_are_one_population(loading, rng):
    traits = loading * rng.normal(size=(1500, 1)) + np.sqrt(1 - loading**2) * rng.normal(
        size=(1500, 10)
    )
    rows = np.exp(3 + 0.7 * traits[:, :5]).round(1) * (traits[:, 5:] > 0)
    assert find_groups(rows).n_groups == 1


def test_a_tight_group_inside_a_broad_one_is_found_but_a_halo_is_not(rng):
    noise, chance = rng.normal(size=(2000, 20)), rng.random((2000, 1))
    groups = find_groups(noise * np.where(chance < 0.5, 2.2, 1))
    assert groups.kind == "overlapping"
    assert adjusted_rand_score(chance[:, 0] < 0.5, groups.labels) > 0.85
    assert find_groups(noise * np.where(chance < 0.08, 3, 1)).n_groups == 1


@pytest.mark.parametrize("seed", range(4))
def test_a_skewed_column_that_crosses_zero_is_not_cut_there(seed):
    profits = np.exp(1.3 * np.random.default_rng(seed).normal(size=2000)) - 1
    assert find_groups(profits).n_groups == 1


def test_synthetic_ratings_keep_the_share_of_each_level(rng):
    rare, peaked = rng.random(3000) < 0.03, np.digitize(rng.normal(size=3000), [-2, -1, 1, 2])
    rows = np.c_[rng.normal(size=3000), rare, peaked, rng.choice([3, 6, 7], 3000)]
    drawn = find_groups(rows).sample(30_000, rng)[0].to_numpy()
    for real, made in zip(rows.T[1:], drawn.T[1:], strict=True):
        (levels, counts), (found, times) = (np.unique(c, return_counts=True) for c in (real, made))
        np.testing.assert_array_equal(found, levels)
        np.testing.assert_allclose(times / 30_000, counts / 3000, atol=0.012)


@pytest.mark.parametrize("seed", range(6))
def test_titres_that_are_half_below_the_first_dilution_are_one_population(seed):
    titres = 10 * 2 ** np.random.default_rng(seed).normal(0, 2, 500).round()
    cells = ["<10" if titre < 10 else f"{titre:.0f}" for titre in titres]
    assert find_groups(as_read({"titre": cells})).n_groups == 1


def test_a_tally_of_titres_is_read_but_counts_at_rising_doses_are_not(rng):
    logs = rng.normal(size=3000) + 5 * (rng.random(3000) < 0.4)
    titres, counts = np.unique(RECORDED["dilutions"](logs, rng)["titre"], return_counts=True)
    assert find_groups(as_read({"titre": titres, "count": counts})).n_groups == 2
    assert as_read({"dose": titres, "count": np.sort(counts)}).counts is None


def test_zeros_beside_amounts_of_one_figure_mean_none(rng):
    amounts = to_one_figure(np.exp(rng.normal(5, 0.4, 6000))) * (rng.random(6000) > 0.3)
    groups = find_groups(amounts.reshape(-1, 3))
    assert (groups.n_groups, groups.model.features.zero_columns) == (1, [0, 1, 2])


def test_people_who_stop_early_in_a_wide_table_keep_their_groups(rng):
    classes = rng.integers(2, size=600)
    rows = rng.normal(size=(600, 50)) + np.outer(classes, np.resize([2, -2], 50))
    rows[:150, 15:] = rows[:30, 2:] = np.nan
    labels = find_groups(rows).labels
    assert adjusted_rand_score(classes[30:], labels[30:]) > 0.95
    assert (
        labels[:30] == np.where(classes[:30] == classes[-1], labels[-1], 1 - labels[-1])
    ).mean() > 0.75


def test_synthetic_pixels_keep_to_the_range_of_the_real_ones(rng):
    drawn = find_groups(load_digits().data[:600]).sample(500, rng)[0].to_numpy()
    assert set(np.unique(drawn)) == set(range(17))


def test_a_few_shares_of_exactly_100_are_not_set_aside(rng):
    shares = np.r_[100 * rng.beta(5, 1.2, 900).clip(max=0.999), 100, 100].round(1)
    groups = find_groups(shares)
    assert groups.model.features.transforms == ("share",) and not groups.cells.unusable.any()


def test_repeats_that_few_patterns_or_a_formula_explain_are_no_copies(rng):
    answers = (rng.random((600, 10)) < 0.07) ^ (rng.random((600, 1)) < 0.4)
    distances = rng.uniform(1, 30, 900).round(1)
    fares = np.c_[distances, 3 + distances * rng.integers(2, 4, 900)]
    assert discount_copies(answers.astype(float)) is None and discount_copies(fares) is None
    joined = rng.normal(size=(300, 2)).round(2).repeat(rng.integers(1, 9, 300), axis=0)
    assert discount_copies(joined).values.sum() < 300


def test_titres_beyond_both_ends_of_the_dilutions_keep_their_two_groups(rng):
    classes = rng.integers(2, size=600)
    steps = np.floor(8 * classes + rng.normal(size=(3, 600))).astype(int)
    cells = np.array(["<10", *(str(10 * 2**step) for step in range(8)), ">1280"])
    groups = find_groups(as_read(dict(zip("abc", cells[steps.clip(-1, 8) + 1], strict=True))))
    assert groups.model.features.transforms == ("log",) * 3
    assert adjusted_rand_score(classes, groups.labels) == 1


def test_a_ragged_table_of_counts_is_offered_as_a_tally(rng):
    minutes = heaped(rng.uniform(60, 300, 2000), rng, (30, 60, 5))
    values, counts = np.unique(minutes, return_counts=True)
    table = as_read({"minutes": values, "count": counts})
    assert table.counts is None
    assert [(note.kind, note.column) for note in table.notes] == [(NoteKind.TALLY, "count")]


def test_the_chance_of_a_zero_counts_the_rows_that_are_zero_throughout(rng):
    amounts = np.exp(rng.normal(3, 0.5, (1000, 2))).round(1) * (rng.random((1000, 2)) < 0.5)
    result = fit_table(pd.DataFrame(amounts, columns=["food", "fuel"]))
    chances = result.fit.mixture.weights @ result.dataset.zero_chances(result.fit.mixture)
    np.testing.assert_allclose(chances, (amounts == 0).mean(axis=0), atol=0.005)


@pytest.mark.parametrize("seed", range(8))
def test_six_rows_can_be_cut_in_two(seed):
    rows = np.random.default_rng(seed).integers(1, 6, (6, 3))
    assert find_groups(rows, n_groups=2).n_groups == 2


@pytest.mark.parametrize("levels", [[0, 1, 2], [0, 0.5, 1], [1, 2, 4]])
def test_the_rare_top_level_of_a_short_scale_is_no_outlier(levels, rng):
    rows = np.c_[rng.normal(size=500), rng.choice(levels, 500, p=[0.85, 0.11, 0.04])]
    assert not find_groups(rows).cells.unusable.any()
    rows[:6, 1] = 99
    assert find_groups(rows).cells.unusable[:, 1].sum() == 6


def test_the_codes_of_uneven_brackets_are_a_rating(rng):
    codes = np.array([0, 4, 6, 9, 12, 20, 30]) * 1000
    incomes = codes[np.digitize(rng.normal(size=800), [-1.3, -1, -0.7, -0.4, 0, 0.6])]
    groups = find_groups(np.c_[incomes, rng.normal(size=(800, 2))])
    drawn = groups.sample(8000, rng)[0]["1"]
    assert groups.n_groups == 1 and set(drawn) == set(codes)
    assert (drawn == 0).mean() == pytest.approx((incomes == 0).mean(), abs=0.02)


def test_debits_are_one_population_and_stay_debits(rng):
    debits = -rng.lognormal(3, 1, (800, 4)).round(2) * (rng.random((800, 4)) < 0.6)
    groups = find_groups(debits)
    drawn = groups.sample(5000, rng)[0].to_numpy()
    assert groups.n_groups == 1 and drawn.max() == 0
    assert (drawn == 0).mean() == pytest.approx(0.4, abs=0.03)


@pytest.mark.parametrize("seed", range(4))
def test_cells_drawn_for_the_gaps_make_no_group_of_their_own(seed):
    rng = np.random.default_rng(seed)
    amounts = rng.lognormal(3, 1, (800, 4)).round(2) * np.resize([1, 100], 800)[:, None]
    assert find_groups(amounts * (rng.random((800, 4)) < 0.4)).n_groups == 2


@pytest.mark.parametrize("items", [8, 40])
def test_synthetic_answers_go_together_as_the_real_ones_do(items, rng):
    answers = 1.0 * (rng.random((600, items)) < rng.choice([0.1, 0.9], (600, 1)))
    drawn = find_groups(answers).sample(5000, rng)[0]
    real, made = (
        np.corrcoef(rows.T)[np.triu_indices(items, 1)].mean() for rows in (answers, drawn)
    )
    assert made == pytest.approx(real, abs=0.05)


@pytest.mark.parametrize("words", [[0, 1], ["No", "Yes"], ["FALSE", "TRUE"]])
def test_a_checklist_is_fitted_and_a_few_flags_are_labels(words, rng):
    ticks = rng.random((400, 8)) < rng.choice([0.1, 0.9], (400, 1))
    columns = {f"sign {n}": np.take(words, ticks[:, n] * 1) for n in range(8)}
    columns["age"] = rng.normal(50, 10, 400).round(1)
    assert len((table := as_read(columns)).measurements) == 9
    assert find_groups(table).n_groups == 2
    assert list(as_read(dict([*columns.items()][-4:])).measurements) == ["age"]


def test_heights_heaped_on_inches_among_converted_ones_are_no_copies(rng):
    heights = rng.normal(68, 4, 1000)
    converted = ((heights * 2.54).round() / 2.54).round(2)
    assert (
        discount_copies(np.where(rng.random(1000) < 0.8, heights.round(), converted)[:, None])
        is None
    )
    assert discount_copies(heights[:200].round(3).repeat(rng.integers(1, 9, 200))[:, None])


def test_a_few_rows_of_many_ratings_are_not_all_background(rng):
    assert (find_groups(rng.integers(1, 8, (12, 12))).labels == 0).all()


def test_two_chances_that_sum_to_one_can_be_fitted(rng):
    chances = 1 / (1 + np.exp(rng.normal(0, 4, 500)))
    assert find_groups(np.c_[chances, 1 - chances].round(12)).n_groups == 1


def test_uneven_years_of_schooling_lose_no_level(rng):
    years = rng.choice(
        [0, 3, 7, 9, 10, 12, 14, 16], 800, p=[0.02, 0.08, 0.47, 0.02, 0.11, 0.2, 0.05, 0.05]
    )
    assert not find_groups(np.c_[years, rng.normal(size=800)]).cells.unusable.any()


def test_a_group_that_gets_no_rows_joins_its_closest(rng):
    groups = find_groups(
        np.r_[rng.normal(0, 1, 200), rng.normal(8, 1, 200), rng.normal(30, 1, 200)]
    )
    middle = groups.labels == 1
    emptied = replace(groups, weights=1.0 * ~middle).without_empty_groups(False)
    assert groups.n_groups == 3 and emptied.n_groups == 2
    assert set(emptied.labels[middle]) == {0} and set(emptied.labels[-200:]) == {1}


@pytest.mark.parametrize("seed", range(3))
def test_a_column_that_is_mostly_below_its_limit_splits_no_group(seed):
    rng = np.random.default_rng(seed)
    truth = rng.integers(2, size=600)
    rows = np.maximum(rng.normal(size=(600, 3)) + np.outer(truth, [4, 4, 0]), 0.3).round(2)
    assert adjusted_rand_score(truth, find_groups(rows).labels) > 0.9


@pytest.mark.parametrize("size", [600, 6000])
def test_a_skewed_column_between_two_limits_is_one_population(size, rng):
    assert find_groups(rng.lognormal(size=size).round(2).clip(0.74, 1.8)).n_groups == 1


def test_many_zeros_beside_rounded_amounts_are_no_copies(rng):
    amounts = np.exp(rng.normal(np.resize([2.3, 3.7], 200), 0.2)).round(1)
    rows = amounts * (rng.random(200) < 0.5)
    assert discount_copies(rows[:, None]) is None and find_groups(rows).n_groups == 2


def test_values_converted_from_other_units_and_rounded_again_are_one_population(rng):
    inches = rng.gamma(0.8, 0.25, 15_000).round(2)
    assert find_groups((25.4 * inches).round(1)).n_groups == 1


def test_slips_of_a_decimal_point_are_set_aside_even_if_they_bend_the_scale(rng):
    values = rng.normal(20, 1, 2000).round(2) * np.where(np.arange(2000) < 29, 10, 1)
    assert np.flatnonzero(find_groups(values).cells.unusable).tolist() == [*range(29)]


def test_a_doubled_table_of_rounded_values_counts_as_the_table(rng):
    ages = rng.normal(40, 8, (400, 1)).round()
    assert discount_copies(np.repeat(ages, 2, axis=0)).values.sum() == pytest.approx(400)


def test_evenly_spread_columns_leave_no_group_to_the_background(rng):
    truth = rng.integers(2, size=600)
    groups = find_groups(np.c_[rng.normal(6.0 * truth), rng.random((600, 10))])
    assert adjusted_rand_score(truth, groups.labels) > 0.95


def test_rows_are_placed_by_the_chances_of_their_answers(rng):
    truth = rng.integers(2, size=500)
    answers = rng.random((500, 7)) < np.where(truth[:, None] == np.arange(7) % 2, 0.9, 0.1)
    groups = find_groups(answers.astype(float))
    model = groups.model
    chances = np.transpose([model.yes_chances(j) for j in range(7)])
    joint = model.mixture.weights * np.where(answers[:, None], chances, 1 - chances).prod(axis=2)
    expected = joint / joint.sum(axis=1, keepdims=True)
    np.testing.assert_allclose(groups.placement.probabilities, expected, atol=1e-9)


def test_a_column_with_no_zero_gets_none_in_synthetic_rows(rng):
    grams = rng.normal(500, 230, 400).round()
    groups = find_groups(pd.DataFrame({"grams": grams[grams > 0]}))
    assert groups.sample(20_000, rng)[0]["grams"].min() > 0


def test_zeros_in_a_lone_column_go_with_the_least_amounts(rng):
    amounts = np.r_[np.zeros(400), rng.normal(20, 3, 300), rng.normal(60, 6, 300)]
    result = fit_table(pd.DataFrame({"spent": amounts}))
    groups = result.groups
    assert (groups.labels[:400] == 0).all() and (groups.labels[700:] == 1).mean() > 0.99
    np.testing.assert_allclose(groups.shares, [0.7, 0.3], atol=0.01)
    assert errors_at(groups.model, 0, groups.cutoffs[0]).overall < 0.002
    low, high = cutoff_intervals(groups.model, result.dataset.training).shares[:, 1]
    assert high - low == pytest.approx(2 * 1.96 * np.sqrt(0.3 * 0.7 / 1000), rel=0.25)


def test_evenly_spaced_peaks_of_whole_numbers_are_no_heaps(rng):
    assert find_groups(rng.normal(np.repeat([5, 10, 15], 500), 0.8).round()).n_groups == 3


def test_a_group_wholly_below_a_limit_is_found(rng):
    truth = rng.random(800) < 0.6
    lead = np.exp(rng.normal(4.0 * truth - 2, 0.4)).round(2).clip(0.5)
    assert adjusted_rand_score(truth, find_groups(lead).labels) > 0.98


def test_counts_that_were_logged_already_are_one_population(rng):
    rates = np.exp(1 + 0.7 * rng.normal(size=(3000, 1)) + 0.7 * rng.normal(size=(3000, 2)))
    assert find_groups(np.log1p(rng.poisson(rates))).n_groups == 1


def test_a_flag_and_its_opposite_do_not_part_a_wide_table(rng):
    flag, rows = rng.random(600) < 0.4, rng.normal(size=(600, 40)) * rng.lognormal(0, 2, 40)
    assert find_groups(np.c_[rows, flag, ~flag]).n_groups == 1


def test_the_top_step_of_a_list_of_discounts_is_a_group_only_if_its_rows_differ_too(rng):
    discounts, rows = (
        rng.choice([0, 5, 10, 20], 3000, p=[0.55, 0.2, 0.15, 0.1]),
        rng.normal(size=(3000, 3)),
    )
    assert find_groups(np.c_[discounts, rows]).n_groups == 1
    assert find_groups(np.c_[discounts, rows + 2 * (discounts == 20)[:, None]]).n_groups == 2


def test_skewed_columns_in_one_unit_share_a_logarithm(rng):
    rows = np.exp(0.7 * (rng.normal(size=(500, 60)) + 0.6 * rng.normal(size=(500, 1)))).round(2)
    rows[::2, 8:] = np.nan
    groups = find_groups(rows)
    assert groups.n_groups == 1 and set(groups.model.features.transforms) == {"log"}
    assert groups.sample(2000, rng)[0].stack().median() == pytest.approx(1, abs=0.1)


def test_three_kinds_of_basket_are_no_curve(rng):
    for _ in range(5):
        kinds = rng.integers(3, size=150)
        ticks = rng.random((150, 45)) < np.where(np.arange(45) % 4 == kinds[:, None], 0.55, 0.06)
        assert find_groups(ticks * 1).n_groups == 3


@pytest.mark.parametrize("word", ["<LOD", "< LOQ", "BDL", "not detected"])
def test_a_limit_with_no_number_lies_at_the_least_value(word, rng):
    values = rng.lognormal(size=400).round(2)
    table = as_read({"lead": np.where(values < 1.2, word, values.astype(str)), "ph": values[::-1]})
    assert (table.intervals["lead"][values < 1.2] == [-np.inf, values[values >= 1.2].min()]).all()


def test_nd_is_missing_and_its_note_says_what_to_write_for_a_limit(rng):
    table = as_read({"lead": ["ND", *rng.lognormal(size=40).round(2).astype(str)]})
    assert not table.intervals and any("<LOD" in note for note in table.notes)


@pytest.mark.parametrize("name", ["MRN", "Invoice"])
def test_unsorted_record_numbers_are_not_fitted(name, rng):
    numbers = 200_000 + rng.choice(90_000, 200, replace=False)
    table = as_read({"Qty": np.arange(200) % 5 + 1, name: numbers, "paid": rng.normal(size=200)})
    assert find_groups(table).model.features.columns == ("Qty", "paid")


@pytest.mark.parametrize("share", [0.2, 0.5])
def test_a_skewed_column_with_a_ceiling_gets_its_logarithm_and_no_groups(share, rng):
    values = rng.lognormal(0, 0.7, 600).round(2)
    limit = np.quantile(values, 1 - share).round(2)
    for cells in (values.clip(0, limit), np.where(values > limit, f">{limit}", values.astype(str))):
        groups = find_groups(as_read({"time": cells}))
        assert (groups.n_groups, groups.model.features.transforms) == (1, ("log",))


def test_an_open_last_bin_is_no_group(rng):
    goals = np.bincount(rng.poisson(2.5, 3000).clip(0, 6))
    assert find_groups(as_read({"goals": [*"012345", "6+"], "count": goals})).n_groups == 1
    waits = np.bincount((rng.gamma(3, 10, 3000) // 5).clip(0, 7).astype(int))
    bins = [*(f"{start}-{start + 5}" for start in range(0, 35, 5)), "35+"]
    assert find_groups(as_read({"minutes": bins, "count": waits})).n_groups == 1


def test_half_of_a_limit_stands_for_any_value_below_it(rng):
    values = np.exp(0.8 * rng.normal(size=(600, 1)) + 0.6 * rng.normal(size=(600, 3))).round(2)
    groups = find_groups(np.where(values < 1, 0.5, values))
    assert groups.n_groups == 1
    assert groups.model.mixture.mean == pytest.approx(np.log(values).mean(axis=0), abs=0.1)


def test_a_ceiling_is_found_beside_many_zeros(rng):
    for _ in range(4):
        claims = rng.lognormal(8, 1, 1500).round().clip(0, 10_000) * (rng.random(1500) < 0.3)
        features = find_groups(np.c_[claims, rng.normal(size=1500)]).model.features
        assert features.recordings[0].limits[1] == 10_000


def test_customers_joined_to_their_orders_are_no_groups_but_repeated_measures_count(rng):
    customers = np.repeat(np.arange(400), rng.geometric(0.2, 400))
    own, varying = (
        rng.normal(size=(400, 3)).round(2)[customers],
        rng.normal(size=(len(customers), 3)),
    )
    joined = as_read(
        {"customer id": customers, "paid": varying[:, 0]} | dict(zip("abc", own.T, strict=True))
    )
    assert find_groups(joined).n_groups == 1
    measured = as_read({"customer id": customers} | dict(zip("abc", varying.T, strict=True)))
    assert find_groups(measured).weights is None


def test_copied_rows_make_no_outcome_differ(rng):
    def p_value():
        rows = rng.normal(size=(300, 2)) + 5 * (rng.random((300, 1)) < 0.4)
        copies = np.repeat(np.arange(300), rng.geometric(0.2, 300))
        columns = {"a": rows[:, 0], "b": rows[:, 1], "region": rng.choice([*"NSEW"], 300)}
        table = as_read({name: cells[copies] for name, cells in columns.items()})
        return relate(find_groups(table), table, "region").p_value

    assert sum(p_value() < 0.05 for _ in range(12)) <= 2


def test_a_median_allows_for_limits_that_differ(rng):
    values, limits = rng.lognormal(size=2000).round(2), rng.choice([0.5, 1, 2], 2000)
    table = as_read(
        {"lead": np.where(values < limits, np.char.mod("<%g", limits), values.astype(str))}
    )
    assert describe(find_groups(table), table).quantiles[0, 0, 1] == pytest.approx(1, abs=0.12)


def test_a_coarser_assay_does_not_make_its_group_higher(rng):
    site, values = np.arange(600) % 2, rng.lognormal(-1, 0.5, 600).round(2)
    lead = np.where(site & (values < 2), "<2", values.astype(str))
    table = as_read({"ph": rng.normal(6 + 2 * site, 0.3), "lead": lead})
    description = describe(find_groups(table), table)
    assert description.traits(0) == description.traits(1) == [0]


def test_a_group_that_lies_mostly_below_a_limit_keeps_its_share(rng):
    for _ in range(4):
        values = np.exp(rng.normal(3.6 * (np.arange(1800) < 600), 0.75)).round(2)
        table = as_read({"titre": np.where(values < 3, "<3", values.astype(str))})
        assert find_groups(table).shares == pytest.approx([2 / 3, 1 / 3], abs=0.03)


def test_a_column_of_a_few_shops_is_left_out_and_does_not_hide_their_sales_groups(rng):
    shops, truth = rng.integers(24, size=3000), rng.choice(3, 3000, p=[0.6, 0.35, 0.05])
    x, y = (rng.normal(size=(3000, 2)) + 7 * np.eye(3, 2)[truth]).T
    table = as_read({"shop id": shops, "area": rng.normal(600, 120, 24)[shops], "x": x, "y": y})
    result = fit_table(table)
    assert [note.column for note in result.dataset.left_out] == ["area"]
    assert adjusted_rand_score(truth, result.groups.labels) > 0.95


def test_subjects_measured_many_times_count_once_and_blank_keys_are_nobodys(rng):
    subjects = np.repeat(np.arange(40), 25)
    a, b = (rng.normal(0, 6, (40, 2))[subjects] + rng.normal(size=(1000, 2))).T
    a[0] = np.nan
    assert find_groups(
        as_read({"subject id": subjects, "a": a, "b": b})
    ).weights.sum() == pytest.approx(40)
    keys = np.where(subjects < 30, np.char.mod("S%d", subjects), "")
    assert find_groups(as_read({"subject id": keys, "a": a, "b": b})).weights.sum() > 50


def test_groups_in_a_straight_row_through_many_columns_are_all_found(rng):
    truth = rng.integers(6, size=720)
    rows = rng.normal(size=(720, 20)) + np.outer(6.0 * truth, np.full(20, 20**-0.5))
    assert find_groups(rows).n_groups == 6


def test_synthetic_cells_are_those_that_the_limits_allow(rng):
    def drawn(cells):
        return find_groups(as_read({"v": cells})).sample(5000, rng)[0]["v"]

    values, counts = rng.lognormal(2, 0.6, 1500).round(1), rng.poisson(4, 1500)
    assert set(drawn(np.where(counts > 5, "6+", counts.astype(str)))) == set(range(7))
    halves = drawn(np.where(values < 5, 2.5, values))
    assert set(halves[halves < 5]) == {2.5}
    rare = drawn(np.where((values < 8) & (np.arange(1500) < 75), "<8", values.astype(str)))
    assert np.mean(rare < 8) == pytest.approx(np.mean(values < 8), abs=0.05)


def test_a_list_that_leaps_to_its_last_value_is_one_trait(rng):
    trait = rng.normal(size=(1000, 1))
    minutes = np.array([15, 30, 45, 60, 90])[np.digitize(trait, [-1.1, -0.3, 0.4, 1.2])]
    assert find_groups(np.c_[minutes, 0.5 * trait + rng.normal(size=(1000, 2))]).n_groups == 1


def test_the_far_one_of_three_levels_is_no_group(rng):
    terms = rng.choice([12, 24, 60], 2000, p=[0.45, 0.35, 0.2])
    assert find_groups(np.c_[terms, rng.normal(size=(2000, 3))]).n_groups == 1


def test_a_join_is_no_evidence_even_without_its_identifier(rng):
    customers = np.c_[
        rng.normal([45, 650], [12, 60], (300, 2)), rng.lognormal(11, 0.4, 300)
    ].round()
    orders = customers.repeat(rng.integers(4, 17, 300), axis=0)
    assert find_groups(np.c_[orders, rng.lognormal(3, 1, len(orders)).round(2)]).n_groups == 1


def test_whole_survey_weights_on_rounded_columns_are_no_counts(rng):
    rows = rng.normal(50, 10, (400, 2)).round()
    assert find_groups(rows, sample_weight=rng.integers(1, 20, 400)).n_groups == 1


def test_zeros_beside_a_small_group_of_small_amounts_mean_none(rng):
    is_old = rng.random(1000) < 0.5
    spend = rng.lognormal(3 + 2.5 * is_old, 0.4) * (rng.random(1000) > 0.7 - 0.6 * is_old)
    groups = find_groups(np.c_[spend.round(2), rng.normal(25 + 30 * is_old, 6).round()])
    assert groups.model.features.zero_columns == [0]
    assert groups.n_groups == 2
