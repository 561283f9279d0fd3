"""Figures for papers as files. Seaborn is slow to import, so it waits for the first figure."""

import io
import threading
import warnings
from typing import Any

from gmm_core.analysis.projection import View
from gmm_core.project.result import FitResult

FORMATS = {"png": "image/png", "svg": "image/svg+xml", "pdf": "application/pdf"}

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


def figure_bytes(kind: str, result: FitResult, view: View, suffix: str, dpi: int = 300) -> bytes:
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
            getattr(drawing, kind)(figure, result, view)
            figure.savefig(file, format=suffix, dpi=dpi, metadata=_UNDATED[suffix])
    return file.getvalue()
