"""What the Latent page looks at: its controls, and the checked sets of codes behind them."""

from dataclasses import dataclass

import numpy as np
import streamlit as st

from gmm_core.analysis.latent import could_be_codes
from gmm_core.project.dataset import Dataset
from gmm_ui.charts.code_sets import CodeSet, check_rows, standardised
from gmm_ui.charts.columns import LabelValues, label_groups
from gmm_ui.panels import controls
from gmm_ui.session import state
from gmm_ui.session.cache import cached

MEANS, SAMPLED, PLUS_MINUS = "vae", "vae-sampled", "plusminus"

_NONE = "none"
_MOST_VALUES = 20
_DIMENSIONS_AT_ONCE = 12


@dataclass(frozen=True)
class Subset:
    """All the rows, or those with one value of a label."""

    label: str | None = None
    code: int = 0
    name: str = "all rows"

    @property
    def slot(self) -> int:
        return 0 if self.label is None else 1


@cached
def groups_of(dataset: Dataset, label: str) -> LabelValues:
    return label_groups(dataset.frame[label], _MOST_VALUES)


@cached
def checked(dataset: Dataset, side: Subset) -> CodeSet:
    if side.label is None:
        return check_rows(dataset, np.arange(len(dataset.rows)))
    members = np.flatnonzero(groups_of(dataset, side.label).codes == side.code)
    return check_rows(dataset, members, checked(dataset, Subset()).report)


def drawn(dataset: Dataset, side: Subset, rescaled: bool) -> CodeSet:
    codes = checked(dataset, side)
    return standardised(codes, checked(dataset, Subset()).report) if rescaled else codes


def sides_of(dataset: Dataset, label: str) -> list[Subset]:
    names = groups_of(dataset, label).names
    return [Subset(label, code, f"{label} = {name}") for code, name in enumerate(names)]


def label_picker(dataset: Dataset) -> str | None:
    labels = dataset.labels
    if len(labels) < 2:
        return next(iter(labels), None)
    options = {str(dataset.frame.columns.get_loc(name)): name for name in labels}
    return options[
        controls.select("Label", "latent.label", options, resets=["latent.value"], width=130)
    ]


def sides_picker(dataset: Dataset, label: str | None) -> list[Subset]:
    if label is None:
        return [Subset()]
    sides = {str(side.code): side for side in sides_of(dataset, label)}
    options = {_NONE: "Nothing"} | {key: side.name for key, side in sides.items()}
    choice = controls.select("Beside all rows", "latent.value", options, width=190)
    return [Subset()] if choice == _NONE else [Subset(), sides[choice]]


def dimensions_picker(count: int, offer_all: bool) -> range:
    if count <= _DIMENSIONS_AT_ONCE:
        return range(count)
    key = "latent.block" if offer_all else "latent.dimensions"
    return controls.blocks("Dimensions", key, range(count), _DIMENSIONS_AT_ONCE, offer_all)


def scale_picker(overall: CodeSet) -> bool:
    """Measurements in their own units would lie far outside a picture of N(0, 1)."""
    return controls.toggle("Standardise", "latent.standardise", not could_be_codes(overall.report))


def example_offers(current: str | None) -> None:
    offers = {MEANS: "Try the VAE", PLUS_MINUS: "Try y = ±x"}
    if current in (MEANS, SAMPLED):
        other = {SAMPLED: "Show sampled codes"} if current == MEANS else {MEANS: "Show means"}
        offers = other | {PLUS_MINUS: offers[PLUS_MINUS]}
    for key, text in offers.items():
        if key != current:
            st.button(text, on_click=state.switch_to, args=(key,))
