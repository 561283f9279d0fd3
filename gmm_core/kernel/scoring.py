"""What one model says of each row."""

from typing import NamedTuple

import numpy as np

from gmm_core.arrays import Floats, Ints
from gmm_core.kernel.accumulation import exponentiate, visit
from gmm_core.kernel.batch import LOWEST_EXPONENT, LogJointTerms
from gmm_core.kernel.blocks import Block, Blocks

_NOTHING = 2 * np.exp(LOWEST_EXPONENT)  # `exponentiate` gives no less than half of this


class Scores(NamedTuple):
    log_density: Floats
    component: Ints  # the most probable one
    confidence: Floats  # its responsibility


def log_densities(blocks: Blocks, terms: LogJointTerms) -> Floats:
    result = np.empty(sum(map(len, blocks)))

    def receive(block: Block, log_terms: Floats) -> None:
        peaks, totals = exponentiate(log_terms)
        result[block.destination] = peaks + np.log(totals)

    visit(blocks, terms, receive)
    return result


def scores(blocks: Blocks, terms: LogJointTerms) -> Scores:
    rows = sum(map(len, blocks))
    result = Scores(np.empty(rows), np.empty(rows, dtype=np.intp), np.empty(rows))

    def receive(block: Block, log_terms: Floats) -> None:
        result.component[block.destination] = log_terms.argmax(axis=0)
        peaks, totals = exponentiate(log_terms)
        result.log_density[block.destination] = peaks + np.log(totals)
        result.confidence[block.destination] = 1 / totals

    visit(blocks, terms, receive)
    return result


def responsibilities(blocks: Blocks, terms: LogJointTerms) -> Floats:
    result = np.empty((sum(map(len, blocks)), terms.offsets.shape[1]))

    def receive(block: Block, shares: Floats) -> None:
        totals = exponentiate(shares)[1]
        shares *= shares > _NOTHING
        result[block.destination] = np.divide(shares, totals, out=shares).T

    visit(blocks, terms, receive)
    return result


def log_responsibilities(blocks: Blocks, terms: LogJointTerms) -> Floats:
    result = np.empty((sum(map(len, blocks)), terms.offsets.shape[1]))

    def receive(block: Block, log_terms: Floats) -> None:
        peaks, totals = exponentiate(log_terms.copy())
        result[block.destination] = (log_terms - peaks - np.log(totals)).T

    visit(blocks, terms, receive)
    return result


def log_terms(blocks: Blocks, terms: LogJointTerms) -> Floats:
    result = np.empty((sum(map(len, blocks)), terms.offsets.shape[1]))

    def receive(block: Block, found: Floats) -> None:
        result[block.destination] = found.T

    visit(blocks, terms, receive)
    return result
