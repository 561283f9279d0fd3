"""Gaussian mixtures, kernel densities and tables, with no user interface.

Each name is imported when it is first used, so that the command can print its help at once.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from gmm_core.density.estimate import kde
    from gmm_core.errors import DataError
    from gmm_core.estimators.bayesian import BayesianGaussianMixture
    from gmm_core.estimators.gaussian import GaussianMixture
    from gmm_core.estimators.selection import select_model
    from gmm_core.fitting.em import e_step, em_steps, m_step
    from gmm_core.groups.groups import Groups
    from gmm_core.mixture import Mixture
    from gmm_core.preparation.training import prepare
    from gmm_core.project.results_table import results_table
    from gmm_core.project.route import find_groups, fit_table
    from gmm_core.project.saving import Model, load_model, save_model
    from gmm_core.project.specs import DataSpec, ModelSpec
    from gmm_core.tables.reading import read_table

__all__ = [
    "BayesianGaussianMixture",
    "DataError",
    "DataSpec",
    "GaussianMixture",
    "Groups",
    "Mixture",
    "Model",
    "ModelSpec",
    "e_step",
    "em_steps",
    "find_groups",
    "fit_table",
    "kde",
    "load_model",
    "m_step",
    "prepare",
    "read_table",
    "results_table",
    "save_model",
    "select_model",
]

_HOMES = {
    "BayesianGaussianMixture": "gmm_core.estimators.bayesian",
    "DataError": "gmm_core.errors",
    "DataSpec": "gmm_core.project.specs",
    "GaussianMixture": "gmm_core.estimators.gaussian",
    "Groups": "gmm_core.groups.groups",
    "Mixture": "gmm_core.mixture",
    "Model": "gmm_core.project.saving",
    "ModelSpec": "gmm_core.project.specs",
    "e_step": "gmm_core.fitting.em",
    "em_steps": "gmm_core.fitting.em",
    "find_groups": "gmm_core.project.route",
    "fit_table": "gmm_core.project.route",
    "kde": "gmm_core.density.estimate",
    "load_model": "gmm_core.project.saving",
    "m_step": "gmm_core.fitting.em",
    "prepare": "gmm_core.preparation.training",
    "read_table": "gmm_core.tables.reading",
    "results_table": "gmm_core.project.results_table",
    "save_model": "gmm_core.project.saving",
    "select_model": "gmm_core.estimators.selection",
}

if not TYPE_CHECKING:  # or a misspelt name would pass the type checker

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        globals()[name] = getattr(import_module(_HOMES[name]), name)
        return globals()[name]


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
