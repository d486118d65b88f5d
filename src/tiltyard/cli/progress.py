"""A progress bar for long work, on standard error and only where a person is watching."""

from collections.abc import Iterator
from contextlib import contextmanager

from tiltyard.progress import Progress, no_progress


@contextmanager
def progress_bar(doing: str) -> Iterator[Progress]:
    import rich.progress

    from tiltyard.reports import terminal

    screen = terminal.console(stderr=True)
    if not screen.is_terminal:
        yield no_progress
        return
    with rich.progress.Progress(console=screen, transient=True) as bar:
        task = bar.add_task(doing, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)
