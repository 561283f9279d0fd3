"""Which counts and families a scan fits, and how much of its allowance is left for them."""

from collections.abc import Sequence

from gmm_core.families import FAMILIES, Family
from gmm_core.fitting.budget import BUDGET, Fitting
from gmm_core.fitting.together import ROWS_FOR_A_COMPONENT
from gmm_core.limits import MAX_COMPONENTS
from gmm_core.preparation.training import TrainingData
from gmm_core.selection.candidates import Candidate, among, best_of
from gmm_core.selection.fitter import CandidateFitter

_EFFORT = BUDGET.scan
# BIC is an approximation for many rows to a parameter. With fewer than these, it prefers noise.
_CELLS_FOR_A_COVARIANCE_PARAMETER = 10
_COLUMNS_COUNTED = 5  # at least: a table of few columns has few ways to overfit
_MOST_WORTH = 5  # rows that one line of a tally counts for here, as a line can fix no more


def supports(data: TrainingData, components: int, family: Family) -> bool:
    """Whether the table has the rows for a model of this size to be compared with others."""
    rows, size = min(data.total, _MOST_WORTH * data.n_rows), data.n_columns
    if components == 1 and (family.diagonal or size == 1):
        return True
    spread = family.n_parameters(components, size) - components * (size + 1) + 1
    return (
        spread * _CELLS_FOR_A_COVARIANCE_PARAMETER <= rows * max(size, _COLUMNS_COUNTED)
        and components * max(family.rows_needed(size), ROWS_FOR_A_COMPONENT) <= rows
        and (family.diagonal or data.n_rows > size + components)
    )


class Coverage:
    def __init__(
        self, fitter: CandidateFitter, families: Sequence[Family], counts: Sequence[int] | None
    ) -> None:
        self.fitter, self.families, self.counts = fitter, families, counts
        self.most = min(MAX_COMPONENTS, fitter.data.count_distinct(MAX_COMPONENTS))
        self.untried: list[int] = []
        self.allowance = _EFFORT.allowance
        self._allowed_by_count: dict[int, list[Family]] = {}

    def found(self) -> list[Candidate]:
        families = None if self.families == FAMILIES else self.families
        return among(self.fitter.found.values(), self.counts, families)

    def spend(self, steps: int, count: int, families: Sequence[Family]) -> None:
        self.allowance -= steps * sum(self.fitter.step_cost(count, family) for family in families)

    @property
    def _is_overdrawn(self) -> bool:
        return self.allowance < -_EFFORT.overdraft * _EFFORT.allowance

    def next_fits(self, leaders: Sequence[Candidate]) -> tuple[int, list[Family]] | None:
        """The lowest count that lacks any of the fits that are wanted, and those families."""
        chasing = self._chasing(leaders)
        leading = [leader.n_components for leader in (*leaders, *chasing)]
        top = _EFFORT.fewest_counts if self.fitter.expensive else _EFFORT.usual_most
        top = min(max(top, max(leading, default=0) + _EFFORT.patience), MAX_COMPONENTS)
        counts = self.counts or range(1, top + 1)
        self.untried = [k for k in counts if not self.allowed(k)]
        wanted = [(count, self._breadth(count)) for count in counts]
        for leader in leaders:
            count = leader.n_components
            is_affordable = self.allowance > 0 or count <= _EFFORT.usual_most
            wanted.append((count, [f for f in self.families if is_affordable or f.diagonal]))
            if self.allowance > 0:
                wanted.append((count - 1, self.families))
            # One poor or degenerate fit must not end its family's climb.
            wanted += [(count + step, [leader.family]) for step in range(-1, _EFFORT.patience + 1)]
        for chaser in chasing:
            wanted += [
                (count, [chaser.family]) for count in range(chaser.n_components + 1, top + 1)
            ]
        for count, families in wanted:
            allowed = self.allowed(count) if count in counts else []
            if due := [f for f in allowed if not self.fitter.get(count, f) and f in families]:
                return count, due
        return None

    def next_revisit(self, table: Sequence[Candidate]) -> list[Candidate]:
        """A new optimum is the best start for the counts beside it, however far behind they are."""
        for head in () if self._is_overdrawn else (table[0], *self._chasing(table[:1])):
            for c in table:
                is_beside = c.family == head.family and abs(c.n_components - head.n_components) == 1
                if is_beside and not c.revisited:
                    return [c]
        return []

    def _chasing(self, leaders: Sequence[Candidate]) -> list[Candidate]:
        """The best fit of one shared covariance, if it gains fast enough to take the lead.

        Among many groups, a few free covariances each cover several, and lead long before it does.
        """
        own = {c.n_components: c for c in self.found() if c.family.code == "EEE"}
        if not own or leaders[0].n_components < _EFFORT.many or self._is_overdrawn:
            return []
        # Over the later half of its counts: the first gain most, and one quick fit can fall short.
        best = best_of(own.values(), "bic")
        earlier = own[min(own, key=lambda count: abs(count - best.n_components // 2))]
        steps = max(best.n_components - earlier.n_components, 1)
        gain = (earlier.criteria.bic - best.criteria.bic) / steps
        gap = best.criteria.bic - leaders[0].criteria.bic
        return [best] if 0 < gap < gain * _EFFORT.horizon else []

    def _breadth(self, count: int) -> Sequence[Family]:
        """The families to try at a count, wherever the best may turn out to lie."""
        if self.counts or not (self.fitter.expensive or count > _EFFORT.usual_most):
            return self.families
        if count <= _EFFORT.usual_most:
            return [f for f in self.families if f.code in _EFFORT.plain] or self.families
        if self.fitter.best(count):
            return []
        most = _EFFORT.peers if self.allowance > 0 else 1
        best = [candidate.family for candidate in self.fitter.best(count - 1, most)]
        return [f for f in best if f in self.allowed(count)] or self.allowed(count)[:1]

    def effort(self, count: int, leaders: Sequence[Candidate]) -> Fitting:
        furthest = max((leader.n_components for leader in leaders), default=count)
        if self.counts:
            return _EFFORT.quick
        if self.allowance <= 0 or count >= furthest + _EFFORT.patience:
            return _EFFORT.unpromising
        return _EFFORT.quick if count <= _EFFORT.usual_most else _EFFORT.further

    def allowed(self, count: int) -> list[Family]:
        if count not in self._allowed_by_count:
            self._allowed_by_count[count] = [f for f in self.families if self._allows(count, f)]
        return self._allowed_by_count[count]

    def _allows(self, components: int, family: Family) -> bool:
        if components > self.most:
            return False
        data = self.fitter.data
        if self.counts == [components] and not any(
            supports(data, components, f) for f in self.families
        ):
            # A count that is asked for is fitted, though in the simplest family alone.
            simplest = min(self.families, key=lambda f: f.n_parameters(components, data.n_columns))
            return family == simplest and data.allows(family)
        return supports(data, components, family)
