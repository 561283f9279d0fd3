"""A mixture against its rivals, on rows that none of them has seen.

The Density page's rivals are one Gaussian and a kernel estimate; the Latent page's are one
Gaussian and N(0, I).
"""

from collections.abc import Callable, Sequence

import numpy as np

from gmm_core.analysis.validation import HeldOut, cross_validate
from gmm_core.arrays import Floats
from gmm_core.density.estimate import Estimate, Smoothing, kde
from gmm_core.density.rows import counted_rows
from gmm_core.density.scoring import log_density
from gmm_core.density.views import in_data_units
from gmm_core.errors import DataError
from gmm_core.families import FULL
from gmm_core.fitting.search import search
from gmm_core.mixture import Mixture
from gmm_core.preparation.training import prepare

STANDARD, GAUSSIAN, MIXTURE, KERNELS = "N(0, I)", "one Gaussian", "the mixture", "the KDE"

# Takes training rows and their weights.
Fitter = Callable[[Floats, Floats | None], Mixture]

_MOST_COPIES = 100_000


def one_gaussian(rows: Floats, weights: Floats | None) -> Mixture:
    data = prepare(rows, weights, weight_kind="counts", set_aside=False)
    return search(data, 1, FULL).mixture


def against_kernels(
    rows: Floats,
    weights: Floats | None,
    columns: Sequence[int],
    mixture: Fitter,
    like: Estimate,
    smoothing: Smoothing,
) -> HeldOut:
    """Scores of `columns` alone. The mixture is fitted to all the columns, and marginalised.

    `like` is the estimate from all the rows. Its bounds are kept, since a fold could find one
    that a held-out row lies beyond.
    """
    shown, log = list(columns), like.sample.log
    bounds = [(low, high) for low, high in in_data_units(like.bounds.T, log).T]

    def gaussian(training: Floats, counts: Floats | None, test: Floats) -> Floats:
        return one_gaussian(training[:, shown], counts).log_density(test[:, shown])

    def marginal(training: Floats, counts: Floats | None, test: Floats) -> Floats:
        return mixture(training, counts).marginal(shown).log_density(test[:, shown])

    def kernels(training: Floats, counts: Floats | None, test: Floats) -> Floats:
        copies = counted_rows(len(training), counts, _MOST_COPIES)
        estimate = kde(
            training[:, shown][copies.positions],
            smoothing.rule,
            factor=smoothing.factor,
            bounds=bounds,
            log=log,
            weights=copies.weights,
            names=like.sample.names,
        )
        return log_density(estimate, test[:, shown])

    contenders = {GAUSSIAN: gaussian, MIXTURE: marginal, KERNELS: kernels}
    return _where_all_apply(cross_validate(rows, weights, contenders))


def against_standard(
    rows: Floats, weights: Floats | None, columns: Sequence[int], mixture: Fitter
) -> HeldOut:
    """Scores of `columns` alone, which are the dimensions in use."""
    used = list(columns)
    standard = standard_normal(len(used))
    models: dict[str, Fitter] = {
        STANDARD: lambda training, counts: standard,
        GAUSSIAN: lambda training, counts: one_gaussian(training[:, used], counts),
        MIXTURE: lambda training, counts: mixture(training, counts).marginal(used),
    }

    def scored(fit: Fitter) -> Callable[[Floats, Floats | None, Floats], Floats]:
        return lambda training, counts, test: fit(training, counts).log_density(test[:, used])

    return cross_validate(rows, weights, {name: scored(fit) for name, fit in models.items()})


def standard_normal(dimensions: int) -> Mixture:
    return Mixture(np.ones(1), np.zeros((1, dimensions)), np.eye(dimensions)[None])


def winner_sentence(scores: HeldOut) -> str:
    """A lead counts from two standard errors."""
    best, *others = sorted(scores.log_densities, key=lambda name: -scores.mean(name)[0])
    leads = {name: scores.lead(best, name) for name in others}
    behind = [name for name, (lead, error) in leads.items() if lead > max(2 * error, 1e-3)]
    level = [best, *(name for name in others if name not in behind)]
    if len(level) == 1:
        opening = f"{best} predicts unseen rows best"
    else:
        opening = f"{', '.join(level[:-1])} and {level[-1]} predict unseen rows about equally well"
    gaps = " and ".join(f"{_gap(leads[name][0])} ahead of {name}" for name in behind)
    sentence = f"{opening}: in log density per row, {gaps}." if behind else f"{opening}."
    return sentence[0].upper() + sentence[1:]


def _gap(lead: float) -> str:
    return f"{lead:,.0f}" if 100 <= lead < 1e12 else f"{lead:.2g}"


def _where_all_apply(scores: HeldOut) -> HeldOut:
    """Drop the rows that the kernel estimate leaves out, and charge it for their mass."""
    kernels = scores.log_densities[KERNELS]
    scored = np.isfinite(kernels)
    if scored.sum() < 2:
        raise DataError("Too few rows have these values to hold any out.")
    inside = scores.weights[scored].sum() / scores.weights[~np.isnan(kernels)].sum()
    every = scores.log_densities | {KERNELS: kernels + np.log(inside)}
    return HeldOut({name: row[scored] for name, row in every.items()}, scores.weights[scored])
