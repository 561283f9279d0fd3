"""`gmm-explorer fit` and `gmm-explorer score`."""

import sys
import unicodedata
from argparse import Namespace
from collections.abc import Sequence
from difflib import get_close_matches
from pathlib import Path

import pandas as pd

from gmm_core import DataError, load_model, read_table, results_table
from gmm_core.analysis.projection import usual_view
from gmm_core.families import Family, family_named
from gmm_core.limits import MAX_FITTED_COLUMNS
from gmm_core.preparation.checks import check_count
from gmm_core.project.dataset import Dataset, DataSpec, build_dataset
from gmm_core.project.result import FitResult
from gmm_core.project.results_table import check_imputable
from gmm_core.project.saving import model_json, model_of
from gmm_core.selection.candidates import rank_models, scanning_criterion
from gmm_core.tables.source import Source
from gmm_core.tables.table import Table
from gmm_core.wording import listed, quoted
from gmm_ui.cli.arguments import CommandError
from gmm_ui.cli.outputs import check_outputs, write_all
from gmm_ui.cli.summary import fit_summary
from gmm_ui.cli.terminal import one_line
from gmm_ui.export.prose import printable, scoring_notes, scoring_outcome
from gmm_ui.export.report import report_html
from gmm_ui.export.spreadsheet import csv_bytes, dialect_of, with_plain_types

_TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".parquet", "")


def fit(options: Namespace) -> None:
    outputs = {"--out": options.out, "--model": options.model, "--report": options.report}
    check_outputs(outputs, [options.file])
    _check_table_suffix(options.out)
    _check_fit_options(options)
    family = None if options.family is None else family_named(options.family)
    table = _read(options)
    source = Source(options.file.name, table, digest=str(options.file), file=options.file.name)
    dataset = build_dataset(source, _data_spec(table, options))
    result = _result(dataset, options.k, family, options.criterion)
    model, contents = model_of(result), {}
    if options.out:
        outliers = dataset.training.outliers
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
    model, table = load_model(options.model), _read(options)
    results = results_table(table, model, imputed=options.impute)
    if options.out:
        write_all({options.out: _table_bytes(results, table, options.out)})
    else:
        text = csv_bytes(results, *dialect_of(table.layout)).decode("utf-8-sig")
        sys.stdout.buffer.write(printable(text).encode())
        sys.stdout.flush()
    for line in (*scoring_notes(table), scoring_outcome(table, results)):
        print(one_line(line), file=sys.stdout if options.out else sys.stderr)


def _check_table_suffix(path: Path | None) -> None:
    if path and path.suffix.lower() not in _TABLE_SUFFIXES:
        raise CommandError(f"--out writes .csv, .tsv or .parquet, not {path.suffix}.")


def _check_fit_options(options: Namespace) -> None:
    if options.k is not None:
        check_count(options.k)
    if options.principal is not None and not 1 <= options.principal <= MAX_FITTED_COLUMNS:
        raise CommandError(f"--principal must be from 1 to {MAX_FITTED_COLUMNS}.")
    if options.impute:
        check_imputable(options.principal is not None)
        if options.out is None:
            raise CommandError("--impute adds columns to the results, so it needs --out.")


def _read(options: Namespace) -> Table:
    names = ("separator", "decimal", "header_row", "sheet")
    return read_table(options.file, **{name: getattr(options, name) for name in names})


def _data_spec(table: Table, options: Namespace) -> DataSpec:
    weight = None if options.weight is None else _column(table, options.weight)
    columns = _columns(table, options.columns)
    if weight in columns:
        raise CommandError(f"{quoted(str(weight))} cannot be both fitted and the weight.")
    columns = columns or tuple(name for name in table.measurements if name != weight)
    if not columns:
        advice = "There is no column of measurements to fit. Name the columns with --columns."
        raise DataError(" ".join([advice, *table.notes[:3]]))
    logs = _columns(table, options.log)
    if unfitted := [quoted(name) for name in logs if name not in columns]:
        raise CommandError(f"--log names {listed(unfitted)}, which is not fitted. Use --columns.")
    labels = tuple(name for name in table.labels if name not in (*columns, weight))
    return DataSpec(columns, labels, logs, weight, options.principal or 0, options.keep_outliers)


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


def _result(
    dataset: Dataset, count: int | None, family: Family | None, criterion: str
) -> FitResult:
    training = dataset.training
    if count is not None:
        training.check_supports(count, family or family_named("diag"))
    ranking = rank_models(
        training,
        scanning_criterion(criterion),
        counts=None if count is None else [count],
        families=None if family is None else [family],
    )
    leader = ranking.best(criterion)
    best = ranking.fit(training, leader.n_components, leader.family)
    return FitResult(dataset, ranking, best, criterion)


def _table_bytes(results: pd.DataFrame, table: Table, path: Path) -> bytes:
    if path.suffix.lower() == ".parquet":
        return with_plain_types(results).to_parquet(index=False)
    separator, decimal = dialect_of(table.layout)
    return csv_bytes(results, "\t" if path.suffix.lower() == ".tsv" else separator, decimal)
