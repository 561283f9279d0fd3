"""The textbook's two fits, and the tables that cross a fit with known labels."""

from collections.abc import Mapping

import numpy as np
import streamlit as st

from gmm_core import DataError
from gmm_core.analysis import textbook
from gmm_core.analysis.agreement import Agreement
from gmm_core.analysis.comparison import MatchedFits, Textbook, compare_textbook
from gmm_core.project.dataset import Dataset
from gmm_ui.charts.agreement import agreement_figure
from gmm_ui.escaping import shortened
from gmm_ui.panels import controls
from gmm_ui.session.cache import cached

_CELL_PIXELS = 72  # room for a heading of 12 letters, or a count of millions
_MARGIN_PIXELS = 45
_NARROWEST = 250


def label_tables(title: str, agreements: Mapping[str, Agreement]) -> None:
    """Each keeps the width that its numbers need: tables wrap, and a wide one scrolls."""
    st.markdown(f"**{title}**")
    with st.container(horizontal=True, key=f"label tables {title}"):
        for place, (label, found) in enumerate(agreements.items()):
            if found.table.empty:
                continue
            width = max(_MARGIN_PIXELS + _CELL_PIXELS * found.table.shape[1], _NARROWEST)
            with st.container(width=width, gap=None):
                controls.note(f"“{shortened(label, 22)}”: adjusted Rand {found.adjusted_rand:z.2f}")
                alt = f"Counts of rows, by component and by {label}."
                controls.chart(agreement_figure(found), f"labels {title} {place}", alt=alt)


@cached
def textbook_fits(dataset: Dataset, method: Textbook, labels: tuple[str, ...]) -> MatchedFits:
    """On the complete rows, as the textbook has it. A mostly empty label does not count."""
    positions = dataset.some(textbook.MOST_ROWS)
    known = dataset.frame[list(labels)].iloc[positions].notna()
    labelled = known.loc[:, known.mean() > 0.9].all(axis=1).to_numpy(bool)
    positions = positions[labelled & ~np.isnan(dataset.rows[positions]).any(axis=1)]
    if len(positions) < max(method.components, method.most, 2):
        raise DataError(f"scikit-learn takes complete rows only, and {len(positions)} are too few.")
    return compare_textbook(dataset.rows, positions, method)
