"""What this process can do, and settings for one that is Tiltyard's own: a command, or a worker."""

import atexit
import gc
import os
import sys

IN_BROWSER = sys.platform == "emscripten"  # where there are no threads and no other processes


def cores() -> int:
    return 1 if IN_BROWSER else os.cpu_count() or 1


def take_over() -> None:
    # Nothing here gains from BLAS threads, and starting them is slow.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Imports and tables make many objects and little garbage, so collecting it often, or at exit, is waste.
    gc.set_threshold(300_000)  # twice what a stock duel makes in all
    atexit.register(gc.freeze)
    # Having freed one large block, the C library keeps smaller ones for reuse, and each duel needs many.
    bytes(30 << 20)
