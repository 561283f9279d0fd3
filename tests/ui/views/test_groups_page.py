import html
import io
import json
import re

import numpy as np
import openpyxl
import pandas as pd
import pytest

from gmm_ui.cli import main
from gmm_ui.panels import result_files
from gmm_ui.views.groups import sections

NAME = "<b>=Big</b> $a$ [x](y)"


@pytest.fixture
def titres(rng):
    immune = rng.random(900) < 0.8
    table = {
        "titre": np.exp(rng.normal(2 + 4 * immune, 0.7)).round(1),
        "id": [f"{n:04}" for n in range(900)],
    }
    return pd.DataFrame(table | {"age": rng.normal(20 + 15 * immune, 8).round(1)})


@pytest.fixture
def files(monkeypatch):
    offered = {}
    monkeypatch.setattr(
        result_files, "download", lambda label, build, *_, **__: offered.update({label: build})
    )
    return offered


def test_the_penguins_are_three_groups_of_four_components(visitor, figures):
    assert "3 distinct groups" in visitor.open("groups").text
    assert [trace.name for trace in figures["groups"].data][-3:] == [
        "Group 1",
        "Group 2",
        "Group 3",
    ]
    bridge = "takes 4 bell-shaped components, and the rows are in 3 groups"
    assert bridge in visitor.change("groups.tab", "merges").text
    assert "A clear dip" in visitor.text
    assert bridge in visitor.open("fit").text


def test_the_count_moves_along_the_hierarchy_and_enters_the_link(visitor):
    visitor.open("groups").change("groups", 2)
    assert "They support 3, but fewer were asked for" in visitor.text
    assert visitor.link == {"groups": "2"}
    assert "cut into 6 parts" in visitor.change("groups", 6).text
    assert visitor.change("groups", 3).link == {}


@pytest.mark.parametrize("tab", ["picture", "profiles", "outcomes", "merges", "stability"])
def test_one_population_has_every_tab(tab, visitor, rng):
    visitor.upload(pd.DataFrame(rng.normal(size=(150, 3)), columns=list("abc")))
    assert "no groups" in visitor.open("groups", {"groups.tab": tab}).text
    assert not visitor.errors


def test_a_name_stays_text_and_reaches_every_page_and_file(visitor, figures, files):
    visitor.open("groups").change("name 1", NAME)
    assert figures["groups"].data[-2].name.startswith("&lt;b&gt;=Big")
    visitor.open("predict")
    assert "=Big" in figures["group posterior"].layout.yaxis.ticktext[1]
    visitor.open("groups", {"groups.tab": "report"})
    assert json.loads(files["Model"]())["groups"]["names"] == ["", NAME, ""]
    assert b"&lt;b&gt;=Big&lt;/b&gt;" in files["Report"]()
    results = pd.read_csv(io.BytesIO(files["Results table"]()))
    assert set(results["species"][results["group_name"] == NAME]) == {"Gentoo"}


def test_a_name_stays_with_its_group_when_the_columns_change(visitor):
    visitor.open("groups").change("name 1", "Gentoo")
    visitor.change("groups.tab", "outcomes").change("outcomes", ["species", "bill_length_mm"])
    crossed = visitor.app.dataframe[1].value.set_index(" ")
    assert int(crossed.loc["Gentoo", "Gentoo"]) > 120
    assert "“bill_length_mm” differs between the groups" in visitor.text


@pytest.mark.parametrize("names", ["[[1]]", "{", '[["a",[1e999],3]]', '[["\\ud800",[1],3]]', "7"])
def test_damaged_names_in_a_link_are_refused(names, visitor):
    assert "could not be used (names)" in visitor.open("groups", {"names": names}).text


def test_one_column_has_a_cutoff_that_can_be_moved(visitor, titres, figures):
    visitor.upload(titres[["titre"]]).open("groups", {"groups.tab": "cutoffs"})
    assert 25 < float(figures["cutoffs"].layout.shapes[0].label.text) < 70
    slider = visitor.app.get_by_key("widget groups.cut.0")
    low = min(
        (float(text.replace(",", "")) for text in slider.options), key=lambda x: abs(x - np.e**2)
    )
    visitor.change("groups.cut.0", low)
    assert float(figures["cutoffs"].layout.shapes[0].label.text) == pytest.approx(low, rel=1e-3)
    share = float(visitor.text.split("By the model, ")[1].split("%")[0])
    assert share == pytest.approx(50, abs=8)


def test_stability_waits_to_be_asked(visitor):
    assert not visitor.open("groups", {"data": "faithful", "groups.tab": "stability"}).app.dataframe
    assert visitor.press("Search again").app.dataframe[0].value.iloc[0, 1:].tolist() == ["100%"] * 2


def test_stability_does_not_claim_to_find_a_count_that_was_asked_for(visitor):
    visitor.open("groups", {"data": "faithful", "groups": "3", "groups.tab": "stability"})
    assert "made to give 3 groups" in visitor.press("Search again").text
    assert "searches found" not in visitor.text


def test_degenerate_fits_are_marked_in_the_table_for_a_paper_and_the_methods(visitor, files, rng):
    rows = rng.normal(size=(1000, 2)).round(2)
    rows[:450, 0] = 0.3
    visitor.upload(pd.DataFrame(rows, columns=["a", "b"]))
    table = visitor.open("fit", {"fit.tab": "table", "family": "VVI"}).app.dataframe[0].value
    sound = table[~table["degenerate"]]
    assert table["BIC"].min() < sound["BIC"].min()
    visitor.open("groups", {"groups.tab": "report"})
    assert b"with a lower BIC" in files["Report"]()


def test_cells_below_a_limit_are_stated_and_drawn_as_below_it(visitor, figures, rng):
    values = np.exp(rng.normal(np.where(np.arange(1000) < 800, -1.5, 3), 0.7))
    visitor.upload(pd.DataFrame({"titre": ["<0.5" if v < 0.51 else f"{v:.2f}" for v in values]}))
    assert "(median <0.5 against" in html.unescape(visitor.open("groups").text).replace("\\", "")
    bars = figures["groups"].data[0]
    below = np.asarray(bars.x) < np.log(0.5)
    assert bars.width * np.asarray(bars.y)[below].sum() == pytest.approx(
        (values < 0.51).mean(), abs=0.02
    )
    assert max(bars.y) < 1
    typical = visitor.change("groups.tab", "profiles").app.dataframe[1].value
    assert typical["titre"][0] == "<0.5"


def test_weighted_groups_give_their_rows_and_their_weighted_share(visitor, rng):
    second = np.arange(400) % 2
    weights = np.where(second, 1, 4) * rng.uniform(0.99, 1.01, 400)
    visitor.upload(pd.DataFrame({"x": rng.normal(12 * second), "survey weight": weights}))
    assert "200 rows (80% by weight)" in visitor.open("groups").text


def test_a_reports_table_of_many_groups_goes_on_underneath(visitor, files):
    visitor.open("groups", {"groups": "6", "groups.tab": "report"})
    tables = re.findall(r"<table>.*?</table>", files["Report"]().decode(), re.S)
    headers = [re.findall(r"<th>(Group \d)", table) for table in tables if "<th>size" in table]
    assert len(headers) > 1
    assert [title for part in headers for title in part] == [f"Group {n}" for n in range(1, 7)]


def test_the_command_states_outcomes_and_writes_identifiers_as_typed(titres, tmp_path, capsys):
    titres.assign(note="=1+1").to_csv(tmp_path / "t.csv", index=False)
    assert not main(
        ["fit", str(tmp_path / "t.csv"), "--outcomes", "age", "--out", str(tmp_path / "r.xlsx")]
    )
    said = capsys.readouterr().out
    assert "on 1 column" in said
    assert "The cut-off between" in said
    assert "“age” differs between the groups (χ²" in said
    header, first = openpyxl.load_workbook(tmp_path / "r.xlsx").active[1:2]
    cells = {title.value: cell for title, cell in zip(header, first, strict=True)}
    assert (cells["id"].value, cells["note"].data_type) == ("0000", "s")
    assert cells["titre"].value == titres["titre"][0]


def test_the_table_for_a_paper_follows_the_definitions(visitor):
    settings = {"data": "faithful", "fit.tab": "table", "family": "VVV"}
    table = visitor.open("fit", settings).app.dataframe[0].value.set_index("K")
    assert table.index.tolist() == [1, 2, 3, 4, 5, 6]
    assert table["log-likelihood"].is_monotonic_increasing
    two = table.loc[2]
    assert two["sample-adjusted BIC"] == pytest.approx(two["BIC"] - 11 * np.log(272 * 24 / 274))
    assert two["smallest class"] == pytest.approx(97 / 272)
    assert two["entropy"] > 0.99


def test_a_long_search_shows_the_rows_and_then_a_first_answer(visitor, monkeypatch, figures, rng):
    monkeypatch.setattr(sections, "_SECONDS_TO_PREVIEW", 0)
    rows = rng.normal(size=(8_000, 3)) + np.arange(8_000)[:, None] % 2 * 6
    visitor.upload(pd.DataFrame(rows, columns=list("abc")).round(3)).open("groups")
    assert len(set(figures["provisional looking for groups"].data[0].marker.color)) == 1
    assert len(set(figures["provisional 2 groups at first sight"].data[0].marker.color)) == 2
    assert "Provisional" not in visitor.text


def test_groups_that_differ_in_their_zeros_are_drawn_apart(visitor, figures, rng):
    kinds = rng.integers(2, size=600)
    bought = rng.random((600, 8)) < np.where(kinds[:, None] == np.arange(8) // 4, 0.9, 0.1)
    visitor.upload(
        pd.DataFrame(rng.lognormal(3, 0.5, (600, 8)).round(2) * bought).add_prefix("aisle ")
    )
    visitor.open("groups")
    first, second = (np.array(trace.x) for trace in figures["groups"].data if "Group" in trace.name)
    assert abs(first.mean() - second.mean()) > 3 * max(first.std(), second.std())


def test_dots_on_two_ratings_are_spread_around_their_levels(visitor, figures, rng):
    visitor.upload(pd.DataFrame(rng.binomial(4, 0.6, (300, 2)), columns=["rating_a", "rating_b"]))
    assert "spread a little" in visitor.open("groups").text
    across = np.concatenate([trace.x for trace in figures["groups"].data])
    assert len(set(across)) > 250 and np.abs(across - across.round()).max() <= 0.31


def test_a_middle_group_is_described_by_the_column_that_parts_them(visitor, figures, rng):
    table = pd.DataFrame(rng.normal(size=(600, 4)), columns=["depth", "acid", "flow", "salt"])
    table["depth"] += 8 * (np.arange(600) % 3)
    assert "Between the others in “depth” (median" in visitor.upload(table).open("groups").text
    assert figures["groups"].layout.xaxis.title.text == "more depth"


def test_groups_that_differ_only_in_a_ratio_are_told_by_it(visitor, rng):
    loan, months = rng.lognormal(9, 0.6, 600), rng.choice([36, 48], 600)
    payment = loan / months * rng.lognormal(0, 0.02, 600)
    text = visitor.upload(pd.DataFrame({"loan": loan, "payment": payment})).open("groups").text
    assert re.search("Higher “(payment” for its “loan|loan” for its “payment)” than the rest", text)


def test_medians_of_a_fine_measurement_have_the_digits_to_differ(visitor, rng):
    lengths = rng.normal(np.repeat([119.97, 120.02], 200), 0.004).round(3)
    frame = pd.DataFrame({"length": lengths, "mass": rng.normal(50, 1, 400).round(1)})
    assert "(median 119.97 against 120.019)" in visitor.upload(frame).open("groups").text
