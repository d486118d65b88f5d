"""Solving many jobs: here while the work is small, then on every core, or on a Dask cluster.

A **job** is any piece of work that can be pickled, such as a bout. The first few are timed, to tell whether
the rest are worth sharing. They are then handed out by guided self-scheduling, in batches that shrink.
"""

import atexit
import pickle
import signal
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent import futures
from contextlib import contextmanager, nullcontext, suppress
from typing import Any, Protocol

from tiltyard import process
from tiltyard.errors import LimitError
from tiltyard.games.game import Game, origin_of
from tiltyard.process import ClusterError
from tiltyard.rules import System

Answer = Any  # what a job gives, or a LimitError if it is too large
Solved = Iterator[tuple[int, Answer]]

SECONDS_TO_START = 4.0  # of work still to do, for it to be worth starting other processes
SECONDS_TO_SHARE = 0.1  # likewise, while they are running
SECONDS_IDLE = 90  # after which they stop
MOST_BATCH = 12
# Loky would take a worker's cache of tables for a leak, and restart it with a warning.
WORKER_SETTINGS = {"OPENBLAS_NUM_THREADS": "1", "LOKY_MAX_MEMORY_LEAK_SIZE": "4e9"}

_last_shared = -float("inf")
_starting = threading.Lock()
_pools: dict[int, Any] = {}  # by size. Loky's own reusable pool would be a new one for each thread.
atexit.register(_pools.clear)  # while loky can still tidy up


class Job(Protocol):
    """A piece of work that can be pickled and sent to another process."""

    @property
    def game(self) -> Game: ...

    @property
    def is_cheap(self) -> bool:
        """Whether it is quicker done than sent."""

    def solve(self) -> Any: ...


def solve(jobs: Sequence[Job], scheduler: str | None, waiting: Callable[[], None]) -> Solved:
    """Each job's place and answer, in any order. `waiting` is called while no answer comes, and may raise."""
    if scheduler and jobs:
        yield from _on_cluster(jobs, scheduler, waiting)
        return
    began = time.monotonic()
    is_running = began - _last_shared < SECONDS_IDLE
    untimed = int(not is_running)  # a question's first job also loads the solver, so it is no guide
    for done, job in enumerate(jobs):
        now = time.monotonic()
        began = now if done == untimed else began
        left = (now - began) / max(1, done - untimed) * (len(jobs) - done)
        least = SECONDS_TO_SHARE if is_running and not job.is_cheap else SECONDS_TO_START
        if done > untimed and now - began > least / 10 and left > least and _cores() > 1 and _can_travel(job):
            yield from ((done + at, answer) for at, answer in _on_cores(jobs[done:], waiting))
            return
        yield done, _answer(job)


def _answer(job: Job) -> Answer:
    try:
        return job.solve()
    except LimitError as error:
        return error


def _begin_worker() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent to handle
    process.take_over()


def _solve_batch(packed: bytes) -> list[Answer]:
    return [_answer(job) for job in pickle.loads(packed)]


def _can_travel(job: Job) -> bool:
    """A system made in a notebook or a script exists only here. One from a file travels as text."""
    return not isinstance(origin_of(job.game).rules, System)


def _cores() -> int:
    if process.IN_BROWSER:
        return 1
    import loky

    return int(loky.cpu_count())


def _on_cores(jobs: Sequence[Job], waiting: Callable[[], None]) -> Solved:
    global _last_shared
    # This process has its tables built, so it takes a share; but a server's threads must stay free to answer.
    helps = threading.current_thread() is threading.main_thread()
    pool = _pool(_cores() - helps, helps)
    try:
        # Only a few batches wait at once, so that a canceled job soon leaves the cores to the next.
        yield from _gathered(pool, jobs, _cores() + 1 - helps, waiting, helps)
    except KeyboardInterrupt:
        if helps:  # a server's other jobs may be using the pool
            pool.shutdown(wait=False, kill_workers=True)
        raise
    except futures.BrokenExecutor:
        raise ClusterError("a worker process was stopped, most likely for want of memory.") from None
    finally:
        _last_shared = time.monotonic()


def _pool(size: int, is_main_thread: bool) -> Any:
    """The workers that every thread shares, started afresh if they were stopped."""
    # Loky starts clean processes that do not import the caller's script, so any caller is safe.
    import loky

    with _starting, _ignoring_ctrl_c() if is_main_thread else nullcontext():
        with suppress(KeyError, RuntimeError):  # there is none yet, or it is broken or shut down
            _pools[size].submit(int)
            return _pools[size]
        _pools[size] = loky.ProcessPoolExecutor(
            size, timeout=SECONDS_IDLE, initializer=_begin_worker, env=WORKER_SETTINGS
        )
        _pools[size].submit(int)  # workers start with the first job
        return _pools[size]


@contextmanager
def _ignoring_ctrl_c() -> Iterator[None]:
    """Workers that start meanwhile inherit this, which keeps Ctrl-C from them while they import."""
    handler = signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, signal.SIG_DFL if handler is None else handler)


def _on_cluster(jobs: Sequence[Job], address: str, waiting: Callable[[], None]) -> Solved:
    if not _can_travel(jobs[0]):
        raise ClusterError("to run your own system on a cluster, give it as a file: load(game, rules=FILE).")
    with process.cluster(address) as (pool, threads):
        yield from _gathered(pool, jobs, 2 * threads, waiting, helps=False)


def _gathered(
    pool: futures.Executor, jobs: Sequence[Job], most: int, waiting: Callable[[], None], helps: bool
) -> Solved:
    """The pool takes `most` batches at a time from the end. If this process helps, it works from the front.

    Neighbors share tables, so they stay together. Batches shrink, so that all finish at about the same time.
    """
    low, high, running = 0, len(jobs), dict[futures.Future[list[Answer]], int]()
    while low < high or running:
        while low < high and len(running) < most:
            size = max(1, min(MOST_BATCH, (high - low) // (3 * most)))
            high -= size
            running[pool.submit(_solve_batch, pickle.dumps(list(jobs[high : high + size])))] = high
        if helps and low < high:
            yield low, _answer(jobs[low])
            low += 1
        done, _ = futures.wait(running, 0 if helps and low < high else 0.2, futures.FIRST_COMPLETED)
        for future in done:
            yield from enumerate(future.result(), running.pop(future))
        waiting()
