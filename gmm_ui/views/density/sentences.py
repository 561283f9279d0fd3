"""What an estimate shows, and what it leaves out, in plain sentences."""

import numpy as np

from gmm_core.density.estimate import Estimate
from gmm_core.density.views import in_data_units, peaks
from gmm_core.wording import counted, listed
from gmm_ui.escaping import shortened
from gmm_ui.formatting import digits
from gmm_ui.views.density.overview_figures import bandwidth_text

_LISTED_PEAKS = 4


def peaks_sentence(estimate: Estimate) -> str:
    found = peaks(estimate)
    places = in_data_units(found[:_LISTED_PEAKS], estimate.sample.log)
    spreads = [
        None if log else 10 * h
        for log, h in zip(estimate.sample.log, estimate.bandwidths, strict=True)
    ]
    texts = [", ".join(map(digits, place, spreads)) for place in sorted(places.tolist())]
    names = listed(quoted_names(estimate))
    if len(estimate.axes) == 2:
        names, texts = f"The pair {names}", [f"({text})" for text in texts]
    where = "the highest near" if len(found) > _LISTED_PEAKS else "near"
    return f"{names} has {counted(len(found), 'clear peak')}, {where} {listed(texts)}."


def bandwidth_sentence(estimate: Estimate) -> str:
    widths = [
        f"{bandwidth_text(estimate, n)} in {name}" for n, name in enumerate(quoted_names(estimate))
    ]
    return f"The bandwidth, each kernel's standard deviation, is {listed(widths)}."


def empty_cells(estimate: Estimate) -> str:
    missing = estimate.sample.missing
    return f"Left out for an empty cell: {counted(missing, 'row')}." * bool(missing)


def cautions(estimate: Estimate) -> list[str]:
    """Each can stand alone, for the overview."""
    sample, notes = estimate.sample, []
    names = listed(quoted_names(estimate))
    for name, ends in zip(quoted_names(estimate), _bounds(estimate), strict=True):
        if ends:
            notes.append(f"{name} gets no mass {' or '.join(ends)}.")
    if sample.levelled:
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
    return [f"“{shortened(name)}”" for name in estimate.sample.names]


def _bounds(estimate: Estimate) -> list[list[str]]:
    values = in_data_units(estimate.bounds.T, estimate.sample.log).T
    return [
        [
            f"{side} {end:g}"
            for side, end, real in zip(("below", "above"), ends, found, strict=True)
            if real
        ]
        for ends, found in zip(values, np.isfinite(estimate.bounds), strict=True)
    ]
