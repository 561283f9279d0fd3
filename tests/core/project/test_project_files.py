"""A project reads back as it was saved, and a damaged one is refused in words."""

import io
import json
import zipfile

import pytest

from gmm_core import DataError, DataSpec, ModelSpec
from gmm_core.project import project_file
from gmm_core.project.project_file import Project, load_project, model_in, project_bytes

PROJECT = Project(
    "größe.csv",
    b"size;age\n1,5;3\n2,5;4\n",
    {"decimal": ",", "missing": {"age": [-9.0]}},
    b"kind\na\nb\n",
    DataSpec(("size",), logs=("size",)),
    ModelSpec(2, "VVV", seed=4),
    page="fit",
    settings={"fit.tab": "pairs"},
)
SAVED = project_bytes(PROJECT)


def edited(**fields):
    buffer = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(SAVED)) as old, zipfile.ZipFile(buffer, "w") as new:
        index, *others = old.namelist()
        new.writestr(index, json.dumps(json.loads(old.read(index)) | fields))
        for name in others:
            new.writestr(name, old.read(name))
    return buffer.getvalue()


def test_a_project_reads_back_whole(tmp_path):
    (tmp_path / "saved.gmmproj").write_bytes(SAVED)
    project = load_project(tmp_path / "saved.gmmproj")
    assert vars(project) == vars(PROJECT)
    assert project.table().frame.to_dict("list")["kind"] == ["a", "b"]
    with pytest.raises(DataError, match="without a model"):
        model_in(SAVED)


@pytest.mark.parametrize(
    "fields",
    [
        {"version": "1"},
        {"name": "\ud800"},
        {"reading": {"source": "other.csv"}},
        {"reading": {"separator": 5}},
        {"reading": {"missing": {"age": ["x"]}}},
        {"data": {"columns": [1]}},
        {"data": []},
        {"model": {"components": 10**6}},
        {"model": {"family": "none"}},
        {"settings": {"k": 2}},
        {"script": "print()"},
    ],
)
def test_a_wrong_field_is_refused(fields):
    with pytest.raises(DataError, match="project file is damaged"):
        load_project(edited(**fields))


def test_a_file_cut_short_or_altered_is_refused_or_unharmed():
    for at in range(50, len(SAVED)):
        with pytest.raises(DataError, match="damaged"):
            load_project(SAVED[:at])
        try:
            project = load_project(SAVED[:at] + bytes([SAVED[at] ^ 0xFF]) + SAVED[at + 1 :])
        except DataError:
            continue
        assert vars(project) == vars(PROJECT)


def test_a_later_version_and_a_table_too_large_are_named(monkeypatch):
    with pytest.raises(DataError, match="version 2"):
        load_project(edited(version=2))
    monkeypatch.setitem(project_file._MOST_BYTES, "table", 10)
    with pytest.raises(DataError, match="too large"):
        load_project(SAVED)
