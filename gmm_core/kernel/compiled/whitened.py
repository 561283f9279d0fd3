"""The route for scoring complete rows with one model, which needs no sums and so no features."""

import numpy as np

from gmm_core.arrays import Floats
from gmm_core.kernel.batch import LogJointTerms
from gmm_core.kernel.blocks import Block
from gmm_core.kernel.compiled.shapes import AXIS_BLOCK, DISTANCE_LANES
from gmm_core.kernel.threads import scratch
from gmm_core.linalg import are_diagonal, diagonals, from_diagonals
from gmm_core.llvm import machine_code

_SOURCE = "gmm_core.kernel.compiled.distances"
_CACHED_CELLS = 40_000
_BLOCK_WORK = 25_000_000  # multiplications: a wide table's rows are worth sharing sooner


class Whitened:
    def __init__(self, terms: LogJointTerms, roots: Floats, diagonal: bool) -> None:
        components, size = roots.shape[:2]
        self.offsets, self.diagonal = terms.offsets.reshape(-1, 1), diagonal
        self.means = np.ascontiguousarray(terms.means, dtype=float)
        self.roots = np.zeros((components, size, -(-size // AXIS_BLOCK) * AXIS_BLOCK))
        self.roots[..., :size] = roots
        work = size if diagonal else size**2 // 2 + 1
        self.block_rows = max(min(_CACHED_CELLS, _BLOCK_WORK // work) // components, 64)

    @classmethod
    def of(cls, terms: LogJointTerms) -> "Whitened | None":
        """None where nothing can be compiled, or a precision has no root."""
        if machine_code(_SOURCE) is None:
            return None
        precisions = terms.precisions.reshape(-1, *terms.precisions.shape[2:])
        if terms.diagonal or are_diagonal(precisions):
            return cls(terms, from_diagonals(np.sqrt(diagonals(precisions))), diagonal=True)
        try:
            return cls(terms, np.asarray(np.linalg.cholesky(precisions), float), diagonal=False)
        except np.linalg.LinAlgError:
            return None

    def log_joint(self, block: Block) -> tuple[Floats, None]:
        """Log terms, shape (components, rows)."""
        run, cells = machine_code(_SOURCE), np.require(block.columns, float, "A")
        assert run is not None
        components, size, padded = self.roots.shape
        work = scratch("whitened", 2, size, DISTANCE_LANES)
        found = scratch("log_terms", components, -(-len(block) // DISTANCE_LANES) * DISTANCE_LANES)
        run(
            *(part.ctypes.data for part in (cells, self.means, self.roots, *work, found)),
            *(len(block), cells.strides[1] // 8, cells.strides[0] // 8),
            *(size, padded, components, self.diagonal),
        )
        return self.offsets - found[:, : len(block)] / 2, None
