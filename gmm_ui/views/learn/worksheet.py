"""One step of EM by hand, on a few rows drawn from a seed, with its answer key."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import streamlit as st

from gmm_core import Mixture, e_step, m_step, prepare
from gmm_core.arrays import Floats
from gmm_core.tables.generated import mixture_of
from gmm_ui.panels import controls
from gmm_ui.panels.downloads import download

_ROWS = 6
_DEVIATION = 2  # of the start: wide enough that most rows are truly shared
_TENTHS = np.arange(1, 40), np.arange(45, 90)  # half of the rows come from each stretch
_STYLE = (
    "body{font:16px system-ui;max-width:46em;margin:2em auto}"
    "table{border-collapse:collapse;width:100%;margin:1em 0;table-layout:fixed}"
    "td,th{border:1px solid #999;padding:.55em;text-align:right}section+section{break-before:page}"
)


@dataclass(frozen=True, eq=False)
class Worksheet:
    seed: int
    values: Floats
    start: Mixture

    @classmethod
    def from_seed(cls, seed: int) -> "Worksheet":
        rng = np.random.default_rng(seed)
        tenths = [rng.choice(stretch, _ROWS // 2, replace=False) for stretch in _TENTHS]
        means = rng.integers(2, 4), rng.integers(5, 7)
        start = mixture_of(*((1, [float(mean)], [_DEVIATION], 0) for mean in means))
        return cls(seed, np.sort(np.concatenate(tenths)) / 10, start)

    @property
    def task(self) -> list[str]:
        first, second = self.start.means[:, 0]
        return [
            f"Start with weights of 0.5, means of {first:g} and {second:g}, and a standard "
            f"deviation σ of {_DEVIATION} for both.",
            "E-step: for each row, work out π N(x) for each component, where N(x) = "
            "exp(−(x − μ)² / 2σ²) / (σ √6.283). Divide each by their sum, to get r₁ and r₂.",
            "M-step: for each component, Nₖ is the sum of its r. The weight is Nₖ / "
            f"{_ROWS}, the mean is Σ r x / Nₖ, and the variance is Σ r (x − new mean)² / Nₖ.",
            "Add up the natural logarithms of the sums, to get the log-likelihood. Do the same "
            "with the new parameters: has it risen?",
        ]

    def tables(self, with_answers: bool) -> list[pd.DataFrame]:
        rows = self.values[:, None]
        data = prepare(rows, set_aside=False)
        after = m_step(data, e_step(data, self.start))
        joint, shares = np.exp(self.start.log_terms(rows)), self.start.responsibilities(rows)
        fitted = [shares.sum(axis=0), after.weights, after.means[:, 0], after.covariances[:, 0, 0]]
        scores = [[mixture.log_density(rows).sum()] for mixture in (self.start, after)]

        def table(
            name: str, index: list, columns: list[str], cells: Floats, places: int
        ) -> pd.DataFrame:
            texts = np.char.mod(f"%.{places}f", cells) if with_answers else ""
            return pd.DataFrame(texts, pd.Index(map(str, index), name=name), columns).reset_index()

        return [
            table(
                "x",
                self.values.tolist(),
                ["π₁ N₁(x)", "π₂ N₂(x)", "sum", "r₁", "r₂"],
                np.c_[joint, joint.sum(axis=1), shares],
                4,
            ),
            table("component", [1, 2], ["Nₖ", "weight", "mean", "variance"], np.array(fitted).T, 3),
            table(
                "parameters",
                ["at the start", "after the step"],
                ["log-likelihood"],
                np.array(scores),
                3,
            ),
        ]

    def page(self) -> str:
        """To print. The key is on a sheet of its own."""
        task = "<ol>" + "".join(f"<li>{step}</li>" for step in self.task) + "</ol>"
        sheets = (
            f"<section><h1>{title}, sheet {self.seed}</h1>{'' if key else task}"
            + "".join(table.to_html(index=False) for table in self.tables(key))
            + "</section>"
            for title, key in (("EM by hand", False), ("Answer key", True))
        )
        head = f'<meta charset="utf-8"><title>EM by hand</title><style>{_STYLE}</style>'
        return f'<!doctype html><html lang="en">{head}{"".join(sheets)}</html>'


def worksheet() -> None:
    with controls.toolbar():
        sheet = Worksheet.from_seed(controls.integer("Seed", "learn.sheet", 0, 9_999, 1, width=130))
        download("Save to print", sheet.page, f"em-by-hand-{sheet.seed}.html", "text/html")
        with_answers = controls.toggle("Answer key", "learn.key")
    task, tables = st.columns([2, 3], gap="large")
    for table in sheet.tables(with_answers):
        tables.table(table, hide_index=True)
    with task:
        for number, step in enumerate(sheet.task):
            controls.say(step, lead=f"{number + 1}.")
