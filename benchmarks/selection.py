"""Time to the answer against mclust, on the bundled tables or on a folder of CSV files.

Of a file, every column of numbers is used but one named `label`.
"""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from statistics import geometric_mean

import pandas as pd

from benchmarks import mclust
from benchmarks.timing import Figure, example_rows, processor_time
from gmm_core import find_groups, select_model
from gmm_core.arrays import Floats

_BUNDLED = ("penguins", "iris", "wine", "faithful")


def measure(folder: Path | None = None) -> Iterator[Figure]:
    ratios: list[tuple[float, float]] = []
    for name, rows in _tables(folder):
        ours, groups = (processor_time(partial(job, rows)) for job in (select_model, find_groups))
        measured = f"`select_model` {ours:.2f} s, `find_groups` {groups:.2f} s"
        if not mclust.available():
            measured += "; mclust is not installed"
        elif peer := mclust.choose(rows):
            ratios.append((peer.seconds / ours, peer.seconds / groups))
            measured += f": {ratios[-1][0]:.1f}× and {ratios[-1][1]:.1f}× mclust's speed"
            measured += f", which fits {peer.fitted} of its {peer.candidates}"
        else:
            measured += f"; mclust gave no answer in {mclust.PATIENCE} s"
        yield Figure(f"{name}, {len(rows):,} × {rows.shape[1]}", measured, "0.7×; 1×")
    if ratios:
        means = [geometric_mean(column) for column in zip(*ratios, strict=True)]
        yield Figure("Geometric mean", f"{means[0]:.1f}× and {means[1]:.1f}×", "3×; 1×")


def _tables(folder: Path | None) -> Iterator[tuple[str, Floats]]:
    if folder is None:
        yield from ((name, example_rows(name)) for name in _BUNDLED)
        return
    for file in sorted(folder.glob("*.csv*")):
        frame = pd.read_csv(file).drop(columns="label", errors="ignore")
        yield file.name.partition(".")[0], frame.select_dtypes("number").to_numpy(float)
