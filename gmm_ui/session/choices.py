"""Choices that outlast a table: for a corrected file, and for the same file after a restart."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

from gmm_core import DataError
from gmm_core.project.project_file import checked_reading, checked_settings
from gmm_core.project.specs import DataSpec
from gmm_ui.session import settings, state
from gmm_ui.session.opening import File
from gmm_ui.session.workspace import workspace

_MOST_FILES = 8  # whose choices are remembered; they travel to the browser with every run


def adopt_with(key: str, file: File, values: Mapping[str, str], columns: Sequence[str]) -> None:
    """Adopt `file` with the settings of a table that had these columns, or raise `DataError`."""
    names = list(file.source.table.frame)
    state.adopt(key, file, spec=_by_name(values, columns, names))
    # Other settings count columns by position, so they hold only while none has moved.
    if all(old == new for old, new in zip(columns, names, strict=False)):
        settings.update({k: text for k, text in values.items() if k not in state.SPEC_KEYS})


def remember() -> None:
    if file := state.current_file():
        entry = {"reading": dict(file.options), "settings": state.settings_of(state.source_key())}
        others = {k: v for k, v in workspace().choices.items() if k != file.digest}
        workspace().choices = dict([*others.items(), (file.digest, entry)][-_MOST_FILES:])


def remembered(file: File) -> tuple[dict[str, Any], dict[str, str]] | None:
    """How this content was last read, and its settings."""
    entry = workspace().choices.get(file.digest)
    return entry and (entry["reading"], entry["settings"])


def receive(stored: Any) -> None:
    """Take over the browser's copy, which may be damaged."""
    workspace().has_browsers_choices, found = True, {}
    for digest, entry in list(dict(stored).items())[-_MOST_FILES:]:
        with suppress(DataError, KeyError, TypeError):
            reading, values = checked_reading(entry["reading"]), checked_settings(entry["settings"])
            found[digest] = {"reading": reading, "settings": values}
    workspace().choices |= found


def _by_name(values: Mapping[str, str], columns: Sequence[str], present: Sequence[str]) -> DataSpec:
    fields: dict[str, Any] = {}
    for name, option in DataSpec.options():
        with suppress(KeyError, ValueError):
            value = option.from_link(values[option.link], columns)
            if option.kind == "columns":
                kept = tuple(column for column in value if column in present)
                fields[name] = kept if kept or not value else getattr(DataSpec(), name)
            elif option.kind != "column" or value in ("", *present):
                fields[name] = value
    return DataSpec(**fields)
