"""The kernel on installations unlike this one: a broken llvmlite, and a BLAS limited by thread."""

import os
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import pytest

from gmm_core import GaussianMixture
from gmm_core.kernel import threads

ROWS = [[0.1], [0.5], [1.2], [0.8], [9.3], [8.1], [8.8], [9.9]]


@pytest.mark.parametrize("error", ["ImportError", "OSError", "RuntimeError"])
def test_a_llvmlite_that_cannot_load_leaves_the_fit_to_numpy(tmp_path, error):
    (tmp_path / "llvmlite.py").write_text(f"raise {error}('cannot load')")
    program = (
        "from gmm_core import GaussianMixture; from gmm_core.kernel import compiled; "
        f"print(GaussianMixture(2).fit({ROWS}).lower_bound_); assert not compiled.available()"
    )
    printed = subprocess.check_output(
        [sys.executable, "-c", program],
        cwd=Path(__file__).parents[3],
        env=os.environ | {"PYTHONPATH": str(tmp_path)},
    )
    assert float(printed) == pytest.approx(GaussianMixture(2).fit(ROWS).lower_bound_)


class LimitedByThread(threading.local):
    """Stands in for threadpoolctl's controller and for its one library, such as MKL."""

    user_api, filepath, num_threads = "blas", "mkl", 4

    @property
    def lib_controllers(self):
        return [self]

    def select(self, filepath):
        return self

    @contextmanager
    def limit(self, limits, user_api=None):
        before, self.num_threads = self.num_threads, limits
        yield
        self.num_threads = before


def test_each_working_thread_limits_its_own_blas_and_gives_it_back(monkeypatch):
    blas, both_working = LimitedByThread(), threading.Barrier(2)

    def limit_seen(task):
        both_working.wait(60)
        return blas.num_threads

    monkeypatch.setattr(threads, "_controller", lambda: blas)
    monkeypatch.setattr(threads, "CORES", 2)
    with ThreadPoolExecutor(1) as pool:
        monkeypatch.setattr(threads._threads, "pool", pool)
        assert threads.share_out(limit_seen, range(2)) == [1, 1]
        assert blas.num_threads == pool.submit(lambda: blas.num_threads).result() == 4
    with threads.serial_blas():
        assert blas.num_threads == 1
