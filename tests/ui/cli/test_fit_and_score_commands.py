"""`gmm-explorer fit` and `score`: right results, one-line errors, and no file lost."""

import errno
import io
import os
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from gmm_core import load_model, select_model
from gmm_ui.cli import commands, main


@pytest.fixture(autouse=True)
def table(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rng, group = np.random.default_rng(0), np.arange(80) % 2
    frame = pd.DataFrame(
        {
            "id": np.arange(80) + 1,
            "height": rng.normal(10 + 8 * group).round(2),
            "width": rng.normal(15 - 6 * group).round(2),
        }
    )
    frame.to_csv("t.csv", index=False)
    return frame


@pytest.fixture
def run(capsys):
    def succeed(command):
        status, printed = main(command.split()), capsys.readouterr()
        assert status == 0, printed.err
        return printed.out

    return succeed


@pytest.fixture
def refusal(capsys):
    def fail(command):
        status, printed = main(command.split()), capsys.readouterr()
        assert status and not printed.out
        assert len(printed.err.splitlines()) == 1
        return printed.err

    return fail


def files():
    return {path.name: path.read_bytes() for path in Path().iterdir() if path.is_file()}


def test_fit_chooses_k_as_the_library_does(run, table):
    summary = run("fit t.csv --columns height --model m.json")
    assert summary.startswith("The rows form 2 distinct groups")
    assert "“id” is not a measurement" in summary
    expected = select_model(table[["height"]]).best.means_
    assert load_model("m.json").mixture.means == pytest.approx(expected)


def test_a_given_k_tries_every_family_at_that_k_alone(run, table):
    summary = run("fit t.csv -k 3 --alone --model m.json")
    assert "best of 14 models" in summary
    assert "Only models with 3 components were tried" in summary
    expected = select_model(table[["height", "width"]], n_components=[3]).best
    assert load_model("m.json").family.code == expected.covariance_type
    assert run("fit t.csv -k 3 --alone") == summary


def test_scoring_the_fitted_file_gives_the_fits_own_results(run, table):
    run("fit t.csv -k 2 --family tied --log width --out r.csv --model m.json --report r.html")
    table[["width", "id", "height"]].to_csv("new.csv", index=False, sep="\t")
    fitted = pd.read_csv("r.csv").drop(columns="set_aside")
    assert fitted["component"].tolist() == [1, 2] * 40
    assert "Scored 80 rows" in run("score m.json new.csv --out s.parquet")
    printed = pd.read_csv(io.StringIO(run("score m.json new.csv")))
    for scored in (printed, pd.read_parquet("s.parquet")):
        pd.testing.assert_frame_equal(scored[fitted.columns], fitted, check_dtype=False)
    assert "by the analyst" in Path("r.html").read_text("utf-8")


def test_weights_count_rows_and_are_not_fitted(run, table):
    times = np.arange(80) % 7 + 1.5
    table.assign(times=times).to_csv("t.csv", index=False)
    run("fit t.csv -k 1 --alone --weight times --model m.json")
    expected = np.average(table[["height", "width"]], axis=0, weights=times)
    assert load_model("m.json").mixture.means[0] == pytest.approx(expected)


def test_wild_rows_principal_components_and_imputing_have_flags(run, table):
    table.loc[3, "height"], table.loc[4, "width"] = 1e6, np.nan
    table.to_csv("t.csv", index=False)
    assert "set aside: row 5 (1e+06 in “height”)" in run(
        "fit t.csv -k 1 --alone --impute --out r.tsv"
    )
    assert pd.read_csv("r.tsv", sep="\t")["width_imputed_sd"][4] > 0
    assert "set aside" not in run("fit t.csv -k 1 --alone --keep-wild")
    assert "PC1" in run("fit t.csv -k 1 --alone --principal 1 --columns height,width")


def test_reading_options_reach_the_reader(run, table):
    with pd.ExcelWriter("book.xlsx") as book:
        table.to_excel(book, sheet_name="first", index=False)
        table[:30].to_excel(book, sheet_name="second", index=False)
    assert "30 of 30 rows" in run("fit book.xlsx -k 1 --alone --sheet second")
    table[["height"]].to_csv("t.csv", sep="\t", decimal=",", float_format="%.3f", header=False)
    run("fit t.csv -k 1 --alone --separator tab --decimal comma --header-row 0 --model m.json")
    assert load_model("m.json").mixture.means[0] == pytest.approx([table["height"].mean()])


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("fit absent.csv", "Cannot open"),
        ("fit", "required: FILE"),
        ("fit t.csv -k two", "invalid int"),
        ("fit t.csv -k 0", "from 1 to 50"),
        ("fit t.csv --groups 51", "from 1 to 50"),
        ("fit t.csv --family round", "no covariance family"),
        ("fit t.csv --columns hieght", "Did you mean “height”"),
        ("fit t.csv --log id", "not fitted"),
        ("fit t.csv --columns height --weight height", "both fitted and the weight"),
        ("fit t.csv --principal 101", "from 0 to 100"),
        ("fit t.csv --impute", "needs --out"),
        ("fit t.csv --impute --principal 1 --out r.csv", "principal components"),
        ("fit t.csv --out r.ods", "not .ods"),
        ("fit t.csv --out absent/r.csv", "Cannot write"),
        ("fit t.csv --report .", "not an ordinary file"),
        ("fit t.csv --out ./t.csv", "is an input"),
        ("fit t.csv --model t.csv", "is an input"),
        ("fit t.csv --out r.csv --report R.csv", "given to --out too"),
        ("score t.csv t.csv", "not a model"),
        ("score m.txt t.csv --out m.txt", "is an input"),
    ],
)
def test_an_error_is_one_line_and_changes_nothing(refusal, command, message):
    before = files()
    assert message in refusal(command)
    assert files() == before


@pytest.mark.parametrize("link", [os.symlink, os.link])
def test_a_link_to_the_input_is_the_input(refusal, link):
    link("t.csv", "other.csv")
    assert "is an input" in refusal("fit t.csv --out other.csv")


def test_an_unwritable_output_is_found_before_the_file_is_read(refusal, monkeypatch):
    monkeypatch.setattr(commands, "read_table", lambda *_, **__: pytest.fail("read"))
    assert "Cannot write" in refusal("fit t.csv --report t.csv/r.html")


def test_a_failed_write_leaves_every_file_as_it_was(refusal, monkeypatch):
    for name in ("r.csv", "m.json"):
        Path(name).write_text("earlier")
    before, room = files(), [None]

    def fill_the_disk(_):
        if not room:
            raise OSError(errno.ENOSPC, "No space left on device")
        room.pop()

    monkeypatch.setattr(os, "fsync", fill_the_disk)
    assert "No space" in refusal("fit t.csv -k 1 --alone --out r.csv --model m.json")
    assert files() == before


def test_a_private_file_stays_private_when_replaced(run):
    Path("r.csv").touch(0o600)
    mode = Path("r.csv").stat().st_mode
    run("fit t.csv -k 1 --alone --out r.csv")
    assert Path("r.csv").stat().st_mode == mode
    assert len(pd.read_csv("r.csv")) == 80


def test_control_characters_do_not_reach_the_terminal(run, refusal, table):
    table = table.rename(columns={"height": "h\x1b[2J\x9b\u202e"}).astype({"width": object})
    table.loc[2, "width"] = "\x1b]0;x\x07"
    table.to_csv("t.csv", index=False)
    printed = [
        run("fit t.csv -k 1 --alone --model m.json"),
        run("score m.json t.csv"),
        refusal("fit t.csv --columns nothing"),
    ]
    for text in printed:
        assert "[2J" in text
        assert not set(text) & set("\x1b\x9b\x07\u202e")


def test_signs_survive_a_terminal_without_unicode(table, monkeypatch):
    table.assign(height=-table["height"]).to_csv("t.csv", index=False)
    terminal = io.TextIOWrapper(io.BytesIO(), "ascii")
    monkeypatch.setattr("sys.stdout", terminal)
    assert main(["fit", "t.csv", "-k", "1"]) == 0
    assert f"{-table['height'].mean():.2f} +/- " in terminal.buffer.getvalue().decode()


def test_notes_on_missing_words_are_abridged_but_not_the_one_on_short_rows(run, rng):
    cells = rng.normal(size=(60, 12)).round(2).astype(str)
    cells[np.arange(12), np.arange(12)] = "n/a"
    lines = [[f"x{j}" for j in range(12)], *cells[:40], cells[40, :9], *cells[41:]]
    Path("w.csv").write_text("\n".join(map(",".join, lines)))
    printed = run("fit w.csv")
    assert "more columns too" in printed
    assert "row 42" in printed
