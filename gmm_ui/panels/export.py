"""Downloads of a fit."""

from gmm_core.analysis.projection import View
from gmm_core.analysis.verdict import Findings


def downloads(findings: Findings, view: View) -> None:
    raise NotImplementedError
