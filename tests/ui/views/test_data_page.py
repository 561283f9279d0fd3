"""Bringing a table in, and choosing its columns."""

import numpy as np
import pandas as pd
import pytest


@pytest.fixture
def table():
    rng = np.random.default_rng(0)
    groups = np.repeat([0, 1], 60)
    return pd.DataFrame(
        {
            "height": rng.normal(10 + 8 * groups).round(2),
            "width": rng.normal(5 - 3 * groups).round(2),
            "kind": np.where(groups, "b", "a"),
        }
    )


def test_it_opens_on_the_penguins(visitor):
    assert "344 rows" in visitor.open("data").text


def test_an_upload_survives_a_page_switch(visitor, table, figures):
    visitor.upload(table).open("fit")
    assert "chooses 2 components" in visitor.text
    assert figures["fit"].layout.xaxis.title.text == "height"


def test_a_bad_file_leaves_the_data_and_the_fit(visitor, table):
    visitor.upload(table).open("fit").change("k", 3)
    visitor.upload(b"%PDF-1.7 not a table", "paper.pdf")
    assert "PDF" in visitor.errors[0]
    assert "120 rows" in visitor.text
    assert "3 components" in visitor.open("fit").text


def test_a_corrected_file_gets_its_own_result(visitor, table, figures):
    visitor.upload(table).open("fit")
    table.loc[50, "height"] = 11.25
    visitor.upload(table).open("fit")
    assert figures["fit"].data[0].x[50] == 11.25


def test_one_visitor_never_sees_the_data_of_another(visitor, another_visitor, table):
    visitor.upload(table, "private.csv").open("fit")
    another_visitor.open("data", {"data": "upload"})
    assert "Choose the file again" in another_visitor.text
    assert "private" not in another_visitor.text


def test_uploaded_data_leaves_nothing_in_the_link(visitor, table):
    assert list(visitor.upload(table).open("fit").change("k", 3).link) == ["own"]


def test_a_dependent_column_is_left_out_and_named(visitor, table):
    visitor.upload(table.assign(total=table["height"] + table["width"]))
    assert "“total” follows exactly from “height”, “width”. It is left out." in visitor.text


def test_outliers_are_listed_and_can_be_put_back(visitor, table):
    table.loc[6, "height"] = 9999
    assert "set aside: row 8 (9999 in “height”)" in visitor.upload(table).text
    assert "set aside" not in visitor.press("Put the outliers back").text


def test_a_choice_that_cannot_be_fitted_is_refused_and_undone(visitor, table):
    visitor.upload(table.assign(width=table["width"] - 4)).app.session_state["scales open"] = True
    visitor.run().app.session_state["scales open"] = True
    visitor.change("scale width", "log")
    assert "no logarithm" in visitor.errors[0]
    assert not visitor.app.session_state["dataset"].spec.logs


def test_a_column_of_counts_can_be_the_row_weight(visitor):
    values = np.arange(30)
    counts = (
        900 * np.exp(-((values - 8) ** 2) / 8) + 300 * np.exp(-((values - 21) ** 2) / 8)
    ).round()
    visitor.upload(pd.DataFrame({"size": values / 2 + 0.25, "n": counts}))
    visitor.change("columns", ["size"]).change("weight", "n").open("fit")
    assert "chooses 2 components" in visitor.text


def test_the_header_row_can_be_corrected(visitor, table):
    visitor.upload(table).change("current header_row", 0)
    assert "121 rows" in visitor.text


def test_labels_can_come_from_a_second_file(visitor, table):
    visitor.upload(table[["height", "width"]]).change("columns", ["width"])
    labels = table[["kind"]].to_csv(index=False).encode()
    visitor.app.file_uploader(key="label uploader").set_value(("labels.csv", labels, "text/csv"))
    assert visitor.run().app.get_by_key("widget labels").value == ["kind"]
    assert visitor.app.get_by_key("widget columns").value == ["width"]


def test_a_table_too_wide_to_fit_gets_principal_components(visitor):
    wide = pd.DataFrame(np.random.default_rng(0).normal(size=(60, 130))).add_prefix("gene ")
    assert "2 principal components of 130" in visitor.upload(wide).text


def test_each_data_set_keeps_its_own_settings(visitor):
    visitor.open("fit", {"data": "faithful"}).change("k", 5).change("data", "cities")
    assert visitor.link == {"data": "cities"}
    assert visitor.change("data", "faithful").link == {"data": "faithful", "k": "5"}


def test_an_outlier_in_a_lone_column_is_reported_once(visitor, table):
    table.loc[6, "height"] = 9999
    text = visitor.upload(table[["height"]]).text
    assert "set aside: row 8" in text
    assert "no value to fit" not in text
