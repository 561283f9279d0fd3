"""Labels from a file of their own."""

import pytest

from gmm_core.errors import DataError
from gmm_core.tables.reading import attach_labels, read_table

TABLE = read_table(b"id,x\np,1.5\nq,2.5\nr,3.5\ns,4.5\n")


@pytest.mark.parametrize(
    ("text", "name", "labels"),
    [
        ("0\n1\n1\n2\n", "label", [0, 1, 1, 2]),
        ("1.0e+00\n2.0e+00\n1.0e+00\n1.0e+00\n", "label", [1, 2, 1, 1]),
        ("owl\nowl\nfox\nfox\n", "label", ["owl", "owl", "fox", "fox"]),
        ("elk\nowl\nfox\nfox\n", "label", ["elk", "owl", "fox", "fox"]),
        ("red fox\nred fox\nowl\nowl\n", "label", ["red fox", "red fox", "owl", "owl"]),
        ("kind\nowl\nowl\nfox\nfox\n", "kind", ["owl", "owl", "fox", "fox"]),
        ("x\n1\n1\n2\n2\n", "x (2)", [1, 1, 2, 2]),
        (",kind\n0,7\n1,7\n2,3\n3,3\n", "kind", [7, 7, 3, 3]),
        ("id,kind\ns,fox\np,owl\nr,fox\nq,owl\n", "kind", ["owl", "owl", "fox", "fox"]),
    ],
)
def test_labels_land_on_their_rows(text, name, labels):
    table = attach_labels(TABLE, read_table(text.encode()))
    assert table.labels == (name,)
    assert table.frame[name].tolist() == labels
    assert table.frame[["id", "x"]].equals(TABLE.frame)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("0\n1\n1\n", "3 rows, but the table has 4"),
        ("species\nowl\nfox\nfox\n", "3 rows, but the table has 4"),
        ("0.5\n1.5\n1.25\n2.5\n", "no column of labels"),
        ("id,kind\ns,fox\np,owl\nr,fox\nz,owl\n", "“q”"),
    ],
)
def test_labels_that_do_not_match_are_refused(text, cause):
    with pytest.raises(DataError, match=cause):
        attach_labels(TABLE, read_table(text.encode()))
