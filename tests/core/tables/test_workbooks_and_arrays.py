"""Workbooks, Parquet and .npy files, and the limits on size."""

import datetime
import decimal
import io
import struct
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from gmm_core.errors import DataError
from gmm_core.limits import MAX_FILE_BYTES, MAX_FILE_COLUMNS, MAX_ROWS
from gmm_core.tables import sizes
from gmm_core.tables.reading import read_table
from gmm_core.tables.table import Role

ROWS = [["kind", "x"], ["owl", 1.234], ["owl", 2.125], ["fox", 3.875]]
EXPECTED = {"kind": ["owl", "owl", "fox"], "x": [1.234, 2.125, 3.875]}


def saved(write):
    stream = io.BytesIO()
    write(stream)
    return stream.getvalue()


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    return book


def ods(rows, more=""):
    def cell(value):
        if isinstance(value, str):
            text = f"<text:p>{value}</text:p>"
            return f'<table:table-cell office:value-type="string">{text}</table:table-cell>'
        return f'<table:table-cell office:value-type="float" office:value="{value}"/>'

    body = "".join(f"<table:table-row>{''.join(map(cell, row))}</table:table-row>" for row in rows)
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        archive.writestr(
            "content.xml",
            '<office:document-content><office:spreadsheet><table:table table:name="Data">'
            f"{body}{more}</table:table></office:spreadsheet></office:document-content>",
        )
    return stream.getvalue()


def xls(rows):
    """The least that makes an Excel 97 file: one stream of records in a compound file."""

    def record(code, data=b""):
        return struct.pack("<HH", code, len(data)) + data

    def cell(row, column, value):
        place = struct.pack("<HHH", row, column, 0)
        if isinstance(value, str):
            return record(0x204, place + struct.pack("<HB", len(value), 0) + value.encode())
        return record(0x203, place + struct.pack("<d", value))

    def entry(name, kind, child, start, size):
        title = (name + "\0").encode("utf-16-le")
        return struct.pack(
            "<64sHBBiii36xiQ", title, len(title), kind, 1, -1, -1, child, start, size
        )

    book, sheet = (record(0x809, struct.pack("<HH12x", 0x600, kind)) for kind in (5, 16))
    book += record(0x85, struct.pack("<IHBB", len(book) + 20, 0, 4, 0) + b"Data") + record(10)
    sheet += b"".join(cell(r, c, v) for r, row in enumerate(rows) for c, v in enumerate(row))
    head = bytes.fromhex("d0cf11e0a1b11ae1") + struct.pack(
        "<16x5H6x10i", 62, 3, 0xFFFE, 9, 6, 0, 1, 1, 0, 4096, -2, 0, -2, 0, 0
    )
    chain = struct.pack("<10i", -3, -2, *range(3, 10), -2)
    folder = entry("Root Entry", 5, 1, -2, 0) + entry("Workbook", 2, -1, 2, 4096)
    stream = (book + sheet + record(10)).ljust(4096, b"\0")
    return head.ljust(512, b"\xff") + chain.ljust(512, b"\xff") + folder.ljust(512, b"\0") + stream


def parquet(**columns):
    return saved(lambda stream: pq.write_table(pa.table(columns), stream))


def npy(array):
    return saved(lambda stream: np.save(stream, array))


@pytest.mark.parametrize(
    "content", [saved(workbook(Data=ROWS).save), ods(ROWS), xls(ROWS)], ids=["xlsx", "ods", "xls"]
)
def test_each_kind_of_workbook_gives_its_cells(content):
    table = read_table(content)
    assert table.frame.to_dict("list") == EXPECTED
    assert (table.layout.sheet, table.notes) == ("Data", ())


def test_the_visible_sheet_with_the_numbers_is_read_unless_another_is_asked_for():
    book = workbook(About=[["Notes"], ["See Data"]], Old=[["y"], [5], [6], [8]], Data=ROWS)
    book["Old"].sheet_state = "hidden"
    content = saved(book.save)
    layout = read_table(content).layout
    assert (layout.sheet, layout.sheets) == ("Data", ("About", "Old", "Data"))
    assert read_table(content, sheet="Old").frame["y"].tolist() == [5, 6, 8]
    with pytest.raises(DataError, match="no sheet “New”"):
        read_table(content, sheet="New")


def test_a_sheet_as_people_lay_it_out():
    day = datetime.date(2024, 3, 1)
    rows = [["kind", "x", "y", "when"], ["owl", 1.234, "1,5", day], [None, "#DIV/0!", "2,5", day]]
    rows += [["fox", 3.875, 3, day.replace(day=2)], ["Total", 5.109, 7]]
    book = workbook(Data=[[], ["Survey"], [], *([None, *row] for row in rows)])
    book["Data"].merge_cells("B5:B6")
    table = read_table(saved(book.save))
    np.testing.assert_array_equal(
        table.frame[["x", "y"]].T, [[1.234, np.nan, 3.875], [1.5, 2.5, 3]]
    )
    assert table.frame["kind"].tolist() == EXPECTED["kind"]
    assert (table.layout.header_row, table.roles["when"]) == (4, Role.IDENTIFIER)
    assert any("“#DIV/0!” in row 6" in note for note in table.notes)


def test_lines_of_csv_in_the_first_column_of_a_sheet_are_split():
    content = saved(workbook(Data=[[f"{kind},{x}"] for kind, x in ROWS]).save)
    assert read_table(content).frame.to_dict("list") == EXPECTED


def test_formulas_that_were_never_worked_out_are_not_passed_over():
    rows = [["x", "double"], [1.5, "=A2*2"], [2.5, "=A3*2"]]
    assert any("formulas" in note for note in read_table(saved(workbook(Data=rows).save)).notes)


def test_a_sheet_with_one_far_away_cell_is_refused():
    book = workbook(Data=ROWS)
    book["Data"]["XFD1048576"] = 1
    with pytest.raises(DataError, match="stray cells"):
        read_table(saved(book.save))


def test_a_small_sheet_that_repeats_itself_past_the_limit_is_refused():
    repeats = (
        '<table:table-row table:number-rows-repeated="1000000"><table:table-cell office:value="1" '
        'office:value-type="float" table:number-columns-repeated="1000"/></table:table-row>'
    )
    with pytest.raises(DataError, match="limit"):
        read_table(ods(ROWS, repeats))


def test_a_workbook_that_unpacks_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr(sizes, "MAX_UNPACKED_BYTES", 10_000)
    with pytest.raises(DataError, match="unpack"):
        read_table(saved(workbook(Data=ROWS).save))


def test_parquet_keeps_exact_values_and_names_what_it_leaves_out():
    table = read_table(
        parquet(
            key=[2**62 + 1, None, 2**62 + 3],
            price=[decimal.Decimal(text) for text in ("1.234", "2.500", "3.000")],
            typed=["1.5", None, "2.5"],
            nested=[[1], [2], []],
        )
    )
    assert table.frame["key"][2] == str(2**62 + 3)
    assert table.frame["price"].tolist() == [1.234, 2.5, 3]
    assert table.measurements == ("price", "typed")
    assert "“nested”" in table.notes[0]


def test_the_index_of_a_saved_frame_is_no_measurement():
    frame = pd.DataFrame({"x": [1.5, 2.5, 4], "kind": pd.Categorical(list("aab"))}, index=[9, 2, 5])
    table = read_table(saved(frame.to_parquet))
    assert (table.measurements, table.labels) == (("x",), ("kind",))


def test_small_parquet_files_that_unpack_to_far_more_are_refused():
    with pytest.raises(DataError, match="more rows"):
        read_table(parquet(x=pa.nulls(MAX_ROWS + 1, pa.int8())))
    repeated = pa.DictionaryArray.from_arrays(np.zeros(20_000, np.int32), ["x" * 100_000])
    with pytest.raises(DataError, match="unpack"):
        read_table(parquet(x=repeated))


@pytest.mark.parametrize(
    ("array", "expected"),
    [
        (np.array([1.5, 2.5]), {"column 1": [1.5, 2.5]}),
        (np.array([[1, 2], [3, 4]], ">f4", order="F"), {"column 1": [1, 3], "column 2": [2, 4]}),
        (np.array([(b"a", 1.5)], [("n", "S1"), ("x", "f8")]), {"n": ["a"], "x": [1.5]}),
    ],
)
def test_an_array_gives_its_columns(array, expected):
    assert read_table(npy(array)).frame.to_dict("list") == expected


@pytest.mark.parametrize(
    ("array", "cause"),
    [
        (np.array([{}, 1], object), "Python objects"),
        (np.zeros((2, 2, 2)), "shape"),
        (np.array([1j, 2]), "real numbers"),
        (np.zeros((1, MAX_FILE_COLUMNS + 1)), "columns"),
    ],
)
def test_an_array_that_is_no_table_is_refused(array, cause):
    with pytest.raises(DataError, match=cause):
        read_table(npy(array))


def test_text_past_a_limit_is_refused(tmp_path):
    with (tmp_path / "large.csv").open("wb") as file:
        file.truncate(MAX_FILE_BYTES + 1)
    with pytest.raises(DataError, match="200 MB"):
        read_table(tmp_path / "large.csv")
    with pytest.raises(DataError, match="more rows"):
        read_table(b"1\n" * (MAX_ROWS + 2_000))
    with pytest.raises(DataError, match="columns"):
        read_table((b"1.5," * MAX_FILE_COLUMNS + b"1.5\n") * 3)


def test_a_path_that_is_no_file_is_refused(tmp_path):
    for path in (tmp_path, tmp_path / "absent.csv"):
        with pytest.raises(DataError, match="Cannot open"):
            read_table(path)


@pytest.mark.parametrize(
    ("content", "trials"),
    [(parquet(**EXPECTED), 150), (npy(np.eye(3)), 150), (ods(ROWS), 4), (xls(ROWS), 4)],
    ids=["parquet", "npy", "ods", "xls"],
)
def test_a_damaged_file_gives_a_table_or_a_refusal(content, trials):
    rng, refusals = np.random.default_rng(0), 0
    for trial in range(trials):
        damaged = bytearray(content[: rng.integers(8, len(content))] if trial % 2 else content)
        damaged[rng.integers(len(damaged))] = rng.integers(256)
        try:
            assert len(read_table(bytes(damaged)).frame)
        except DataError:
            refusals += 1
    assert refusals
