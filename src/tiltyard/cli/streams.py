"""Standard output and standard error, for when the disk is full or the reader of a pipe has gone."""

import errno
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout, suppress
from pathlib import Path
from typing import Any, TextIO

from tiltyard.errors import TiltyardError

CLOSED_PIPE = (errno.EPIPE, errno.EINVAL)  # Windows gives the second


class ReaderGoneError(Exception):
    """Nobody reads the output any longer, as after `| head`.

    It is not an OSError, because libraries catch those and exit with 1.
    """


class _Guarded:
    """A stream that fails at most once, and then discards what it is given."""

    def __init__(self, stream: TextIO, *, raises: bool) -> None:
        self._stream, self._raises = stream, raises

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    def write(self, text: str) -> int:
        if text != "":  # Typer tries that out, and ignores any failure
            with self._guard():
                self._stream.write(text)
        return len(text)

    def flush(self) -> None:
        with self._guard():
            self._stream.flush()

    @contextmanager
    def _guard(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            # Python flushes again as it exits, so the stream has to lead somewhere.
            with suppress(OSError), Path(os.devnull).open("wb") as nowhere:
                os.dup2(nowhere.fileno(), self._stream.fileno())
            if self._raises and error.errno in CLOSED_PIPE:
                raise ReaderGoneError from None
            if self._raises:
                raise TiltyardError(f"cannot write to standard output: {error.strerror}.") from None


@contextmanager
def guarded() -> Iterator[None]:
    """Inside, a failure of standard output is a TiltyardError or a ReaderGoneError."""
    # A stream is None if it was closed from the start.
    with Path(os.devnull).open("w", encoding="utf-8") as nowhere:
        out: Any = _Guarded(sys.stdout or nowhere, raises=True)
        errors: Any = _Guarded(sys.stderr or nowhere, raises=False)
        with redirect_stdout(out), redirect_stderr(errors):
            yield


@contextmanager
def quiet_if_unread() -> Iterator[None]:
    """End output quietly if its reader has gone."""
    with suppress(ReaderGoneError):
        yield
        sys.stdout.flush()
