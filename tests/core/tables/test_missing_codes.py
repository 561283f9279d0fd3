"""Numbers that mean missing, those that only look so, and a new file read like an earlier one."""

import json

import numpy as np
import pandas as pd
import pytest

from gmm_core.errors import DataError
from gmm_core.notes import NoteKind
from gmm_core.tables.reading import read_table, table_from_frame

RNG = np.random.default_rng(0)
NORMAL, SKEWED = RNG.normal(50, 5, 200).round(1), RNG.lognormal(4, 1, 200).round()
RATINGS, AGES = RNG.integers(1, 6, 200), RNG.integers(18, 80, 200)


def read(values, **options):
    frame = pd.DataFrame(values if isinstance(values, dict) else {"x": values})
    return read_table(frame.to_csv(index=False).encode(), **options)


@pytest.mark.parametrize(
    ("real", "codes"),
    [
        (NORMAL, [-200]),
        (NORMAL, [500]),
        (NORMAL, [-1]),
        (NORMAL, [-999, 999]),
        (NORMAL, [-9999, -200]),
        (NORMAL, [9.96921e36]),
        (NORMAL - 50, [-327.68]),
        (np.r_[NORMAL, -5000], [-200]),
        (SKEWED, [-200]),
        (SKEWED, [99999]),
        (RATINGS, [9]),
        (RATINGS, [97, 98, 99]),
        (RATINGS, [-9, -8]),
        (AGES, [99]),
        (RNG.normal(50, 5, 30_000).round(2), [32767]),
    ],
)
def test_a_repeated_far_value_is_missing_and_named(real, codes):
    table = read(np.r_[real, np.repeat(codes, 4)])
    np.testing.assert_array_equal(table.frame["x"], np.r_[real, [np.nan] * 4 * len(codes)])
    assert table.codes == {"x": tuple(codes)}
    (note,) = (note for note in table.notes if note.kind is NoteKind.MISSING_CODE)
    assert note.rows[0] == len(real) + 2


@pytest.mark.parametrize(
    "values",
    [
        np.r_[NORMAL, [0] * 30],
        np.minimum(NORMAL, 55),
        np.where(SKEWED < 20, 10, SKEWED),
        np.r_[NORMAL, RNG.normal(900, 1, 8).round()],
        np.r_[NORMAL, 500],
        np.r_[RNG.poisson(0.5, 200), 7, 7],
        RNG.choice([-1, 1], 200),
        RNG.choice([0, 1, 10, 100], 200),
        RNG.choice([5, 10, 15, 20, 25, 30, 50, 100, 200, 250, 500, 1000, 5000], 200),
    ],
)
def test_zeros_floors_ceilings_levels_and_far_groups_are_real(values):
    np.testing.assert_array_equal(read(values).frame["x"], values)


def test_a_code_in_one_column_counts_in_another_where_it_is_rare():
    table = read({"a": np.r_[NORMAL, -200, -200], "b": np.r_[NORMAL, 50, -200]})
    assert table.frame.isna().sum().tolist() == [2, 1]


def test_the_user_adds_a_code_or_takes_one_back():
    values = np.r_[NORMAL, 0, 0, -200, -200]
    assert read(values, missing=[0]).codes == {"x": (-200, 0)}
    assert read(values, missing={"x": [0]}).frame["x"].tolist()[-2:] == [-200, -200]
    assert not read(values, missing={"x": []}).frame["x"].hasnans
    assert not table_from_frame(pd.DataFrame({"x": values})).frame["x"].hasnans


@pytest.mark.parametrize(
    "options",
    [
        {"missing": "9"},
        {"missing": {"y": [9]}},
        {"missing": [np.nan]},
        {"levels": {"x": "low"}},
        {"levels": ["low"]},
        {"leave_out": [0]},
        {"put_back": [9999]},
        {"encoding": "no such"},
        {"encoding": "rot13"},
        {"like": {"columns": {"x": {"span": [1]}}}},
        {"like": [1]},
    ],
)
def test_a_bad_option_is_refused(options):
    with pytest.raises(DataError):
        read(NORMAL, **options)


def like(table):
    return json.loads(json.dumps(table.conventions, allow_nan=False))


def test_an_earlier_file_settles_the_decimal_mark_where_a_new_one_does_not():
    earlier = like(read_table(b"age;pay\n37,5;20.512\n41,0;6.077\n"))
    assert read_table(b"age;pay\n51;6.286\n", like=earlier).frame["pay"][0] == 6286
    assert read_table(b"age;pay\n51;6,286\n", like=earlier).frame["pay"][0] == 6286
    assert read_table(b"age;pay\n51;6.28\n", like=earlier).frame["pay"][0] == 6.28


def test_an_earlier_file_settles_codes_and_limits():
    coded = like(read(np.r_[NORMAL, -200, -200]))
    assert read([-200, 51], like=coded).frame["x"].isna().tolist() == [True, False]
    assert read(["<1", "<1"], like=coded).intervals["x"][0, 1] == 1
    wide = like(read(RNG.normal(0, 900, 200)))
    assert not read([3, 4, 5, 6, -999], like=wide).frame["x"].hasnans


@pytest.mark.parametrize(
    "values",
    [
        np.r_[
            np.repeat(np.arange(26, 62, 5), 12),
            31:34,
            36,
            37,
            39,
            42:45,
            47,
            48,
            52,
            57,
            58,
            [66, 71] * 15,
        ],
        np.r_[np.linspace(94, 181, 32).round(), [66] * 6],
        np.r_[[-0.916] * 30, np.repeat(np.linspace(0, 1.6, 30).round(3), 5)],
    ],
    ids=["a score of 66 below one of 71", "66 below the rest", "logarithms below zero"],
)
def test_real_values_that_only_resemble_codes_stay(values):
    assert read(values).frame["x"].notna().all()


def test_the_dearest_of_prices_that_end_in_99_is_no_code(rng):
    assert read(rng.choice([4.99, 9.99, 19.99, 49.99, 99.99], 300)).frame["x"].notna().all()
