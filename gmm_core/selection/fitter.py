"""Fitting one candidate from what its neighbours have found: quickly, or by the full search."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from gmm_core.families import FAMILIES, USUAL_FAMILIES, Family
from gmm_core.fitting.budget import BUDGET
from gmm_core.fitting.constraint import Constraint
from gmm_core.fitting.em import Likelihood
from gmm_core.fitting.optimisation import run_roughly, successive_halving
from gmm_core.fitting.search import Fit, explore, finish, in_order
from gmm_core.fitting.split_merge import additions, reductions
from gmm_core.fitting.starts import single_gaussian, varied_starts
from gmm_core.fitting.subsampling import Subsampler, design_effect
from gmm_core.kernel.accumulation import accumulate
from gmm_core.kernel.batch import MixtureBatch, gaussian_terms, join
from gmm_core.preparation.training import TrainingData
from gmm_core.selection.candidates import Candidate, Key, key_of, ranked
from gmm_core.selection.criteria import Criteria

_EFFORT = BUDGET.scan


class CandidateFitter:
    """`found` holds the best fit so far of each count and family."""

    def __init__(
        self, data: TrainingData, seed: int | None, found: Iterable[Candidate] = ()
    ) -> None:
        self.data, self.subsampler = data, Subsampler(data, seed)
        self.found: dict[Key, Candidate] = {candidate.key: candidate for candidate in found}
        size = data.n_columns
        judged = np.clip(_EFFORT.judged_cost / BUDGET.cost.of_row(size), *_EFFORT.judged_rows)
        self.small = self.subsampler.complete_rows(
            max(_EFFORT.rows, _EFFORT.rows_for_each_column * size)
        )
        self.judged = self.subsampler.rows(int(judged))
        self.design_effect = design_effect(self.judged, data)

    def get(self, components: int, family: Family) -> Candidate | None:
        return self.found.get(key_of(components, family, self.data.n_columns))

    def fit_quickly(self, components: int, family: Family) -> None:
        objective, rng = self._objective(family), self._rng(components, family)
        small = objective.on(self.small)
        if components == 1:
            model = small.step(single_gaussian(self.small), in_family=False)[0]
        else:
            starts = self._neighbours(components, family, rng)
            if family in USUAL_FAMILIES or len(starts) < 2:
                starts.append(
                    varied_starts(self.small, components, _EFFORT.fresh_starts, rng, None)
                )
            model = successive_halving(small, join(starts), _EFFORT.schedule)
        optimum = run_roughly(small, model, _EFFORT.run)
        if self.judged is not self.small:
            optimum = run_roughly(objective.on(self.judged), optimum.batch, _EFFORT.on_more_rows)
        self._offer(family, optimum.batch, optimum.degenerate)

    def follow(self, leader: Candidate, family: Family) -> None:
        """Try another family from a fit that the search has just found."""
        objective = self._objective(family)
        start = objective.step(self.data.to_batch(leader.mixture), in_family=False)[0]
        optimum = run_roughly(objective, start, _EFFORT.on_more_rows)
        self._offer(family, optimum.batch, optimum.degenerate)

    def search(self, components: int, family: Family, to_beat: float, attempt: int) -> Candidate:
        """The full search, which may stop short if it cannot reach the log-likelihood `to_beat`."""
        objective, rng = self._objective(family), self._rng(components, family, attempt)
        known = self.get(components, family)
        hints = [] if known is None else [self.data.to_batch(known.mixture)]
        if known and known.searched and attempt == 1:
            best = hints[0]
        else:
            if components > 1 and (starts := self._neighbours(components, family, rng)):
                small = objective.on(self.small)
                hints.append(successive_halving(small, join(starts), BUDGET.search.after_moving))
            given = join(hints) if hints else None
            best = explore(objective, components, self.subsampler, rng, hints=given)
        candidate = self._scored(finish(objective, best, to_beat=to_beat))
        if known and not known.degenerate and _is_better(known, candidate):
            candidate = self._scored(finish(objective, hints[0], to_beat=to_beat))
        finished = candidate.fit.converged or to_beat == -np.inf
        self.found[candidate.key] = replace(candidate, searched=True, finished=finished)
        return self.found[candidate.key]

    def _objective(self, family: Family) -> Likelihood:
        return Likelihood(self.data, Constraint.of(self.data, family, standardize=True))

    def _rng(self, components: int, family: Family, stage: int = 0) -> np.random.Generator:
        return self.subsampler.rng(components, FAMILIES.index(family), stage)

    def _neighbours(
        self, components: int, family: Family, rng: np.random.Generator
    ) -> list[MixtureBatch]:
        """Other families' fits of this count, and this family's with one more or one fewer."""
        peers = [c for c in self.found.values() if c.n_components == components]
        chosen = {c.key: c for c in ranked(peers, "bic")[: _EFFORT.peers] + peers[-1:]}
        starts = [self.data.to_batch(peer.mixture) for peer in chosen.values()]
        count = _EFFORT.additions + components // 3
        if smaller := self.get(components - 1, family):
            starts.append(additions(self.data.to_batch(smaller.mixture), self.small, count, rng))
        if larger := self.get(components + 1, family):
            starts.append(reductions(self.data.to_batch(larger.mixture), count, family.diagonal))
        return starts

    def _offer(self, family: Family, model: MixtureBatch, degenerate: bool) -> None:
        fit = Fit(in_order(self.data.to_mixture(model)), family, np.nan, 0, False, degenerate)
        candidate = self._scored(fit)
        if candidate.key not in self.found or _is_better(candidate, self.found[candidate.key]):
            self.found[candidate.key] = candidate

    def _scored(self, fit: Fit) -> Candidate:
        data = self.data
        terms = gaussian_terms(data.to_batch(fit.mixture), fit.family.diagonal)
        statistics = accumulate(data.blocks, terms)
        criteria = Criteria.of(
            float(statistics.log_likelihood[0]) - data.log_jacobian,
            float(statistics.doubt[0]),
            fit.family.n_parameters(fit.mixture.n_components, data.n_columns),
            data.total,
        )
        return Candidate(replace(fit, log_likelihood=criteria.log_likelihood), criteria)


def _is_better(first: Candidate, second: Candidate) -> bool:
    bar = second.criteria.log_likelihood + BUDGET.search.real_gain
    return (second.degenerate, first.criteria.log_likelihood) > (first.degenerate, bar)
