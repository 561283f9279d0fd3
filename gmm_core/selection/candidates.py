"""The table of candidates: each count and family that was tried, with its criteria."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from gmm_core.families import FAMILIES, Family
from gmm_core.fitting.search import Fit
from gmm_core.mixture import Mixture
from gmm_core.selection.criteria import CRITERIA, Criteria

Key = tuple[int, str]

_TIE = 1e-4
_USUALNESS = {family.code: place for place, family in enumerate(FAMILIES)}


@dataclass(frozen=True)
class Candidate:
    fit: Fit
    criteria: Criteria  # of that very fit, on all the rows
    revisited: bool = False  # whether it has been tried from its neighbours as they now stand
    searched: bool = False  # whether it has had the full search
    finished: bool = False  # and was not given up, as one that cannot win is
    estimated: bool = False  # its criteria come from a subsample after all, so it is never listed

    @property
    def mixture(self) -> Mixture:
        return self.fit.mixture

    @property
    def family(self) -> Family:
        return self.fit.family

    @property
    def degenerate(self) -> bool:
        return self.fit.degenerate

    @cached_property
    def n_components(self) -> int:
        return self.mixture.n_components

    @cached_property
    def key(self) -> Key:
        return key_of(self.n_components, self.family, self.mixture.n_columns)

    def value(self, criterion: str) -> float:
        return getattr(self.criteria, criterion)

    @cached_property
    def ranks(self) -> dict[str, tuple[bool, float, int]]:
        """By each criterion, the lower the better. In a tie, the more usual family leads."""
        usualness = _USUALNESS[self.family.code]
        return {
            name: (self.degenerate, (self.value(name) + _TIE / 2) // _TIE, usualness)
            for name in CRITERIA
        }


def key_of(components: int, family: Family, columns: int) -> Key:
    """Families that coincide, as many do with one component or one column, share a key."""
    return components, family.equivalent(components, columns).code


def among(
    candidates: Iterable[Candidate], counts: Sequence[int] | None, families: Sequence[Family] | None
) -> list[Candidate]:
    found = [c for c in candidates if counts is None or c.n_components in counts]
    if families is None or not found:
        return found
    size, present = found[0].mixture.n_columns, {c.n_components for c in found}
    keys = {key_of(count, family, size) for count in present for family in families}
    return [candidate for candidate in found if candidate.key in keys]


def ranked(candidates: Iterable[Candidate], criterion: str) -> list[Candidate]:
    return sorted(candidates, key=lambda candidate: candidate.ranks[criterion])


def best_of(candidates: Iterable[Candidate], criterion: str) -> Candidate:
    return min(candidates, key=lambda candidate: candidate.ranks[criterion])


@dataclass(frozen=True, eq=False)
class CandidateTable:
    """Families hold on standardised columns, so the table does not depend on the units."""

    candidates: tuple[Candidate, ...]
    seed: int | None
    untried: tuple[int, ...] = ()  # counts that were called for, but had too few rows
    cut_short: bool = False  # the allowance ran out among fits with many optima

    def best(
        self,
        criterion: str = "bic",
        counts: Sequence[int] | None = None,
        families: Sequence[Family] | None = None,
    ) -> Candidate:
        """Of them all, or of these counts and families."""
        return best_of(among(self.candidates, counts, families), criterion)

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
