"""Gaussian mixtures, kernel densities and tables, with no user interface."""

from gmm_core.analysis.selection import select_model
from gmm_core.density.estimate import kde
from gmm_core.errors import DataError
from gmm_core.estimators.bayesian import BayesianGaussianMixture
from gmm_core.estimators.gaussian import GaussianMixture
from gmm_core.fitting.em import e_step, em_steps, m_step
from gmm_core.fitting.sample import prepare
from gmm_core.mixture import Mixture
from gmm_core.tables.reading import read_table

__all__ = [
    "BayesianGaussianMixture",
    "DataError",
    "GaussianMixture",
    "Mixture",
    "e_step",
    "em_steps",
    "kde",
    "m_step",
    "prepare",
    "read_table",
    "select_model",
]
