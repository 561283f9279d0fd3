"""A project: a table as it was given, every choice made about it, and the model, in one file.

The file is a zip of JSON and the table's own bytes, so opening it runs no code.
"""

import io
import json
import zipfile
import zlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

from gmm_core.errors import DataError
from gmm_core.limits import MAX_FILE_BYTES, MAX_ROWS
from gmm_core.project import fields as read
from gmm_core.project.saving import MAX_MODEL_BYTES, Model, content_of, load_model, model_json
from gmm_core.project.specs import DataSpec, ModelSpec, Spec
from gmm_core.tables.reading import attach_labels, read_table
from gmm_core.tables.reading.choices import checked_choices
from gmm_core.tables.sizes import check_file_size
from gmm_core.tables.table import Table
from gmm_core.wording import quoted

FORMAT = "gmm-explorer-project"
VERSION = 1
SUFFIX = ".gmmproj"

AnySpec = TypeVar("AnySpec", bound=Spec)

_INDEX = "gmm-project.json"
_MOST_BYTES = {
    _INDEX: 10 * 1024**2,  # several times the names and settings of the widest table
    "table": MAX_FILE_BYTES,
    "labels": MAX_FILE_BYTES,
    "model.json": MAX_MODEL_BYTES,
}
_FIRST_NAME_AT = 30  # in a zip
_FIELDS = "format version name reading data model page settings parts"
_READING = {
    **dict.fromkeys(("separator", "decimal", "sheet", "encoding"), str),
    **dict.fromkeys(("missing", "levels"), dict),
    **dict.fromkeys(("leave_out", "put_back"), list),
    "header_row": int,
    "transpose": bool,
}
_KINDS = {"columns": list, "column": str, "choice": str, "integer": int, "switch": bool}


@dataclass(frozen=True, eq=False)
class Project:
    name: str  # of the table's file
    content: bytes  # of that file
    reading: Mapping[str, Any] = field(default_factory=dict)  # options of `read_table`
    labels: bytes | None = None  # a second file
    data: DataSpec = field(default_factory=DataSpec)
    spec: ModelSpec = field(default_factory=ModelSpec)
    model: Model | None = None
    page: str = ""  # of the app
    settings: Mapping[str, str] = field(default_factory=dict)  # the app's, such as groups' names

    def table(self) -> Table:
        table = read_table(self.content, **self.reading)
        return table if self.labels is None else attach_labels(table, read_table(self.labels))


def project_bytes(project: Project) -> bytes:
    model = model_json(project.model) if project.model else None
    given = {"table": project.content, "labels": project.labels, "model.json": model}
    parts = {name: content for name, content in given.items() if content is not None}
    index = {
        "format": FORMAT,
        "version": VERSION,
        "name": project.name,
        "reading": dict(project.reading),
        "data": project.data.changes(),
        "model": project.spec.changes(),
        "page": project.page,
        "settings": dict(project.settings),
        "parts": sorted(parts),  # a zip's own list has no checksum
    }
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr(_INDEX, json.dumps(index, indent=2, ensure_ascii=False))
        for name, content in parts.items():
            archive.writestr(name, content)
    read.require(
        buffer.tell() <= MAX_FILE_BYTES,
        f"The project would be over {MAX_FILE_BYTES >> 20} MB, and could not be opened again.",
    )
    return buffer.getvalue()


def is_project(source: str | Path | bytes) -> bool:
    """Told from the start of the file, so that one cut short is still known for what it was."""
    if not isinstance(source, bytes) and not Path(source).is_file():
        return False  # a pipe can be read only once
    start = content_of(source, _FIRST_NAME_AT + len(_INDEX))
    return start.startswith(b"PK\x03\x04") and start.startswith(_INDEX.encode(), _FIRST_NAME_AT)


def load_project(source: str | Path | bytes) -> Project:
    """The project in a file, given as its path or its content. Any fault raises `DataError`."""
    content = content_of(source, MAX_FILE_BYTES)
    check_file_size(len(content))
    read.require(is_project(content), "This is not a project saved by GMM Explorer.")
    members = _members(content)
    index = read.parse(members.get(_INDEX, b""), "The project file is damaged")
    version = index.get("version") if isinstance(index, dict) else None
    if type(version) is int and version > VERSION:
        raise DataError(
            f"The project is in format version {version}, and this GMM Explorer reads up to "
            f"version {VERSION}. Update it to open the project."
        )
    try:
        return _project(read.record(index, _FIELDS, "It"), members)
    except DataError as error:
        raise DataError(f"The project file is damaged. {error}") from error


def model_in(source: str | Path | bytes) -> Model:
    """Of a saved model or a project."""
    if not is_project(source):
        return load_model(source)
    if (model := load_project(source).model) is None:
        raise DataError("The project was saved without a model.")
    return model


def checked_reading(given: Any) -> dict[str, Any]:
    """Options of `read_table` that came as JSON."""
    read.require(
        isinstance(given, dict)
        and all(type(value) is _READING.get(name) for name, value in given.items())
        and given.get("header_row", 0) <= MAX_ROWS
        and read.is_text(json.dumps(given, ensure_ascii=False)),
        "The reading must hold options of read_table.",
    )
    checked_choices(*map(given.get, ("missing", "levels", "leave_out", "put_back", "like")))
    return given


def checked_settings(given: Any) -> dict[str, str]:
    read.require(
        isinstance(given, dict) and all(map(read.is_text, (*given, *given.values()))),
        "The settings must be texts, by name.",
    )
    return given


def _members(content: bytes) -> dict[str, bytes]:
    members = {}
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            for name in _MOST_BYTES.keys() & archive.namelist():
                member, most = archive.getinfo(name), _MOST_BYTES[name]
                # The other methods unpack a whole block at once, however large it turns out.
                if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                    raise zipfile.BadZipFile(name)
                read.require(
                    member.file_size <= most,
                    f"The project is too large: its {quoted(name)} is over {most >> 20} MB.",
                )
                with archive.open(member) as file:
                    members[name] = file.read(most + 1)
    except DataError:
        raise
    except (zipfile.BadZipFile, zlib.error, ValueError, RuntimeError, EOFError, OSError) as error:
        raise DataError("The project file is damaged, or was cut short.") from error
    return members


def _project(index: dict[str, Any], members: dict[str, bytes]) -> Project:
    read.require(index["format"] == FORMAT, f"Its format must be {FORMAT}.")
    read.whole(index, "version", 1, VERSION)
    parts = sorted(members.keys() - {_INDEX})
    read.require("table" in parts and index["parts"] == parts, "A part of it is missing.")
    for key in ("name", "page"):
        read.require(read.is_text(index[key]), f"The {key} must be text.")
    return Project(
        index["name"],
        members["table"],
        checked_reading(index["reading"]),
        members.get("labels"),
        _spec(DataSpec, index["data"]),
        _spec(ModelSpec, index["model"]),
        load_model(members["model.json"]) if "model.json" in members else None,
        index["page"],
        checked_settings(index["settings"]),
    )


def _spec(kind: type[AnySpec], given: Any) -> AnySpec:
    read.require(isinstance(given, dict), f"The {kind.__name__} must be an object.")
    types = {name: _KINDS[option.kind] for name, option in kind.options()}
    for name, value in given.items():
        texts = value if isinstance(value, list) else [value] * isinstance(value, str)
        read.require(
            type(value) is types.get(name) and all(map(read.is_text, texts)),
            f"The {kind.__name__} cannot have that {name!r}.",
        )
    return kind(**given)
