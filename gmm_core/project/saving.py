"""A fitted model with all that is needed to score new rows, and its form as versioned JSON."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from gmm_core.arrays import Floats
from gmm_core.errors import DataError
from gmm_core.families import FAMILIES, FULL, Family
from gmm_core.limits import MAX_COMPONENTS, MAX_FILE_COLUMNS, MAX_FITTED_COLUMNS
from gmm_core.mixture import Mixture
from gmm_core.project.result import FitResult
from gmm_core.tables.features import TRANSFORMS, Features
from gmm_core.wording import quoted

FORMAT = "gmm-explorer-model"
VERSION = 1
MAX_MODEL_BYTES = 40 * 1024**2  # about twice the largest model within the limits

_FIELDS = "format version columns projection family weights means covariances"
_LARGEST = 1e150  # its square must fit in a float
_NOT_A_MODEL = "This is not a model saved by GMM Explorer"


@dataclass(frozen=True, eq=False)
class Model:
    features: Features
    mixture: Mixture  # over `features.names`
    family: Family = FULL
    units: Mapping[str, str] = field(default_factory=dict)  # where the table gave them


def model_of(result: FitResult) -> Model:
    features, units = result.dataset.features, result.dataset.source.table.units
    known = {name: units[name] for name in features.columns if name in units}
    return Model(features, result.fit.mixture, result.fit.family, known)


def model_json(model: Model) -> bytes:
    """One field to a line. Every float is written so that it reads back exactly."""
    features, mixture = model.features, model.mixture
    projection = None
    if features.centre is not None and features.loadings is not None:
        projection = {"centre": features.centre.tolist(), "loadings": features.loadings.tolist()}
    fields = {
        "format": FORMAT,
        "version": VERSION,
        "columns": [
            {"name": name, "transform": transform, "unit": model.units.get(name)}
            for name, transform in zip(features.columns, features.transforms, strict=True)
        ],
        "projection": projection,
        "family": model.family.code,
        "weights": mixture.weights.tolist(),
        "means": mixture.means.tolist(),
        "covariances": mixture.covariances.tolist(),
    }
    lines = (f'  "{key}": {json.dumps(value, ensure_ascii=False)}' for key, value in fields.items())
    return ("{\n" + ",\n".join(lines) + "\n}\n").encode()


def save_model(model: Model, path: str | Path) -> None:
    Path(path).write_bytes(model_json(model))


def load_model(source: str | Path | bytes) -> Model:
    """The model in a file, given as its path or its content. Any fault raises `DataError`."""
    fields = _parse(source if isinstance(source, bytes) else _read(Path(source)))
    if not isinstance(fields, dict) or fields.get("format") != FORMAT:
        raise DataError(f"{_NOT_A_MODEL}.")
    version = fields.get("version")
    if type(version) is int and version > VERSION:
        raise DataError(
            f"The model is in format version {version}, and this GMM Explorer reads version "
            f"{VERSION}. Update it to load the model."
        )
    try:
        _require(type(version) is int and version == VERSION, f"Its version must be {VERSION}.")
        return _model(_record(fields, _FIELDS, "It"))
    except DataError as error:
        raise DataError(f"The model file is damaged. {error}") from error


def _read(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(MAX_MODEL_BYTES + 1)
    except OSError as error:
        raise DataError(f"Cannot open {quoted(path.name)}: {error.strerror}.") from error


def _parse(content: bytes) -> object:
    if len(content) > MAX_MODEL_BYTES:
        raise DataError(f"{_NOT_A_MODEL}: it is over {MAX_MODEL_BYTES >> 20} MB.")
    try:
        return json.loads(content, object_pairs_hook=_without_repeats)
    except DataError:
        raise
    except (ValueError, RecursionError) as error:
        raise DataError(f"{_NOT_A_MODEL}: it is not JSON, or it was cut short.") from error


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    _require(len(dict(pairs)) == len(pairs), "The model file is damaged. It repeats a field.")
    return dict(pairs)


def _model(fields: dict[str, Any]) -> Model:
    columns = _columns(fields["columns"])
    centre = loadings = None
    if fields["projection"] is not None:
        projection = _record(fields["projection"], "centre loadings", "The projection")
        centre, loadings = _numbers(projection, "centre", 1), _numbers(projection, "loadings", 2)
        _require(
            len(centre) == loadings.shape[1] == len(columns),
            f"The projection must have one entry for each of the {len(columns)} columns.",
        )
    names, transforms = (tuple(column[key] for column in columns) for key in ("name", "transform"))
    features = Features(names, transforms, centre, loadings)
    family = next((family for family in FAMILIES if family.code == fields["family"]), None)
    if family is None:
        raise DataError("Its family must be an mclust code, such as VVV.")
    units = {column["name"]: column["unit"] for column in columns if column["unit"]}
    return Model(features, _mixture(fields, len(features.names)), family, units)


def _columns(value: Any) -> list[dict[str, Any]]:
    _require(
        isinstance(value, list) and 1 <= len(value) <= MAX_FILE_COLUMNS,
        f"It must list from 1 to {MAX_FILE_COLUMNS:,} columns.",
    )
    columns = [_record(column, "name transform unit", "Each column") for column in value]
    for column in columns:
        name, unit = column["name"], column["unit"]
        _require(_is_text(name), "Each column must have a name.")
        _require(unit is None or _is_text(unit), f"The unit of {quoted(name)} must be text.")
        _require(
            column["transform"] in list(TRANSFORMS),
            f"The transform of {quoted(name)} must be one of {', '.join(TRANSFORMS)}.",
        )
    _require(len({column["name"] for column in columns}) == len(columns), "It repeats a column.")
    return columns


def _mixture(fields: dict[str, Any], size: int) -> Mixture:
    weights, means = _numbers(fields, "weights", 1), _numbers(fields, "means", 2)
    _require(len(weights) <= MAX_COMPONENTS, f"It has more than {MAX_COMPONENTS} components.")
    _require(size <= MAX_FITTED_COLUMNS, f"It has more than {MAX_FITTED_COLUMNS} fitted columns.")
    _require(means.shape[1] == size, f"Each mean must have {size} entries, one for each column.")
    return Mixture(weights, means, _numbers(fields, "covariances", 3, _LARGEST**2))


def _numbers(fields: dict[str, Any], key: str, depth: int, largest: float = _LARGEST) -> Floats:
    """NumPy alone would take `true` and `"1"` for numbers."""
    cells = [fields[key]]
    for _ in range(depth):
        _require(
            all(isinstance(part, list) and 0 < len(part) == len(cells[0]) for part in cells),
            f"The {key} must be lists {depth} deep, of equal lengths.",
        )
        cells = [cell for part in cells for cell in part]
    _require(
        all(type(cell) in (int, float) and abs(cell) <= largest for cell in cells),
        f"The {key} must be finite numbers.",
    )
    return np.array(fields[key], dtype=float)


def _record(value: Any, keys: str, what: str) -> dict[str, Any]:
    _require(
        isinstance(value, dict) and set(value) == set(keys.split()),
        f"{what} must have exactly these fields: {', '.join(keys.split())}.",
    )
    return value


def _is_text(value: object) -> bool:
    """JSON can spell half of a surrogate pair, which cannot be written out again."""
    return (
        isinstance(value, str) and value != "" and value.encode(errors="ignore").decode() == value
    )


def _require(holds: bool, problem: str) -> None:
    if not holds:
        raise DataError(problem)
