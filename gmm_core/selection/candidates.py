"""Choosing the number of components and the covariance family."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import pandas as pd

from gmm_core.errors import DataError
from gmm_core.families import Family, distinct_families, family_named
from gmm_core.fitting.constraint import Constraint
from gmm_core.fitting.em import Likelihood
from gmm_core.fitting.search import MOST_STEPS, TOLERANCE, Fit, finish, search
from gmm_core.kernel.threads import serial_blas
from gmm_core.preparation.checks import check_count
from gmm_core.preparation.training import TrainingData
from gmm_core.selection.criteria import CRITERIA
from gmm_core.selection.scan import Candidate, Scan, ranked

Watcher = Callable[[Sequence[Candidate]], None]


@dataclass(frozen=True, eq=False)
class CandidateTable:
    """Every candidate that was tried. Families hold on standardised columns, so units are moot."""

    candidates: tuple[Candidate, ...]
    sampled_rows: int | None  # on a large table, the criteria are those of this many of its rows
    seed: int | None

    def best(self, criterion: str = "bic") -> Candidate:
        return ranked(self.candidates, criterion)[0]

    def find(self, components: int, family: Family) -> Candidate | None:
        return next((c for c in self.candidates if c.key == (components, family.code)), None)

    def table(self, criterion: str = "bic") -> pd.DataFrame:
        return pd.DataFrame(
            {
                "n_components": candidate.n_components,
                "family": candidate.family.code,
                **candidate.criteria._asdict(),
                "degenerate": candidate.degenerate,
            }
            for candidate in ranked(self.candidates, criterion)
        )

    @serial_blas()
    def fit(self, data: TrainingData, components: int, family: Family) -> Fit:
        """The full fit of any count and family on all the rows, no worse than its candidate."""
        known = self.find(components, family)
        if known and known.searched and not known.degenerate:
            objective = Likelihood(data, Constraint.of(data, family, standardize=True))
            return finish(objective, data.to_batch(known.mixture), TOLERANCE, MOST_STEPS)
        hint = known.mixture if known else None
        return search(data, components, family, seed=self.seed, standardize=True, hint=hint)


def scanning_criterion(criterion: str) -> str:
    """A scan follows both BIC and ICL, so one serves for either. AIC can lead it further."""
    return "aic" if criterion == "aic" else "bic"


@serial_blas()
def rank_models(
    data: TrainingData,
    criterion: str = "bic",
    *,
    counts: Iterable[int] | None = None,
    families: Iterable[str | Family] | None = None,
    seed: int | None = 0,
    watcher: Watcher | None = None,
) -> CandidateTable:
    """Try K from 1 to 9, and beyond while the best is near the edge, unless `counts` are given."""
    if criterion not in CRITERIA:
        raise DataError(f"The criterion must be one of {', '.join(CRITERIA)}, not {criterion!r}.")
    wanted = None if counts is None else sorted(set(counts))
    for components in wanted or ():
        check_count(components)
    named = None if families is None else [family_named(family) for family in families]
    scan = Scan(data, named or distinct_families(data.n_columns), wanted, criterion, seed)
    for _ in scan:
        if watcher:
            watcher(list(scan.found.values()))
    if not scan.found:
        raise DataError(f"{data.n_rows} rows are too few for any of the models asked for.")
    return CandidateTable(tuple(scan.found.values()), scan.sampled_rows, seed)
