"""Filling missing cells from a mixture: with their means and how sure those are, or with draws."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from gmm_core.arrays import Floats, Ints
from gmm_core.kernel.accumulation import exponentiate
from gmm_core.kernel.batch import LogJointTerms
from gmm_core.kernel.blocks import Blocks
from gmm_core.kernel.centred import Centred, Completed
from gmm_core.linalg import diagonals, from_diagonals
from gmm_core.mixture import Mixture


class Imputation(NamedTuple):
    rows: Floats  # each missing cell at its mean, given the row's other cells
    deviations: Floats  # its standard deviation, which counts doubt about the component too


def impute(mixture: Mixture, rows: ArrayLike, intervals: Floats | None = None) -> Imputation:
    result = Imputation(np.array(rows, dtype=float), np.zeros(np.shape(rows)))
    mixture = mixture.take(np.flatnonzero(mixture.weights))
    blocks, terms, _, centre, scale = mixture.lay_out(result.rows, intervals)
    for shares, completed in _completions(blocks, terms):
        gaps, (filled, spread) = completed.block.gaps, completed.missing_cells()
        variances = np.einsum("kiin->kin", spread)
        filled = filled + terms.means[0][:, gaps]
        mean = np.einsum("kn,kin->in", shares, filled)
        variance = np.einsum("kn,kin->in", shares, variances + (filled - mean) ** 2)
        cells = (np.asarray(completed.block.positions), gaps)
        result.rows[cells] = centre[gaps] + scale[gaps] * mean
        result.deviations[cells] = scale[gaps] * np.sqrt(variance)
    return result


def draw_missing(
    columns: Floats, blocks: Blocks, terms: LogJointTerms, rng: np.random.Generator
) -> Floats:
    """`columns`, of which `blocks` were made, with each missing cell drawn given its row."""
    columns = columns.copy()
    for shares, completed in _completions(blocks, terms):
        block, rows = completed.block, np.arange(len(completed.block))
        owners = draw_components(shares, rng)
        gaps = block.gaps.T
        deviations, spread = (part[owners, ..., rows] for part in completed.missing_cells())
        # A narrow interval can leave a covariance singular but for rounding.
        roots = np.linalg.cholesky(spread + from_diagonals(1e-6 * diagonals(spread) + 1e-12))
        drawn = terms.means[0][owners[:, None], gaps] + deviations
        drawn += np.einsum("nij,nj->ni", roots, rng.standard_normal(gaps.shape))
        if block.bounds is not None:
            # Reflected, since clipping would pile draws on the bound.
            low, high = block.bounds.mT
            drawn = (2 * drawn.clip(low, high) - drawn).clip(low, high)
        columns[gaps, np.asarray(block.positions)[:, None]] = drawn
    return columns


def draw_components(shares: Floats, rng: np.random.Generator) -> Ints:
    """One for each row, by its responsibilities, shape (components, rows)."""
    return np.asarray((shares.cumsum(axis=0)[:-1] < rng.random(shares.shape[1])).sum(axis=0))


def _completions(blocks: Blocks, terms: LogJointTerms) -> Iterator[tuple[Floats, Completed]]:
    """For the rows that miss a cell, some at a time: their responsibilities, and those cells."""
    for group in blocks:
        if group.patterns is None:
            continue
        route = Centred(terms, group.patterns.shape[1])
        for start in range(0, len(group), route.block_rows):
            shares, completed = route.log_joint(
                group.cut(start, min(start + route.block_rows, len(group)))
            )
            yield shares / exponentiate(shares)[1], completed
