"""One HTML file that states a fit in full. It has no script, and asks for nothing outside it."""

import base64
import html
from collections.abc import Iterable, Sequence
from pathlib import Path

from gmm_core.analysis.projection import View
from gmm_core.project.result import FitResult
from gmm_core.selection.candidates import ranked
from gmm_core.selection.criteria import CRITERIA
from gmm_core.wording import counted, quoted
from gmm_ui.charts.group_numbers import DOUBTFUL
from gmm_ui.escaping import shortened
from gmm_ui.export import methods, prose
from gmm_ui.export.captions import figure_titles, omissions
from gmm_ui.export.group_prose import bridge
from gmm_ui.export.group_sections import group_sections
from gmm_ui.export.paper import figure_bytes
from gmm_ui.formatting import digits, printable

_STYLE = Path(__file__).with_name("report.css")
_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"
_LISTED_CANDIDATES = 10
_LARGEST_MATRIX = 15
_PAGE_LETTERS, _PADDING = 104, 3  # across a printed page, and between two columns


def report_html(result: FitResult, view: View) -> bytes:
    title, paragraphs = f"Groups in {result.dataset.source.title}", methods.paragraphs(result)
    parts = [
        '<!doctype html>\n<html lang="en">\n<head>\n<meta charset="utf-8">',
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        _tag("title", title),
        f"<style>\n{_STYLE.read_text()}</style>\n</head>\n<body>",
        _tag("h1", title),
        *_groups(result, view),
        *_data(result),
        *_overview(result, view),
        *_choice(result, view),
        *_parameters(result, view),
        _tag("h2", "Methods"),
        *(_tag("p", paragraph) for paragraph in paragraphs),
        _tag("h3", "References"),
        *(_tag("p", reference, "note") for reference in methods.references(paragraphs)),
        "</body>\n</html>\n",
    ]
    return "\n".join(parts).encode()


def _groups(result: FitResult, view: View) -> list[str]:
    groups = result.groups
    caption = "Each group's part of the density, over a histogram of the rows."
    if len(view.names) > 1:
        caption = (
            f"Rows by their likeliest group. A hollow dot has under {DOUBTFUL:.0%} for it."
            + " A cross is background." * bool((groups.labels[result.dataset.fitted] < 0).any())
            + " The axes are the blends of columns that separate the groups best."
            * (len(result.dataset.names) > 2 and groups.n_groups > 1)
        )
    parts = [_tag("p", groups.sentence, "lead"), _figure("groups", result, view, caption)]
    for section in group_sections(result.dataset, groups):
        parts.append(_tag("h2", section.title))
        parts += [
            _tag("p", part) if isinstance(part, str) else _table(part) for part in section.parts
        ]
    return parts


def _overview(result: FitResult, view: View) -> list[str]:
    caption = "The weighted components, and their sum in black, over a histogram of the rows."
    if len(view.names) > 1:
        caption = (
            "Rows are coloured by their probability of each component. Ellipses hold 95% of each "
            "component."
        )
    return [
        _tag("h2", "The density"),
        _tag("p", f"{bridge(result.fit.mixture.n_components, result.groups)} {result.answer}"),
        _tag("p", " ".join([f"The model reported has {result.model}.", *result.cautions])),
        _figure("fit", result, view, caption),
    ]


def _data(result: FitResult) -> list[str]:
    dataset = result.dataset
    rows, columns = dataset.frame.shape
    notes, layout = dataset.all_notes, dataset.source.table.layout
    sheet = f", in the sheet {quoted(layout.sheet)}," if layout and layout.sheet else ""
    return [
        _tag("h2", "Data"),
        _tag(
            "p",
            f"{dataset.source.about} The table{sheet} has {counted(rows, 'row')} and "
            f"{counted(columns, 'column')}. The fit uses {counted(dataset.rows_used, 'row')} "
            f"of: {', '.join(dataset.features.columns)}.",
        ),
        f"<ul>{''.join(_tag('li', note) for note in notes)}</ul>" if notes else "",
    ]


def _choice(result: FitResult, view: View) -> list[str]:
    ordered = ranked(result.ranking.candidates, result.criterion)
    shown = result.chosen
    rows = [["Rank", "K", "Family", "Parameters", "Log-likelihood", *map(str.upper, CRITERIA)]]
    for place, candidate in enumerate(ordered):
        if place < _LISTED_CANDIDATES or candidate is shown:
            marks = " (this model)" * (candidate is shown) + " (degenerate)" * candidate.degenerate
            names = (f"{place + 1}{marks}", *candidate.key, candidate.criteria.n_parameters)
            values = (getattr(candidate.criteria, name) for name in ("log_likelihood", *CRITERIA))
            rows.append([*map(str, names), *(digits(value, 10) for value in values)])
    caption = "Each line is a covariance family, and the best few are named."
    return [
        _tag("h3", "Choice of model"),
        _figure("criteria", result, view, caption),
        _table(rows),
        _tag(
            "p",
            f"Ranked by {result.criterion.upper()}, out of {counted(len(ordered), 'model')}; "
            "lower is better. BIC seeks the best density, and ICL crisp components. A family's "
            "letters say whether volume, shape and orientation are Equal across components, "
            "Variable, or the Identity.",
            "note",
        ),
    ]


def _parameters(result: FitResult, view: View) -> list[str]:
    names = result.dataset.features.names
    parts = [
        _tag("h3", "Parameters"),
        _table(prose.parameter_rows(result)),
        _tag("p", f"{prose.parameter_key(result)} {prose.goodness(result)}", "note"),
    ]
    if len(names) > _LARGEST_MATRIX:
        parts.append(_tag("p", "The covariance matrices are in the saved model.", "note"))
    elif len(names) > 1:
        for k, matrix in enumerate(result.fit.mixture.covariances):
            rows = [[name, *map(digits, row)] for name, row in zip(names, matrix, strict=True)]
            summary = _tag("summary", f"Covariance matrix of component {k + 1}")
            parts.append(f"<details>{summary}{_table([['', *names], *rows])}</details>")
    marginals = (
        "Column by column: where the black curve misses the bars, the model misses the data."
    )
    return [
        *parts,
        _figure("marginals", result, view, marginals),
        _figure("pairs", result, view, "Pairs of columns, with each component's 95% ellipse."),
    ]


def _tag(name: str, text: str, kind: str = "") -> str:
    """The one way in which text enters the page."""
    opening = f'{name} class="{kind}"' if kind else name
    return f"<{opening}>{html.escape(printable(text.strip()))}</{name}>"


def _table(rows: Sequence[Sequence[str]]) -> str:
    """One too wide for the page goes on underneath, with its first column again."""
    first, *widths = (
        max(len(shortened(row[j])) for row in rows) + _PADDING for j in range(len(rows[0]))
    )
    blocks, room = [], 0
    for j, width in enumerate(widths, 1):
        if width > room:
            blocks.append([0])
            room = _PAGE_LETTERS - first
        blocks[-1].append(j)
        room -= width
    return "\n".join(_block([[row[j] for j in block] for row in rows]) for block in blocks)


def _block(rows: Sequence[Sequence[str]]) -> str:
    def cells(tag: str, texts: Iterable[str]) -> str:
        return "".join(_tag(tag, shortened(text)) for text in texts)

    body = "\n".join(f"<tr>{cells('th', row[:1])}{cells('td', row[1:])}</tr>" for row in rows[1:])
    head = f"<thead><tr>{cells('th', rows[0])}</tr></thead>"
    return f'<div class="scroll"><table>{head}<tbody>\n{body}</tbody></table></div>'


def _figure(kind: str, result: FitResult, view: View, caption: str) -> str:
    if (title := figure_titles(result).get(kind)) is None:
        return ""
    picture = base64.b64encode(figure_bytes(kind, result, view, "svg", dpi=200)).decode()
    image = f'<img alt="{title}" src="data:image/svg+xml;base64,{picture}">'
    caption += f" {omissions(kind, result, view)}"
    return f"<figure>{image}{_tag('figcaption', caption)}</figure>"
