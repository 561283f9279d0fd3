"""Statistics packages, JSON, ARFF, archives and named encodings."""

import datetime
import gzip
import io
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pyreadstat
import pytest

from gmm_core.errors import DataError
from gmm_core.tables.reading import read_table
from gmm_core.tables.reading.formats import archives

FRAME = pd.DataFrame({"kind": ["owl", "fox", "owl"], "x": [1.125, 2.5, np.nan], "y": [30, 41, 57]})
CSV = FRAME.to_csv(index=False).encode()
ARFF = b"% birds\n@relation b\n@attribute kind {owl,fox}\n@attribute x real\n@attribute y integer\n"


def zipped(members):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return file.getvalue()


def written(write, path, frame=FRAME, **options):
    write(frame, path / "file", **options)
    return (path / "file").read_bytes()


FORMS = {
    "SPSS": lambda path: written(pyreadstat.write_sav, path),
    "compressed SPSS": lambda path: written(pyreadstat.write_sav, path, compress=True),
    "Stata": lambda path: written(pyreadstat.write_dta, path),
    "old Stata": lambda path: written(pd.DataFrame.to_stata, path, write_index=False),
    "SAS transport": lambda path: written(pyreadstat.write_xport, path),
    "ARFF": lambda _: ARFF + b"@data\nowl,1.125,30\nfox,2.5,41\nowl,?,57\n",
    "JSON lines": lambda _: FRAME.to_json(orient="records", lines=True).encode(),
    **{
        f"JSON {orient}": lambda _, orient=orient: FRAME.to_json(orient=orient).encode()
        for orient in ("records", "columns", "split")
    },
    "gzip": lambda _: gzip.compress(CSV),
    "zip": lambda _: zipped({"d/t.csv": CSV, "README.txt": "Hello", "__MACOSX/._t.csv": "\0"}),
    "zipped Parquet": lambda _: zipped({"t.parquet": FRAME.to_parquet()}),
}


@pytest.mark.parametrize("form", FORMS)
def test_a_format_gives_the_table(form, tmp_path):
    table = read_table(FORMS[form](tmp_path))
    assert (table.measurements, table.frame["kind"].tolist()) == (("x", "y"), ["owl", "fox", "owl"])
    np.testing.assert_array_equal(table.frame[["x", "y"]], FRAME[["x", "y"]])


@pytest.mark.parametrize("form", [form for form in FORMS if form not in ("ARFF", "JSON lines")])
def test_a_file_cut_short_is_refused(form, tmp_path):
    content = FORMS[form](tmp_path)
    with pytest.raises(DataError):
        read_table(content[: len(content) // 2])


def test_spss_labels_and_missing_codes(tmp_path):
    frame = pd.DataFrame({"sex": [1, 2, 1, 2], "q": [1, 3, 2, 9], "age": [31, 0, 45, 52]})
    content = written(
        pyreadstat.write_sav,
        tmp_path,
        frame,
        variable_value_labels={"sex": {1: "m", 2: "f"}, "q": {1: "nie", 2: "oft", 3: "immer"}},
        variable_measure={"q": "ordinal"},
        missing_ranges={"q": [9], "age": [0]},
    )
    table = read_table(content)
    assert (table.labels, table.frame["sex"].tolist()) == (("sex",), list("mfmf"))
    np.testing.assert_array_equal(
        table.frame[["q", "age"]].T, [[1, 3, 2, np.nan], [31, np.nan, 45, 52]]
    )
    assert table.levels == {"q": {"nie": 1, "oft": 2, "immer": 3}}
    assert read_table(content, missing={"age": []}).frame["age"][1] == 0


def test_nested_json_is_flattened_and_long_identifiers_stay_exact():
    table = read_table(b'{"rows": [{"id": 9007199254740993, "at": {"x": 1.5}, "tags": [1]}]}')
    assert table.frame.to_dict("list") == {"id": ["9007199254740993"], "at.x": [1.5]}


def test_an_archive_of_several_tables_or_of_too_much_is_refused(monkeypatch):
    with pytest.raises(DataError, match="choose one"):
        read_table(zipped({"a.csv": CSV, "b.csv": CSV}))
    monkeypatch.setattr(archives, "MAX_FILE_BYTES", 10)
    for content in (gzip.compress(CSV), zipped({"a.csv": CSV})):
        with pytest.raises(DataError, match="unpack to more"):
            read_table(content)


def test_an_encoding_is_named_once_and_serves_the_next_file():
    content = "длина,масса\n1,2\n3,5\n".encode("cp1251")
    assert "set the encoding" in read_table(content).notes[0]
    table = read_table(content, encoding="cp1251")
    assert table.measurements == ("длина", "масса")
    for new in (content, content.decode("cp1251").encode()):
        assert read_table(new, like=table.conventions).measurements == table.measurements
    with pytest.raises(DataError, match="not in"):
        read_table(content, encoding="utf-8")


def test_negative_durations_and_times_of_day():
    book, file = openpyxl.Workbook(), io.BytesIO()
    for row in (["lag", "x"], *([datetime.timedelta(minutes=m), m] for m in (-90, -0.5, 45))):
        book.active.append(row)
    book.save(file)
    assert read_table(file.getvalue()).frame["lag"].tolist() == ["-1:30:00", "-0:00:30", "0:45:00"]
    times = [datetime.time(9, 30), None, datetime.time(10)]
    table = read_table(FRAME.assign(at=times, lag=pd.to_timedelta([-1, 2, 3], "s")).to_parquet())
    assert (table.measurements, table.frame["at"][0]) == (("x", "y"), "09:30:00")
