"""A progress bar on standard error, for work that takes a while and only where a person is watching."""

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from tiltyard.progress import COMPILING, compiling, reporting_to

SECONDS_UNSHOWN = 0.5


@contextmanager
def progress_bar(doing: str | None) -> Iterator[None]:
    if doing is None or not sys.stderr.isatty():
        yield
        return
    from rich import progress

    from tiltyard.reports import terminal

    class Doing(progress.ProgressColumn):
        def render(self, task: progress.Task) -> str:
            return COMPILING if compiling.is_set() else task.description

    columns = (
        Doing(),
        progress.BarColumn(),
        progress.TaskProgressColumn(),
        progress.TimeElapsedColumn(),
    )
    bar = progress.Progress(*columns, console=terminal.console(stderr=True), transient=True)
    task, timer = bar.add_task(doing, total=None), threading.Timer(SECONDS_UNSHOWN, bar.start)
    timer.start()
    try:
        # Until there is something to count, the bar only pulses.
        with reporting_to(
            lambda done, total: bar.update(task, completed=done, total=total if done else None)
        ):
            yield
    finally:
        timer.cancel()
        timer.join()
        bar.live.stop()
