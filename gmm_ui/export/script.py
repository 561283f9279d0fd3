"""A short Python script that reproduces a fit. The user's text enters it only as literals."""

import hashlib
from collections.abc import Sequence

from gmm_core.project.dataset import Dataset
from gmm_core.project.result import FitResult
from gmm_core.project.specs import Spec
from gmm_ui.export.version import product

_LINE = 88

_SCRIPT = '''\
"""Reproduces a fit made in {product}.

With CLONE the folder of GMM Explorer, and SCRIPT this file, run:
    python -m pip install CLONE
    python SCRIPT
Or, after `make run`, with nothing more to install:
    PYTHONPATH=CLONE CLONE/.venv/bin/python SCRIPT
"""

{imports}

{reading}
{data}
{model}
result = fit_table(table, data, model)
groups, mixture = result.groups, result.fit.mixture

print(groups.sentence)
print("shares:", groups.shares)
print("each row's group, from 1, or 0 for none:", groups.labels + 1)

print(result.answer)
print("columns:", result.dataset.features.names)
print("weights:", mixture.weights)
print("means:", mixture.means, sep="\\n")
print("standard deviations:", mixture.deviations, sep="\\n")
'''


def python_script(result: FitResult) -> str:
    imports, reading = _reading(result.dataset)
    return _SCRIPT.format(
        product=product(),
        imports=imports,
        reading=reading,
        data=_spec("data", result.dataset.spec),
        model=_spec("model", result.spec),
    )


def companion_name(dataset: Dataset) -> str | None:
    """The name of the file that must go with the script, if the user has no file of this data.

    It holds a digest, so that a script never reads the download of an earlier drawing.
    """
    if dataset.source.example or dataset.source.file:
        return None
    return f"data-{hashlib.sha256(dataset.source.digest.encode()).hexdigest()[:6]}.parquet"


def _reading(dataset: Dataset) -> tuple[str, str]:
    """The imports, and the lines that make `table`."""
    source, imports = dataset.source, "from gmm_core import DataSpec, ModelSpec, fit_table"
    if source.example:
        imports += "\nfrom gmm_core.tables.examples import load_example"
        return imports, f"table = load_example({source.example!r}).table"
    advice = "# Run this in the folder that holds the file."
    arguments = [repr(source.file), *(f"{k}={v!r}" for k, v in sorted(source.options.items()))]
    if name := companion_name(dataset):
        advice = "# Download this file too, and run this in the folder that holds it."
        arguments = [repr(name)]
    return f"{imports}, read_table", f"{advice}\n{_call('table = read_table', arguments)}"


def _spec(name: str, spec: Spec) -> str:
    arguments = [
        _names(field, value) if isinstance(value, tuple) else f"{field}={value!r}"
        for field, value in spec.changes().items()
    ]
    return _call(f"{name} = {type(spec).__name__}", arguments)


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
