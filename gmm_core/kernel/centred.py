"""The kernel's careful route: each row is measured from each component's own mean.

It serves components too narrow for the expansion, and rows with missing cells. With precision P,
the missing cells m of a row have conditional covariance P_mm⁻¹, so the work per row grows with
the number of missing cells alone, and all patterns of one size go through together.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from gmm_core.arrays import Floats, Ints
from gmm_core.kernel.batch import LOG_2PI, LogJointTerms
from gmm_core.kernel.blocks import Block
from gmm_core.kernel.truncation import truncate
from gmm_core.linalg import diagonals, invert

_CACHED_CELLS = 150_000


class Completed(NamedTuple):
    block: Block
    deviations: Floats  # (components, columns, rows); a missing cell holds its conditional mean
    gap_covariances: Floats | None  # (components, patterns, missing cells, missing cells)

    def missing_cells(self) -> tuple[Ints, Floats, Floats]:
        """Their columns (rows, cells); their deviations and variances (components, rows, cells)."""
        block = self.block
        assert block.patterns is not None and self.gap_covariances is not None
        columns = block.patterns[block.pattern_of]
        deviations = self.deviations[:, columns, np.arange(len(block))[:, None]]
        return columns, deviations, diagonals(self.gap_covariances)[:, block.pattern_of]


class Centred:
    def __init__(self, terms: LogJointTerms, missing_cells: int) -> None:
        self.size = terms.means.shape[-1]
        self.offsets = terms.offsets.reshape(-1, 1)
        self.means = terms.means.reshape(-1, self.size)
        self.precisions = terms.precisions.reshape(-1, self.size, self.size)
        cells_per_row = len(self.means) * max(self.size, missing_cells**2)
        self.block_rows = max(_CACHED_CELLS // cells_per_row, 64 if missing_cells < 12 else 8)

    def log_joint(self, block: Block) -> tuple[Floats, Completed]:
        """Log terms, shape (models × components, rows), and the rows completed for `sums`."""
        deviations = block.columns - self.means[:, :, None]
        offsets, gap_covariances = self.offsets, None
        if block.patterns is not None:
            patterns = block.patterns
            gap_precisions = self.precisions[:, patterns[:, :, None], patterns[:, None, :]]
            gap_covariances, log_determinants = invert(gap_precisions)
            gaps = (slice(None), patterns[block.pattern_of], np.arange(len(block))[:, None])
            deviations[gaps] = 0
            pull = (self.precisions @ deviations)[gaps]
            by_row = gap_covariances[:, block.pattern_of]
            deviations[gaps] = -np.einsum("knij,knj->kni", by_row, pull)
            integrated = (patterns.shape[1] * LOG_2PI - log_determinants) / 2
            offsets = offsets + integrated[:, block.pattern_of]
        distances = np.einsum("kin,kin->kn", deviations, self.precisions @ deviations)
        if block.bounds is not None:
            # Bounds differ from row to row, so each row becomes a pattern of its own.
            cells, centres = deviations[gaps], self.means[:, gaps[1]]
            offsets = offsets + truncate(cells, by_row, *(block.bounds[:, None] - centres))
            deviations[gaps], gap_covariances = cells, by_row
            block = replace(block, patterns=gaps[1], pattern_of=np.arange(len(block)))
        log_terms = np.ascontiguousarray(offsets - distances / 2)
        return log_terms, Completed(block, deviations, gap_covariances)

    def sums(self, responsibilities: Floats, completed: Completed) -> Floats:
        block, deviations, gap_covariances = completed
        weighted = deviations * responsibilities[:, None]
        second = (weighted @ deviations.mT).reshape(len(weighted), -1)
        if block.patterns is not None and block.pattern_of is not None:
            opens = np.searchsorted(block.pattern_of, np.arange(len(block.patterns)))
            shares = np.add.reduceat(responsibilities, opens, axis=1)
            cells = block.patterns[:, :, None] * np.intp(self.size) + block.patterns[:, None, :]
            cells = np.arange(0, second.size, self.size**2)[:, None] + cells.ravel()
            spread = (shares[:, :, None, None] * gap_covariances).ravel()
            second += np.bincount(cells.ravel(), spread, second.size).reshape(second.shape)
        counts = responsibilities.sum(axis=1, keepdims=True)
        return np.concatenate([counts, weighted.sum(axis=2), second], axis=1)

    def moments(self, sums: Floats) -> tuple[Floats, Floats, Floats]:
        """Counts, first and second moments about each component's mean."""
        second = sums[:, self.size + 1 :].reshape(-1, self.size, self.size)
        return sums[:, 0], sums[:, 1 : self.size + 1], (second + second.mT) / 2
