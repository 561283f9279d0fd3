"""Fitting every candidate of a selection, each from what its neighbours have found.

A full search for each of 126 candidates would take many seconds. Here a candidate starts from its
own family's fit with one component fewer, and from other families' fits with as many. Only the
leaders get the full search.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from gmm_core.families import FAMILIES, Family
from gmm_core.fitting.constraint import Constraint
from gmm_core.fitting.em import Likelihood
from gmm_core.fitting.optimisation import Optimum, squarem, successive_halving
from gmm_core.fitting.search import in_order, rough_tolerance, search, single_gaussian
from gmm_core.fitting.split_merge import additions
from gmm_core.fitting.starts import varied_starts
from gmm_core.fitting.subsampling import design_effect, importance_subsample
from gmm_core.kernel.batch import MixtureBatch, gaussian_terms, join
from gmm_core.kernel.scoring import scores
from gmm_core.limits import MAX_COMPONENTS
from gmm_core.mixture import Mixture
from gmm_core.preparation.training import TrainingData, without_point_masses
from gmm_core.selection.criteria import Criteria, criteria_from_scores

USUAL_MOST = 9

_USUAL_FAMILIES = FAMILIES[:4]
_SCAN_ROWS = 1_200
_JUDGED_ROWS = 20_000
_EXPENSIVE = 150_000  # rows × features, beyond which not every family is tried at every count
_COARSE_STEP = 0.5  # in the column's standard deviations
_PATIENCE = 3  # counts tried beyond the best one


@dataclass(frozen=True)
class Candidate:
    mixture: Mixture
    family: Family
    criteria: Criteria
    degenerate: bool
    searched: bool = False

    @property
    def n_components(self) -> int:
        return self.mixture.n_components

    @property
    def key(self) -> tuple[int, str]:
        return self.n_components, self.family.code


def ranked(candidates: Sequence[Candidate], criterion: str) -> list[Candidate]:
    """Best first. Of families that coincide, as many do at K = 1, the usual one leads."""

    def rank(candidate: Candidate) -> tuple[bool, float, int]:
        value = round(getattr(candidate.criteria, criterion), 4)
        return candidate.degenerate, value, FAMILIES.index(candidate.family)

    return sorted(candidates, key=rank)


def supports(data: TrainingData, components: int, family: Family) -> bool:
    """Whether the table has the rows for a model of this size."""
    rows, size = min(data.total, 5 * data.n_rows), data.n_columns
    if components == 1 and (family.diagonal or size == 1):
        return True
    return (
        family.n_parameters(components, size) <= rows * max(1, size / 5) / min(components, 2)
        and components * max(family.rows_needed(size), 3) <= rows
        and (family.diagonal or data.n_rows > size + components)
    )


def _unrounded(data: TrainingData) -> TrainingData | None:
    """Coarse columns with each cell anywhere in its rounding interval, or None if there are none.

    No count lies between 1 and 2, so ICL would take a border there for a gap between groups.
    """
    steps = 2 * np.sqrt(data.floor)
    steps[steps < _COARSE_STEP] = 0
    if not steps.any():
        return None
    offsets = np.random.default_rng(0).uniform(-0.5, 0.5, data.columns.shape)
    return replace(data, columns=data.columns + steps[:, None] * offsets)


class Scan:
    """Iterating yields each candidate as it is fitted, and again if a search improves it."""

    def __init__(
        self,
        data: TrainingData,
        families: Sequence[Family],
        counts: Sequence[int] | None,
        criterion: str,
        seed: int | None,
    ) -> None:
        self.whole, self.families, self.counts, self.seed = data, families, counts, seed
        self.criteria = list(dict.fromkeys([criterion, "bic", "icl"]))
        self.rng = np.random.default_rng(seed)
        size = data.n_columns
        features = (size + 1) * (size + 2) // 2
        judged_rows = int(np.clip(100 * _JUDGED_ROWS / features, 4_000, _JUDGED_ROWS))
        data = without_point_masses(data, self.rng)
        self.small, self.judged = importance_subsample(
            data, [max(_SCAN_ROWS, 30 * size), judged_rows], self.rng
        )
        self.design_effect = design_effect(self.judged, data)
        self.sampled_rows = None if self.judged is data else self.judged.n_rows
        gappy = self.judged.n_rows * (data.blocks[-1].patterns is not None)
        self.expensive = (self.judged.n_rows + 8 * gappy) * features > _EXPENSIVE or size > 15
        self._unrounded = _unrounded(self.judged)
        self.found: dict[tuple[int, str], Candidate] = {}
        self._models: dict[tuple[int, Family], MixtureBatch] = {}

    def __iter__(self) -> Iterator[Candidate]:
        usual = [family for family in self.families if family in _USUAL_FAMILIES] or self.families
        most = min(MAX_COMPONENTS, self.judged.count_distinct(MAX_COMPONENTS))
        for components in self.counts or range(1, most + 1):
            if components > most or not self._worth_trying(components):
                break
            every = self.counts or not (self.expensive or components > USUAL_MOST)
            yield from self._fit_all(components, self.families if every else usual)
        for components in self._near_leaders():
            yield from self._fit_all(components, self.families)
        while leader := self._unsearched_leader():
            yield self._search(leader)

    def _leaders(self) -> list[Candidate]:
        found = list(self.found.values())
        return [ranked(found, criterion)[0] for criterion in self.criteria] if found else []

    def _worth_trying(self, components: int) -> bool:
        if self.counts or components <= (2 * _PATIENCE if self.expensive else USUAL_MOST):
            return True
        return any(components <= leader.n_components + _PATIENCE for leader in self._leaders())

    def _near_leaders(self) -> list[int]:
        tried = {components for components, _ in self.found}
        near = {leader.n_components + step for leader in self._leaders() for step in (-1, 0)}
        return sorted(near & tried)

    def _unsearched_leader(self) -> Candidate | None:
        found = list(self.found.values())
        for criterion in self.criteria:
            for candidate in ranked(found, criterion)[: 1 if self.expensive else 2]:
                if not candidate.searched:
                    return candidate
        return None

    def _fit_all(self, components: int, families: Sequence[Family]) -> Iterator[Candidate]:
        for family in families:
            if (components, family.code) in self.found:
                continue
            if supports(self.whole, components, family):
                optimum = self._fit(components, family)
                yield self._record(family, optimum.batch, optimum.degenerate)

    def _fit(self, components: int, family: Family) -> Optimum:
        objective = Likelihood(self.small, Constraint.of(self.small, family, standardize=True))
        schedule = [(3, 3), (4, 1)] if components > 1 else []
        model = successive_halving(objective, self._starts(components, family), schedule)
        optimum = squarem(objective, model, 2 * rough_tolerance(objective), 22)
        self._models[components, family] = optimum.batch
        if self.judged is self.small:
            return optimum
        objective = objective.on(self.judged)
        return squarem(objective, optimum.batch, 3 * rough_tolerance(objective), 13)

    def _starts(self, components: int, family: Family) -> MixtureBatch:
        if components == 1:
            return single_gaussian(self.small)
        peers = [candidate for candidate in self.found.values() if candidate.key[0] == components]
        peers = ranked(peers, "bic")[:2] + peers[-1:]
        starts = [self._models[components, peer.family] for peer in peers]
        if smaller := self._models.get((components - 1, family)):
            starts.append(additions(smaller, self.small, 5 + components // 3, self.rng))
        if family in _USUAL_FAMILIES or len(starts) < 2:
            starts.append(varied_starts(self.small, components, 8, self.rng, None))
        return join(starts)

    def _search(self, leader: Candidate) -> Candidate:
        if leader.n_components == 1:
            mixture, degenerate = leader.mixture, leader.degenerate
        else:
            fit = search(
                self.judged,
                leader.n_components,
                leader.family,
                seed=self.seed,
                standardize=True,
                tolerance=1e-3 * self.design_effect,
                hint=leader.mixture,
            )
            mixture, degenerate = fit.mixture, fit.degenerate
        return self._record(leader.family, self.judged.to_batch(mixture), degenerate, searched=True)

    def _record(
        self, family: Family, model: MixtureBatch, degenerate: bool, searched: bool = False
    ) -> Candidate:
        data = self.judged
        weights = np.ones(data.n_rows) if data.weights is None else data.weights
        terms = gaussian_terms(model, family.diagonal)
        parameters = family.n_parameters(model.n_components, data.n_columns)

        def criteria_on(rows: TrainingData) -> Criteria:
            row_scores = scores(rows.blocks, terms)
            row_scores.log_density[:] -= data.log_jacobian / data.total
            return criteria_from_scores(row_scores, weights / self.design_effect, parameters)

        criteria = criteria_on(data)
        if self._unrounded is not None:
            criteria = criteria._replace(icl=criteria_on(self._unrounded).icl)
        mixture = in_order(data.to_mixture(model))
        candidate = Candidate(mixture, family, criteria, degenerate, searched)
        self.found[candidate.key] = candidate
        return candidate
