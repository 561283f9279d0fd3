"""One pass over the rows: log densities, responsibilities and sufficient statistics.

The rows go through in blocks that fit the cache, so no rows × components array is ever formed.
Statistics of blocks add, so threads share the rows. They are added in a fixed order, and the
result does not depend on the number of cores.

There are two routes through a block: `expanded`, which is fast, and `centred`, which is careful,
or `upright` in its place for diagonal covariances.
`compiled` runs the fast one as machine code, where it can.
"""

from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import Any

import numpy as np

from gmm_core import progress
from gmm_core.arrays import Floats
from gmm_core.kernel import compiled
from gmm_core.kernel.batch import LOWEST_EXPONENT, LogJointTerms, SufficientStatistics
from gmm_core.kernel.blocks import Block, Blocks
from gmm_core.kernel.centred import Centred
from gmm_core.kernel.compiled.whitened import Whitened
from gmm_core.kernel.expanded import Expanded, cancels
from gmm_core.kernel.threads import share_out
from gmm_core.kernel.upright import Upright
from gmm_core.linalg import outer

Route = Expanded | Centred | Upright

_MOST_SPANS = 16
_RESOLVED_VARIANCE = 1e-13  # of a squared mean; anything less is rounding error


def accumulate(grouped: Blocks, terms: LogJointTerms, rough: bool = False) -> SufficientStatistics:
    """The E-step of every model in `terms`. A `rough` one may lose more digits, for speed."""
    careful = cancels(terms, rough)
    if np.count_nonzero(careful) in (0, len(careful)):
        statistics = _accumulate(grouped, terms, careful[0])
    else:
        fast = _accumulate(grouped, terms.pick(~careful), careful=False)
        slow = _accumulate(grouped, terms.pick(careful), careful=True)
        order = np.argsort(np.argsort(careful, kind="stable"))
        statistics = SufficientStatistics(
            *(np.concatenate(pair)[order] for pair in zip(fast, slow, strict=True))
        )
    progress.report()
    return statistics


def visit(grouped: Blocks, terms: LogJointTerms, receive: Callable[[Block, Floats], None]) -> None:
    """Hand each block to `receive`, with one model's log terms, shape (components, rows)."""
    for group in grouped:
        whitened = Whitened.of(terms) if group.patterns is None else None
        route = whitened or _route(group, terms, cancels(terms).any())

        def visit_span(edges: range, group: Block = group, route: Route | Whitened = route) -> None:
            for block in _blocks(group, edges):
                receive(block, route.log_joint(block)[0])

        share_out(visit_span, _spans(len(group), route.block_rows))


def exponentiate(log_terms: Floats) -> tuple[Floats, Floats]:
    """Overwrite (..., components, rows) with exp(log term − peak); give the peaks and totals."""
    peaks = log_terms.max(axis=-2, keepdims=True)
    log_terms -= peaks
    np.maximum(log_terms, LOWEST_EXPONENT, out=log_terms)
    np.exp(log_terms, out=log_terms)
    return peaks[..., 0, :], log_terms.sum(axis=-2)


def _route(group: Block, terms: LogJointTerms, careful: bool | np.bool_) -> Route:
    if group.patterns is None and not careful:
        return Expanded(terms)
    if terms.diagonal:
        return Upright(terms)
    return Centred(terms, 0 if group.patterns is None else group.patterns.shape[1])


def _spans(rows: int, block_rows: int) -> list[range]:
    """Shares of the rows for threads to claim, each stepping through blocks of equal size."""
    blocks = -(-rows // block_rows)
    if blocks == 1:
        return [range(0, rows, rows)]
    count = min(blocks + blocks % 2, _MOST_SPANS, rows)
    per_span = -(-blocks // count)
    edges = [rows * span // count for span in range(count + 1)]
    return [range(start, stop, -((start - stop) // per_span)) for start, stop in pairwise(edges)]


def _blocks(group: Block, span: range) -> Iterator[Block]:
    return (group.cut(start, min(start + span.step, span.stop)) for start in span)


def _accumulate(
    grouped: Blocks, terms: LogJointTerms, careful: bool | np.bool_
) -> SufficientStatistics:
    shape = terms.means.shape
    old_means = terms.means.reshape(-1, shape[-1])
    parts, totals = [], np.zeros((2, shape[0]))
    for group in grouped:
        route = _route(group, terms, careful)
        sums, group_totals = _sum_group(group, route, shape[0])
        totals += group_totals
        counts, first, second = route.moments(sums)
        shifts = first / counts[:, None]
        scatters = second / counts[:, None, None]
        scatters -= outer(shifts)
        variances = scatters.reshape(len(counts), -1)[:, :: shape[-1] + 1]
        np.maximum(variances, _RESOLVED_VARIANCE * shifts**2, out=variances)
        parts.append(
            (counts, shifts if isinstance(route, Expanded) else shifts + old_means, scatters)
        )
    counts, means, scatters = parts[0] if len(parts) == 1 else _pool(parts)
    return SufficientStatistics(
        counts.reshape(shape[:2]),
        means.reshape(shape),
        scatters.reshape(*shape, -1),
        totals[0],
        totals[1],
    )


def _sum_group(group: Block, route: Route, models: int) -> tuple[Floats, Floats]:
    """The route's sums; and each model's log-likelihood and doubt, shape (2, models)."""
    if isinstance(route, Expanded) and compiled.available():
        spans = _spans(len(group), compiled.span_rows(route.coefficients))
        if len(spans) == 1:
            return compiled.sum_block(group, route, models)
        blocks = [group.cut(span.start, span.stop) for span in spans]
        return _added(share_out(lambda block: compiled.sum_block(block, route, models), blocks))

    def sum_span(span: range) -> tuple[Any, Any]:
        sums: Any = 0
        found = np.zeros((2, models))
        for block in _blocks(group, span):
            log_terms, workings = route.log_joint(block)
            responsibilities = log_terms.reshape(models, -1, len(block))
            peaks, totals = exponentiate(responsibilities)
            weights = 1 if block.weights is None else block.weights
            doubts = np.log(totals)
            found += (np.array([peaks + doubts, doubts]) * weights).sum(axis=2)
            responsibilities *= (weights / totals)[:, None]
            sums += route.sums(log_terms, workings)  # type: ignore[arg-type]
        return sums, found

    return _added(share_out(sum_span, _spans(len(group), route.block_rows)))


def _added(results: list[tuple[Any, Any]]) -> tuple[Floats, Floats]:
    sums, totals = zip(*results, strict=True)
    return sum(sums[1:], sums[0]), sum(totals[1:], totals[0])


def _pool(parts: list[tuple[Floats, Floats, Floats]]) -> tuple[Floats, Floats, Floats]:
    """The counts, means and scatters of several groups of rows taken together."""
    counts, means, scatters = map(np.array, zip(*parts, strict=True))
    shares = counts / counts.sum(axis=0)
    mean = np.einsum("gk,gki->ki", shares, means)
    return (
        counts.sum(axis=0),
        mean,
        np.einsum("gk,gkij->kij", shares, scatters + outer(means - mean)),
    )
