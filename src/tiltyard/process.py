"""What this process can do, and settings for one that is Tiltyard's own: a command, or a worker."""

import atexit
import gc
import os
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import Any

from tiltyard.errors import TiltyardError

IN_BROWSER = sys.platform == "emscripten"  # where there are no threads and no other processes
SECONDS_TO_CONNECT = 10


class ClusterError(TiltyardError):
    """The work could not be shared out. That says nothing about the game."""


@contextmanager
def cluster(address: str) -> Iterator[tuple[Any, int]]:
    """An executor on the Dask cluster whose scheduler is at an address, and how many threads it has."""
    try:
        from distributed import Client
    except ImportError:
        raise ClusterError('a scheduler needs Dask: pip install "dask[distributed]".') from None
    with ExitStack() as stack:
        try:
            client: Any = Client(address, timeout=SECONDS_TO_CONNECT, set_as_default=False)  # type: ignore[no-untyped-call]
            stack.enter_context(client)
            client.wait_for_workers(1, timeout=SECONDS_TO_CONNECT)
        except (OSError, ValueError) as error:
            raise ClusterError(f"cannot use the Dask scheduler at {address}: {error}") from None
        yield client.get_executor(pure=False), sum(client.nthreads().values())


def cores() -> int:
    return 1 if IN_BROWSER else os.cpu_count() or 1


def end_if_busy(status: int) -> None:
    """Python aborts if it shuts down while a daemon thread is in the compiler's C++, so skip the shutdown."""
    if any(each.daemon for each in threading.enumerate()):
        with suppress(OSError, ValueError, AttributeError):  # the output may be closed
            sys.stdout.flush()
        os._exit(status)


def take_over() -> None:
    # Nothing here gains from BLAS threads, and starting them is slow.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Imports and tables make many objects and little garbage, so collecting it often, or at exit, is waste.
    gc.set_threshold(300_000)  # twice what a stock duel makes in all
    atexit.register(gc.freeze)
    # Having freed one large block, the C library keeps smaller ones for reuse, and each duel needs many.
    bytes(30 << 20)
