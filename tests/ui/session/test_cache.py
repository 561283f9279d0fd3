import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from gmm_ui.session.memo import Cache


def test_visitors_who_ask_together_share_one_computation():
    memory, calls = Cache(10**6), []

    def compute():
        calls.append(1)
        time.sleep(0.05)
        return "fit"

    with ThreadPoolExecutor(8) as visitors:
        assert set(visitors.map(lambda _: memory.get_or_compute("key", compute), range(8))) == {
            "fit"
        }
    assert calls == [1]


def test_work_that_was_stopped_is_done_by_the_next_to_ask():
    memory = Cache(10**6)
    with pytest.raises(ZeroDivisionError):
        memory.get_or_compute("key", lambda: 1 / 0)
    assert memory.get_or_compute("key", lambda: 2) == 2


def test_the_least_recently_used_results_go_once_the_budget_is_spent():
    memory = Cache(100_000)
    for key in range(100):
        memory.get_or_compute(key, lambda: np.zeros(1_000))
        memory.get_or_compute(0, lambda: None)
    assert memory.size <= 100_000
    assert memory.get_or_compute(0, lambda: None) is not None
    assert memory.get_or_compute(1, lambda: None) is None
