"""Which figures for papers a fit has, and what each leaves out."""

from gmm_core.analysis.projection import View
from gmm_core.project.result import FitResult
from gmm_ui.charts.group_numbers import best_view, jitter_note
from gmm_ui.charts.mixtures import limits_note, sample_note

MOST_COLUMNS = {"marginals": 12, "pairs": 6}

_TITLES = {
    "groups": "Groups",
    "fit": "Fit",
    "marginals": "Each column",
    "pairs": "Pairs",
    "criteria": "Model choice",
}


def figure_titles(result: FitResult) -> dict[str, str]:
    """The figures that say something about this fit."""
    size = len(result.dataset.names)
    useful = {"marginals": size > 1, "pairs": size > 2}
    useful["criteria"] = len({c.n_components for c in result.ranking.candidates}) > 1
    return {kind: title for kind, title in _TITLES.items() if useful.get(kind, True)}


def omissions(kind: str, result: FitResult, view: View) -> str:
    """What a figure leaves out of a large table, for its caption."""
    size = len(result.dataset.names)
    has_dots = kind == "pairs" or (kind in ("groups", "fit") and len(view.names) > 1)
    sentences = [sample_note(result.dataset)] if has_dots else []
    if kind == "groups":
        sentences.append(jitter_note(result.dataset, best_view(result.dataset, result.groups)))
    if kind in ("groups", "fit", "marginals") and not has_dots:
        sentences.append(limits_note(result.dataset))
    if size > MOST_COLUMNS.get(kind, size):
        sentences.append(f"These are the first {MOST_COLUMNS[kind]} of the {size} columns.")
    return " ".join(filter(None, sentences))
