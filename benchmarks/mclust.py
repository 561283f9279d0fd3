"""R's mclust with its defaults, as a peer. Debian and Ubuntu have it as r-cran-mclust."""

import shutil
import subprocess
import tempfile
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from gmm_core.arrays import Floats

PATIENCE = 60  # seconds

_PROGRAM = """
suppressMessages(library(mclust)); set.seed(0)
rows <- read.csv(commandArgs(TRUE)[1], header = FALSE)
invisible(Mclust(faithful, G = 2, verbose = FALSE))
spent <- system.time(fit <- Mclust(rows, verbose = FALSE))
cat(spent[1] + spent[2], sum(!is.na(fit$BIC)), length(fit$BIC))
"""


class Outcome(NamedTuple):
    seconds: float  # of processor time, without R's start
    fitted: int  # it gives up on a candidate whose covariance turns singular
    candidates: int


@cache
def available() -> bool:
    program = ["Rscript", "-e", "library(mclust)"]
    return bool(shutil.which("Rscript")) and not (
        subprocess.run(program, capture_output=True).returncode
    )


def choose(rows: Floats) -> Outcome | None:
    """On the complete rows, which are all that it takes. None if it fails, or takes too long."""
    with tempfile.TemporaryDirectory() as folder:
        table, program = Path(folder, "rows.csv"), Path(folder, "choose.R")
        np.savetxt(table, rows[~np.isnan(rows).any(axis=1)], delimiter=",")
        program.write_text(_PROGRAM)
        try:
            printed = subprocess.check_output(["Rscript", program, table], timeout=PATIENCE)
        except subprocess.SubprocessError:
            return None
    seconds, fitted, candidates = printed.split()
    return Outcome(float(seconds), int(fitted), int(candidates))
