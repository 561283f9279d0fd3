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
from gmm_ui.session.opening import opened_file

UPLOAD, DRAWING, BUILT = "upload", "drawing", "built"


def own_sources() -> dict[str, Source]:
    """What this visitor brought or drew. It lives in their session alone."""
    if "sources" not in st.session_state:
        opened = opened_file()
        st.session_state["sources"] = {UPLOAD: opened.source} if opened else {}
    return st.session_state["sources"]


def source_titles() -> dict[str, str]:
    titles = {key: source.title for key, source in own_sources().items()}
    if settings.is_set("built"):
        titles[BUILT] = "Built sample"
    return titles | {key: example.title for key, example in EXAMPLES.items()}


def source_key() -> str:
    default = UPLOAD if opened_file() else DEFAULT_EXAMPLE
    return settings.choice("data", source_titles(), default)


def current_source() -> Source:
    key = source_key()
    if key == BUILT:
        return settings.parsed("built", parse_sample, load_example(DEFAULT_EXAMPLE))
    return own_sources().get(key) or load_example(key)


def shareable() -> bool:
    """Settings for a visitor's own data hold its values, so none of them may enter a link."""
    return source_key() not in own_sources()


def switch_to(key: str) -> None:
    """Change the data set. Each keeps its own settings, for when the visitor comes back to it."""
    shelf = st.session_state.setdefault("shelved settings", {})
    shelf[source_key()] = settings.take(lambda name: not _outlives_data(name))
    settings.update(shelf.pop(key, {}) | {"data": key})


def start_afresh(key: str) -> None:
    """Change to a data set that is new, or is to be shown with its defaults."""
    switch_to(key)
    settings.take(lambda name: not _outlives_data(name))


def adopt(key: str, source: Source, keep_outliers: bool = False) -> None:
    """Make `source` the data set, or raise `DataError` and leave everything as it was."""
    usual = starting_spec(source)
    dataset = build_dataset(source, replace(usual, keep_outliers=keep_outliers))
    own_sources()[key] = source
    start_afresh(key)
    settings.put_spec(dataset.spec, usual)
    st.session_state["dataset"] = dataset


def extend(key: str, source: Source) -> None:
    """Like `adopt`, for the same table with labels added: the visitor's other choices stay."""
    switch_to(key)
    own_sources()[key] = source
    settings.put("labels", None)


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
        settings.take(lambda name: name.startswith(("view", "given", "moves", "step", "density.")))
    settings.put_spec(spec, starting_spec(source), list(source.table.frame))


def _outlives_data(name: str) -> bool:
    return name in {"data", "built"} or name.startswith("build.") or name.endswith("tab")


def _dataset(source: Source, spec: DataSpec) -> Dataset:
    if source.public:
        key = ("dataset", source.digest, spec)
        return cache_for(True).get_or_compute(key, lambda: build_dataset(source, spec))
    # A visitor's table may be large, so only its latest form is held.
    latest = st.session_state.get("dataset")
    if latest is None or latest.source is not source or latest.spec != spec:
        latest = st.session_state["dataset"] = build_dataset(source, spec)
    return latest
