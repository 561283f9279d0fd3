"""The fits that pages share, each computed once."""

import time
from collections.abc import Callable, Hashable, Sequence

from gmm_core.families import Family, distinct_families, family_named
from gmm_core.fitting.search import Fit
from gmm_core.kernel.scoring import Scores
from gmm_core.limits import MAX_COMPONENTS
from gmm_core.project.dataset import Dataset
from gmm_core.project.result import FitResult
from gmm_core.selection.candidates import CandidateTable, rank_models, scanning_criterion
from gmm_core.selection.criteria import CRITERIA
from gmm_core.selection.scan import Candidate, ranked
from gmm_ui.session import settings
from gmm_ui.session.cache import Value, cache_for, cached
from gmm_ui.session.waiting import working

BEST_FAMILY = "best"

_SECONDS_BETWEEN_RESULTS = 0.7


def ranking(
    dataset: Dataset,
    criterion: str = "bic",
    show: Callable[[Sequence[Candidate]], None] | None = None,
) -> CandidateTable:
    """`show` is given the candidates so far, now and then, while they are being fitted."""
    due = time.monotonic() + _SECONDS_BETWEEN_RESULTS / 2

    def watcher(candidates: Sequence[Candidate]) -> None:
        nonlocal due
        if show and time.monotonic() >= due:
            show(candidates)
            due = time.monotonic() + _SECONDS_BETWEEN_RESULTS

    leading = scanning_criterion(criterion)
    return cache_for(dataset.source.public).get_or_compute(
        ("ranking", dataset.digest, leading),
        lambda: rank_models(dataset.training, leading, watcher=watcher),
    )


@cached
def fit_of(dataset: Dataset, components: int, family: Family, criterion: str) -> Fit:
    return ranking(dataset, criterion).fit(dataset.training, components, family)


def most_components(dataset: Dataset) -> int:
    return min(MAX_COMPONENTS, dataset.training.count_distinct(MAX_COMPONENTS))


def family_codes(dataset: Dataset) -> list[str]:
    return [family.code for family in distinct_families(len(dataset.names))]


def current_result(
    dataset: Dataset, show: Callable[[Sequence[Candidate]], None] | None = None
) -> FitResult:
    """The model chosen on the Fit page: the best one, until the visitor picks another."""
    criterion = settings.choice("by", CRITERIA, "bic")
    with working("Comparing models"):
        candidates = ranking(dataset, criterion, show)
        best = candidates.best(criterion).n_components
        components = settings.integer("k", 1, most_components(dataset), best)
        code = settings.choice("family", family_codes(dataset), BEST_FAMILY)
        if code == BEST_FAMILY:
            family = _best_family(candidates, components, criterion)
        else:
            family = family_named(code)
        fit = fit_of(dataset, components, family, scanning_criterion(criterion))
    return FitResult(dataset, candidates, fit, criterion)


def row_scores(result: FitResult) -> Scores:
    """Of every row of the table."""
    return cached_for(result, "scores", lambda: result.fit.mixture.scores(result.dataset.rows))


def cached_for(result: FitResult, name: Hashable, compute: Callable[[], Value]) -> Value:
    """A result that depends on this fit alone, or also on what `name` holds."""
    key = (name, fit_key(result))
    return cache_for(result.dataset.source.public).get_or_compute(key, compute)


def fit_key(result: FitResult) -> tuple[str, str, bytes]:
    fit = result.fit
    return result.dataset.digest, fit.family.code, fit.mixture.means.tobytes()


def _best_family(candidates: CandidateTable, components: int, criterion: str) -> Family:
    """At this count, or else at the nearest count that was tried."""
    ordered = ranked(candidates.candidates, criterion)
    return min(ordered, key=lambda candidate: abs(candidate.n_components - components)).family
