"""Text files as people save and type them give the clean table, or a refusal with the cause."""

import numpy as np
import pandas as pd
import pytest

from gmm_core.errors import DataError
from gmm_core.tables.reading import read_table

HEAD = "kind,length,mass\n"
ROWS = "owl,1.5,30\nowl,2.25,41\nfox,3.5,57\nfox,4.75,62\n"
CLEAN = HEAD + ROWS
EXPECTED = {
    "kind": ["owl", "owl", "fox", "fox"],
    "length": [1.5, 2.25, 3.5, 4.75],
    "mass": [30, 41, 57, 62],
}
SAME_TABLE = {
    "clean": CLEAN,
    "no last line end": CLEAN.rstrip(),
    "old Mac line ends": CLEAN.replace("\n", "\r"),
    "doubled carriage returns": CLEAN.replace("\n", "\r\r\n"),
    "semicolons": CLEAN.replace(",", ";").replace(".", ","),
    "tabs": CLEAN.replace(",", "\t").replace(".", ","),
    "pipes": CLEAN.replace(",", "|"),
    "single spaces": CLEAN.replace(",", " "),
    "spaces and decimal commas": CLEAN.replace(",", " ").replace(".", ","),
    "runs of tabs": HEAD.replace(",", "\t") + ROWS.replace(",", "\t\t"),
    "spaces after commas": CLEAN.replace(",", ", "),
    "spaces before quotes": '"' + CLEAN.replace(",", '", "').replace("\n", '"\n"')[:-1],
    "each row in one quoted cell": '"' + CLEAN.replace("\n", '"\n"')[:-1],
    "declared separator": "sep=:\n" + CLEAN.replace(",", ":"),
    "title": "Survey of 2024\n\n" + CLEAN,
    "padded title": "Survey,,\n,,\n" + CLEAN,
    "title as wide as the table": "Survey,north,spring\n" + CLEAN,
    "title with commas": "Survey, north, spring, 2024, draft\n" + CLEAN,
    "details": "Device,K9\nSamples,4\nGain,1.5\n\n" + CLEAN,
    "details with no gap": "Samples,4\nDevice,K9\n" + CLEAN,
    "long preamble": "".join(f"# setting {n}: {n}\n" for n in range(90)) + CLEAN,
    "header as a comment": "# made today\n# " + CLEAN,
    "spaced header as a comment": "# " + CLEAN.replace(",", " "),
    "comment among rows": CLEAN.replace("fox,3", "# moved, 2 km\nfox,3"),
    "group row": ",Size,\n" + CLEAN,
    "units": HEAD + ",cm,kg\n" + ROWS,
    "units in brackets": HEAD + "[-],[cubit],[stone]\n" + ROWS,
    "unusual units": HEAD + ",cubit,stone\n" + ROWS,
    "rule under the header": HEAD + "----,------,----\n" + ROWS,
    "empty rows": HEAD + "\n" + ROWS.replace("fox,3", ",,\n  \nfox,3") + "\n\n",
    "empty columns": "".join(f",,{line},,\n" for line in CLEAN.splitlines()),
    "trailing separators": HEAD + ROWS.replace("\n", ",\n"),
    "repeated header": CLEAN.replace("fox,3", HEAD + "fox,3"),
    "total": CLEAN + "Total,12,190\n",
    "total with a colon": CLEAN + "TOTAL:,,190\n",
    "bare total": CLEAN + ",12,190\n",
    "statistics": CLEAN + "\nAverage,3,47.5\nSD,1.43,14.7\n",
    "subtotals": CLEAN.replace("fox,3", "owl Total,3.75,71\nfox,3") + "fox Total,8.25,119\n",
    "count of rows": CLEAN + "(4 rows)\n",
    "number for a title": "2024\n\n" + CLEAN,
    "title above its totals": CLEAN + "Total\n,12,190\n",
    "overall mean": CLEAN + "Overall mean,3,47.5\n",
    "same names in another order": CLEAN + "kind,mass,length\nelk,70,5.5\n",
    "footnote": CLEAN + "Source: our survey\n",
    "total and footnote": CLEAN + "Total,12,190\n\nChecked\nRows,4\n",
    "second table": CLEAN + "\nMeans\nsite,rain,sun\nA,1,2\nB,3,4\n",
    "Markdown": "```\n| kind | length | mass |\n|:--|--:|---|\n"
    + "".join(f"| {line.replace(',', ' | ')} |\n" for line in ROWS.splitlines())
    + "```\n",
}


def read(text, **options):
    return read_table(text.encode(), **options)


def cells(text, **options):
    return read(text, **options).frame.replace({np.nan: None}).to_dict("list")


@pytest.mark.parametrize("form", SAME_TABLE)
def test_a_saved_form_reads_as_the_clean_table(form):
    table = read(SAME_TABLE[form])
    assert table.frame.to_dict("list") == EXPECTED
    assert table.measurements == ("length", "mass")


@pytest.mark.parametrize("form", SAME_TABLE)
def test_the_reported_layout_given_back_reads_the_same(form):
    layout = read(SAME_TABLE[form]).layout
    options = {name: getattr(layout, name) for name in ("separator", "decimal", "header_row")}
    assert cells(SAME_TABLE[form], **options) == EXPECTED


@pytest.mark.parametrize(
    ("form", "words"),
    [
        ("title", "row 1"),
        ("comment among rows", "row 4"),
        ("units", "Row 2"),
        ("repeated header", "row 4"),
        ("subtotals", "rows 4 and 7"),
        ("footnote", "row 6"),
        ("second table", "row 8"),
        ("empty rows", "rows 5 and 6"),
    ],
)
def test_rows_that_were_left_out_are_named(form, words):
    assert words in " ".join(read(SAME_TABLE[form]).notes)


def test_a_clean_file_needs_no_notes():
    assert read(CLEAN).notes == ()


@pytest.mark.parametrize("word", ["año", "°C", "€", "µm", "Größe", "São"])
@pytest.mark.parametrize("code", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"])
def test_one_accent_in_a_short_file_survives(word, code):
    assert read_table(f"x ({word}),y\n1,2\n3,4\n".encode(code)).frame.columns[0] == f"x ({word})"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("velocity\n91\n93\n", {"velocity": [91, 93]}),
        ("91\n93\n", {"column 1": [91, 93]}),
        ("x\n5\n", {"x": [5]}),
        ("1.5, 2.5, 9", {"column 1": [1.5, 2.5, 9]}),
        ("2024\n\nx,y\n1,2\n3,4\n", {"x": [1, 3], "y": [2, 4]}),
        ("Survey 2024\nx y\n1 2\n3 4\n", {"x": [1, 3], "y": [2, 4]}),
        ("id,x\n1A,1\n2A,5\n", {"id": ["1A", "2A"], "x": [1, 5]}),
        ("x\n1,5\n2,25\n", {"x": [1.5, 2.25]}),
        ("1,5\n2\n3,25\n", {"column 1": [1.5, 2, 3.25]}),
        ("mass, g\n1,5\n2,25\n", {"mass, g": [1.5, 2.25]}),
        ("x,y\n1,5\n2,25\n", {"x": [1, 2], "y": [5, 25]}),
        ("x, y\n1, 5\n2, 25\n", {"x": [1, 2], "y": [5, 25]}),
        ("x y\n100 200\n300 400\n", {"x": [100, 300], "y": [200, 400]}),
        ("x y\n1.5 a\n2.5 b\n", {"x": [1.5, 2.5], "y": ["a", "b"]}),
        ("mass\n3 750\n4 200\n", {"mass": [3750, 4200]}),
        ("body mass\n3.5 kg\n4.5 kg\n", {"body mass": [3.5, 4.5]}),
        ("body mass\n3.5\n4.5\n", {"body mass": [3.5, 4.5]}),
        ("x\n1\nNA\n3\n", {"x": [1, None, 3]}),
        ("x\n1\n---\n3\n", {"x": [1, None, 3]}),
        ("Na\n1\n3\n", {"Na": [1, 3]}),
        ("group\nSite 1\nSite 2\nSite 1\n", {"group": ["Site 1", "Site 2", "Site 1"]}),
        ("site,x\nSite 1,2\nSite 2,5\n", {"site": ["Site 1", "Site 2"], "x": [2, 5]}),
        ("tags,x\na;b,2\nc;d,5\n", {"tags": ["a;b", "c;d"], "x": [2, 5]}),
        ("a,a,a (2)\n1,2,3\n4,5,9\n", {"a": [1, 4], "a (3)": [2, 5], "a (2)": [3, 9]}),
        ('"x" "y"\n"p q" 1.5 2\n"r" 3 4\n', {"index": ["p q", "r"], "x": [1.5, 3], "y": [2, 4]}),
        ("   x  y\n0  7  2\n1  3  4\n", {"index": [0, 1], "x": [7, 3], "y": [2, 4]}),
        ("0,1\n1.5,2.5\n3.5,4.5\n", {"0": [1.5, 3.5], "1": [2.5, 4.5]}),
        (",0,1\n0,5,2\n1,3,4\n", {"index": [0, 1], "0": [5, 3], "1": [2, 4]}),
        (
            "land,2019,2020\nA,1.5,2.5\nB,3.5,4.5\n",
            {"land": ["A", "B"], "2019": [1.5, 3.5], "2020": [2.5, 4.5]},
        ),
        ("id,400,410\n1,.5,.6\n2,.7,.8\n", {"id": [1, 2], "400": [0.5, 0.7], "410": [0.6, 0.8]}),
        ("1,2,3\n4,5,6\n", {"column 1": [1, 4], "column 2": [2, 5], "column 3": [3, 6]}),
        ("a,NA\nb,2\nc,3\n", {"column 1": ["a", "b", "c"], "column 2": [None, 2, 3]}),
        ("n,x\na,oops\nb,2\na,3\n", {"n": ["a", "b", "a"], "x": [None, 2, 3]}),
        ("n,x\na,oops\nb,2\nc,3\n", {"n": ["a", "b", "c"], "x": [None, 2, 3]}),
        ("n,x\na,1\nb,oops\nc,3\nd,4\n", {"n": list("abcd"), "x": [1, None, 3, 4]}),
        (
            "n,x\np1,1\n\np2,oops\np3,3\np4,4\n",
            {"n": ["p1", "p2", "p3", "p4"], "x": [1, None, 3, 4]},
        ),
        ("n,x\na,1\nb,2\nc,\n", {"n": list("abc"), "x": [1, 2, None]}),
        ("x,y\n1,2\n3,4\n5\n", {"x": [1, 3, 5], "y": [2, 4, None]}),
        ("n,x\n#1,1\n#2,5\n", {"n": ["#1", "#2"], "x": [1, 5]}),
        ("n,x\nAnn,1\nBo,7\nMax,3\n", {"n": ["Ann", "Bo", "Max"], "x": [1, 7, 3]}),
        ("n,x\nAnn,1\nBo,2\nMax,3\n", {"n": ["Ann", "Bo", "Max"], "x": [1, 2, 3]}),
        ("n,x\nTotal,1\nShell,7\nTotal,3\n", {"n": ["Total", "Shell", "Total"], "x": [1, 7, 3]}),
        ('n,x\n"a\nb, c",1\n12" pie,5\n', {"n": ["a\nb, c", '12" pie'], "x": [1, 5]}),
        (
            "left,,right,\nw,h,w,h\n1,2,3,4\n5,6,7,9\n",
            {"left w": [1, 5], "left h": [2, 6], "right w": [3, 7], "right h": [4, 9]},
        ),
        (
            "city       rain days   sun\nNew York        12.5     3\nRome                     7\n"
            "San Juan         8.5\n",
            {"city": ["New York", "Rome", "San Juan"], "rain days": [12.5, None, 8.5]}
            | {"sun": [3, 7, None]},
        ),
    ],
)
def test_small_tables_read_as_meant(text, expected):
    assert cells(text) == expected


def test_quoted_prose_that_starts_on_a_new_line_is_no_stray_quote():
    text = 'n,x,note\na,1,"\nFirst, this, that, more.\nThen less.\nThe end."\nb,2,none\n'
    assert read_table(text.encode()).frame["x"].tolist() == [1, 2]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "empty"),
        (" \n,,\n", "empty"),
        ("a,b\n", "no rows"),
        ("a,b\n1,2\n3,4,5\n6,7\n", "Row 3"),
        ("a,b\n1,5,2,5\n3,5,4,5\n", "Row 2"),
        ("n,x\na,1,5\nb,2,5\n", "Row 2"),
        ('n,x\na,1\n"b,2\nc,3\nd,4\n', "Row 3 has a quotation mark"),
        ('n,x\na,1\n",2\n",3\nd,4\n', "Row 3 has a quotation mark"),
        ("a b c\n1 2 3\n40 50\n600 7 8\n", "Row 3"),
        ('{"a": [1, 2}', "JSON"),
        ("<html><table><tr><td>1</td></tr></table>", "web page"),
    ],
)
def test_a_broken_file_is_refused_with_its_cause(text, cause):
    with pytest.raises(DataError, match=cause):
        read(text)


def test_a_row_that_could_be_one_number_or_two_says_so_and_can_be_settled():
    text = "1,5\n2,25\n"
    assert "one number or several" in read(text).notes[0]
    assert cells(text, separator="") == cells(text, decimal=",") == {"column 1": [1.5, 2.25]}


@pytest.mark.parametrize("form", ["numbered", "no index", "named index"])
def test_a_frame_as_pandas_prints_it_reads_back(form):
    frame = pd.DataFrame(
        {"kind": ["red fox", "owl", "elk"], "body mass": [1.5, np.nan, 30.25], "n": [1, 20, 3]}
    )
    printed = frame.set_index("kind") if form == "named index" else frame
    table = read(printed.to_string(index=form != "no index"))
    pd.testing.assert_frame_equal(table.frame.drop(columns="index", errors="ignore"), frame)


def test_the_user_can_choose_the_header_row():
    assert cells("7,8\n1,2\n3,5\n", header_row=1) == {"7": [1, 3], "8": [2, 5]}
    assert len(read("a,b\n1,2\n3,5\n", header_row=0).frame) == 3
    assert list(cells(SAME_TABLE["second table"], header_row=8)) == ["site", "rain", "sun"]
    with pytest.raises(DataError, match="Row 9"):
        read(CLEAN, header_row=9)


def test_rows_are_named_as_an_editor_shows_them():
    table = read('Title\n\nn,x\n"two\nlines",1\nb,2\nc,oops\nd,3\n')
    assert table.layout.header_row == 3
    assert table.unreadable == {"x": {2: "oops"}}
    assert any("“oops” in row 7" in note for note in table.notes)


def test_oddities_far_beyond_the_sample_are_handled():
    rows = "".join(f"{n}.5,{n % 97}\n" for n in range(30_000))
    table = read(f'x,y\n{rows}# pause\noops,"1,200"\n\nx,y\n2.5\n{rows}Total,7\n')
    assert len(table.frame) == 60_002
    assert table.frame["y"][30_000] == 1200
    assert table.unreadable == {"x": {30_000: "oops"}}


def test_a_gap_in_the_first_row_of_two_whole_columns_makes_no_decimal_commas():
    table = read_table(b"a,b\n5,\n1,3\n5,1\n5,3\n4,5\n2,1\n,4\n3,4\n")
    assert table.frame.shape == (8, 2)
