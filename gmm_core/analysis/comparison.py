"""Maximum likelihood beside Bayes: two fits of the same rows, with their components matched."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Protocol

import numpy as np

from gmm_core import progress
from gmm_core.analysis.agreement import match_components
from gmm_core.analysis.textbook import TEXTBOOK_SEED, textbook_fit
from gmm_core.analysis.validation import HeldOut, cross_validate
from gmm_core.arrays import Floats, Ints
from gmm_core.families import FULL, Family
from gmm_core.fitting.bayesian.inference import default_prior, infer
from gmm_core.fitting.bayesian.posterior import Posterior
from gmm_core.fitting.bayesian.weight_priors import Dirichlet, StickBreaking
from gmm_core.mixture import Mixture
from gmm_core.preparation.training import TrainingData, prepare

CONCENTRATIONS = (0.001, 0.01, 0.1, 1.0, 10.0, 100.0)


@dataclass(frozen=True, eq=False)
class Side:
    mixture: Mixture  # with every component that was allowed
    weights: Floats  # as the model reports them, a pruned component's sliver included
    components: Ints  # of each row compared
    in_use: Ints
    slots: Ints  # each component's place in the palette: that of its match on the other side


@dataclass(frozen=True, eq=False)
class MatchedFits:
    positions: Ints  # of the rows compared
    likelihood: Side
    bayesian: Side

    @property
    def differing(self) -> Ints:
        """Which of the rows compared are put in components that do not match."""
        left, right = (side.slots[side.components] for side in (self.likelihood, self.bayesian))
        return np.flatnonzero(left != right)


class Method(Protocol):
    """One way to make both fits."""

    def likelihood(self, rows: Floats, weights: Floats | None) -> Mixture: ...

    def bayesian(self, rows: Floats, weights: Floats | None) -> Mixture: ...

    def count(
        self, rows: Floats, weights: Floats | None, seed: int, concentration: float | None
    ) -> int: ...


@dataclass(frozen=True)
class Ours:
    components: int
    family: Family
    # Refits that count and family. It follows from them, so it is no part of a cache key.
    likelihood_fitter: Callable[[Floats, Floats | None], Mixture] = field(compare=False)
    most: int
    process: bool = True  # a Dirichlet process on the weights, or else a Dirichlet distribution
    concentration: float | None = None

    def likelihood(self, rows: Floats, weights: Floats | None) -> Mixture:
        return self.likelihood_fitter(rows, weights)

    def bayesian(self, rows: Floats, weights: Floats | None) -> Mixture:
        data = prepare(rows, weights, weight_kind="counts", set_aside=False)
        return bayesian_posterior(data, self.most, self.process, self.concentration).mixture

    def count(
        self, rows: Floats, weights: Floats | None, seed: int, concentration: float | None
    ) -> int:
        data = prepare(rows, weights, weight_kind="counts", set_aside=False)
        concentration = concentration or self.concentration
        return len(bayesian_posterior(data, self.most, self.process, concentration, seed).in_use)


@dataclass(frozen=True)
class Textbook:
    """scikit-learn's defaults, which take no weights and no missing cells."""

    components: int
    most: int
    seed: int = TEXTBOOK_SEED

    def likelihood(self, rows: Floats, weights: Floats | None) -> Mixture:
        return textbook_fit(rows, self.components, False, self.seed).mixture

    def bayesian(self, rows: Floats, weights: Floats | None) -> Mixture:
        return textbook_fit(rows, self.most, True, self.seed).mixture

    def count(
        self, rows: Floats, weights: Floats | None, seed: int, concentration: float | None
    ) -> int:
        return len(set(textbook_fit(rows, self.most, True, seed, concentration).components))


def bayesian_posterior(
    data: TrainingData, most: int, process: bool, concentration: float | None, seed: int = 0
) -> Posterior:
    weights = (StickBreaking if process else Dirichlet)(concentration or 1 / most)
    family = FULL if data.allows(FULL) else Family("VVI")
    return infer(data, default_prior(data, most, weights, family), seed=seed)


def compare_ours(
    rows: Floats,
    positions: Ints,
    mixture: Mixture,
    posterior: Posterior,
    intervals: Floats | None = None,
) -> MatchedFits:
    every = np.arange(mixture.n_components)
    left = Side(
        mixture, mixture.weights, mixture.scores(rows, intervals).component[positions], every, every
    )
    components = posterior.mixture.scores(rows, intervals).component[positions]
    right = _matched(
        left, posterior.mixture, posterior.expected_weights, components, posterior.in_use
    )
    return MatchedFits(positions, left, right)


def compare_textbook(rows: Floats, positions: Ints, method: Textbook) -> MatchedFits:
    first = textbook_fit(rows[positions], method.components, False, method.seed)
    second = textbook_fit(rows[positions], method.most, True, method.seed)
    by_means = np.argsort(np.argsort(first.mixture.means[:, 0]))
    left = Side(
        first.mixture,
        first.mixture.weights,
        first.components,
        np.unique(first.components),
        by_means,
    )
    in_use = np.unique(second.components)
    return MatchedFits(
        positions,
        left,
        _matched(left, second.mixture, second.mixture.weights, second.components, in_use),
    )


def held_out(method: Method, rows: Floats, weights: Floats | None) -> HeldOut:
    def scored(fit: Callable[[Floats, Floats | None], Mixture]) -> Callable[..., Floats]:
        return lambda training, shares, test: fit(training, shares).log_density(test)

    contenders = {"likelihood": scored(method.likelihood), "bayesian": scored(method.bayesian)}
    return cross_validate(rows, weights, contenders)


def counts_in_use(
    method: Method, rows: Floats, weights: Floats | None, trials: Sequence[tuple[int, float | None]]
) -> list[int]:
    """The Bayesian fit's count for each (seed, concentration)."""
    counts = []
    for seed, concentration in trials:
        counts.append(method.count(rows, weights, seed, concentration))
        progress.report(len(counts) / len(trials))
    return counts


def _matched(left: Side, mixture: Mixture, weights: Floats, components: Ints, in_use: Ints) -> Side:
    matches = match_components(left.mixture, mixture.take(in_use))
    known = len(left.slots)
    slots = np.full(mixture.n_components, -1)
    slots[in_use] = np.where(matches < known, left.slots[matches.clip(max=known - 1)], matches)
    return Side(mixture, weights, components, in_use, slots)
