"""The bundled decoder's digits, from N(0, I) and from the fitted mixture."""

import io
from dataclasses import dataclass

import numpy as np
import streamlit as st
from matplotlib.image import imsave

from gmm_core import Mixture
from gmm_core.analysis.decoder import decode, shares_in_gaps
from gmm_core.analysis.rivals import standard_normal
from gmm_core.arrays import Floats
from gmm_core.project.dataset import Dataset
from gmm_ui.formatting import percent
from gmm_ui.panels import controls
from gmm_ui.session import models, settings
from gmm_ui.session.cache import cached
from gmm_ui.views.latent.choices import MEANS, SAMPLED

_DOWN, _ACROSS = 4, 10
_JUDGED_DRAWS = 2_000
_MOST_DRAWINGS = 1_000


@dataclass(frozen=True)
class _Means:
    images: tuple[bytes, ...]
    in_gaps: list[float]  # of draws from N(0, I), and from the mixture


def digits(dataset: Dataset) -> None:
    if dataset.source.example not in (MEANS, SAMPLED):
        st.info("Drawing digits takes a decoder, which only the VAE example has. Try it above.")
        return
    if dataset.features.names != dataset.source.table.measurements:
        st.info("The decoder needs all its dimensions, as they are. Restore them on the Data page.")
        return
    result = models.current_result(dataset)
    mixture = result.fit.mixture
    drawing = settings.integer("latent.drawing", 0, _MOST_DRAWINGS, 0)
    means = _means(dataset, mixture)
    prior, fitted = map(percent, means.in_gaps)
    st.markdown(
        f"Of the draws from N(0, I), {prior} fall in gaps between the real codes; of those from "
        f"the mixture, {fitted}."
    )
    titles = ("Drawn from N(0, I)", "Drawn from the fitted mixture")
    for column, title, sheet in zip(
        st.columns(2), titles, _sheets(dataset, mixture, drawing), strict=True
    ):
        column.markdown(f"**{title}**")
        column.image(sheet, width="stretch", output_format="PNG")
    with controls.row():
        st.markdown("**Each component's mean, with its weight**", width="stretch")
        following = (drawing + 1) % _MOST_DRAWINGS
        st.button("Draw again", on_click=settings.put, args=("latent.drawing", following))
    captions = [f"{k + 1}: {percent(weight)}" for k, weight in enumerate(mixture.weights)]
    st.image(list(means.images), captions, width=72, output_format="PNG")
    controls.note(
        f"The mixture has {result.model}. A draw is in a gap if it is farther from every code "
        "than 95% of the codes are from their nearest neighbour."
    )


@cached
def _means(dataset: Dataset, mixture: Mixture) -> _Means:
    rng = np.random.default_rng(0)
    draws = [model.sample(_JUDGED_DRAWS, rng)[0] for model in _both(mixture)]
    images = tuple(_png(image) for image in decode(mixture.means))
    return _Means(images, shares_in_gaps(dataset.rows, *draws))


@cached
def _sheets(dataset: Dataset, mixture: Mixture, drawing: int) -> list[bytes]:
    rng, sheets = np.random.default_rng(drawing), []
    for model in _both(mixture):
        images = decode(model.sample(_DOWN * _ACROSS, rng)[0])
        sheets.append(_png(np.block([list(row) for row in np.split(images, _DOWN)])))
    return sheets


def _both(mixture: Mixture) -> tuple[Mixture, Mixture]:
    return standard_normal(mixture.n_columns), mixture


def _png(ink: Floats) -> bytes:
    buffer = io.BytesIO()
    imsave(buffer, ink, 0, 1, "gray", "png")
    return buffer.getvalue()
