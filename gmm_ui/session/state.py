"""The visitor's chosen data set, which every page shares."""

from dataclasses import replace

import streamlit as st

from gmm_core import DataError
from gmm_core.limits import MAX_FITTED_COLUMNS
from gmm_core.project.dataset import Dataset, DataSpec, build_dataset, default_spec
from gmm_core.tables.examples import DEFAULT_EXAMPLE, EXAMPLES, load_example
from gmm_core.tables.source import Source
from gmm_ui.session import settings
from gmm_ui.session.built import parse_sample
from gmm_ui.session.cache import cache_for
from gmm_ui.session.opening import opened_file

UPLOAD, DRAWING, BUILT = "upload", "drawing", "built"

_RECIPE_KEYS = ("cols", "labels", "logs", "weight", "pcs", "wild")
_DEFAULT_PRINCIPAL = 10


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
    dataset = build_dataset(source, replace(starting_spec(source), keep_outliers=keep_outliers))
    own_sources()[key] = source
    start_afresh(key)
    settings.put("wild", keep_outliers or None)
    st.session_state["dataset"] = dataset


def extend(key: str, source: Source) -> None:
    """Like `adopt`, for the same table with labels added: the visitor's other choices stay."""
    switch_to(key)
    own_sources()[key] = source
    settings.put("labels", None)


def starting_spec(source: Source) -> DataSpec:
    spec = default_spec(source.table)
    if not spec.columns:
        # The visitor can only make a coded column a measurement once the table is in.
        spec = replace(spec, columns=numeric_columns(source))
    too_wide = len(spec.columns) > MAX_FITTED_COLUMNS
    return replace(spec, principal=_DEFAULT_PRINCIPAL) if too_wide else spec


def numeric_columns(source: Source) -> tuple[str, ...]:
    return tuple(source.table.frame.select_dtypes(["number", "bool"], exclude="timedelta"))


def current_dataset() -> Dataset:
    source = current_source()
    try:
        return _dataset(source, _current_spec(source))
    except DataError:
        # Only a link can get here: `change_recipe` stores nothing that fails.
        settings.refuse([key for key in _RECIPE_KEYS if settings.is_set(key)])
        return _dataset(source, starting_spec(source))


def change_spec(spec: DataSpec) -> None:
    """Apply the visitor's choices, or raise `DataError` and leave everything as it was."""
    source = current_source()
    fitted = current_dataset().features.columns
    if _dataset(source, spec).features.columns != fitted or spec.logs != _current_spec(source).logs:
        settings.take(lambda name: name.startswith(("view", "given", "moves", "step", "density.")))
    place = {name: position for position, name in enumerate(source.table.frame.columns)}
    wanted, usual = (_recipe_settings(r, place) for r in (spec, starting_spec(source)))
    settings.update({key: None if text == usual[key] else text for key, text in wanted.items()})


def _outlives_data(name: str) -> bool:
    return name in {"data", "built"} or name.startswith("build.") or name.endswith("tab")


def _recipe_settings(spec: DataSpec, place: dict[str, int]) -> dict[str, object]:
    weight = () if spec.weight is None else (spec.weight,)
    groups = (spec.columns, spec.labels, spec.logs, weight)
    lists = [settings.join_positions([place[name] for name in names]) for names in groups]
    return dict(zip(_RECIPE_KEYS, [*lists, spec.principal, spec.keep_outliers], strict=True))


def _current_spec(source: Source) -> DataSpec:
    names, usual = list(source.table.frame.columns), starting_spec(source)

    def chosen(key: str, default: tuple[str, ...]) -> tuple[str, ...]:
        found = settings.positions(key, len(names), (-1,))
        return default if found == (-1,) else tuple(names[position] for position in found)

    return DataSpec(
        chosen("cols", usual.columns),
        chosen("labels", usual.labels),
        chosen("logs", ()),
        next(iter(chosen("weight", ())), None),
        settings.integer("pcs", 0, MAX_FITTED_COLUMNS, usual.principal),
        settings.flag("wild"),
    )


def _dataset(source: Source, spec: DataSpec) -> Dataset:
    if source.public:
        key = ("dataset", source.digest, spec)
        return cache_for(True).get_or_compute(key, lambda: build_dataset(source, spec))
    # A visitor's table may be large, so only its latest form is held.
    latest = st.session_state.get("dataset")
    if latest is None or latest.source is not source or latest.spec != spec:
        latest = st.session_state["dataset"] = build_dataset(source, spec)
    return latest
