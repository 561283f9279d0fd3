"""Imports run one way: pages → gmm_ui → gmm_core."""

import ast
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
DRAWING = {"streamlit", "plotly", "seaborn", "matplotlib"}


def imported(folder):
    files = list((ROOT / folder).rglob("*.py"))
    assert files
    nodes = [node for file in files for node in ast.walk(ast.parse(file.read_text("utf-8")))]
    plain = [name.name for node in nodes if isinstance(node, ast.Import) for name in node.names]
    sources = [node.module for node in nodes if isinstance(node, ast.ImportFrom)]
    return {module.split(".")[0] for module in plain + sources}


@pytest.mark.parametrize(
    ("folder", "forbidden"),
    [
        ("gmm_core", DRAWING | {"gmm_ui", "pages", "app"}),
        ("gmm_ui", {"pages", "app", "benchmarks"}),
        ("gmm_ui/figures", {"streamlit"}),
        ("gmm_ui/export", {"streamlit"}),
        ("pages", {"numpy", "scipy", "sklearn", "pandas"}),
    ],
)
def test_a_layer_imports_nothing_from_above_it(folder, forbidden):
    assert not imported(folder) & forbidden
