"""One HTML file that states a fit in full. It has no script, and asks for nothing outside it."""

import base64
import html
from collections.abc import Iterable, Sequence
from pathlib import Path

from gmm_core.analysis.agreement import cross
from gmm_core.analysis.projection import View
from gmm_core.project.result import Findings
from gmm_core.selection.criteria import CRITERIA
from gmm_core.selection.scan import ranked
from gmm_core.wording import counted
from gmm_ui.escaping import shortened
from gmm_ui.export import prose
from gmm_ui.export.paper import figure_bytes, figure_titles, omissions
from gmm_ui.formatting import digits

_STYLE = Path(__file__).with_name("report.css")
_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"
_LISTED_CANDIDATES = 10
_LISTED_LABELS = 4
_LARGEST_MATRIX = 15


def report_html(findings: Findings, view: View) -> bytes:
    title = f"Gaussian mixture of {findings.dataset.source.title}"
    parts = [
        '<!doctype html>\n<html lang="en">\n<head>\n<meta charset="utf-8">',
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        _tag("title", title),
        f"<style>\n{_STYLE.read_text()}</style>\n</head>\n<body>",
        _tag("h1", title),
        *_overview(findings, view),
        *_data(findings),
        *_choice(findings, view),
        *_parameters(findings, view),
        *_labels(findings),
        _tag("h2", "Methods"),
        _tag("p", prose.methods(findings)),
        "</body>\n</html>\n",
    ]
    return "\n".join(parts).encode()


def _overview(findings: Findings, view: View) -> list[str]:
    caption = "The weighted components, and their sum in black, over a histogram of the rows."
    if len(view.names) > 1:
        caption = (
            "Rows are coloured by their probability of each component. Ellipses hold 95% of each "
            "component."
        )
    return [
        _tag("p", prose.conclusion(findings), "lead"),
        _tag("p", " ".join([f"The model reported has {findings.model}.", *findings.cautions])),
        _figure("fit", findings, view, caption),
    ]


def _data(findings: Findings) -> list[str]:
    dataset = findings.dataset
    rows, columns = dataset.frame.shape
    notes = (*dataset.notes, *dataset.source.table.notes)
    return [
        _tag("h2", "Data"),
        _tag(
            "p",
            f"{dataset.source.about} The table has {counted(rows, 'row')} and "
            f"{counted(columns, 'column')}. The fit uses {counted(dataset.sample.n_rows, 'row')} "
            f"of: {', '.join(dataset.features.columns)}.",
        ),
        f"<ul>{''.join(_tag('li', note) for note in notes)}</ul>" if notes else "",
    ]


def _choice(findings: Findings, view: View) -> list[str]:
    ordered = ranked(findings.ranking.candidates, findings.criterion)
    shown = findings.ranking.find(findings.fit.mixture.n_components, findings.fit.family)
    rows = [["Rank", "K", "Family", "Parameters", "Log-likelihood", *map(str.upper, CRITERIA)]]
    for place, candidate in enumerate(ordered):
        if place < _LISTED_CANDIDATES or candidate is shown:
            marks = " (this model)" * (candidate is shown) + " (degenerate)" * (not candidate.sound)
            names = (f"{place + 1}{marks}", *candidate.key, candidate.criteria.n_parameters)
            values = (getattr(candidate.criteria, name) for name in ("log_likelihood", *CRITERIA))
            rows.append([*map(str, names), *(digits(value, 10) for value in values)])
    caption = "Each line is a covariance family, and the best few are named."
    return [
        _tag("h2", "Choice of model"),
        _figure("criteria", findings, view, caption),
        _table(rows),
        _tag(
            "p",
            f"Ranked by {findings.criterion.upper()}, out of {counted(len(ordered), 'model')}; "
            "lower is better. BIC seeks the best density, and ICL distinct groups. A family's "
            "letters say whether volume, shape and orientation are Equal across components, "
            "Variable, or the Identity.",
            "note",
        ),
    ]


def _parameters(findings: Findings, view: View) -> list[str]:
    names = findings.dataset.names
    parts = [
        _tag("h2", "Parameters"),
        _table(prose.parameter_rows(findings)),
        _tag("p", f"Mean ± standard deviation. {prose.goodness(findings)}", "note"),
    ]
    if len(names) > _LARGEST_MATRIX:
        parts.append(_tag("p", "The covariance matrices are in the saved model.", "note"))
    elif len(names) > 1:
        for k, matrix in enumerate(findings.fit.mixture.covariances):
            rows = [[name, *map(digits, row)] for name, row in zip(names, matrix, strict=True)]
            summary = _tag("summary", f"Covariance matrix of component {k + 1}")
            parts.append(f"<details>{summary}{_table([['', *names], *rows])}</details>")
    marginals = (
        "Column by column: where the black curve misses the bars, the model misses the data."
    )
    return [
        *parts,
        _figure("marginals", findings, view, marginals),
        _figure("pairs", findings, view, "Pairs of columns, with each component's 95% ellipse."),
    ]


def _labels(findings: Findings) -> list[str]:
    dataset, fitted = findings.dataset, findings.dataset.fitted
    labels = {name: dataset.frame[name].iloc[fitted] for name in dataset.recipe.labels}
    names = [name for name, values in labels.items() if values.nunique() > 1][:_LISTED_LABELS]
    if not names or findings.fit.mixture.n_components == 1:
        return []
    components = findings.fit.mixture.scores(dataset.rows[fitted]).component
    weights = None if dataset.weights is None else dataset.weights[fitted]
    parts = [_tag("h2", "Components against labels")]
    for name in names:
        counts, index = cross(components, labels[name], weights)
        rows = [[f"Component {k + 1}", *(f"{n:,.0f}" for n in row)] for k, row in counts.iterrows()]
        heading = _tag("h3", f"{name}: adjusted Rand index {index:z.2f}")
        parts += [heading, _table([["", *counts.columns], *rows])]
    meaning = "The index is 1 for the same grouping, and about 0 for unrelated ones."
    return [*parts, _tag("p", meaning, "note")]


def _tag(name: str, text: str, kind: str = "") -> str:
    """The one way in which text enters the page."""
    opening = f'{name} class="{kind}"' if kind else name
    return f"<{opening}>{html.escape(prose.printable(text.strip()))}</{name}>"


def _table(rows: Sequence[Sequence[str]]) -> str:
    def cells(tag: str, texts: Iterable[str]) -> str:
        return "".join(_tag(tag, shortened(text)) for text in texts)

    body = "\n".join(f"<tr>{cells('th', row[:1])}{cells('td', row[1:])}</tr>" for row in rows[1:])
    head = f"<thead><tr>{cells('th', rows[0])}</tr></thead>"
    return f'<div class="scroll"><table>{head}<tbody>\n{body}</tbody></table></div>'


def _figure(kind: str, findings: Findings, view: View, caption: str) -> str:
    if (title := figure_titles(findings).get(kind)) is None:
        return ""
    picture = base64.b64encode(figure_bytes(kind, findings, view, "svg", dpi=200)).decode()
    image = f'<img alt="{title}" src="data:image/svg+xml;base64,{picture}">'
    caption += f" {omissions(kind, findings, view)}"
    return f"<figure>{image}{_tag('figcaption', caption)}</figure>"
