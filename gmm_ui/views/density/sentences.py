"""What an estimate shows, and what it leaves out, in plain sentences."""

import numpy as np

from gmm_core.arrays import Floats
from gmm_core.density.estimate import Estimate
from gmm_core.density.views import PEAK_ERROR_RATE, in_data_units, peaks
from gmm_core.wording import counted, listed
from gmm_ui.charts.ticks import is_scaled, own_units
from gmm_ui.escaping import apart
from gmm_ui.formatting import digits
from gmm_ui.views.density.overview_figures import bandwidth_text

CLEAR_PEAKS = (
    f"Chance gives a second clear peak in at most {PEAK_ERROR_RATE:.0%} of plots, so a faint but "
    "real one may not be counted."
)

_LISTED_PEAKS = 4


def peaks_sentence(estimate: Estimate) -> str:
    found = peaks(estimate)
    shown = found[:_LISTED_PEAKS]
    shown = shown[np.argsort(shown[:, 0])]
    places = _own(estimate, shown)
    spreads = 10 * (_own(estimate, shown + estimate.bandwidths) - places)
    texts = [", ".join(map(digits, *pair)) for pair in zip(places, spreads, strict=True)]
    names = listed(quoted_names(estimate))
    if len(estimate.axes) == 2:
        names, texts = f"The pair {names}, taken together,", [f"({text})" for text in texts]
    where = "the highest near" if len(found) > _LISTED_PEAKS else "near"
    return f"{names} has {counted(len(found), 'clear peak')}, {where} {listed(texts)}."


def bandwidth_sentence(estimate: Estimate) -> str:
    widths = [
        f"{bandwidth_text(estimate, n)} in {name}" for n, name in enumerate(quoted_names(estimate))
    ]
    return f"The bandwidth, each kernel's standard deviation, is {listed(widths)}."


def cautions(estimate: Estimate) -> list[str]:
    """Each can stand alone, for the overview."""
    sample, notes = estimate.sample, []
    names = listed(quoted_names(estimate))
    for name, ends in zip(quoted_names(estimate), _bounds(estimate), strict=True):
        if ends:
            notes.append(f"{name} gets no mass {' or '.join(ends)}.")
    if sample.levelled and not any(map(is_scaled, sample.names)):
        notes.append(f"In {names}, counts on a bound keep their height and so half their area.")
    for count, fate in (
        (sample.nonpositive, "at or below zero, which a log axis cannot show"),
        (estimate.beyond, "beyond the plot"),
    ):
        if count:
            notes.append(f"{names}: {counted(count, 'row')} {fate}.")
    if sample.stretch is not None:
        notes.append(
            f"In the tails of {names}, kernels are up to {sample.stretch.max():.2g} times as wide."
        )
    if estimate.widened:
        notes.append(f"The kernel of {names} was widened, since a narrower one cannot be drawn.")
    return notes


def quoted_names(estimate: Estimate) -> list[str]:
    return [f"“{name}”" for name in apart(estimate.sample.names)]


def _own(estimate: Estimate, places: Floats) -> Floats:
    """Places on the axes, (places, columns), in the data's own units."""
    unlogged = in_data_units(places, estimate.sample.log)
    return np.array([*map(own_units, estimate.sample.names, unlogged.T)]).T


def _bounds(estimate: Estimate) -> list[list[str]]:
    values = _own(estimate, estimate.bounds.T).T
    return [
        [
            f"{side} {end:g}"
            for side, end, real in zip(("below", "above"), ends, found, strict=True)
            if real
        ]
        for ends, found in zip(values, np.isfinite(estimate.bounds), strict=True)
    ]
