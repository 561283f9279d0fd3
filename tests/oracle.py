"""Slow, obvious mixture arithmetic, one row at a time, and the tables that tests draw."""

import numpy as np
from scipy.special import logsumexp
from scipy.stats import multivariate_normal

from gmm_core import Mixture
from gmm_core.tables.examples import load_example


def log_terms(mixture, rows):
    terms = np.tile(np.log(mixture.weights), (len(rows), 1))
    for n, row in enumerate(rows):
        if (seen := ~np.isnan(row)).any():
            for k, (mean, covariance) in enumerate(
                zip(mixture.means, mixture.covariances, strict=True)
            ):
                terms[n, k] += multivariate_normal(
                    mean[seen], covariance[np.ix_(seen, seen)]
                ).logpdf(row[seen])
    return terms


def log_density(mixture, rows):
    return logsumexp(log_terms(mixture, rows), axis=1)


def responsibilities(mixture, rows):
    terms = log_terms(mixture, rows)
    return np.exp(terms - logsumexp(terms, axis=1, keepdims=True))


def completed(mean, covariance, row):
    """A row's mean and covariance under one Gaussian, given the cells that it has."""
    seen, gaps = ~np.isnan(row), np.isnan(row)
    slopes = covariance[np.ix_(gaps, seen)] @ np.linalg.inv(covariance[np.ix_(seen, seen)])
    filled, spread = row.copy(), np.zeros_like(covariance)
    filled[gaps] = mean[gaps] + slopes @ (row[seen] - mean[seen])
    spread[np.ix_(gaps, gaps)] = (
        covariance[np.ix_(gaps, gaps)] - slopes @ covariance[np.ix_(seen, gaps)]
    )
    return filled, spread


def em_step(mixture, rows, weights=None):
    """One step for full covariances (Ghahramani and Jordan 1994)."""
    shares = responsibilities(mixture, rows) * (1 if weights is None else weights[:, None])
    means, covariances = [], []
    for k, share in enumerate(shares.T):
        parts = [completed(mixture.means[k], mixture.covariances[k], row) for row in rows]
        filled, spreads = map(np.array, zip(*parts, strict=True))
        means.append(np.average(filled, axis=0, weights=share))
        scatter = np.atleast_2d(np.cov(filled.T, aweights=share, ddof=0))
        covariances.append(scatter + np.average(spreads, axis=0, weights=share))
    return Mixture(shares.sum(axis=0) / shares.sum(), np.array(means), np.array(covariances))


def random_mixture(rng, components, columns, spread=3.0):
    roots = rng.normal(size=(components, columns, columns + 3)) / np.sqrt(columns + 3)
    weights = rng.dirichlet(np.full(components, 8.0))
    return Mixture(weights, rng.normal(0, spread, (components, columns)), roots @ roots.mT)


def with_gaps(rows, share, rng):
    """No row loses every cell."""
    gaps = rng.random(rows.shape) < share
    gaps[np.arange(len(rows)), rng.integers(rows.shape[1], size=len(rows))] = False
    return np.where(gaps, np.nan, rows)


def penguins():
    """The complete rows' measurements, and their species."""
    table = load_example("penguins").table
    complete = table.frame.dropna()
    return complete[list(table.measurements)], complete["species"]
