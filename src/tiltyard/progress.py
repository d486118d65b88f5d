"""How long work reports its progress, and how it is canceled.

Whoever asks for the work listens with `reporting_to`, and cancels it by raising. The work calls `report`
where it can count, and `checkpoint` in every loop that may run for long. A long compiled pass runs on a
thread, while the caller's does the same.
"""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass

Progress = Callable[[int, int], None]
"""Told how much of a long job is done, and of how much. It cancels the job by raising."""

SECONDS_BETWEEN_CALLS = 0.1  # to the listener, while there is nothing new to count
COMPILING = "Compiling the solver, just this once"

compiling = threading.Event()
"""Set while a kernel is compiled. Nothing can be counted then, so the fronts say why instead."""


class _Canceled(BaseException):
    """Carries a listener's exception out. Not an Exception, so no rule catches it or is blamed for it."""


@dataclass
class _Listener:
    progress: Progress
    called: float
    done: int = 0
    total: int = 1
    depth: int = 0  # of subtasks
    findings: tuple[str, ...] = ()

    def call(self) -> None:
        try:
            self.progress(self.done, self.total)
        except Exception as error:
            raise _Canceled(error) from None
        self.called = time.monotonic()


_listener: ContextVar[_Listener | None] = ContextVar("listener", default=None)


@contextmanager
def reporting_to(progress: Progress | None) -> Iterator[None]:
    """Tell `progress` of the work done inside. With None, whoever is listening already still is."""
    if progress is None:
        yield
        return
    token = _listener.set(_Listener(progress, time.monotonic()))
    try:
        yield
    except _Canceled as canceled:
        raise canceled.args[0] from None
    finally:
        _listener.reset(token)


@contextmanager
def subtask() -> Iterator[None]:
    """One part of a job that does its own counting. It can be canceled, but its counts are not shown."""
    listener = _listener.get() or _Listener(lambda done, total: None, 0)
    listener.depth += 1
    try:
        yield
    finally:
        listener.depth -= 1


def report(done: int, total: int) -> None:
    """Say how far the work has come. The total may grow as more work comes to light."""
    listener = _listener.get()
    if listener is None or listener.depth:
        checkpoint()
    else:
        listener.done, listener.total = done, max(done, total, 1)
        listener.call()


def tell(finding: str) -> None:
    """Say what is already known, in a sentence that a front can show while the work goes on."""
    if listener := _listener.get():
        listener.findings += (finding,)


def findings() -> tuple[str, ...]:
    """For a listener: what it has been told so far."""
    return listener.findings if (listener := _listener.get()) else ()


def checkpoint() -> None:
    """Give the listener a chance to cancel."""
    listener = _listener.get()
    if listener is not None and time.monotonic() - listener.called > SECONDS_BETWEEN_CALLS:
        listener.call()
