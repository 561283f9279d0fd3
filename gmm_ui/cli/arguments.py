"""What the command accepts."""

import re
from argparse import ArgumentParser, Namespace, RawDescriptionHelpFormatter
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NoReturn

from gmm_core.project.specs import DataSpec, ModelSpec, Spec
from gmm_ui.export.version import product

_STREAMLIT_FLAG = re.compile(r"--(\w+(?:\.\w+)+)(?:=(.*))?", re.DOTALL)
_SEPARATORS = {"comma": ",", "semicolon": ";", "tab": "\t", "\\t": "\t", "spaces": " ", "none": ""}
_DECIMALS = {"point": ".", "comma": ","}
_OTHER_USES = """\
Streamlit's own flags, such as --server.port=8600, are passed on.

with no browser:
  gmm-explorer fit FILE          fit a mixture and print a summary
  gmm-explorer score MODEL FILE  score new rows with a saved model
"""


class CommandError(Exception):
    """A command that cannot be carried out as it was typed."""


class _Parser(ArgumentParser):
    def __init__(self, prog: str, description: str, epilog: str | None = None) -> None:
        formatter = RawDescriptionHelpFormatter
        super().__init__(
            prog, None, description, epilog, formatter_class=formatter, allow_abbrev=False
        )

    def error(self, message: str) -> NoReturn:
        raise CommandError(f"{message}. See {self.prog} --help.")


def parse(arguments: Sequence[str]) -> tuple[str, Namespace]:
    """The name of the command, and its options."""
    match list(arguments):
        case ["fit", *rest]:
            return "fit", _fit_parser().parse_args(rest)
        case ["score", *rest]:
            return "score", _score_parser().parse_args(rest)
    own, flags = _split_off_streamlit_flags(arguments)
    return "app", _app_parser().parse_args(own, Namespace(streamlit=flags))


def _split_off_streamlit_flags(arguments: Sequence[str]) -> tuple[list[str], list[tuple[str, str]]]:
    """Each of Streamlit's flags has a dot in its name, and takes one value."""
    own, flags, remaining = [], [], iter(arguments)
    for argument in remaining:
        if not (flag := _STREAMLIT_FLAG.fullmatch(argument)):
            own.append(argument)
            continue
        value = next(remaining, "--") if flag[2] is None else flag[2]
        if flag[2] is None and value.startswith("--"):
            raise CommandError(f"{argument} needs a value.")
        flags.append((flag[1], value))
    return own, flags


def _app_parser() -> ArgumentParser:
    parser = _Parser("gmm-explorer", "Start the app, for this machine alone.", _OTHER_USES)
    add = parser.add_argument
    add("file", metavar="FILE", type=Path, nargs="?", help="a table or a project to open")
    add("--classroom", action="store_true", help="serve the local network, and print the address")
    add("--share-file", action="store_true", help="let every visitor see and download FILE")
    add("--version", action="version", version=product())
    return parser


def _fit_parser() -> ArgumentParser:
    parser = _Parser("gmm-explorer fit", "Fit a Gaussian mixture to a table, and print a summary.")
    parser.add_argument("file", metavar="FILE", type=Path, help="the table")
    _add_spec(parser, "the model (by default, the best)", ModelSpec)
    _add_spec(parser, "rows and columns", DataSpec)
    _add_reading(parser)
    add = parser.add_argument_group("files to write").add_argument
    add("--out", type=Path, metavar="PATH", help="rows with results: .csv, .tsv, .xlsx, .parquet")
    add("--impute", action="store_true", help="add imputed cells to --out")
    add("--model", type=Path, metavar="PATH", help="the model, as JSON")
    add("--report", type=Path, metavar="PATH", help="a report, as one HTML file")
    return parser


def _add_spec(parser: ArgumentParser, title: str, spec: type[Spec]) -> None:
    """Each field is a flag. One that is not given stays None, and the field keeps its default."""
    kinds: dict[str, dict[str, Any]] = {
        "columns": {"nargs": "+", "action": "extend", "metavar": "NAME"},
        "column": {"metavar": "NAME"},
        "integer": {"type": int, "metavar": "N"},
        "choice": {"type": str.lower},
        "switch": {"action": "store_true", "default": None},
    }
    group = parser.add_argument_group(title)
    for name, option in spec.options():
        settings: dict[str, Any] = {"dest": name, "help": option.help, **kinds[option.kind]}
        # A family goes by several names, which the specification knows.
        if option.kind == "choice" and name != "family":
            settings["choices"] = option.allowed
        group.add_argument(option.flag, **settings)


def _score_parser() -> ArgumentParser:
    parser = _Parser("gmm-explorer score", "Score a table's rows. Columns are matched by name.")
    add = parser.add_argument
    add("model", metavar="MODEL", type=Path, help="a saved model, or a project")
    add("file", metavar="FILE", type=Path, help="the table")
    add("--out", type=Path, metavar="PATH", help=".csv, .tsv, .xlsx or .parquet (default: print)")
    add("--impute", action="store_true", help="add imputed cells")
    _add_reading(parser)
    return parser


def _add_reading(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("reading FILE (each is worked out by default)").add_argument
    add(
        "--separator",
        type=lambda word: _SEPARATORS.get(word, word),
        help="one character, or comma, semicolon, tab, spaces or none",
    )
    add("--decimal", type=lambda word: _DECIMALS.get(word, word), help="point or comma")
    add("--header-row", type=int, metavar="N", help="counted from 1; 0 for no header")
    add("--sheet", metavar="NAME", help="the sheet of a workbook")
    add("--encoding", metavar="NAME", help="of the text, such as cp1251 or gbk")
    add("--transpose", action="store_true", help="the samples are the file's columns")
    add(
        "--missing",
        action="append",
        metavar="[COLUMN=]CODES",
        help="numbers that mean missing: --missing=-1,99 adds to every column; "
        "age=99 sets one column's, and age= takes them back",
    )
    add(
        "--levels",
        action="append",
        metavar="COLUMN=WORDS",
        help="worded answers, lowest first, as in q1=never,sometimes,often; q1= keeps the words",
    )
    add("--leave-out", metavar="ROWS", help="rows of the file, as in 3,10-12")
    add("--put-back", metavar="ROWS", help="rows that the reader left out")
