"""The Latent page's verdict, and the tables of evidence for it."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import streamlit as st

from gmm_core.analysis.latent import (
    LatentReport,
    could_be_codes,
    is_significant,
    p_text,
    too_few_to_trust,
)
from gmm_core.analysis.normality import Check
from gmm_core.project.dataset import Dataset
from gmm_core.wording import counted, listed
from gmm_ui.charts.code_sets import CodeSet
from gmm_ui.escaping import shortened
from gmm_ui.formatting import digits
from gmm_ui.panels import controls
from gmm_ui.views.latent.choices import MEANS, PLUS_MINUS, SAMPLED

_HEADLINES = {
    "standard normal": "Consistent with N(0, I).",
    "close": "Close to N(0, I).",
    "normal but not standard": "Close to a Gaussian, but not to N(0, I).",
    "not normal": "Not normal.",
}
_KINDS = {
    MEANS: "These are encoder means. Training pulls sampled codes towards N(0, I), not means.",
    SAMPLED: "These are sampled codes, one for each image: what training pulls towards N(0, I).",
    PLUS_MINUS: "Here y is x with a random sign. Only the joint tests can tell it from N(0, I).",
}
_LISTED_UNUSED = 12


def headline(dataset: Dataset, overall: CodeSet) -> None:
    report = overall.report
    controls.say(report.reasons[0], lead=_HEADLINES[report.verdict])
    weak = report.verdict != "not normal" and too_few_to_trust(report.moments.rows, report.unused)
    doubt = f"With only {report.moments.rows} rows, that is weak evidence." * weak
    controls.note(doubt, _kind(dataset, report), _unused(report))


def checks_table(report: LatentReport) -> None:
    rows = [
        (
            check.name,
            digits(check.statistic),
            p_text(check),
            digits(check.effect, max(1, check.effect)),
            _grade(check),
        )
        for check in report.checks.every
    ]
    table = pd.DataFrame(rows, columns=["check", "statistic", "p-value", "effect", "departure"])
    st.dataframe(table, hide_index=True)


def labels_table(reports: Sequence[tuple[str, LatentReport | str]]) -> None:
    """A report is a reason where the rows could not be checked."""
    rows = []
    for name, report in reports:
        if isinstance(report, str):
            rows.append({"rows with": shortened(name), "verdict": report})
        else:
            grades = {check.name: _grade(check) for check in report.checks.every}
            size = f"{report.moments.rows:,}"
            rows.append(
                {"rows with": shortened(name), "count": size, "verdict": report.verdict} | grades
            )
    st.dataframe(pd.DataFrame(rows), hide_index=True, height="content", placeholder="–")


def _grade(check: Check) -> str:
    """An effect that chance could explain has no grade."""
    return check.grade if is_significant(check) else "within chance"


def _kind(dataset: Dataset, report: LatentReport) -> str:
    if dataset.features.loadings is not None:
        return (
            "These are principal components of the standardised columns, not the codes themselves."
        )
    if kind := _KINDS.get(dataset.source.example or ""):
        return kind
    if not could_be_codes(report):
        return "These columns are far from the scale of N(0, I), so they are hardly latent codes."
    if dataset.source.public:
        return ""
    return (
        "A table does not say whether it holds encoder means or sampled codes; a VAE pulls only "
        "the sampled codes towards N(0, I)."
    )


def _unused(report: LatentReport) -> str:
    names = [f"“{shortened(report.names[n], 24)}”" for n in np.flatnonzero(report.unused)]
    if not names:
        return "No dimension is unused." * could_be_codes(report)
    return (
        f"Unused, being constant or nearly so, and left out of the tests: "
        f"{listed(names, most=_LISTED_UNUSED)} ({len(names)} of "
        f"{counted(len(report.names), 'dimension')})."
    )
