"""A fit and its rivals, and what can be said of them in plain sentences."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

from gmm_core.fitting.search import Fit
from gmm_core.groups.groups import Groups
from gmm_core.notes import Note, NoteKind
from gmm_core.project.dataset import Dataset
from gmm_core.project.specs import ModelSpec
from gmm_core.selection.candidates import Candidate, CandidateTable, ranked
from gmm_core.wording import counted, listed, quoted

_NEAR_TIE = 2.0  # in a criterion: a smaller gap is no evidence either way
_AIMS = {
    "bic": "BIC, which seeks the best density",
    "icl": "ICL, which favours components that do not overlap",
    "aic": "AIC, which is the most generous with components",
}


@dataclass(frozen=True, eq=False)
class FitResult:
    """All that is known of one fit: what a page shows and a report states."""

    dataset: Dataset
    spec: ModelSpec
    ranking: CandidateTable
    chosen: Candidate
    find_groups: Callable[[], Groups]  # put off, as many uses of a fit need none

    @cached_property
    def groups(self) -> Groups:
        return self.find_groups()

    @property
    def fit(self) -> Fit:
        return self.chosen.fit

    @property
    def criterion(self) -> str:
        return self.spec.criterion

    @property
    def is_best(self) -> bool:
        return self.ranking.best(self.criterion).key == self.chosen.key

    @property
    def answer(self) -> str:
        """How many components the criterion chooses, and whether another disagrees."""
        counts = {candidate.n_components for candidate in self.ranking.candidates}
        if len(counts) == 1:
            return f"Only models with {counted(min(counts), 'component')} were tried."
        count = self.ranking.best(self.criterion).n_components
        sentence = (
            f"{_AIMS[self.criterion]}, chooses {counted(count, 'component')}{self._close_call}."
        )
        other = "icl" if self.criterion == "bic" else "bic"
        if (differing := self.ranking.best(other).n_components) != count:
            sentence += f" {_AIMS[other]}, chooses {differing}."
        return sentence

    @property
    def _close_call(self) -> str:
        best, *others = ranked(self.ranking.candidates, self.criterion)
        for rival in others:
            gap = rival.value(self.criterion) - best.value(self.criterion)
            if not rival.degenerate and rival.n_components != best.n_components and gap < _NEAR_TIE:
                return f", though {rival.n_components} would do almost as well"
        return ""

    @property
    def model(self) -> str:
        """The fitted model in words."""
        count, family = self.fit.mixture.n_components, self.fit.family
        if count == 1:
            return "1 component"
        if len(self.dataset.names) == 1:
            return f"{count} components ({'equal' if family.code[0] == 'E' else 'own'} variance)"
        return f"{count} components ({family.code}: {family.description})"

    @property
    def cautions(self) -> tuple[Note, ...]:
        notes, features = [], self.dataset.features
        if names := [quoted(features.columns[j]) for j in features.yes_no]:
            text = (
                f"Bells suit a column of two values poorly: {listed(names)}. The groups are found "
                "with a chance for each value instead."
            )
            notes.append(Note(NoteKind.YES_NO, text))
        if untried := self.ranking.untried:
            text = f"Too few rows differ to compare models of {untried[0]} or more components."
            notes.append(Note(NoteKind.UNTRIED, text))
        if self.ranking.cut_short:
            text = (
                "Models this large have many optima, and the search ran out of its allowance, so "
                "one with a few components more or fewer may be better still."
            )
            notes.append(Note(NoteKind.CUT_SHORT, text))
        if self.fit.degenerate:
            text = (
                "Every fit of this size had a component that rests on one repeated value or on too "
                "few rows. Fewer components would be safer."
            )
            notes.append(Note(NoteKind.DEGENERATE, text))
        if not self.fit.converged:
            text = f"The fit was still improving, slowly, after {self.fit.steps:,} steps."
            notes.append(Note(NoteKind.UNCONVERGED, text))
        return tuple(notes)
