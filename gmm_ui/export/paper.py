"""Figures for papers as files. Seaborn is slow to import, so it waits for the first figure."""

import io
import threading
import warnings
from typing import Any

from gmm_core.analysis.projection import View
from gmm_core.project.result import Findings
from gmm_ui.charts.mixtures import sample_note

FORMATS = {"png": "image/png", "svg": "image/svg+xml", "pdf": "application/pdf"}
MOST_COLUMNS = {"marginals": 12, "pairs": 6}

_TITLES = {"fit": "Fit", "marginals": "Each column", "pairs": "Pairs", "criteria": "Model choice"}
_UNDATED: dict[str, Any] = {"png": {}, "svg": {"Date": None}, "pdf": {"CreationDate": None}}
_WIDE_FONTS = ("Noto Sans CJK JP", "Microsoft YaHei", "Malgun Gothic", "Arial Unicode MS")
_STYLE = {
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.formatter.useoffset": False,
    "text.parse_math": False,  # a name with $ or a backslash stays text
    "text.usetex": False,
    "pdf.fonttype": 42,  # journals refuse Type 3 fonts
    "svg.fonttype": "none",
    "svg.hashsalt": "gmm",  # the same figure gives the same file
}

# Matplotlib's settings belong to the whole process, and visitors' downloads run on many threads.
_one_at_a_time = threading.Lock()


def figure_titles(findings: Findings) -> dict[str, str]:
    """The figures that say something about this fit."""
    size = len(findings.dataset.names)
    useful = {"marginals": size > 1, "pairs": size > 2}
    useful["criteria"] = len({c.n_components for c in findings.ranking.candidates}) > 1
    return {kind: title for kind, title in _TITLES.items() if useful.get(kind, True)}


def omissions(kind: str, findings: Findings, view: View) -> str:
    """What a figure leaves out of a large table, for its caption."""
    size = len(findings.dataset.names)
    has_dots = kind == "pairs" or (kind == "fit" and len(view.names) > 1)
    sentences = [sample_note(findings.dataset)] if has_dots else []
    if size > MOST_COLUMNS.get(kind, size):
        sentences.append(f"These are the first {MOST_COLUMNS[kind]} of the {size} columns.")
    return " ".join(sentences).strip()


def figure_bytes(kind: str, findings: Findings, view: View, suffix: str, dpi: int = 300) -> bytes:
    """`kind` is a key of `figure_titles`, and `suffix` one of FORMATS."""
    with _one_at_a_time:
        import seaborn as sns
        from matplotlib import font_manager, rc_context
        from matplotlib.figure import Figure

        from gmm_ui.export import drawing

        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        installed = font_manager.get_font_names()
        fonts = ["DejaVu Sans", *(font for font in _WIDE_FONTS if font in installed), "sans-serif"]
        theme = sns.axes_style("ticks") | sns.plotting_context("paper")
        with rc_context(theme | _STYLE | {"font.family": fonts}):
            figure, file = Figure(layout="constrained"), io.BytesIO()
            getattr(drawing, kind)(figure, findings, view)
            figure.savefig(file, format=suffix, dpi=dpi, metadata=_UNDATED[suffix])
    return file.getvalue()
