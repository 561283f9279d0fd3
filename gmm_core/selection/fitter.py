"""Fitting candidates from what their neighbours have found, at three depths.

Every candidate is fitted quickly; one that might win is revisited; one that is close is searched.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import islice

import numpy as np

from gmm_core.families import Family
from gmm_core.fitting.budget import BUDGET, Fitting, Run
from gmm_core.fitting.constraint import Constraint, is_on_floor
from gmm_core.fitting.em import Likelihood
from gmm_core.fitting.search import MOST_STEPS, Fit, explore, finish, order_by_means
from gmm_core.fitting.split_merge import additions, reductions
from gmm_core.fitting.starts import single_gaussian, varied_starts
from gmm_core.fitting.subsampling import Subsampler, design_effect
from gmm_core.fitting.together import ROWS_FOR_A_COMPONENT, Entries
from gmm_core.kernel.accumulation import accumulate
from gmm_core.kernel.batch import MixtureBatch, gaussian_terms, join
from gmm_core.linalg import outer
from gmm_core.mixture import Mixture
from gmm_core.preparation.training import TrainingData
from gmm_core.selection.candidates import Candidate, Key, best_of, key_of, ranked
from gmm_core.selection.criteria import Criteria
from gmm_core.selection.point_masses import other_cells, values_amid
from gmm_core.selection.scoring import criteria_of, criteria_or_estimates

_EFFORT = BUDGET.scan


class CandidateFitter:
    """`found` holds the best fit so far of each count and family."""

    def __init__(
        self, data: TrainingData, seed: int | None, found: Iterable[Candidate] = ()
    ) -> None:
        self.data, self.subsampler = data, Subsampler(data, seed)
        self.found: dict[Key, Candidate] = {candidate.key: candidate for candidate in found}
        self._begun_with = len(self.found)
        self._draws: Counter[int] = Counter()
        size = data.n_columns
        judged = np.clip(_EFFORT.judged_cost / BUDGET.cost.of_row(size), *_EFFORT.judged_rows)
        self.small = self.subsampler.complete_rows(
            max(_EFFORT.rows, _EFFORT.rows_for_each_column * size)
        )
        self.judged = self.subsampler.complete_rows(int(judged))
        self.design_effect = design_effect(self.judged, data)
        self.expensive = BUDGET.cost.of_step(self.subsampler.rows(int(judged))) > _EFFORT.expensive

    @property
    def has_costly_passes(self) -> bool:
        """Whether a pass over all the rows is worth sparing."""
        return self.judged is not self.data and BUDGET.cost.of_step(self.data) > _EFFORT.costly_pass

    def get(self, components: int, family: Family) -> Candidate | None:
        return self.found.get(key_of(components, family, self.data.n_columns))

    def fit_quickly(self, components: int, families: Sequence[Family], effort: Fitting) -> None:
        """A few families scout for partitions of the rows, and every family starts from those."""
        if components == 1:
            starts = single_gaussian(self.small)
        elif peers := self.best(components):
            starts = join([self.data.to_batch(peer.mixture) for peer in peers])
        else:
            starts = self._scout(components, families, effort)
        choosing = _EFFORT.choosing_if_expensive if self.expensive else _EFFORT.choosing
        for batch in self._batches(components, families):
            pairs = [(n, family) for family in batch for n in range(starts.n_models)]
            self._settle(Entries.of(self.small, starts, pairs).halved(choosing), effort)

    def revisit(self, components: int, families: Sequence[Family]) -> None:
        """Try each family from its own fits with one component more and fewer, and its peers'."""
        effort, rng = _EFFORT.revisit, self._rng(components)
        for batch in self._batches(components, families) if components > 1 else ():
            peers = [self.data.to_batch(peer.mixture) for peer in self.best(components)]
            starts = [*peers, self._fresh(components, effort, rng)]
            # A family's own best fit of one fewer is often too particular to be split well.
            others = (c for c in self.best(components - 1, None) if c.family not in batch)
            starts += [self._moves(c, components, _EFFORT.quick, rng) for c in islice(others, 1)]
            owners = [batch] * sum(part.n_models for part in starts)
            for family in batch:
                for neighbour in (self.get(components + step, family) for step in (-1, 1)):
                    if neighbour:
                        starts.append(self._moves(neighbour, components, effort, rng))
                        owners += [[family]] * starts[-1].n_models
            pairs = [(n, family) for n, own in enumerate(owners) for family in own]
            self._settle(
                Entries.of(self.small, join(starts), pairs).halved(effort.schedule), effort
            )
        for family in families:
            self._mark(components, family, revisited=True)

    def follow(self, leader: Candidate, families: Sequence[Family]) -> None:
        """Try other families from a fit that the search has just found."""
        start = self.data.to_batch(leader.mixture)
        rows = self.subsampler.complete_rows(BUDGET.subsamples.rivals)
        for batch in self._batches(leader.n_components, families):
            entries = Entries.of(rows, start, [(0, family) for family in batch])
            self._offer(self._climbed(entries, _EFFORT.quick.run))

    @property
    def is_long(self) -> bool:
        """Whether the table can hold a component that is lost in the noise of its stand-ins."""
        return self.data.n_rows > _EFFORT.recount_rows * self.judged.n_rows

    def recount(self, leader: Candidate, components: int, families: Sequence[Family]) -> None:
        """Go from the leader to a count beside it, on many more rows than quick fits have."""
        effort = _EFFORT.recount
        rows = self.subsampler.complete_rows(_EFFORT.recount_rows * self.judged.n_rows)
        starts = self._moves(leader, components, effort, self._rng(components))
        starts = starts.pick(slice(BUDGET.affordable(starts.n_models, rows, 2 * components)))
        for batch in self._batches(components, families):
            pairs = [(n, family) for family in batch for n in range(starts.n_models)]
            entries = self._climbed(Entries.of(rows, starts, pairs), effort.run)
            self._offer(entries.halved(effort.schedule))

    def search(self, known: Candidate, to_beat: float, rounds: int, sound_only: bool) -> Candidate:
        """The full search, which may stop short if it cannot reach the log-likelihood `to_beat`.

        With no `rounds` of moves, the known fit is only converged. `sound_only` is as for `finish`.
        """
        components, objective = known.n_components, self._objective(known.family)
        best = hint = self.data.to_batch(known.mixture)
        if rounds:
            rng = self._rng(components)
            best = explore(
                objective, components, self.subsampler, rng, _EFFORT.starts, hint, rounds, to_beat
            )
        steps = _EFFORT.steps_to_take_the_lead
        if rounds or to_beat == -np.inf:
            affordable = _EFFORT.finishing / self.finishing_cost(known)
            steps = int(np.clip(affordable, _EFFORT.fewest_finishing_steps, MOST_STEPS))
        candidate = self._finished(objective, best, to_beat, steps, sound_only)
        if rounds and not known.degenerate and _is_better(known, candidate):
            candidate = self._finished(objective, hint, to_beat, steps, sound_only)
        finished = candidate.fit.converged or (
            to_beat == -np.inf and not (sound_only and candidate.degenerate)
        )
        self._keep(replace(candidate, revisited=True, searched=True, finished=finished))
        return self.found[candidate.key]

    def has_gained(self, after: Candidate, before: Candidate) -> bool:
        """Whether it is a new optimum, and not the same one moved from a stand-in to the table."""
        least = _EFFORT.new_optimum
        if after.searched and not before.searched and self.judged is not self.data:
            least += before.criteria.n_parameters * self.design_effect / 2
        return after.criteria.log_likelihood > before.criteria.log_likelihood + least

    def step_cost(self, components: int, family: Family, searching: bool = False) -> float:
        """Of one model, on the stand-in for quick fits or on the search's."""
        rows = self.subsampler.complete_rows(BUDGET.subsamples.moves) if searching else self.small
        axes, known = family.code in _EFFORT.with_axes, self.get(components, family)
        cost = components * BUDGET.cost.of_step(rows, family.diagonal, axes)
        if axes and known and is_on_floor(self.data.to_batch(known.mixture), self.data.floors):
            return _EFFORT.on_floor * cost
        return cost

    def finishing_cost(self, candidate: Candidate) -> float:
        """Of one step on all the rows."""
        return candidate.n_components * BUDGET.cost.of_step(self.data, candidate.family.diagonal)

    def _objective(self, family: Family) -> Likelihood:
        constraint = Constraint.of(self.data, family, standardize=True)
        return Likelihood(self.data, constraint, fewest_rows=ROWS_FOR_A_COMPONENT)

    def _rng(self, components: int) -> np.random.Generator:
        """Another each time, whatever has been done at other counts."""
        self._draws[components] += 1
        return self.subsampler.rng(components, self._draws[components], self._begun_with)

    def _batches(self, components: int, families: Sequence[Family]) -> list[list[Family]]:
        """Diagonal families go apart where their cheaper step is worth a second pass."""
        distinct = {key_of(components, f, self.data.n_columns): f for f in reversed(families)}
        kept = [family for family in families if family in distinct.values()]
        if not self.expensive:
            return [kept] if kept else []
        parts = ([f for f in kept if f.diagonal == diagonal] for diagonal in (True, False))
        return [part for part in parts if part]

    def _scout(self, components: int, families: Sequence[Family], effort: Fitting) -> MixtureBatch:
        """For a few families, the best way to this count: from one fewer, or from afresh."""
        rng, smaller = self._rng(components), self.best(components - 1)[: effort.leaders]
        starts = [self._moves(leader, components, effort, rng) for leader in smaller]
        scouts = [c.family for c, moves in zip(smaller, starts, strict=True) for _ in moves.weights]
        if effort.fresh_starts or not smaller:
            usual = [f for f in families if f.code in _EFFORT.scouts] or families[:1]
            starts.append(self._fresh(components, _EFFORT.quick, rng))
            scouts += [usual[n % len(usual)] for n in range(starts[-1].n_models)]
        every, found = join(starts), []
        for batch in self._batches(components, list(dict.fromkeys(scouts))):
            own = [n for n, family in enumerate(scouts) if family in batch]
            entries = Entries.of(
                self.small, every.pick(own), list(enumerate(scouts[n] for n in own))
            )
            found.append(entries.halved(effort.schedule).batch)
        return join(found)

    def _fresh(self, components: int, effort: Fitting, rng: np.random.Generator) -> MixtureBatch:
        count = BUDGET.affordable(effort.fresh_starts, self.small, components)
        return varied_starts(self.small, components, count, rng, None)

    def _moves(
        self, neighbour: Candidate, components: int, effort: Fitting, rng: np.random.Generator
    ) -> MixtureBatch:
        model, diagonal = self.data.to_batch(neighbour.mixture), neighbour.family.diagonal
        count = BUDGET.affordable(effort.moves + components // 3, self.small, components, diagonal)
        if neighbour.n_components < components:
            return additions(
                model, self.small, count, rng, neighbour.family.rows_needed(self.data.n_columns)
            )
        return reductions(model, count, diagonal)

    def best(self, components: int, most: int | None = _EFFORT.peers) -> list[Candidate]:
        peers = (c for c in self.found.values() if c.n_components == components)
        return ranked(peers, "bic")[:most]

    def _settle(self, entries: Entries, effort: Fitting) -> None:
        entries = self._climbed(entries, effort.run)
        if self.judged is not self.small:
            loss = _EFFORT.subsample_loss * (self.small.row_worth - self.judged.row_worth)
            entries = self._climbed(entries.on(self.judged), effort.on_more_rows, loss)
        self._offer(entries)

    def _climbed(self, entries: Entries, run: Run, loss: float | None = None) -> Entries:
        """As far as each could yet have the best BIC, if short by `loss` for each parameter.

        With none given, they are mere starts.
        """
        rows, charge = entries.objective.data, np.log(self.data.total) / 2
        sizes = np.array([f.n_parameters(*entries.batch.means.shape[1:]) for f in entries.families])
        to_beat = -np.inf
        if sound := [c for c in self.found.values() if not c.degenerate]:
            best = min(sound, key=lambda candidate: candidate.criteria.bic)
            to_beat = self._value(best, rows) - charge * best.criteria.n_parameters
        of_starts = _EFFORT.wide_reach * sizes + _EFFORT.start_loss * rows.total
        return entries.climbed(
            run, charge * sizes, to_beat, of_starts if loss is None else loss * sizes
        )

    def _value(self, candidate: Candidate, rows: TrainingData) -> float:
        """Its log-likelihood on a stand-in, which shares that stand-in's noise with its rivals'."""
        if rows is self.data:
            return candidate.criteria.log_likelihood + rows.log_jacobian
        terms = gaussian_terms(rows.to_batch(candidate.mixture), candidate.family.diagonal)
        return float(accumulate(rows.tallied, terms, rough=True).log_likelihood[0])

    def _offer(self, entries: Entries) -> None:
        data, batch = self.data, entries.batch
        means, covariances = (
            batch.means * data.scale + data.centre,
            batch.covariances * outer(data.scale),
        )
        degenerate = entries.objective.degenerate(batch).tolist()
        for n, (criteria, is_estimate) in enumerate(self._scored(entries)):
            family, order = entries.families[n], order_by_means(means[n])
            mixture = Mixture(
                batch.weights[n, order], means[n, order], covariances[n, order], family
            )
            fit = Fit(mixture, family, criteria.log_likelihood, 0, False, degenerate[n])
            candidate = replace(self._candidate(fit, criteria), estimated=is_estimate)
            if candidate.key not in self.found or _is_better(candidate, self.found[candidate.key]):
                self._keep(candidate)

    def _keep(self, candidate: Candidate) -> None:
        """A new optimum is worth trying from the counts beside it."""
        before = self.found.get(candidate.key)
        if before and self.has_gained(candidate, before):
            for step in (-1, 1):
                self._mark(candidate.n_components + step, candidate.family, revisited=False)
        elif before and not candidate.searched:
            candidate = replace(candidate, revisited=before.revisited, searched=before.searched)
        self.found[candidate.key] = candidate

    def _mark(self, components: int, family: Family, revisited: bool) -> None:
        if candidate := self.get(components, family):
            self.found[candidate.key] = replace(candidate, revisited=revisited)

    def _finished(
        self,
        objective: Likelihood,
        start: MixtureBatch,
        to_beat: float,
        steps: int,
        sound_only: bool,
    ) -> Candidate:
        fit = finish(objective, start, most_steps=steps, to_beat=to_beat, sound_only=sound_only)
        (criteria,) = criteria_of(self.data.to_batch(fit.mixture), [fit.family], self.data)
        return self._candidate(replace(fit, log_likelihood=criteria.log_likelihood), criteria)

    def _candidate(self, fit: Fit, criteria: Criteria) -> Candidate:
        """It is degenerate, too, if a point mass may put it ahead."""
        candidate = Candidate(fit, criteria)
        if fit.degenerate or (rows := self._other_cells) is None:
            return candidate
        fewer = [c for c in self.found.values() if c.n_components < candidate.n_components]
        if not fewer or (rival := best_of(fewer, "bic")).criteria.bic <= criteria.bic:
            return candidate
        gain = self._value(candidate, rows) - self._value(rival, rows)
        charge = (criteria.n_parameters - rival.criteria.n_parameters) * np.log(self.data.total) / 2
        return Candidate(replace(fit, degenerate=bool(gain < charge)), criteria)

    @cached_property
    def _other_cells(self) -> TrainingData | None:
        if not any(values_amid(self.data)):
            return None
        return other_cells(self.subsampler.rows(BUDGET.subsamples.rivals))

    def _scored(self, entries: Entries) -> list[tuple[Criteria, bool]]:
        fits = (entries.batch, entries.families, self.data)
        if self.has_costly_passes and (
            known := [c for c in self.found.values() if not c.estimated]
        ):
            return criteria_or_estimates(*fits, self.judged, best_of(known, "bic"))
        return [(criteria, False) for criteria in criteria_of(*fits)]


def _is_better(first: Candidate, second: Candidate) -> bool:
    bar = second.criteria.log_likelihood + BUDGET.search.real_gain
    return (second.degenerate, first.criteria.log_likelihood) > (first.degenerate, bar)
