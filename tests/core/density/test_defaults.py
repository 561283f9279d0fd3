"""The default bandwidth, grid and bounds on awkward columns, and the refusals."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.signal import find_peaks

import gmm_core
from gmm_core.density.estimate import kde
from gmm_core.density.views import peaks as clear_peaks
from gmm_core.errors import DataError


@pytest.fixture(params=range(3))
def rng(request):
    return np.random.default_rng(request.param)


def peaks(estimate, prominence=0.1):
    return len(find_peaks(estimate.density, prominence=prominence * estimate.density.max())[0])


def mass(estimate):
    total = estimate.density
    for axis in reversed(estimate.axes):
        total = np.trapezoid(total, axis)
    return total


@pytest.mark.parametrize(("groups", "gap"), [(2, 5), (2, 500), (10, 8)])
def test_separate_peaks_stay_apart_at_their_own_width(rng, groups, gap):
    estimate = kde(rng.normal(gap * rng.integers(groups, size=150 * groups)))
    assert peaks(estimate, prominence=0.4) == groups
    assert 0.2 < estimate.bandwidths[0] < 0.65


def test_parallel_ridges_stay_apart_though_neither_column_shows_them(rng):
    along, across = rng.normal(0, 5, 800), rng.normal(rng.choice([-1, 1], 800), 0.2)
    kernel = kde(np.c_[along + across, along - across]).kernel_covariance
    assert np.sqrt([0.5, -0.5] @ kernel @ [0.5, -0.5]) < 0.2


@pytest.mark.parametrize(
    "spoil",
    [
        np.round,
        lambda x: np.r_[x[:1500].round(1), (2 * x[1500:]).round() / 2],
        lambda x: np.r_[x, np.full(600, 0.2)],
        lambda x: np.repeat(x[:500], 4),
        lambda x: np.r_[x, 1e300],
        lambda x: np.r_[x, np.full(100, -999)],
    ],
    ids=["rounded", "favourite digits", "point mass", "copies", "outlier", "code for missing"],
)
def test_one_spoilt_normal_keeps_one_peak(rng, spoil):
    estimate = kde(spoil(rng.normal(size=2000)))
    assert peaks(estimate) == 1
    assert 0.13 < estimate.bandwidths[0] < 0.65
    assert np.ptp(estimate.axes[0]) < 14


def test_mostly_zero_counts_are_not_taken_for_copies(rng):
    counts = rng.poisson(3, 2000) * (rng.random(2000) < 0.2)
    assert kde(counts).bandwidths[0] == pytest.approx(0.6)


def test_two_point_masses_side_by_side_do_not_set_the_bandwidth(rng):
    assert kde(np.r_[rng.normal(size=2000), np.repeat([0.2, 0.201], 60)]).bandwidths[0] > 0.13


def test_ratings_at_both_ends_keep_their_step(rng):
    ratings = rng.choice(5, 500, p=[0.4, 0.05, 0.1, 0.05, 0.4]) + 1
    assert kde(ratings).bandwidths[0] == pytest.approx(0.6)


def test_a_few_rows_seldom_make_spikes(rng):
    widths = [kde(rng.normal(size=8), points=16).bandwidths[0] for _ in range(40)]
    assert np.quantile(widths, 0.2) > 0.25


def test_a_rounded_pair_is_smoothed_by_about_its_step(rng):
    rows = rng.multivariate_normal([0, 0], [[1, 1], [1, 1.25]], 1000).round()
    assert kde(rows).bandwidths == pytest.approx([0.7, 0.7], abs=0.15)


@pytest.mark.parametrize("shape", [(3000, 1), (1000, 2), (40_000, 1)])
def test_rows_beyond_the_grid_are_counted_and_keep_their_mass(rng, shape):
    rows = rng.standard_cauchy(shape)
    estimate = kde(rows)
    low, high = np.array([axis[[0, -1]] for axis in estimate.axes]).T
    assert estimate.beyond == ((rows < low) | (rows > high)).any(axis=1).sum()
    assert 0 < estimate.beyond < 0.05 * len(rows)
    assert mass(estimate) == pytest.approx(1 - estimate.beyond / len(rows), abs=0.005)


def test_a_small_real_group_stays_on_the_grid(rng):
    assert kde(np.r_[rng.normal(size=970), rng.normal(60, size=30)]).beyond == 0


def test_a_nearly_constant_column_has_a_density():
    rows = np.full(100_000, 5.0)
    rows[777] = 6
    assert mass(kde(rows)) == pytest.approx(1, abs=0.002)


def test_weights_choose_the_rows_that_set_the_bandwidth(rng):
    rows = np.r_[rng.normal(0, 5, 30_000), rng.normal(0, 0.1, 300)]
    weighted = kde(rows, weights=np.r_[np.full(30_000, 1e-9), np.ones(300)])
    assert weighted.bandwidths == pytest.approx(kde(rows[-300:]).bandwidths, rel=0.4)


@pytest.mark.parametrize("rule", ["auto", "plugin", "scott"])
@pytest.mark.parametrize("columns", [1, 2])
def test_a_tally_gives_the_density_of_its_rows(rng, rule, columns):
    rows = rng.normal(12 * rng.integers(2, size=(3000, 1)), 3, (3000, columns)).round()
    distinct, counts = np.unique(rows, axis=0, return_counts=True)
    listed, tallied = kde(rows, rule), kde(distinct, rule, weights=counts)
    np.testing.assert_allclose(tallied.kernel_covariance, listed.kernel_covariance, atol=1e-9)
    np.testing.assert_allclose(tallied.density, listed.density, atol=5e-3 * listed.density.max())


def test_a_table_of_percentages_keeps_its_peaks():
    sizes = np.arange(40.0)
    heights = np.exp(-((sizes - 14) ** 2) / 18) + np.exp(-((sizes - 26) ** 2) / 18)
    percentages = (100 * heights / heights.sum()).round(2)
    assert peaks(kde(sizes, weights=percentages), prominence=0.4) == 2
    assert peaks(kde(sizes, weights=percentages, weight_kind="relative"), prominence=0.4) == 1


def test_whole_survey_weights_are_no_evidence_unless_called_counts(rng):
    rows, weights = rng.normal(size=300), rng.integers(200, 900, 300)
    default, relative = kde(rows, weights=weights), kde(rows, weights=weights / 7)
    assert default.bandwidths == pytest.approx(relative.bandwidths)
    counted = kde(rows, weights=weights, weight_kind="counts")
    assert counted.sample.effective_rows == pytest.approx(weights.sum())


def test_masked_cells_are_missing(rng):
    assert kde(np.ma.masked_less(np.r_[rng.normal(size=50), -99], -50)).sample.missing == 1


def test_the_plugin_rule_is_sheather_and_joness():
    table = pd.read_csv(Path(gmm_core.__file__).parent / "tables/bundled/faithful.csv")
    widths = [kde(table[name], "plugin").bandwidths[0] for name in table]
    # R 4.2: sapply(faithful, bw.SJ, method = "dpi", nb = 100000). R leaves heaps as they are.
    assert widths == pytest.approx([0.1653, 2.633], rel=0.03)


@pytest.mark.parametrize("rule", ["auto", "scott", "plugin"])
@pytest.mark.parametrize("columns", [1, 2])
@pytest.mark.parametrize("digits", [1, 9])
def test_units_and_origin_do_not_matter(rng, rule, columns, digits):
    rows = rng.normal(4 * rng.integers(2, size=(300, 1)), size=(300, columns)).round(digits)
    scale, shift = np.array([1e-7, 3e8])[:columns], np.array([-0.1, 1e14])[:columns]
    plain, moved = kde(rows, rule), kde(rows * scale + shift, rule)
    assert np.abs(moved.density * scale.prod() - plain.density).max() < 2e-3 * plain.density.max()


@pytest.mark.parametrize(
    ("draw", "expected"),
    [
        (lambda rng: rng.exponential(size=500), (0, np.inf)),
        (lambda rng: -rng.exponential(size=500), (-np.inf, 0)),
        (lambda rng: np.r_[rng.exponential(size=500), -999], (0, np.inf)),
        (lambda rng: rng.random(500), (0, 1)),
        (lambda rng: 100 * rng.beta(9, 1, 500), (-np.inf, 100)),
        (lambda rng: rng.normal(70, 7, 500), (-np.inf, np.inf)),
        (lambda rng: rng.normal(size=500), (-np.inf, np.inf)),
    ],
)
def test_bounds_are_found_only_where_rows_pile_against_them(rng, draw, expected):
    estimate = kde(draw(rng))
    assert tuple(estimate.bounds[0]) == expected
    assert expected[0] <= estimate.axes[0][0] < estimate.axes[0][-1] <= expected[1]
    assert mass(estimate) == pytest.approx(1, abs=0.002)


@pytest.mark.parametrize("factor", [0.5, 1, 100])
def test_a_bounded_correlated_pair_keeps_all_its_mass(rng, factor):
    share = rng.random(300)
    estimate = kde(np.c_[share, share * rng.gamma(9, size=300)], "scott", factor=factor, points=64)
    assert estimate.bounds.tolist() == [[0, 1], [0, np.inf]]
    assert mass(estimate) == pytest.approx(1, abs=0.01)


def test_bounds_can_be_set_and_lifted(rng):
    rows = rng.exponential(size=(500, 2))
    assert kde(rows[:, 0], bounds=None).axes[0][0] < 0
    estimate = kde(rows, bounds=[(1, None), "auto"])
    assert [axis[0] for axis in estimate.axes] == [1, 0]
    assert estimate.beyond == np.sum(rows[:, 0] < 1)
    assert mass(estimate) == pytest.approx(1, abs=0.01)


def test_rows_left_out_are_counted_by_cause(rng):
    clean = pd.DataFrame({"dose": rng.lognormal(3, size=99), "change": rng.normal(size=99)})
    spoilt = pd.DataFrame({"dose": [0, -2, None, 4], "change": [1, 1, 1, np.inf]}, dtype="Float64")
    estimate = kde(pd.concat([spoilt, clean]), log=[True, False])
    assert (estimate.sample.missing, estimate.sample.nonpositive) == (2, 2)
    by_hand = kde(np.c_[np.log10(clean["dose"]), clean["change"]], bounds=None)
    np.testing.assert_allclose(estimate.density, by_hand.density, atol=1e-6)


RAMP = np.arange(20.0)


@pytest.mark.parametrize(
    ("rows", "options", "reason"),
    [
        (pd.DataFrame({"a": RAMP, "b": 0.1}), {}, "“b” is 0.1 in every row"),
        ([0.3, 0.1 + 0.2, 0.3], {}, "in every row"),
        (np.c_[RAMP, 1.8 * RAMP + 32], {"names": ["C", "F"]}, "“C” and “F” lie on one straight"),
        (np.c_[RAMP + 1, 1.8 * RAMP + 32], {"log": True}, "lie on one straight"),
        ([1.0, np.nan], {}, "at least 2 rows"),
        ([np.nan, np.nan], {}, "at least 2 rows"),
        (-RAMP, {"log": True}, "positive values"),
        (RAMP, {"bounds": (50, 60)}, "within the bounds"),
        (RAMP, {"bounds": (2, 1)}, "must be below"),
        (RAMP, {"weights": -RAMP}, "negative"),
        (RAMP, {"factor": 0}, "factor"),
        (RAMP, {"bandwidth": "wide"}, "rule"),
        (RAMP * 1e200, {}, "too extreme"),
        (np.r_[RAMP, 1e300], {"bandwidth": "scott"}, "Outliers"),
        (np.eye(3), {}, "one or two columns"),
        (["a", "b"], {}, "only numbers"),
        ([], {}, "at least one row"),
    ],
)
def test_refusals_give_the_reason(rows, options, reason):
    with pytest.raises(DataError, match=reason):
        kde(rows, **options)


@pytest.mark.parametrize("count", [1, 2])
def test_a_narrow_kernel_claims_no_peak_for_each_rounded_value(count, rng):
    values = rng.normal(30 * rng.integers(count, size=20_000), 5).round()
    estimate = kde(values, factor=0.2)
    assert len(find_peaks(estimate.density)[0]) > 10
    assert len(clear_peaks(estimate)) == count


def test_two_rounded_columns_are_smoothed_about_as_much_together_as_alone(rng):
    age, level = rng.integers(18, 90, 800), rng.normal(size=800)
    # With twice as many steps in one spread as in the other, the diagonals are combs too.
    rows = np.c_[age, (13 + level / level.std() * age.std() / 5).round(1)]
    alone = [kde(column).bandwidths[0] for column in rows.T]
    assert (kde(rows).bandwidths > 0.5 * np.array(alone)).all()
