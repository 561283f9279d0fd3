"""Every figure of docs/performance.md, as its tables: python -m benchmarks [PART ...] [FOLDER].

Given a folder of CSV files, `selection` measures those.
"""

import sys
from importlib import import_module
from pathlib import Path

PARTS = (
    "steps",
    "fits",
    "selection",
    "cliffs",
    "scoring",
    "optima",
    "groups",
    "coverage",
    "density",
    "reading",
    "browser",
    "classroom",
)

folders = [Path(word) for word in sys.argv[1:] if word not in PARTS and Path(word).is_dir()]
for part in [word for word in sys.argv[1:] if Path(word) not in folders] or PARTS:
    if part not in PARTS:
        sys.exit(f"Choose among: {', '.join(PARTS)}.")
    print(f"\n{part}\n\n| What | Measured | Target |\n|---|---|---|")
    given = folders[:1] if part == "selection" else []
    for figure in import_module(f"benchmarks.{part}").measure(*given):
        print(f"| {' | '.join(figure)} |", flush=True)
