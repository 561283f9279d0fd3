"""A fit as text. The same file and options always give the same summary."""

from collections.abc import Iterator, Sequence

from gmm_core.notes import Note, NoteKind
from gmm_core.project.result import FitResult
from gmm_core.selection.candidates import ranked
from gmm_core.wording import counted
from gmm_ui.cli.alignment import aligned
from gmm_ui.cli.terminal import one_line
from gmm_ui.export import prose
from gmm_ui.export.group_sections import group_sections

_MOST_ALIKE = 5
_RIVALS = 3


def fit_summary(result: FitResult) -> str:
    dataset = result.dataset
    lines = [
        result.groups.sentence,
        f"Fitted {dataset.rows_used:,} of {counted(len(dataset.frame), 'row')}, on "
        f"{counted(len(dataset.features.columns), 'column')}.",
    ]
    for section in group_sections(dataset, result.groups):
        lines += ["", one_line(f"{section.title}:")]
        for part in section.parts:
            lines += [one_line(part)] if isinstance(part, str) else aligned(part)
    density = [
        "The density:",
        result.answer,
        f"Model: {result.model}.",
        prose.goodness(result),
        *_rivals(result),
    ]
    lines += ["", *map(one_line, density), *aligned(prose.parameter_rows(result))]
    lines.append(prose.parameter_key(result))
    notes = [*result.cautions, *dataset.all_notes]
    if notes:
        lines += ["", "Notes:", *(f"- {one_line(note)}" for note in _abridged(notes))]
    return "\n".join(lines)


def _abridged(notes: Sequence[Note]) -> Iterator[str]:
    """A wide table can have the same note for every column."""
    gaps = [note for note in notes if note.kind is NoteKind.MISSING and note.column][_MOST_ALIKE:]
    yield from (note for note in notes if note not in gaps)
    if gaps:
        yield f"Words counted as missing in {counted(len(gaps), 'more column')} too."


def _rivals(result: FitResult) -> list[str]:
    criterion = result.criterion
    value = result.chosen.value(criterion)
    others = [c for c in ranked(result.ranking.candidates, criterion) if c is not result.chosen]
    text = f"{criterion.upper()} {value:,.1f}"
    if not (others := [candidate for candidate in others if not candidate.degenerate]):
        return [f"{text}."]
    rivals = [
        f"{counted(rival.n_components, 'component')} {rival.family.code} "
        f"({'at most ' * (not rival.finished)}{rival.value(criterion) - value:+z,.1f})"
        for rival in others[:_RIVALS]
    ]
    tried = len(result.ranking.candidates)
    standing = f"the best of {tried} models. Next" if result.is_best else f"of {tried} models. Best"
    return [f"{text}, {standing}: {', '.join(rivals)}."]
