"""How long `read_table` takes, as a multiple of `pandas.read_csv` on the clean file."""

import io
from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd

from benchmarks.timing import Figure, fastest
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


def measure() -> Iterator[Figure]:
    files = forms(1_000_000)
    baseline = fastest(lambda: pd.read_csv(io.BytesIO(files["clean"])), repeats=3)
    for name, content in files.items():
        seconds = fastest(partial(read_table, content), repeats=2)
        yield Figure(
            f"Reading 1,000,000 × 5: {name}",
            f"{seconds:.2f} s, {seconds / baseline:.1f}× the time of pandas on the clean CSV",
        )
