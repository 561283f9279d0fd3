"""The fits that pages share, each computed once."""

import time
from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace
from functools import partial

import streamlit as st

from gmm_core.families import distinct_families
from gmm_core.kernel.scoring import Scores
from gmm_core.limits import MAX_COMPONENTS
from gmm_core.project.dataset import Dataset
from gmm_core.project.result import FitResult
from gmm_core.project.route import fit_dataset
from gmm_core.project.specs import ModelSpec
from gmm_core.selection.candidates import Candidate, ranked
from gmm_ui.session import groups, settings
from gmm_ui.session.cache import Value, fits_of, remembered
from gmm_ui.session.waiting import working
from gmm_ui.session.workers import Here

Show = Callable[[Sequence[Candidate]], None]

_SECONDS_BETWEEN_RESULTS = 0.7


def result_of(dataset: Dataset, spec: ModelSpec, show: Show | None = None) -> FitResult:
    """`show` is given the candidates so far, now and then, while they are being fitted."""
    due = time.monotonic() + _SECONDS_BETWEEN_RESULTS / 2

    def watcher(candidates: Sequence[Candidate]) -> None:
        nonlocal due
        if show and time.monotonic() >= due:
            show(candidates)
            due = time.monotonic() + _SECONDS_BETWEEN_RESULTS

    return fit_dataset(dataset, spec, fits_of(dataset), Here(watcher))


def most_components(dataset: Dataset) -> int:
    return min(MAX_COMPONENTS, dataset.training.count_distinct(MAX_COMPONENTS))


def family_codes(dataset: Dataset) -> list[str]:
    """Of the families that differ on this table, and that it has the rows for."""
    families = distinct_families(len(dataset.names))
    return [family.code for family in families if dataset.training.allows(family)]


def current_spec(dataset: Dataset) -> ModelSpec:
    counts = range(1, most_components(dataset) + 1)
    allowed = {"components": counts, "family": family_codes(dataset)}
    return settings.spec(ModelSpec, allowed=allowed | {"groups": groups.allowed_counts(dataset)})


def current_result(dataset: Dataset, show: Show | None = None) -> FitResult:
    """The model chosen on the Fit page: the best one, until the visitor picks another."""
    spec, slot = current_spec(dataset), st.empty()
    leader: dict[str, object] = {}

    def offer(candidates: Sequence[Candidate]) -> None:
        if not leader:
            slot.button("Stop, and take the best so far", on_click=settings.update, args=(leader,))
        best = ranked(candidates, spec.criterion)[0]
        # As settings, so that a link or a script gives the same model.
        leader.update(
            k=spec.components or best.n_components,
            family=spec.family or best.family.code,
            alone=True,
        )
        if show:
            show(candidates)

    with working("Comparing models"):
        result = result_of(dataset, spec, offer)
    slot.empty()
    return replace(result, find_groups=partial(groups.current_groups, dataset))


def row_scores(result: FitResult) -> Scores:
    """Of every row of the table."""
    return cached_for(
        result, "scores", lambda: result.fit.mixture.scores(*result.dataset.cells[:2])
    )


def cached_for(result: FitResult, name: Hashable, compute: Callable[[], Value]) -> Value:
    """A result that depends on this fit alone, or also on what `name` holds."""
    return remembered(result.dataset, (name, fit_key(result)), compute)


def fit_key(result: FitResult) -> Hashable:
    return result.dataset.digest, replace(result.spec, groups=None)
