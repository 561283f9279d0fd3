"""A fit and its rivals, put into plain sentences."""

from dataclasses import dataclass

import numpy as np
from scipy.stats import skew

from gmm_core.errors import DataError
from gmm_core.families import distinct_families
from gmm_core.fitting.search import Fit
from gmm_core.preparation.training import prepare
from gmm_core.project.dataset import Dataset
from gmm_core.selection.candidates import CandidateTable, rank_models
from gmm_core.selection.scan import ranked
from gmm_core.wording import counted

_SKEWED = 0.8
_NEAR_TIE = 2.0  # in BIC
_EXAMINED_ROWS = 5_000


@dataclass(frozen=True, eq=False)
class FitResult:
    """All that is known of one fit: what a page shows and a report states."""

    dataset: Dataset
    ranking: CandidateTable
    fit: Fit
    criterion: str = "bic"

    @property
    def answer(self) -> str:
        """How many components there are, and what it means if the criteria differ."""
        density, groups = (self.ranking.best(name).n_components for name in ("bic", "icl"))
        if density == groups == 1:
            return "One Gaussian describes these rows: neither BIC nor ICL finds groups."
        if density == groups:
            return f"BIC and ICL agree: the rows form {groups} distinct groups{self._close_call}."
        distinct = "no distinct groups" if groups == 1 else f"{groups} distinct groups"
        meaning = "some components overlap" if density > groups else "the two are a close call"
        return (
            f"BIC finds that {counted(density, 'component')} describe{'s' * (density == 1)} "
            f"the density best, while ICL finds {distinct}: {meaning}."
        )

    @property
    def _close_call(self) -> str:
        best, *others = ranked(self.ranking.candidates, "bic")
        for rival in others:
            gap = rival.criteria.bic - best.criteria.bic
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
    def cautions(self) -> tuple[str, ...]:
        cautions = [
            f"{mass.share:.0%} of the rows have exactly {mass.value:g} in "
            f"“{self.dataset.names[mass.column]}”. That heap was smoothed away when choosing the "
            "model, so that no component is spent on it."
            for mass in self.dataset.training.point_masses
        ]
        if self.ranking.sampled_rows:
            cautions.append(
                f"Models were compared on a sample of {self.ranking.sampled_rows:,} rows; the one "
                f"shown is fitted to all {self.dataset.training.n_rows:,}."
            )
        if self.fit.degenerate:
            cautions.append(
                "Every fit of this size had a component on a heap of equal values or on too few "
                "rows. That component is held wide; fewer components would be safer."
            )
        if not self.fit.converged:
            cautions.append(f"The fit was still improving, slowly, after {self.fit.steps:,} steps.")
        return tuple(cautions)


@dataclass(frozen=True)
class SkewAdvice:
    columns: tuple[str, ...]  # to take the logarithm of
    sentence: str


def skew_advice(dataset: Dataset, ranking: CandidateTable) -> SkewAdvice | None:
    """Whether fewer components would do once skew is straightened and counts are smoothed."""
    chosen = ranking.best("bic").n_components
    if chosen == 1 or dataset.features.loadings is not None:
        return None
    positions = dataset.some(_EXAMINED_ROWS)
    rows = dataset.rows[positions]
    straightened, rng = rows.copy(), np.random.default_rng(0)
    skewed, counts = [], []
    for j, name in enumerate(dataset.features.columns):
        values = rows[~np.isnan(rows[:, j]), j]
        if dataset.features.transforms[j] != "none" or len(values) < 8 or not np.ptp(values):
            continue
        if np.nanmin(dataset.rows[:, j]) < 0:
            continue
        logarithm = np.log if values.min() > 0 else np.log1p
        if skew(values) > _SKEWED and abs(skew(logarithm(values))) < skew(values) / 2:
            skewed.append(name)
            straightened[:, j] = logarithm(rows[:, j])
        if (values % 1 == 0).all() and np.median(values) <= 10 and values.min() <= 1 < values.max():
            counts.append(name)
            # Spread within its unit, the root of a Poisson count is close to normal.
            straightened[:, j] = np.sqrt(rows[:, j] + rng.uniform(0.2, 1.2, len(rows)))
    if not skewed and not counts:
        return None
    weights = dataset.weights_at(positions)
    try:
        before, after = (_best_count(table, weights, chosen) for table in (rows, straightened))
    except DataError:
        return None  # the straightened columns determine one another
    if after >= before:
        return None
    causes = [
        f"{cause} {', '.join(f'“{name}”' for name in names)}"
        for cause, names in (
            ("the skew of", [n for n in skewed if n not in counts]),
            ("the counts in", counts),
        )
        if names
    ]
    return SkewAdvice(
        tuple(dict.fromkeys(skewed + counts)),
        f"Some components only follow {' and '.join(causes)}, and are not groups: without that, "
        f"{'1 component' if after == 1 else 'fewer'} would do.",
    )


def _best_count(rows: np.ndarray, weights: np.ndarray | None, most: int) -> int:
    families = distinct_families(rows.shape[1])[:4]
    ranking = rank_models(
        prepare(rows, weights), counts=range(1, min(most, 6) + 1), families=families
    )
    return ranking.best().n_components
