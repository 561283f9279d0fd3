"""A short Python script that reproduces a fit. The user's text enters it only as literals."""

import hashlib
from collections.abc import Sequence

from gmm_core.project.dataset import Dataset
from gmm_core.project.result import FitResult
from gmm_core.selection.candidates import scanning_criterion
from gmm_ui.export.prose import is_leader, product
from gmm_ui.export.spreadsheet import with_plain_types

_LINE = 88

_SCRIPT = '''\
"""Reproduces a fit made in {product}."""

{imports}

{reading}
{features}
rows = features.apply(frame)

{selection}
model = {model}  # a scikit-learn estimator; model.predict(rows) counts from 0

print("columns:", features.names)
print("weights:", model.mixture_.weights)
print("means:", model.mixture_.means, sep="\\n")
print("standard deviations:", model.mixture_.deviations, sep="\\n")
'''


def python_script(result: FitResult) -> str:
    dataset, fit = result.dataset, result.fit
    imports, reading = _reading(dataset)
    leading = scanning_criterion(result.criterion)
    arguments = ["rows", f"criterion={leading!r}"]
    if dataset.spec.weight is not None:
        arguments.append(f"sample_weight=frame[{dataset.spec.weight!r}]")
    if dataset.spec.keep_outliers:
        arguments.append("set_aside_outliers=False")
    other = f"selection.model({fit.mixture.n_components}, {fit.family.code!r})"
    return _SCRIPT.format(
        product=product(),
        imports="\n".join([*imports, "from gmm_core.tables.features import choose_features"]),
        reading=reading,
        features=_features(dataset),
        selection=_call("selection = select_model", arguments),
        model="selection.best" if is_leader(result, leading) else other,
    )


def companion_name(dataset: Dataset) -> str | None:
    """The name of the file that must go with the script, if the user has no file of this data.

    It holds a digest, so that a script never reads the download of an earlier drawing.
    """
    if dataset.source.example or dataset.source.file:
        return None
    return f"data-{hashlib.sha256(dataset.digest.encode()).hexdigest()[:6]}.parquet"


def companion_file(dataset: Dataset) -> bytes:
    """Parquet gives every name and number back exactly."""
    return with_plain_types(dataset.frame).to_parquet(index=False)


def _reading(dataset: Dataset) -> tuple[list[str], str]:
    """The imports, and the lines that make `frame`."""
    if key := dataset.source.example:
        imports = [
            "from gmm_core import select_model",
            "from gmm_core.tables.examples import load_example",
        ]
        return imports, f"frame = load_example({key!r}).table.frame"
    if name := companion_name(dataset):
        reading = f"frame = pd.read_parquet({name!r})"
        return (
            ["import pandas as pd", "", "from gmm_core import select_model"],
            f"# Download this file too, and run this in the folder that holds it.\n{reading}",
        )
    options = [f"{option}={value!r}" for option, value in sorted(dataset.source.options.items())]
    reading = _call("frame = read_table", [repr(dataset.source.file), *options])
    return (
        ["from gmm_core import read_table, select_model"],
        f"# Run this in the folder that holds the file.\n{reading}.frame",
    )


def _features(dataset: Dataset) -> str:
    columns, spec = dataset.features.columns, dataset.spec
    arguments = ["frame", _names("columns", columns)]
    if logs := [name for name in columns if name in spec.logs]:
        arguments.append(_names("logs", logs))
    if spec.principal:
        arguments.append(f"principal={spec.principal}")
    return _call("features = choose_features", arguments)


def _names(keyword: str, names: Sequence[str]) -> str:
    if len(short := f"{keyword}={list(names)!r}") <= _LINE - 5:
        return short
    lines = [""]
    for literal in map(repr, names):
        if lines[-1] and len(lines[-1]) + len(literal) > _LINE - 10:
            lines.append("")
        lines[-1] += f" {literal},"
    return f"{keyword}=[\n" + "".join(f"       {line}\n" for line in lines) + "    ]"


def _call(start: str, arguments: Sequence[str]) -> str:
    if len(short := f"{start}({', '.join(arguments)})") <= _LINE:
        return short
    return f"{start}(\n" + "".join(f"    {argument},\n" for argument in arguments) + ")"
