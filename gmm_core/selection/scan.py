"""Choosing the number of components and the covariance family.

A full search for each of over a hundred candidates would take many seconds. So each is fitted
quickly, from its neighbours, and those that could yet win are then searched until none is left.
"""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence

from gmm_core.errors import DataError
from gmm_core.families import USUAL_FAMILIES, Family, distinct_families, family_named
from gmm_core.fitting.budget import BUDGET
from gmm_core.kernel.threads import serial_blas
from gmm_core.limits import MAX_COMPONENTS
from gmm_core.preparation.checks import check_count
from gmm_core.preparation.training import TrainingData
from gmm_core.selection.candidates import Candidate, CandidateTable, among, ranked
from gmm_core.selection.criteria import check_criterion
from gmm_core.selection.fitter import CandidateFitter

Watcher = Callable[[Sequence[Candidate]], None]

_EFFORT = BUDGET.scan
# BIC is an approximation for many rows to a parameter. With fewer than these, it prefers noise.
_ROWS_FOR_A_COMPONENT = 3
_CELLS_FOR_A_COVARIANCE_PARAMETER = 10
_COLUMNS_COUNTED = 5  # at least: a table of few columns has few ways to overfit
_MOST_WORTH = 5  # rows that one line of a tally counts for here, as a line can fix no more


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
    if not scan.found():
        raise DataError(f"{data.n_rows} rows are too few for any of the models asked for.")
    return CandidateTable(
        tuple(scan.fitter.found.values()), seed, known.untried if known else tuple(scan.untried)
    )


def scanning_criterion(criterion: str) -> str:
    """A scan follows both BIC and ICL, so one serves for either. AIC can lead it further."""
    return "aic" if criterion == "aic" else "bic"


def supports(data: TrainingData, components: int, family: Family) -> bool:
    """Whether the table has the rows for a model of this size to be compared with others."""
    rows, size = min(data.total, _MOST_WORTH * data.n_rows), data.n_columns
    if components == 1 and (family.diagonal or size == 1):
        return True
    spread = family.n_parameters(components, size) - components * (size + 1) + 1
    return (
        spread * _CELLS_FOR_A_COVARIANCE_PARAMETER <= rows * max(size, _COLUMNS_COUNTED)
        and components * max(family.rows_needed(size), _ROWS_FOR_A_COMPONENT) <= rows
        and (family.diagonal or data.n_rows > size + components)
    )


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
        self.data, self.families, self.counts = data, families, counts
        self.criteria = list(dict.fromkeys([scanning_criterion(criterion), "bic", "icl"]))
        self.fitter = CandidateFitter(data, seed, known.candidates if known else ())
        self.expensive = BUDGET.cost.of_step(self.fitter.judged) > _EFFORT.expensive
        self.most = min(MAX_COMPONENTS, data.count_distinct(MAX_COMPONENTS))
        self.untried: list[int] = []
        self.contenders = _EFFORT.contenders_if_expensive if self.expensive else _EFFORT.contenders
        if known:
            self.criteria, self.contenders = [criterion], _EFFORT.few_contenders

    def __iter__(self) -> Iterator[None]:
        while True:
            if pending := self._next_fits():
                for components, family in pending:
                    if self.fitter.get(components, family) is None:
                        self.fitter.fit_quickly(components, family)
                        yield
            elif contender := self._next_contender():
                yield from self._search(contender)
            else:
                return

    def found(self) -> list[Candidate]:
        return among(self.fitter.found.values(), self.counts, self.families)

    def _leaders(self) -> list[Candidate]:
        found = self.found()
        return [ranked(found, criterion)[0] for criterion in self.criteria] if found else []

    def _next_fits(self) -> list[tuple[int, Family]]:
        """Those of the lowest count that lacks any. The rest of the families wait for the last."""
        leading = [leader.n_components for leader in self._leaders()]
        top = _EFFORT.fewest_counts if self.expensive else _EFFORT.usual_most
        top = min(max(top, max(leading, default=0) + _EFFORT.patience), MAX_COMPONENTS)
        counts = self.counts or range(1, top + 1)
        # The spherical family of one volume asks least of the rows, so small tables need it.
        usual = [
            f for f in self.families if f in USUAL_FAMILIES or f.code == "EII"
        ] or self.families
        near = sorted({count + step for count in leading for step in (-1, 0)} & set(counts))
        self.untried = [k for k in counts if not any(self._allows(k, f) for f in self.families)]

        def breadth(count: int) -> Sequence[Family]:
            every = self.counts or not (self.expensive or count > _EFFORT.usual_most)
            return self.families if every else usual

        for count, families in [
            *((k, breadth(k)) for k in counts),
            *((k, self.families) for k in near),
        ]:
            missing = [f for f in families if self.fitter.get(count, f) is None]
            if fits := [(count, family) for family in missing if self._allows(count, family)]:
                return fits
        return []

    def _allows(self, components: int, family: Family) -> bool:
        if components > self.most:
            return False
        data = self.data
        if self.counts == [components] and not any(
            supports(data, components, f) for f in self.families
        ):
            # A count that is asked for is fitted, though in the simplest family alone.
            simplest = min(self.families, key=lambda f: f.n_parameters(components, data.n_columns))
            return family == simplest and data.allows(family)
        return supports(data, components, family)

    def _next_contender(self) -> Candidate | None:
        most, found = self.contenders, self.found()
        for criterion in self.criteria if found else ():
            best, *others = ranked(found, criterion)
            if not best.finished:
                return best
            beside = [c for c in others if abs(c.n_components - best.n_components) == 1]
            rivals = [c for c in others[: most - 1] if not c.degenerate]
            if criterion != "icl":
                rivals += [c for c in beside if self.fitter.get(c.n_components, best.family) is c]
                rivals += [c for c in beside if c.n_components > best.n_components][:1]
            for rival in rivals:
                reach = _EFFORT.reach * rival.criteria.n_parameters * self.fitter.design_effect
                if not rival.searched and rival.value(criterion) < best.value(criterion) + reach:
                    return rival
            most = _EFFORT.few_contenders
        return None

    def _search(self, contender: Candidate) -> Iterator[None]:
        """A gain shows a rugged likelihood, so a candidate near the top is then searched again."""
        count, family, latest = contender.n_components, contender.family, contender
        for attempt in range(1, _EFFORT.attempts + 1):
            before, latest = latest, self.fitter.search(count, family, self._bar(latest), attempt)
            yield
            front = ranked(self.found(), self.criteria[0])[: _EFFORT.few_contenders]
            if not _gained(latest, before) or all(latest is not other for other in front):
                break
        if _gained(latest, contender) and any(latest is leader for leader in self._leaders()):
            for peer in self.found():
                if peer.n_components == count and peer is not latest:
                    self.fitter.follow(latest, peer.family)
                    yield

    def _bar(self, candidate: Candidate) -> float:
        """The log-likelihood at which it would take the lead, by any of the criteria."""
        pairs = zip(self.criteria, self._leaders(), strict=True)
        behind = min(candidate.value(name) - leader.value(name) for name, leader in pairs)
        return candidate.criteria.log_likelihood + behind / 2 if behind > 0 else -math.inf


def _gained(after: Candidate, before: Candidate) -> bool:
    return after.criteria.log_likelihood > before.criteria.log_likelihood + _EFFORT.new_optimum
