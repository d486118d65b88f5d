"""The `tiltyard` command. Each of `commands` calls the Python API, and `app` prints or saves its result."""

import atexit
import importlib
import io
import os
import signal
import sys
from collections.abc import Callable, Sequence
from functools import cache

from tiltyard import process
from tiltyard.cli import streams
from tiltyard.cli.terms import say
from tiltyard.errors import TiltyardError

# The modules of cli/commands, in the order that --help lists them.
MODULES = ("page", "dice", "games", "sheets", "fights", "balance", "questions", "energy")
INTERRUPTED, BAD_INPUT = 130, 2


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command, and give its exit status."""
    process.take_over()
    status = [1]
    if arguments is None:
        atexit.register(lambda: process.end_if_busy(status[0]))  # the first to be registered runs last
    for stream in sys.stdout, sys.stderr:
        if isinstance(stream, io.TextIOWrapper):
            # Windows would give a file or a pipe its old code page, which lacks most of the world's letters.
            is_chosen = stream.isatty() or os.environ.get("PYTHONIOENCODING")
            stream.reconfigure(encoding=None if is_chosen else "utf-8", errors="replace")
    try:
        with streams.guarded():
            status[0] = _reporting_errors(arguments)
    except KeyboardInterrupt:
        status[0] = INTERRUPTED
    finally:
        if arguments is None:  # the process is ending, and one more Ctrl-C would leave its workers hanging
            signal.signal(signal.SIGINT, signal.SIG_IGN)
    return status[0]


def _reporting_errors(arguments: Sequence[str] | None) -> int:
    status = 0
    try:
        with streams.quiet_if_unread():
            status = _run(arguments)
    except TiltyardError as error:
        from tiltyard.reports.model import inert

        print(f"Error: {inert(say(str(error)))}", file=sys.stderr)
        return BAD_INPUT
    return status


def _run(arguments: Sequence[str] | None) -> int:
    try:
        _commands()(args=arguments, prog_name="tiltyard", windows_expand_args=False)
    except SystemExit as stop:
        return stop.code if isinstance(stop.code, int) else 0
    return 0


@cache
def _commands() -> Callable[..., object]:
    """All the commands as one. Building it takes longer than many of them do."""
    import typer

    from tiltyard.cli.app import app

    for module in MODULES:
        importlib.import_module(f"tiltyard.cli.commands.{module}")
    return typer.main.get_command(app)
