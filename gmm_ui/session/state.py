"""The visitor's chosen data set, which every page shares."""

from dataclasses import replace

import streamlit as st

from gmm_core import DataError
from gmm_core.project.dataset import Dataset, build_dataset, resolved
from gmm_core.project.specs import DataSpec
from gmm_core.tables.examples import DEFAULT_EXAMPLE, EXAMPLES, load_example
from gmm_core.tables.source import Source
from gmm_ui.session import settings
from gmm_ui.session.built import parse_sample
from gmm_ui.session.cache import cache_for
from gmm_ui.session.opening import File, opened_file
from gmm_ui.session.workspace import LOST, work

UPLOAD, PASTED, DRAWING, BUILT = "upload", "pasted", "drawing", "built"
OWN = (UPLOAD, PASTED, DRAWING)
SPEC_KEYS = frozenset(option.link for _, option in DataSpec.options())
WITHOUT_DATA = ("build.", "learn.")  # settings that hold nothing of any data set


class DataLostError(Exception):
    """The page was to show the visitor's own data. No other may take its place."""


def own_sources() -> dict[str, Source]:
    """What this visitor brought or drew. No other visitor can reach it."""
    held = work()
    for key in OWN:
        if key in held.files and key not in held.sources:
            held.sources[key] = held.files[key].source
    return held.sources


def source_titles() -> dict[str, str]:
    titles = {key: source.title for key, source in own_sources().items()}
    if work().values.get("data") == LOST:
        titles[LOST] = "Your data (not here)"
    if settings.is_set("built"):
        titles[BUILT] = "Built sample"
    return titles | {key: example.title for key, example in EXAMPLES.items()}


def default_key() -> str:
    return UPLOAD if opened_file() and UPLOAD in work().files else DEFAULT_EXAMPLE


def source_key() -> str:
    return settings.choice("data", source_titles(), default_key())


def current_source() -> Source:
    key = source_key()
    if key == LOST:
        raise DataLostError
    if key == BUILT:
        return settings.parsed("built", parse_sample, load_example(DEFAULT_EXAMPLE))
    return own_sources().get(key) or load_example(key)


def current_file() -> File | None:
    return work().files.get(source_key())


def shareable() -> bool:
    """Settings for a visitor's own data hold its values, so none of them may enter a link."""
    return source_key() not in own_sources()


def switch_to(key: str) -> None:
    """Change the data set. Each keeps its own settings, for when the visitor comes back to it."""
    shelf = work().shelf
    shelf[source_key()] = settings.take(belongs_to_data)
    settings.update(shelf.pop(key, {}) | {"data": key})
    mark_chosen_here()


def mark_chosen_here() -> None:
    st.session_state["data chosen on"] = st.session_state.get("page")


def was_chosen_here() -> bool:
    """Whether this page, or a link to it, named the data set."""
    page = st.session_state.get("page")
    return settings.is_set("data") and st.session_state.get("data chosen on") == page


def start_afresh(key: str) -> None:
    """Change to a data set that is new, or is to be shown with its defaults."""
    switch_to(key)
    settings.take(belongs_to_data)


def settings_of(key: str) -> dict[str, str]:
    """Those of a data set, whether or not it is the current one."""
    values = work().values if key == source_key() else work().shelf.get(key, {})
    return {name: text for name, text in values.items() if belongs_to_data(name)}


def hold(key: str, origin: File | Source) -> None:
    """Make `origin` the data set, with no settings."""
    held, source = work(), origin.source if isinstance(origin, File) else origin
    start_afresh(key)
    held.sources[key] = source
    held.files.pop(key, None)
    if isinstance(origin, File):
        held.files[key] = origin


def adopt(key: str, origin: File | Source, spec: DataSpec | None = None) -> None:
    """Make `origin` the data set, or raise `DataError` and leave everything as it was."""
    source = origin.source if isinstance(origin, File) else origin
    usual = starting_spec(source)
    asked = (spec or DataSpec()).changes()
    dataset = build_dataset(source, replace(usual, **asked))
    hold(key, origin)
    settings.put_spec(dataset.spec, usual, list(source.table.frame))
    st.session_state["dataset"] = dataset


def starting_spec(source: Source) -> DataSpec:
    spec = resolved(DataSpec(), source.table)
    # The visitor can only make a coded column a measurement once the table is in.
    return spec if spec.columns else replace(spec, columns=numeric_columns(source))


def numeric_columns(source: Source) -> tuple[str, ...]:
    return tuple(source.table.frame.select_dtypes(["number", "bool"], exclude="timedelta"))


def current_dataset() -> Dataset:
    source = current_source()
    usual, asked = starting_spec(source), settings.spec(DataSpec, list(source.table.frame))
    try:
        return _dataset(source, replace(usual, **asked.changes()))
    except DataError:
        # Only a link can get here: `change_spec` stores nothing that fails.
        settings.refuse([o.link for _, o in DataSpec.options() if settings.is_set(o.link)])
        return _dataset(source, usual)


def change_spec(spec: DataSpec) -> None:
    """Apply the visitor's choices, or raise `DataError` and leave everything as it was."""
    source, fitted = current_source(), current_dataset().features.names
    if _dataset(source, spec).features.names != fitted:
        settings.take(follows_fitted_columns)
    settings.put_spec(spec, starting_spec(source), list(source.table.frame))


def belongs_to_data(name: str) -> bool:
    """Whether a setting is one of those that each data set has for itself."""
    return not (name in {"data", "built"} or name.startswith(WITHOUT_DATA) or name.endswith("tab"))


def follows_fitted_columns(name: str) -> bool:
    return name.startswith(("view", "given", "moves", "step", "density."))


def _dataset(source: Source, spec: DataSpec) -> Dataset:
    if source.public:
        key = ("dataset", source.digest, spec)
        return cache_for(True).get_or_compute(key, lambda: build_dataset(source, spec))
    # A visitor's table may be large, so only its latest form is held.
    latest = st.session_state.get("dataset")
    if latest is None or latest.source is not source or latest.spec != spec:
        latest = st.session_state["dataset"] = build_dataset(source, spec)
    return latest
