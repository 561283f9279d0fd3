"""Choices outlast a new session, a corrected file and a saved project; memory does not grow."""

import gc
import io
import weakref

import numpy as np
import pandas as pd
import pytest

from gmm_core.project.project_file import load_project
from gmm_core.tables.generated import table_of
from gmm_core.tables.source import Source
from gmm_ui.cli import main
from gmm_ui.session import server, workspace
from gmm_ui.session.opening import FILE_VARIABLE


@pytest.fixture
def table(rng):
    values = np.exp(rng.normal(np.arange(30)[:, None] % 2 + 2, 0.1, (30, 3)))
    return pd.DataFrame(values.round(2), columns=["a", "b", "c"])


@pytest.fixture
def downloads(monkeypatch):
    files = []
    monkeypatch.setattr(server, "publish", lambda content, *_: files.append(content) or "/file")
    return files


def chosen(visitor):
    spec = visitor.app.session_state["dataset"].spec
    return spec.columns, spec.logs


def give(visitor, key, content, name="given.csv"):
    uploader = next(each for each in visitor.app.file_uploader if each.key.startswith(key))
    uploader.set_value((name, content, "text/csv"))
    return visitor.run()


def test_a_corrected_file_or_decimal_mark_keeps_the_columns_and_scales(visitor, table):
    visitor.upload(table).open("data", {"cols": "0.2", "logs": "2"})
    assert chosen(visitor.change("current decimal", ".")) == (("a", "c"), ("c",))
    assert chosen(visitor.upload(table[["c", "b", "a"]].iloc[1:])) == (("a", "c"), ("c",))
    visitor.upload(table.assign(c=table["c"] - 12))
    assert chosen(visitor) == (("a", "b", "c"), ())
    assert "they were reset" in visitor.text


def test_pasting_leaves_the_upload_in_the_menu(visitor, table):
    visitor.upload(table).open("data").app.text_area(key="pasted").set_value("x\n1.5\n2.25\n4\n")
    assert "3 rows" in visitor.press("Use these cells").text
    assert "30 rows" in visitor.change("data", "upload").text


def test_labels_can_be_removed_and_do_not_block_a_change_of_sheet(visitor, table):
    book, labels = io.BytesIO(), ("kind\n" + "x\ny\n" * 15).encode()
    with pd.ExcelWriter(book, engine="xlsxwriter") as writer:
        table.to_excel(writer, sheet_name="first", index=False)
        table[:20].to_excel(writer, sheet_name="second", index=False)
    visitor.upload(book.getvalue(), "book.xlsx").open("data")
    assert "4 columns" in give(visitor, "label uploader", labels).text
    assert "3 columns" in visitor.press("Remove the labels").text
    give(visitor, "label uploader", labels).change("current sheet", "second")
    assert "20 rows, 3 columns" in visitor.text
    assert "were removed" in visitor.text


def test_a_drawing_and_a_built_mixture_survive_a_reload(visitor, table):
    visitor.open("build", {"build.mix": "1_0_1~1_7_2"})
    drawing = Source("Your drawing", table_of({"x": table["a"].to_numpy()}), "drawn")
    visitor.app.session_state["work"].sources["drawing"] = drawing
    visitor.open("data").change("data", "drawing").reload("data")
    assert "30 rows" in visitor.text
    assert visitor.open("build").link["build.mix"] == "1_0_1~1_7_2"


def test_an_earlier_address_brings_back_its_own_file_and_settings(visitor, table):
    first = visitor.upload(table).open("data").change("columns", ["b"]).link
    visitor.upload(table[:20].add_prefix("other "))
    assert chosen(visitor.reload("data", first)) == (("b",), ())


def test_a_link_never_carries_a_given_value_into_another_data_set(visitor):
    visitor.open("predict", {"data": "faithful", "given.0": 2.5})
    assert "given.0" not in visitor.open("predict", {"data": "cities"}).link
    assert "given.0" not in visitor.reload("predict", {"data": "faithful"}).link


def test_scoring_keeps_its_files_and_reads_them_as_the_model_did(visitor, rng, downloads):
    ages = [f"{age:.1f}".replace(".", ",") for age in rng.normal(40, 9, 40)]
    pay = [f"{amount:,.0f}".replace(",", ".") for amount in rng.normal(15_000, 4_000, 40)]
    pay[3:6] = ["-999"] * 3
    visitor.upload(pd.DataFrame({"age": ages, "pay": pay}).to_csv(sep=";", index=False).encode())
    visitor.open("predict", {"predict.tab": "score"}).press("Save project")
    give(visitor, "saved model", downloads[0])
    give(visitor, "rows to score", b"age;pay\n45;18.502\n38;9.286\n30;-999\n26;7.593\n")
    visitor.change("score leave_out", "5").change("data", "cities").change("predict.tab", "one")
    visitor.change("predict.tab", "score").reload("predict")
    assert "The saved model has" in visitor.text
    scored = visitor.app.dataframe[0].value
    assert scored["pay"].astype(float).tolist() == [18_502, 9_286, -999]
    assert not scored["unusual"].any()


def test_a_project_restores_the_screen_in_the_app_and_by_the_command(
    visitor, another_visitor, table, downloads, tmp_path, monkeypatch, capsys
):
    visitor.upload(table).open("data").change("columns", ["a", "c"])
    visitor.open("groups").change("name 1", "Large").press("Save project")
    assert load_project(downloads[0]).model.groups.titles[1] == "Large"

    give(another_visitor.open("build"), "project uploader", downloads[0][:-40])
    assert "cut short" in another_visitor.errors[0]
    give(another_visitor, "project uploader", downloads[0])
    assert another_visitor.app.get_by_key("widget name 1").value == "Large"
    assert chosen(another_visitor) == chosen(visitor)

    path = tmp_path / "saved.gmmproj"
    path.write_bytes(downloads[0])
    table.to_csv(tmp_path / "new.csv", index=False)
    assert main(["score", str(path), str(tmp_path / "new.csv")]) == 0
    assert "Large" in capsys.readouterr().out
    monkeypatch.setenv(FILE_VARIABLE, str(path))
    assert type(visitor)().run().app.get_by_key("widget name 1").value == "Large"


def test_unused_work_is_freed_without_a_visit_and_the_page_says_so(visitor, table):
    visitor.upload(table).open("data")
    held, link = visitor.app.session_state["workspace"], visitor.link
    held.seen -= 8 * 3600
    workspace.tidy()
    assert not held.latest.sources
    assert "30 rows" in visitor.reload("data").text

    source = weakref.ref(held.latest.sources["upload"])
    held.seen -= workspace.KEEP_HOURS * 3600
    workspace.tidy()
    assert not workspace._workspaces
    assert "Choose the file again" in visitor.reload("data", link).text
    gc.collect()
    assert source() is None


def test_thirty_visitors_stay_within_the_budget_and_the_largest_goes_first(monkeypatch):
    monkeypatch.setattr(workspace, "BUDGET_BYTES", 6e6)
    for number, size in enumerate([100_000] * 10 + [3_000_000] + [100_000] * 19):
        work = workspace.Work(files={"upload": workspace.File("a.csv", bytes(size))})
        each = workspace._workspaces[str(number)] = workspace.Workspace(str(number), work)
        each.tabs.add(work)
        each.seen -= 100 - number
    workspace.tidy()
    assert sum(each.size() for each in workspace._workspaces.values()) <= 6e6
    assert set(map(str, range(30))) - set(workspace._workspaces) == {"10"}
