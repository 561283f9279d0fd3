"""Imports run one way: between the packages, and between the folders of each."""

import ast
from fnmatch import fnmatch
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
DRAWING = {"streamlit", "plotly", "seaborn", "matplotlib"}

# Each part may import only those before it.
LAYERS = {
    "gmm_core": "arrays errors limits progress wording notes llvm linalg families kernel mixture "
    "preparation prediction fitting selection density analysis tables groups estimators project",
    "gmm_ui": "locations escaping formatting glossary typed_lists charts canvas export session "
    "panels shell views cli",
}


def name_of(file):
    return ".".join(file.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__")


FILES = {name_of(f): f for top in (*LAYERS, "pages") for f in (ROOT / top).rglob("*.py")}


def imports_of(file):
    found = set()
    for node in ast.walk(ast.parse(file.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            found |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom):
            named = (f"{node.module}.{alias.name}" for alias in node.names)
            found |= {name if name in FILES else node.module for name in named}
    return found


IMPORTS = {name: imports_of(file) for name, file in FILES.items()}


def between_parts(package):
    """Which of the files and folders directly in `package` import which others."""
    depth = package.count(".") + 1
    pairs = {
        (source.split(".")[depth], target.split(".")[depth])
        for source, targets in IMPORTS.items()
        for target in targets
        if source.startswith(f"{package}.") and target.startswith(f"{package}.")
    }
    return {(source, target) for source, target in pairs if source not in (target, "__main__")}


@pytest.mark.parametrize(
    ("pattern", "forbidden"),
    [
        ("gmm_core/*", DRAWING | {"gmm_ui", "pages", "app"}),
        ("gmm_ui/*", {"pages", "app", "benchmarks"}),
        ("gmm_ui/charts/*", {"streamlit"}),
        ("gmm_ui/export/*", {"streamlit"}),
        ("gmm_ui/views/*/*figures", {"streamlit"}),
        ("pages/*", {"numpy", "scipy", "sklearn", "pandas"}),
    ],
)
def test_a_layer_imports_nothing_from_above_it(pattern, forbidden):
    modules = [name for name in FILES if fnmatch(name.replace(".", "/"), pattern)]
    assert modules
    assert not {target.split(".")[0] for name in modules for target in IMPORTS[name]} & forbidden


@pytest.mark.parametrize("package", LAYERS)
def test_the_parts_of_a_package_import_only_earlier_ones(package):
    order = LAYERS[package].split()
    assert not [(a, b) for a, b in between_parts(package) if order.index(b) > order.index(a)]


def test_the_engine_never_imports_itself_through_its_public_names():
    assert not [n for n in FILES if n.startswith("gmm_core.") and "gmm_core" in IMPORTS[n]]


def test_no_folder_at_any_depth_has_a_cycle():
    for package in (name for name, file in FILES.items() if file.name == "__init__.py"):
        sorter = TopologicalSorter()
        for source, target in between_parts(package):
            sorter.add(source, target)
        sorter.prepare()  # raises CycleError, which names the cycle


def test_no_page_imports_another_pages_folder():
    assert not between_parts("gmm_ui.views")
    for page in (name for name in FILES if name.startswith("pages.")):
        views = {name.split(".")[2] for name in IMPORTS[page] if name.startswith("gmm_ui.views.")}
        assert views == {page.removeprefix("pages.")}
