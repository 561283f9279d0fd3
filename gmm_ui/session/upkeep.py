"""What a server does in the background: fit the first example, then give unused memory back."""

import ctypes
import gc
import platform
import threading
import time
from functools import cache

import pyarrow as pa

from gmm_core.project.dataset import build_dataset
from gmm_core.project.specs import DataSpec, ModelSpec
from gmm_core.tables.examples import DEFAULT_EXAMPLE, load_example
from gmm_ui.session import models, server, workspace

SWEEP_SECONDS = 30


@cache
def start_upkeep() -> None:
    threading.Thread(target=_keep_up, name="gmm-upkeep", daemon=True).start()


def _keep_up() -> None:
    source = load_example(DEFAULT_EXAMPLE)
    models.result_of(build_dataset(source, DataSpec()), ModelSpec())
    while True:
        time.sleep(SWEEP_SECONDS)
        server.drop_expired_sessions()
        workspace.tidy()
        # In place of Streamlit's collection after every run, which costs more than most runs do.
        gc.collect()
        pa.default_memory_pool().release_unused()
        if platform.libc_ver()[0] == "glibc":
            ctypes.CDLL(None).malloc_trim(0)
