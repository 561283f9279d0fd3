"""Values that people prefer: fives and tens, quarters of an hour, prices that end in 99.

Such a column's counts form a comb. Each value near a tooth is taken to be as rough as the teeth
are far apart, since spreading the rows that widely leaves no trace of the comb.
"""

from collections.abc import Iterator

import numpy as np

from gmm_core.arrays import Floats, Ints, Mask

_PILED, _SURELY = 1.5, 3.0  # times the count expected; and standard errors above it
_FEWEST_TEETH = 3  # fewer are defaults or limits
_MOST_TEETH = 1_000  # more are too fine to matter
_SPACINGS = 2.5  # times the way between its neighbours, so that one tooth may be missing
_VALLEY = 0.6  # of the way between two teeth: an empty stretch any longer parts real groups
_FLANK = 2.0  # times the least count between, which chance and people's tastes put below the rest
_HALF = 0.51  # with room for the value that lies just halfway
# One step over the next: 0.01 inch is 0.2 or 0.3 mm, and logged counts rise by 0.69 and then 0.41.
_CONVERTED = 1.75
_ROWS_ON_A_STEP = 5  # with fewer on each, values can be evenly spaced by chance


def stands_out(count: np.ndarray, expected: np.ndarray) -> Mask:
    return np.asarray((count > _PILED * expected) & (count - expected > _SURELY * np.sqrt(count)))


def heap_widths(values: Floats, counts: np.ndarray) -> Floats:
    """For each of a column's distinct values, ascending: the coarsest step in use around it."""
    widths, gaps = np.zeros(len(values)), np.diff(values)
    # Three values in step, with none between, show a coarser grid however short its stretch.
    tied = counts >= _ROWS_ON_A_STEP
    even = (
        (np.abs(np.log(gaps[1:] / gaps[:-1])) < np.log(_CONVERTED))
        & tied[2:]
        & tied[1:-1]
        & tied[:-2]
    )
    for shift in range(3):
        widths[np.flatnonzero(even) + shift] = (gaps[1:] + gaps[:-1])[even] / 2
    teeth = np.arange(len(values))
    # Teeth can have teeth of their own, as tens do among whole numbers.
    while _FEWEST_TEETH <= len(teeth := _teeth_among(teeth, counts)) <= _MOST_TEETH:
        for tooth, spacing in _spacings(teeth, values, counts):
            near = np.abs(values - values[tooth]) < _HALF * spacing
            widths[near] = np.maximum(widths[near], spacing)
    return widths


def _teeth_among(places: Ints, counts: np.ndarray) -> Ints:
    own = counts[places]
    return places[1:-1][stands_out(own[1:-1], np.maximum(own[2:], own[:-2]))]


def _spacings(teeth: Ints, values: Floats, counts: np.ndarray) -> Iterator[tuple[int, float]]:
    """Each tooth of a comb, and the way to the nearest other."""
    spans = np.diff(values[teeth], prepend=-np.inf, append=np.inf)
    nearest = np.minimum(spans[:-1], spans[1:])
    for n, (tooth, spacing) in enumerate(zip(teeth, nearest, strict=True)):
        other = n - 1 if spans[n] == spacing else n + 1
        start, stop = sorted([tooth, teeth[other]])
        # A real peak can be as sharp, but it stands far from any comb, or beyond a valley.
        is_apart = spacing > _SPACINGS * nearest[other]
        between = slice(start, stop + 1)
        if not (is_apart or _is_a_valley(values[between], counts[between], spacing)):
            yield tooth, spacing


def _is_a_valley(values: Floats, counts: np.ndarray, spacing: float) -> bool:
    """From tooth to tooth. Heaps stand on a level floor, where peaks have flanks that fall away."""
    if np.diff(values).max() >= _VALLEY * spacing:
        return True
    floor = counts[2:-2]
    return bool(len(floor) and stands_out(counts[[1, -2]].min(), _FLANK * floor.min()))
