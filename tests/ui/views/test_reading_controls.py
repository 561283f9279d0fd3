"""Each of the reader's guesses can be corrected on the Data page."""

import numpy as np
import pandas as pd
import pytest

ANSWERS = ["Disagree", "Neutral", "Agree"]


@pytest.fixture
def frame():
    rng = np.random.default_rng(0)
    gas = np.r_[-200, -200, 51, rng.normal(50, 5, 57).round(1)]
    return pd.DataFrame({"газ": gas, "q": rng.choice(ANSWERS, 60)})


def table_of(visitor):
    return visitor.app.session_state["work"].files["upload"].source.table


def test_a_code_can_be_taken_back_and_another_added(visitor, frame):
    assert "-200 was read as a code" in visitor.upload(frame).text
    assert table_of(visitor.change("missing", "51")).codes == {"газ": (51,)}
    assert "no list of numbers" in str(visitor.change("missing", "many").errors)


def test_rows_can_be_left_out_and_put_back(visitor, frame):
    visitor.upload(frame.to_csv(index=False).encode() + b"Source: us\n")
    lines = table_of(visitor.change("leave_out", "2-4, 9").change("put_back", "62")).lines
    assert lines.tolist() == [5, 6, 7, 8, *range(10, 63)]
    assert visitor.app.get_by_key("widget leave_out").value == "2-4, 9"


def test_a_scale_can_be_reordered(visitor, frame):
    visitor.upload(frame).change("corrected column", "q")
    visitor.app.get_by_key("widget levels").set_value(ANSWERS[::-1])
    assert list(table_of(visitor.press("Use for this column")).levels["q"]) == ANSWERS[::-1]


def test_the_encoding_and_direction_can_be_set(visitor, frame):
    visitor.upload(frame.T.to_csv(header=False).encode("cp1251"))
    visitor.change("refused transpose", True).change("current encoding", "cp1251")
    assert table_of(visitor).measurements == ("газ", "q")
