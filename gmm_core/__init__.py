"""Gaussian mixtures, kernel densities and tables, with no user interface."""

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
