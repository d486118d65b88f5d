"""Settings for a process that is Tiltyard's own: a command, or one of its workers."""

import atexit
import gc
import os


def take_over() -> None:
    # Nothing here gains from BLAS threads, and starting them is slow.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Imports and tables make many objects and little garbage, so collecting it often, or at exit, is waste.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
