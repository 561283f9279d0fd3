"""The sum of the kernels, by linear binning and FFT.

The lattice is sheared so that the kernel has no correlation on it, and spaced in bandwidths. Its
accuracy therefore depends on neither the units, the correlation nor the grid that is shown.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import fft
from scipy.ndimage import map_coordinates

from gmm_core.arrays import Floats
from gmm_core.density.bandwidth import conditional_widths
from gmm_core.density.bounds import mirror_images
from gmm_core.density.points import Points

# How many bandwidths away a kernel still counts.
REACH = 5
# By the number of columns. The error is at most columns / (8 nodes²) of the peak.
NODES_PER_BANDWIDTH = {1: 32, 2: 8}
MAX_NODES = 6_000_000
BLOCK_ROWS = 32_768


@dataclass(frozen=True)
class Lattice:
    kernel: Floats
    origin: Floats  # any row, about which the columns are sheared
    corner: Floats  # the first node, in sheared coordinates
    density: np.ndarray

    @property
    def peak(self) -> float:
        return float(self.density.max()) / _steps(self.kernel).prod()

    def at(self, points: Sequence[Floats], bounds: Floats) -> Floats:
        """The density at points inside the bounds, given as one array of coordinates a column."""
        steps = _steps(self.kernel)
        total = np.zeros(np.broadcast_shapes(*(column.shape for column in points)))
        for image in mirror_images(points, bounds, REACH * np.sqrt(np.diag(self.kernel))):
            sheared = _shear(image, self.origin, self.kernel)
            places = [(c - a) / s for c, a, s in zip(sheared, self.corner, steps, strict=True)]
            total += map_coordinates(self.density, np.broadcast_arrays(*places), float, order=1)
        return np.maximum(total, 0) / steps.prod()


def node_count(sample: Points, kernel: Floats) -> float:
    """About how many nodes the sample's lattice has."""
    return float(np.prod(_spans(sample, kernel) + _padding(kernel) * 2))


def affordable(sample: Points, kernel: Floats) -> Floats:
    """The kernel, scaled up if the sample's lattice would be too large."""
    spans, scale = _spans(sample, kernel), 1.0
    while np.prod(spans / scale + _padding(kernel) * 2) > MAX_NODES:
        scale *= 1.1
    return kernel * scale**2


def smooth(sample: Points, kernel: Floats, mass: float) -> Lattice:
    """The sum of the sample's kernels, scaled to a total `mass`."""
    sheared, extent = _sheared_rows(sample, kernel)
    steps, padding = _steps(kernel), _padding(kernel)
    corner = extent[:, 0] - padding * steps
    spans = (extent[:, 1] - corner) / steps
    shape = tuple(fft.next_fast_len(int(span) + padding + 2, real=True) for span in spans)
    if len(shape) == 1 and sample.weights is None:
        masses = _bin_plain_column(sheared[0], corner[0], steps[0], shape[0])
    else:
        masses = _bin(sheared, sample.weights, corner, steps, shape)
    masses *= mass / masses.sum()
    density = _convolve(masses, NODES_PER_BANDWIDTH[len(kernel)])
    return Lattice(kernel, sample.values[:, 0], corner, density)


def _padding(kernel: Floats) -> int:
    return REACH * NODES_PER_BANDWIDTH[len(kernel)]


def _spans(sample: Points, kernel: Floats) -> Floats:
    return np.ptp(_sheared_rows(sample, kernel)[1], axis=1) / _steps(kernel)


def _sheared_rows(sample: Points, kernel: Floats) -> tuple[list[Floats], Floats]:
    """The sample's columns on the lattice's axes, and their extent."""
    sheared = _shear(sample.values, sample.values[:, 0], kernel)
    ends = [[column.min(), column.max()] for column in sheared[1:]]
    return sheared, np.array([sample.extent[0], *ends])


def _steps(kernel: Floats) -> Floats:
    widths = conditional_widths(kernel)
    widths[0] = np.sqrt(kernel[0, 0])
    return widths / NODES_PER_BANDWIDTH[len(kernel)]


def _shear(columns: Sequence[Floats] | Floats, origin: Floats, kernel: Floats) -> list[Floats]:
    if len(columns) == 1 or kernel[0, 1] == 0:
        return list(columns)
    return [columns[0], columns[1] - kernel[0, 1] / kernel[0, 0] * (columns[0] - origin[0])]


def _bin(
    columns: list[Floats], weights: Floats | None, corner: Floats, steps: Floats, shape: tuple
) -> Floats:
    """Share each row among the nodes around it, in proportion to its nearness."""
    # Each cell sums its rows' weights w, then w x, and for two columns w y and w x y, where x
    # and y are a row's place in steps. The nodes' shares follow from those sums.
    sums = np.zeros((2 ** len(shape), int(np.prod(shape))))
    for start in range(0, len(columns[0]), BLOCK_ROWS):
        rows = slice(start, start + BLOCK_ROWS)
        terms = [None if weights is None else weights[rows]]
        nodes = []
        for column, first, step in zip(columns, corner, steps, strict=True):
            place = column[rows] - first
            place *= 1 / step
            nodes.append(place.astype(np.intp))
            terms += [place if term is None else term * place for term in terms]
        cells = nodes[0] if len(nodes) == 1 else nodes[0] * shape[1] + nodes[1]
        for total, term in zip(sums, terms, strict=True):
            np.add.at(total, cells, 1.0 if term is None else term)
    sums = sums.reshape(-1, *shape)
    for axis, node in reversed(list(enumerate(np.indices(shape, sparse=True)))):
        sums, moments = np.split(sums, 2)
        passed = moments - node * sums
        sums += np.roll(passed, 1, axis + 1) - passed
    return sums[0]


def _bin_plain_column(column: Floats, first: float, step: float, size: int) -> Floats:
    """`_bin` for one unweighted column, with one sum a cell in place of two.

    Each row adds its place plus a number larger than any count. Dividing the sum then gives the
    cell's count as the quotient, and the mass owed to the next node as the remainder.
    """
    large, sums = len(column) + 1, np.zeros(size)
    for start in range(0, len(column), BLOCK_ROWS):
        place = column[start : start + BLOCK_ROWS] - first
        place *= 1 / step
        cells = place.astype(np.intp)
        place += large
        np.add.at(sums, cells, place)
    counts, passed = np.divmod(sums, large + np.arange(size))
    return counts - passed + np.roll(passed, 1)


def _convolve(masses: Floats, width: float) -> np.ndarray:
    # Binning and reading back each add up to 1/4 node² of variance. Taking half of that from
    # the kernel halves the worst error.
    variance = width**2 - 1 / 4
    precision = np.float64 if masses.ndim == 1 else np.float32
    spectrum = fft.rfftn(masses.astype(precision))
    frequencies = [*map(fft.fftfreq, masses.shape[:-1]), fft.rfftfreq(masses.shape[-1])]
    for axis in np.ix_(*frequencies):
        exponent = 2 * np.pi**2 * variance * axis**2
        spectrum *= np.where(exponent < 30, np.exp(-exponent), 0).astype(precision)
    return fft.irfftn(spectrum, masses.shape)
