"""A fit as text. The same file and options always give the same summary."""

from gmm_core.project.result import FitResult, skew_advice
from gmm_core.selection.scan import ranked
from gmm_core.wording import counted, listed, quoted
from gmm_ui.cli.terminal import aligned, one_line
from gmm_ui.export import prose

_RIVALS = 3


def fit_summary(result: FitResult) -> str:
    dataset = result.dataset
    opening = [
        f"Fitted {dataset.training.n_rows:,} of {counted(len(dataset.frame), 'row')}, on "
        f"{counted(len(dataset.features.columns), 'column')}.",
        prose.conclusion(result),
        f"Model: {result.model}.",
        prose.goodness(result),
        *_rivals(result),
    ]
    lines = [*map(one_line, opening), "", *aligned(prose.parameter_rows(result))]
    lines.append("(mean ± standard deviation)")
    notes = [*result.cautions, *_skew(result), *dataset.notes, *dataset.source.table.notes]
    if notes:
        lines += ["", "Notes:", *(f"- {one_line(note)}" for note in notes)]
    return "\n".join(lines)


def _rivals(result: FitResult) -> list[str]:
    criterion = result.criterion
    best, *others = ranked(result.ranking.candidates, criterion)
    value = getattr(best.criteria, criterion)
    text = f"{criterion.upper()} {value:,.1f}"
    if not (others := [candidate for candidate in others if not candidate.degenerate]):
        return [f"{text}."]
    rivals = [
        f"{counted(rival.n_components, 'component')} {rival.family.code} "
        f"({getattr(rival.criteria, criterion) - value:+z,.1f})"
        for rival in others[:_RIVALS]
    ]
    return [
        f"{text}, the best of {len(result.ranking.candidates)} models. Next: {', '.join(rivals)}."
    ]


def _skew(result: FitResult) -> list[str]:
    """Only where the number of components was chosen from the data."""
    if len({candidate.n_components for candidate in result.ranking.candidates}) == 1:
        return []
    if (advice := skew_advice(result.dataset, result.ranking)) is None:
        return []
    return [f"{advice.sentence} Try --log on {listed([*map(quoted, advice.columns)])}."]
