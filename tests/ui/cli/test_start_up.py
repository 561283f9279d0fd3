"""The command answers at once where it has nothing to compute."""

import subprocess
import sys
from pathlib import Path

import pytest

import gmm_core

HEAVY = {"numpy", "scipy", "pandas", "sklearn", "streamlit", "plotly", "matplotlib"}


@pytest.mark.parametrize(
    ("arguments", "status"), [("--help", 0), ("fit --help", 0), ("fit a.csv --wrong", 2)]
)
def test_help_and_a_wrong_flag_import_no_numerical_library(arguments, status):
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "gmm_ui", *arguments.split()],
        cwd=Path(__file__).parents[3],
        capture_output=True,
        text=True,
    )
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert done.returncode == status
    assert "argparse" in imported
    assert not imported & HEAVY


def test_every_public_name_is_found_when_it_is_used():
    assert [getattr(gmm_core, name).__name__ for name in gmm_core.__all__] == gmm_core.__all__
    assert not hasattr(gmm_core, "fit_tables")
