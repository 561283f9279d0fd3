import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from importlib.util import find_spec
from itertools import islice

import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.special import xlogy
from threadpoolctl import threadpool_info

from gmm_core import GaussianMixture, Mixture, e_step, em_steps, m_step, prepare, progress
from gmm_core.families import FAMILIES
from gmm_core.fitting.starts import simple_start
from gmm_core.kernel import compiled, threads
from gmm_core.kernel.accumulation import accumulate
from gmm_core.kernel.batch import MixtureBatch, gaussian_terms, join
from gmm_core.kernel.blocks import lay_out
from tests import oracle

EVERY_FAMILY = pytest.mark.parametrize("family", FAMILIES, ids=lambda family: family.code)


def assert_same(first, second, rtol=1e-8):
    for name in ("weights", "means", "covariances"):
        np.testing.assert_allclose(
            getattr(first, name), getattr(second, name), rtol=rtol, atol=1e-10
        )


@pytest.mark.parametrize("diagonal", [False, True])
@pytest.mark.parametrize("weighted", [False, True])
def test_the_compiled_route_matches_numpys_for_any_shape(rng, monkeypatch, weighted, diagonal):
    assert compiled.available() == bool(find_spec("llvmlite"))
    for _ in range(25):
        models, components, size = rng.integers(1, [4, 9, 12])
        rows = int(rng.choice([1, 15, 16, 17, 240, 241, 1_000, 30_011]))
        mixtures = [oracle.random_mixture(rng, components, size, spread=6) for _ in range(models)]
        batch = join(
            [MixtureBatch(m.weights[None], m.means[None], m.covariances[None]) for m in mixtures]
        )
        batch.covariances[:] *= np.eye(size) if diagonal else 1
        layout = lay_out(
            rng.normal(0, 4, (size, rows)), rng.random(rows) if weighted else None, None
        )
        fast = accumulate(layout, gaussian_terms(batch, diagonal))
        with monkeypatch.context() as patched:
            patched.setattr(compiled, "available", lambda: False)
            plain = accumulate(layout, gaussian_terms(batch, diagonal))
        for found, expected in zip(fast, plain, strict=True):
            np.testing.assert_allclose(found, expected, rtol=1e-8, atol=1e-9)


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("gaps", [0, 0.35])
@pytest.mark.parametrize("columns", [1, 3, 12])
def test_a_step_matches_the_row_by_row_formulas(rng, columns, gaps, weighted):
    start = oracle.random_mixture(rng, 2, columns, spread=1)
    rows = oracle.with_gaps(start.sample(120, rng)[0], gaps, rng)
    weights = rng.integers(1, 4, len(rows)) if weighted else None
    sample = prepare(rows, weights, weight_kind="counts", set_aside=False)
    expectation = e_step(sample, start)
    expected = oracle.log_density(start, rows) * (weights if weighted else 1)
    assert expectation.log_likelihood == pytest.approx(expected.sum())
    assert_same(m_step(sample, expectation), oracle.em_step(start, rows, weights))


@pytest.mark.parametrize("gaps", [0, 0.2])
def test_blocks_and_threads_change_nothing(rng, gaps):
    start = oracle.random_mixture(rng, 4, 3)
    rows = oracle.with_gaps(start.sample(150, rng)[0], gaps, rng)
    few, many = (prepare(table, set_aside=False) for table in (rows, np.tile(rows, (1_501, 1))))
    once, often = e_step(few, start), e_step(many, start)
    assert often.log_likelihood == pytest.approx(1_501 * once.log_likelihood, rel=1e-11)
    assert_same(m_step(many, often), m_step(few, once))


def test_the_number_of_cores_changes_nothing(rng, monkeypatch):
    start = oracle.random_mixture(rng, 4, 3)
    sample = prepare(start.sample(100_000, rng)[0])
    threaded = e_step(sample, start).log_likelihood
    monkeypatch.setattr(threads, "CORES", 1)
    assert e_step(sample, start).log_likelihood == threaded


def test_the_lower_bound_is_q_plus_the_entropy(rng):
    rows = oracle.random_mixture(rng, 2, 2, spread=1).sample(80, rng)[0]
    first, second = islice(em_steps(prepare(rows), oracle.random_mixture(rng, 2, 2, spread=1)), 2)
    shares = oracle.responsibilities(first.mixture, rows)
    q = (shares * oracle.log_terms(second.mixture, rows)).sum()
    assert first.lower_bound == pytest.approx(q - xlogy(shares, shares).sum())
    assert first.counts.sum() == pytest.approx(80)


@EVERY_FAMILY
@pytest.mark.parametrize("kind", ["plain", "gaps", "rounded", "tiny"])
def test_the_likelihood_never_falls(family, kind):
    for seed in range(3):
        rng = np.random.default_rng(seed)
        rows = oracle.random_mixture(rng, 3, 3).sample(14 if kind == "tiny" else 120, rng)[0] * [
            1,
            2,
            30,
        ]
        rows = {"gaps": oracle.with_gaps(rows, 0.25, rng), "rounded": (rows / 2).round()}.get(
            kind, rows
        )
        rows = rows.round(2) if kind == "tiny" else rows
        sample = prepare(np.r_[rows, rows[:1]], set_aside=False)
        steps = list(
            islice(em_steps(sample, simple_start(sample, 4, "random", rng), family), 1, 25)
        )
        climb = np.ravel([(step.log_likelihood, step.lower_bound) for step in steps])
        assert np.diff(climb).min() > -1e-6


def built_from(parameters, family, components):
    """Covariances of two columns, straight from the family's definition."""
    copies = [{"I": 0, "E": 1, "V": components}[kind] for kind in family.code]
    parts = np.split(parameters, np.cumsum(copies)[:2])
    volumes, shapes, angles = (np.resize(part, components) for part in parts)
    turns = np.moveaxis(
        [[np.cos(angles), -np.sin(angles)], [np.sin(angles), np.cos(angles)]], -1, 0
    )
    return turns * np.exp(np.c_[volumes + shapes, volumes - shapes])[:, None] @ turns.mT


@EVERY_FAMILY
def test_a_familys_fit_is_what_a_general_optimiser_finds(rng, family):
    truth = oracle.random_mixture(rng, 3, 2)
    groups = [truth.take([k]).sample(100, rng)[0] * [1, 2] + [100 * k, 0] for k in range(3)]
    scatters = np.array([np.cov(group.T, ddof=0) for group in groups])

    def misfit(covariances):
        traces = np.trace(np.linalg.solve(covariances, scatters), axis1=1, axis2=2)
        return (np.linalg.slogdet(covariances)[1] + traces).sum()

    count = family.n_parameters(3, 2) - 8
    searches = (
        minimize(lambda p: misfit(built_from(p, family, 3)), rng.normal(size=count))
        for _ in range(6)
    )
    fitted = GaussianMixture(3, covariance_type=family.code, tol=1e-6).fit(np.vstack(groups))
    assert misfit(fitted.mixture_.covariances) == pytest.approx(
        min(s.fun for s in searches), abs=1e-4
    )


def test_narrow_groups_far_apart_stay_exact(rng):
    groups = rng.normal(size=(2, 200, 2)) + np.array([[[0, 0]], [[1e8, 3e8]]])
    model = GaussianMixture(2).fit(np.vstack(groups))
    np.testing.assert_allclose(model.covariances_, [np.cov(g.T, ddof=0) for g in groups], atol=1e-5)


def test_a_step_holds_no_array_of_rows_by_components(rng):
    rows, components = 400_000, 40
    sample = prepare(rng.normal(size=(rows, 2)))
    start = Mixture(
        np.full(components, 1 / components),
        rng.normal(size=(components, 2)),
        [np.eye(2)] * components,
    )
    tracemalloc.start()
    e_step(sample, start)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < rows * components * 8 / 20


def test_fits_at_the_same_time_agree_and_give_blas_back(rng):
    rows = oracle.random_mixture(rng, 3, 2).sample(30_000, rng)[0]
    before = [library["num_threads"] for library in threadpool_info()]
    with ThreadPoolExecutor(4) as visitors:
        means = list(visitors.map(lambda _: GaussianMixture(3).fit(rows).means_, range(4)))
    assert all((other == means[0]).all() for other in means)
    assert [library["num_threads"] for library in threadpool_info()] == before


def test_a_listener_can_stop_a_fit(rng):
    def stop(share):
        raise KeyboardInterrupt

    with progress.watching(stop), pytest.raises(KeyboardInterrupt):
        GaussianMixture(2).fit(rng.normal(size=(100, 2)))
