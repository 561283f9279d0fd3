"""`gmm-explorer fit` and `gmm-explorer score`."""

import sys
import unicodedata
from argparse import Namespace
from collections.abc import Mapping, Sequence
from difflib import get_close_matches
from pathlib import Path
from typing import Any

import pandas as pd

from gmm_core import (
    DataError,
    DataSpec,
    ModelSpec,
    fit_table,
    read_table,
    results_table,
)
from gmm_core.analysis.projection import usual_view
from gmm_core.project.dataset import resolved
from gmm_core.project.project_file import is_project, model_in
from gmm_core.project.results_table import check_imputable, unusable_cells
from gmm_core.project.saving import model_json, model_of
from gmm_core.project.specs import Spec
from gmm_core.tables.source import Source
from gmm_core.tables.table import Table
from gmm_core.wording import listed, quoted
from gmm_ui.cli.arguments import CommandError
from gmm_ui.cli.outputs import check_outputs, write_all
from gmm_ui.cli.reading import reading_options
from gmm_ui.cli.summary import fit_summary
from gmm_ui.cli.terminal import one_line
from gmm_ui.export import workbook
from gmm_ui.export.prose import scoring_notes, scoring_outcome
from gmm_ui.export.report import report_html
from gmm_ui.export.spreadsheet import csv_bytes, dialect_of, with_plain_types
from gmm_ui.formatting import printable

_TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx", ".parquet", "")


def fit(options: Namespace) -> None:
    outputs = {"--out": options.out, "--model": options.model, "--report": options.report}
    check_outputs(outputs, [options.file])
    _check_table_suffix(options.out)
    _check_imputing(options)
    wanted = ModelSpec(**_given(options, ModelSpec))
    table = _read(options)
    source = Source(options.file.name, table, digest=str(options.file), file=options.file.name)
    result = fit_table(source, _data_spec(table, options), wanted)
    dataset, model, contents = result.dataset, model_of(result), {}
    if options.out:
        outliers = dataset.outliers
        results = results_table(table, model, set_aside=outliers, imputed=options.impute)
        contents[options.out] = _table_bytes(results, table, options.out)
    if options.model:
        contents[options.model] = model_json(model)
    if options.report:
        contents[options.report] = report_html(result, usual_view(dataset.names, dataset.training))
    write_all(contents)
    print(fit_summary(result))


def score(options: Namespace) -> None:
    check_outputs({"--out": options.out}, [options.model, options.file])
    _check_table_suffix(options.out)
    model = model_in(options.model)
    table = _read(options, model.reading)
    results = results_table(table, model, imputed=options.impute)
    if options.out:
        write_all({options.out: _table_bytes(results, table, options.out)})
    else:
        text = csv_bytes(results, *dialect_of(table.layout)).decode("utf-8-sig")
        sys.stdout.buffer.write(printable(text).encode())
        sys.stdout.flush()
    for line in (
        *scoring_notes(table),
        *unusable_cells(table, model),
        scoring_outcome(table, model, results),
    ):
        print(one_line(line), file=sys.stdout if options.out else sys.stderr)


def _check_table_suffix(path: Path | None) -> None:
    if path and path.suffix.lower() not in _TABLE_SUFFIXES:
        raise CommandError(f"--out writes .csv, .tsv, .xlsx or .parquet, not {path.suffix}.")


def _read(options: Namespace, like: Mapping[str, Any] | None = None) -> Table:
    if is_project(options.file):
        raise CommandError(
            f"{quoted(options.file.name)} is a project, not a table. Open it with gmm-explorer "
            "FILE, or give it to score as the MODEL."
        )
    table = read_table(options.file, like=like, **reading_options(options))
    as_workbook = options.out and options.out.suffix.lower() == ".xlsx"
    if as_workbook and not workbook.holds(*table.frame.shape):
        raise CommandError(
            f"A workbook takes up to {workbook.MOST_CELLS:,} cells, with the results. Write .csv "
            "or .parquet."
        )
    return table


def _check_imputing(options: Namespace) -> None:
    if options.impute:
        check_imputable(bool(options.principal))
        if options.out is None:
            raise CommandError("--impute adds columns to the results, so it needs --out.")


def _given(options: Namespace, spec: type[Spec]) -> dict[str, Any]:
    values = ((name, getattr(options, name)) for name, _ in spec.options())
    return {name: value for name, value in values if value is not None}


def _data_spec(table: Table, options: Namespace) -> DataSpec:
    given, kinds = _given(options, DataSpec), dict(DataSpec.options())
    for name, value in given.items():
        if kinds[name].kind == "columns":
            given[name] = _columns(table, value)
        elif kinds[name].kind == "column" and value:
            given[name] = _column(table, value)
    spec = resolved(DataSpec(**given), table)
    if not spec.columns:
        advice = (
            "There is no column of measurements to fit. Name the columns with --columns, and "
            "number any worded answers with --levels."
        )
        raise DataError(" ".join([advice, *table.notes[:3]]))
    if spec.weight in spec.columns:
        raise CommandError(f"{quoted(str(spec.weight))} cannot be both fitted and the weight.")
    if both := [quoted(name) for name in spec.outcomes or () if name in spec.columns]:
        raise CommandError(f"{listed(both)} cannot be both fitted and an outcome.")
    if unfitted := [quoted(name) for name in spec.scales if name not in spec.columns]:
        raise CommandError(f"{listed(unfitted)} has a scale, but is not fitted. Use --columns.")
    return spec


def _columns(table: Table, typed: Sequence[str]) -> tuple[str, ...]:
    """Commas part names too, except in a name that has one."""
    parts = [
        part for text in typed for part in ([text] if text in table.frame else text.split(","))
    ]
    return tuple(dict.fromkeys(_column(table, part) for part in parts if part or "" in typed))


def _column(table: Table, typed: str) -> str:
    name, names = " ".join(unicodedata.normalize("NFC", typed).split()), list(table.frame)
    if name in names:
        return name
    close = get_close_matches(name, names, n=1)
    hint = (
        f"Did you mean {quoted(close[0])}?" if close else f"It has {listed([*map(quoted, names)])}."
    )
    raise DataError(f"The table has no column {quoted(typed)}. {hint}")


def _table_bytes(results: pd.DataFrame, table: Table, path: Path) -> bytes:
    if path.suffix.lower() == ".parquet":
        return with_plain_types(results).to_parquet(index=False)
    if path.suffix.lower() == ".xlsx":
        return workbook.workbook_bytes(results)
    separator, decimal = dialect_of(table.layout)
    return csv_bytes(results, "\t" if path.suffix.lower() == ".tsv" else separator, decimal)
