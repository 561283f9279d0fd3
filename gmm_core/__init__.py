"""Gaussian mixtures, kernel densities and tables, with no user interface."""

from importlib import import_module

_HOMES = {
    "DataError": "errors",
    "Mixture": "mixture",
    "GaussianMixture": "estimators",
    "BayesianGaussianMixture": "estimators",
    "select_model": "analysis.selection",
    "kde": "density.estimate",
    "read_table": "tables.reading",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(name)
    return getattr(import_module(f"gmm_core.{_HOMES[name]}"), name)
