"""A fitted model with all that is needed to score new rows, and its form as versioned JSON."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from gmm_core.errors import DataError
from gmm_core.families import FAMILIES, FULL, Family
from gmm_core.groups.model import GroupModel
from gmm_core.mixture import Mixture
from gmm_core.project import fields as read
from gmm_core.project import saved_parts as parts
from gmm_core.project.result import FitResult
from gmm_core.tables.features import Features
from gmm_core.wording import quoted

FORMAT = "gmm-explorer-model"
VERSION = 2
MAX_MODEL_BYTES = 80 * 1024**2  # about twice the largest model within the limits
USUAL_RATE = 0.01

_VERSION_1 = "format version columns projection family weights means covariances"
_FIELDS = {1: _VERSION_1, 2: f"{_VERSION_1} groups unusual reading"}
_NOT_A_MODEL = "This is not a model saved by GMM Explorer"


class Unusual(NamedTuple):
    rate: float  # the share of ordinary rows that are flagged
    surprise: float  # from which a row is


@dataclass(frozen=True, eq=False)
class Model:
    features: Features
    mixture: Mixture  # over `features.names`
    family: Family | None = None  # by default, the one that the mixture was fitted in
    units: Mapping[str, str] = field(default_factory=dict)  # where the table gave them
    groups: GroupModel | None = None
    unusual: Unusual | None = None
    reading: Mapping[str, Any] | None = None  # for `read_table(like=...)`

    def __post_init__(self) -> None:
        object.__setattr__(self, "family", self.family or self.mixture.family or FULL)


def model_of(result: FitResult, rate: float = USUAL_RATE) -> Model:
    """Scoring with it flags this share of ordinary rows as unusual."""
    features, table, groups = result.dataset.features, result.dataset.source.table, result.groups
    units = {name: table.units[name] for name in features.columns if name in table.units}
    reading = table.conventions
    reading["columns"] = {k: v for k, v in reading["columns"].items() if k in features.columns}
    unusual = Unusual(rate, groups.unusual_from(rate))
    return Model(
        features, result.fit.mixture, result.fit.family, units, groups.model, unusual, reading
    )


def model_json(model: Model) -> bytes:
    """One field to a line. Every parameter is written so that it reads back exactly."""
    fields = {
        "format": FORMAT,
        "version": VERSION,
        **parts.features_fields(model.features, dict(model.units)),
        "family": (model.family or FULL).code,
        **parts.mixture_fields(model.mixture),
        "groups": model.groups and parts.groups_fields(model.groups),
        "unusual": model.unusual and model.unusual._asdict(),
        "reading": model.reading,
    }
    lines = (f'  "{key}": {json.dumps(value, ensure_ascii=False)}' for key, value in fields.items())
    return ("{\n" + ",\n".join(lines) + "\n}\n").encode()


def save_model(model: Model | FitResult, path: str | Path) -> None:
    Path(path).write_bytes(model_json(model if isinstance(model, Model) else model_of(model)))


def load_model(source: str | Path | bytes) -> Model:
    """The model in a file, given as its path or its content. Any fault raises `DataError`."""
    content = content_of(source, MAX_MODEL_BYTES)
    if len(content) > MAX_MODEL_BYTES:
        raise DataError(f"{_NOT_A_MODEL}: it is over {MAX_MODEL_BYTES >> 20} MB.")
    fields = read.parse(content, _NOT_A_MODEL)
    if not isinstance(fields, dict) or fields.get("format") != FORMAT:
        raise DataError(f"{_NOT_A_MODEL}.")
    version = fields.get("version")
    if type(version) is int and version > VERSION:
        raise DataError(
            f"The model is in format version {version}, and this GMM Explorer reads up to version "
            f"{VERSION}. Update it to load the model."
        )
    try:
        read.require(type(version) is int and version in _FIELDS, "Its version must be 1 or 2.")
        return _model(read.record(fields, _FIELDS[fields["version"]], "It"))
    except DataError as error:
        raise DataError(f"The model file is damaged. {error}") from error


def content_of(source: str | Path | bytes, most: int) -> bytes:
    """Of a path, one byte more than `most` is read, which shows that it is too long."""
    if isinstance(source, bytes):
        return source
    path = Path(source)
    try:
        with path.open("rb") as file:
            return file.read(most + 1)
    except OSError as error:
        raise DataError(f"Cannot open {quoted(path.name)}: {error.strerror}.") from error


def _model(fields: dict[str, Any]) -> Model:
    features, units = parts.read_features(fields, fields["version"])
    family = next((family for family in FAMILIES if family.code == fields["family"]), None)
    read.require(family, "Its family must be an mclust code, such as VVV.")
    groups = unusual = None
    if fields.get("groups") is not None:
        groups = parts.read_groups(fields["groups"], features)
    if fields.get("unusual") is not None:
        given = read.record(fields["unusual"], "rate surprise", "What is unusual")
        unusual = Unusual(read.number(given, "rate", 0, 1), read.number(given, "surprise", 0))
    reading = fields.get("reading")
    read.require(reading is None or isinstance(reading, dict), "The reading must be an object.")
    mixture = parts.read_mixture(fields, len(features.names))
    return Model(features, mixture, family, units, groups, unusual, reading)
