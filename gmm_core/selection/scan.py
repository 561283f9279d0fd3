"""Choosing the number of components and the covariance family.

A full search for each of over a hundred candidates would take many seconds. So each is fitted
quickly, from its neighbours, and those that could yet win get more work until none is left, or
the allowance is spent. That is counted in arithmetic, so the answer never depends on the machine.
"""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain

from gmm_core.errors import DataError
from gmm_core.families import Family, distinct_families, family_named
from gmm_core.fitting.budget import BUDGET
from gmm_core.kernel.threads import serial_blas
from gmm_core.limits import MAX_COMPONENTS
from gmm_core.preparation.checks import check_count
from gmm_core.preparation.training import TrainingData
from gmm_core.selection.candidates import Candidate, CandidateTable, Key, best_of, ranked
from gmm_core.selection.coverage import Coverage
from gmm_core.selection.criteria import check_criterion
from gmm_core.selection.fitter import CandidateFitter

Watcher = Callable[[Sequence[Candidate]], None]

_EFFORT = BUDGET.scan


@serial_blas()
def rank_models(
    data: TrainingData,
    criterion: str = "bic",
    *,
    counts: Iterable[int] | None = None,
    families: Iterable[str | Family] | None = None,
    seed: int | None = 0,
    watcher: Watcher | None = None,
    known: CandidateTable | None = None,
) -> CandidateTable:
    """Try K from 1 to 9, and beyond while the best is near the edge, unless `counts` are given.

    With a table that is `known`, this looks closer at some counts or families, and keeps the rest.
    """
    check_criterion(criterion)
    wanted = None if counts is None else sorted(set(counts))
    for components in wanted or ():
        check_count(components)
    named = None if families is None else [family_named(family) for family in families]
    scan = _Scan(data, named or distinct_families(data.n_columns), wanted, criterion, seed, known)
    for _ in scan:
        if watcher:
            watcher(list(scan.fitter.found.values()))
    if not scan.coverage.found():
        raise DataError(f"{data.n_rows} rows are too few for any of the models asked for.")
    return CandidateTable(
        tuple(c for c in scan.fitter.found.values() if not c.estimated),
        seed,
        known.untried if known else tuple(scan.coverage.untried),
        known.cut_short if known else scan.cut_short,
    )


def scanning_criterion(criterion: str) -> str:
    """A scan follows both BIC and ICL, so one serves for either. AIC can lead it further."""
    return "aic" if criterion == "aic" else "bic"


class _Scan:
    """Iterating pauses after each fit."""

    def __init__(
        self,
        data: TrainingData,
        families: Sequence[Family],
        counts: Sequence[int] | None,
        criterion: str,
        seed: int | None,
        known: CandidateTable | None,
    ) -> None:
        self.criteria = list(dict.fromkeys([scanning_criterion(criterion), "bic", "icl"]))
        self.fitter = CandidateFitter(data, seed, known.candidates if known else ())
        self.coverage = Coverage(self.fitter, families, counts)
        self.gains: dict[Key, float] = {}  # in BIC, from each search
        self.cut_short = False
        self._recounted: set[Key] = set()
        self.reach, self.contenders = _EFFORT.reach, _EFFORT.contenders
        if self.fitter.expensive:
            self.contenders = _EFFORT.contenders_if_expensive
        if known:
            self.criteria, self.contenders = [criterion], _EFFORT.few_contenders

    def __iter__(self) -> Iterator[None]:
        while True:
            found = self.coverage.found()
            tables = [ranked(found, criterion) for criterion in self.criteria] if found else []
            leaders = [table[0] for table in tables]
            if pending := self.coverage.next_fits(leaders):
                count, families = pending
                self.fitter.fit_quickly(count, families, self.coverage.effort(count, leaders))
                self.coverage.spend(_EFFORT.steps_to_fit, count, families)
            elif stale := self._stale(tables):
                count, families = stale[0].n_components, [rival.family for rival in stale]
                with self._watching_the_lead():
                    self.fitter.revisit(count, families)
                self.coverage.spend(_EFFORT.steps_to_revisit, count, families)
            elif contender := self._next_contender(tables):
                yield from self._search(contender)
                continue
            elif leaders and self.fitter.is_long and leaders[0].key not in self._recounted:
                self._recount(leaders[0])
            else:
                return
            yield

    def _leaders(self) -> list[Candidate]:
        found = self.coverage.found()
        return [best_of(found, criterion) for criterion in self.criteria] if found else []

    def _rivals(
        self, tables: Sequence[Sequence[Candidate]], reach: float, widest: float = math.inf
    ) -> list[Candidate]:
        """By each criterion: the best, and those near it that are within reach."""
        most, chosen = self.contenders, {}
        for criterion, (best, *others) in zip(self.criteria, tables, strict=False):
            beside = [c for c in others if abs(c.n_components - best.n_components) == 1]
            rivals = [c for c in others[: most - 1] if not c.degenerate]
            if criterion != "icl":
                rivals += [c for c in beside if self.fitter.get(c.n_components, best.family) is c]
                rivals += [c for c in beside if c.n_components > best.n_components][:1]
            for rival in (best, *rivals):
                # The fewer the rows for each parameter, the more optima there are to miss.
                size = rival.criteria.n_parameters
                own = max(reach, min(size / self.fitter.data.total - _EFFORT.smooth, 1))
                margin = min(own * size, widest) * self.fitter.design_effect
                if rival.value(criterion) <= best.value(criterion) + margin:
                    chosen[rival.key] = rival
            most = _EFFORT.few_contenders
        return list(chosen.values())

    def _stale(self, tables: Sequence[Sequence[Candidate]]) -> list[Candidate]:
        """The rivals of one count that are due to be revisited."""
        if self.coverage.allowance >= _EFFORT.kept_for_searches * _EFFORT.allowance:
            stale = [c for c in self._rivals(tables, _EFFORT.wide_reach) if not c.revisited]
            if stale:
                return [c for c in stale if c.n_components == stale[0].n_components]
        return self.coverage.next_revisit(tables[0])

    def _next_contender(self, tables: Sequence[Sequence[Candidate]]) -> Candidate | None:
        unfinished = (table[0] for table in tables if not table[0].finished)
        if self.fitter.has_costly_passes and self.coverage.allowance <= 0:
            return next(unfinished, None)
        # Once a few searches have shown what there is to gain, that bounds who can catch up.
        widest = math.inf
        if len(self.gains) >= _EFFORT.telling_searches:
            widest = _EFFORT.near + _EFFORT.reach_for_gain * max(self.gains.values())
        unsearched = (c for c in self._rivals(tables, self.reach, widest) if not c.searched)
        # Beyond a limit EM is slow, and a lone Gaussian's quick fit has had no start but its own.
        if (
            self.fitter.data.bounded_cells
            and tables
            and tables[0][0].n_components <= _EFFORT.patience
        ):
            lone = [c for c in tables[0] if c.n_components == 1][:1]
            return next(chain(unfinished, (c for c in lone if not c.searched), unsearched), None)
        return next(chain(unfinished, unsearched), None)

    def _search(self, contender: Candidate) -> Iterator[None]:
        """A gain shows a rugged likelihood, so a candidate near the top is then searched again."""
        count, family, latest = contender.n_components, contender.family, contender
        cost = _EFFORT.steps_in_a_round * self.fitter.step_cost(count, family, searching=True)
        can_spare = any(not c.degenerate for c in self.coverage.found() if c.key != contender.key)
        for attempt in range(_EFFORT.attempts):
            rounds = min(max(int(self.coverage.allowance / cost), 0), _EFFORT.most_rounds)
            self.cut_short |= not rounds and count >= _EFFORT.many
            if contender.searched and attempt == 0:
                rounds = 0  # it was given up, and needs only to be finished
            with self._watching_the_lead():
                before, latest = (
                    latest,
                    self.fitter.search(latest, self._bar(latest), rounds, can_spare),
                )
            self.coverage.allowance -= cost * min(rounds, _EFFORT.usual_rounds)
            if self.coverage.allowance <= 0:
                self.coverage.allowance -= latest.fit.steps * self.fitter.finishing_cost(latest)
            yield
            front = ranked(self.coverage.found(), self.criteria[0])[: _EFFORT.few_contenders]
            # A fit that has not converged would gain from any search, by merely going on.
            is_new = self.fitter.has_gained(latest, before) and (
                latest.fit.converged or not latest.finished
            )
            if not is_new or all(latest is not other for other in front):
                break
        self.gains[contender.key] = max(contender.criteria.bic - latest.criteria.bic, 0)
        if self.fitter.has_gained(latest, contender) and any(
            latest is leader for leader in self._leaders()
        ):
            peers = [
                c for c in self.coverage.found() if c.n_components == count and c is not latest
            ]
            self.fitter.follow(latest, [peer.family for peer in peers])
            yield

    def _recount(self, leader: Candidate) -> None:
        """A shared covariance joins its family, as one component cannot tell which would suit."""
        self._recounted.add(leader.key)
        for count in (leader.n_components - 1, leader.n_components + 1):
            if 1 < count <= MAX_COMPONENTS and count in (self.coverage.counts or [count]):
                allowed = self.coverage.allowed(count)
                families = [f for f in allowed if f == leader.family or f.code == "EEE"]
                self.fitter.recount(leader, count, families)

    @contextmanager
    def _watching_the_lead(self) -> Iterator[None]:
        """What more work has gained for the best, it may gain for others: so they are in reach."""
        before = self._leaders()[0].value(self.criteria[0])
        yield
        best = self._leaders()[0]
        gain = (before - best.value(self.criteria[0])) / best.criteria.n_parameters
        self.reach = min(max(self.reach, _EFFORT.reach_for_gain * gain), _EFFORT.wide_reach)

    def _bar(self, candidate: Candidate) -> float:
        """The log-likelihood at which it would take the lead, by any of the criteria."""
        pairs = zip(self.criteria, self._leaders(), strict=True)
        behind = min(candidate.value(name) - leader.value(name) for name, leader in pairs)
        return candidate.criteria.log_likelihood + behind / 2 if behind > 0 else -math.inf
