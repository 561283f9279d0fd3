"""Every figure of docs/performance.md, as its tables: python -m benchmarks [PART ...]."""

import sys
from importlib import import_module

PARTS = (
    "steps",
    "fits",
    "optima",
    "groups",
    "coverage",
    "density",
    "reading",
    "browser",
    "classroom",
)

for part in sys.argv[1:] or PARTS:
    if part not in PARTS:
        sys.exit(f"Choose among: {', '.join(PARTS)}.")
    print(f"\n{part}\n\n| What | Measured | Target |\n|---|---|---|")
    for figure in import_module(f"benchmarks.{part}").measure():
        print(f"| {' | '.join(figure)} |", flush=True)
