"""The flags that say how to read a file."""

import shlex

import pytest

from gmm_core import DataError
from gmm_ui.cli.arguments import parse
from gmm_ui.cli.reading import reading_options


def options_of(flags):
    return reading_options(parse(["fit", "t.csv", *shlex.split(flags)])[1])


def test_flags_become_plain_options():
    flags = """--missing=-1,99 --missing age= --levels 'q=no,"so, so",yes' --leave-out 3,7-8"""
    assert options_of(f"{flags} --transpose --encoding gbk --header-row 0") == {
        "missing": {"*": [-1, 99], "age": []},
        "levels": {"q": ["no", "so, so", "yes"]},
        "leave_out": [3, 7, 8],
        "transpose": True,
        "encoding": "gbk",
        "header_row": 0,
    }


@pytest.mark.parametrize(
    "flags", ["--missing x", "--levels q", "--put-back 9-3", "--leave-out 1-999999999"]
)
def test_a_mistyped_list_is_refused(flags):
    with pytest.raises(DataError):
        options_of(flags)
