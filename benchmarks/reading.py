"""How long `read_table` takes, as a multiple of `pandas.read_csv` on the clean file.

Run from the project's root: python -m benchmarks.reading [ROWS]
"""

import io
import sys
import time
from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd

from gmm_core.tables.reading import read_table


def forms(rows: int) -> dict[str, bytes]:
    """One table of five measurements, saved in several ways."""
    values = np.random.default_rng(0).normal(50, 10, (rows, 5)).round(5)
    frame = pd.DataFrame(values, columns=list("abcde"))
    clean = frame.to_csv(index=False).encode()
    return {
        "clean": clean,
        "title, late bad cell, totals": b"Survey\n\n" + clean + b"1,oops,3,4,5\nTotal,1,2,3,4\n",
        "semicolons, decimal commas": clean.replace(b",", b";").replace(b".", b","),
        "a unit in one column's cells": clean.replace(b"\n", b" kg\n"),
        "separated by spaces": clean.replace(b",", b" "),
        "Parquet": frame.to_parquet(),
    }


def best_seconds(job: Callable[[], object], repeats: int = 3) -> float:
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        job()
        times.append(time.perf_counter() - start)
    return min(times)


def main(rows: int) -> None:
    files = forms(rows)
    baseline = best_seconds(lambda: pd.read_csv(io.BytesIO(files["clean"])))
    print(f"{rows:,} rows of 5 columns; pandas.read_csv takes {baseline:.2f} s on the clean file")
    for name, content in files.items():
        seconds = best_seconds(partial(read_table, content))
        print(f"{name:32} {seconds:6.2f} s {seconds / baseline:6.1f}×")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 1_000_000)
