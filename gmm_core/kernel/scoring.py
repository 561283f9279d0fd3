"""What one model says of each row."""

from typing import NamedTuple

import numpy as np

from gmm_core.arrays import Floats, Ints
from gmm_core.kernel.accumulation import exponentiate, visit
from gmm_core.kernel.batch import Terms
from gmm_core.kernel.blocks import Block, Layout


class Scores(NamedTuple):
    log_density: Floats
    component: Ints  # the most probable one
    confidence: Floats  # its responsibility


def log_densities(layout: Layout, terms: Terms) -> Floats:
    result = np.empty(sum(map(len, layout)))

    def receive(block: Block, log_terms: Floats) -> None:
        peaks, totals = exponentiate(log_terms)
        result[block.destination] = peaks + np.log(totals)

    visit(layout, terms, receive)
    return result


def scores(layout: Layout, terms: Terms) -> Scores:
    rows = sum(map(len, layout))
    result = Scores(np.empty(rows), np.empty(rows, dtype=np.intp), np.empty(rows))

    def receive(block: Block, log_terms: Floats) -> None:
        result.component[block.destination] = log_terms.argmax(axis=0)
        peaks, totals = exponentiate(log_terms)
        result.log_density[block.destination] = peaks + np.log(totals)
        result.confidence[block.destination] = 1 / totals

    visit(layout, terms, receive)
    return result


def log_responsibilities(layout: Layout, terms: Terms) -> Floats:
    result = np.empty((sum(map(len, layout)), terms.offsets.shape[1]))

    def receive(block: Block, log_terms: Floats) -> None:
        peaks, totals = exponentiate(log_terms.copy())
        result[block.destination] = (log_terms - peaks - np.log(totals)).T

    visit(layout, terms, receive)
    return result
