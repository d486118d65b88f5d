"""Reading and writing users' files, so that nothing is misread and nothing is lost."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from tiltyard.errors import LimitError, TiltyardError
from tiltyard.messages import remedy

WESTERN = "cp1252"
# Given more code pages to choose from, chardet garbles short Western files.
ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", WESTERN)


def read(path: str | Path, most_bytes: int) -> bytes:
    try:
        with Path(path).open("rb") as file:
            content = file.read(most_bytes + 1)
    except (OSError, ValueError) as error:
        raise TiltyardError(f"cannot read {path}: {_reason(error)}.") from None
    check_size(content, most_bytes, str(path))
    return content


def check_size(content: bytes | str, most_bytes: int, name: str) -> None:
    if len(content) > most_bytes:
        raise LimitError(f"{name} is past the limit of {most_bytes / 1e6:g} MB for this kind of file.")


def encoding_of(content: bytes) -> str:
    import chardet

    found = chardet.detect(
        content, max_bytes=len(content) + 1, include_encodings=ENCODINGS, compat_names=False
    )
    return found["encoding"] or "utf-8"


def decode(content: bytes, name: str, encoding: str | None = None) -> str:
    """Text as Notepad or a spreadsheet saves it, with any line ending."""
    try:
        text = content.decode(encoding or encoding_of(content))
    except LookupError:
        raise TiltyardError(f'there is no encoding "{encoding}". Try one such as cp1250 or cp1251.') from None
    except ValueError:
        text = "\0"
    if "\0" in text:
        kinds = encoding or "UTF-8, UTF-16 or Windows-1252"
        raise TiltyardError(f"{name} is not text in {kinds}. Save it as UTF-8.")
    return text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


class ChangedOnDiskError(TiltyardError):
    """A write that would lose someone else's changes."""


class Output:
    """A file to be written when some work is done. Make it before the work, to refuse a bad path early."""

    def __init__(self, path: str | Path, *, force: bool = False) -> None:
        self.path = path
        with self._explaining():
            target = Path(path)
            if target.is_dir():
                raise self._refusal("it is a folder")
            if target.exists() and not force:
                raise TiltyardError(f"{path} already exists. " + remedy("force"))
            if not target.parent.is_dir():
                raise self._refusal(f"there is no folder {target.parent}")
            self._target = target.resolve()
            self._found = self._contents()
            self._temporary = self._target.with_name(f".tiltyard-{os.urandom(6).hex()}.tmp")
            self._temporary.touch()  # only trying tells whether a folder can be written
            self._temporary.unlink()

    def expect(self, *texts: str) -> None:
        """Refuse unless the file holds one of these texts. A missing file counts as empty."""
        if decode(self._found or b"", str(self.path)) not in texts:
            raise self._changed()

    def write(self, content: str | bytes) -> None:
        """Write the whole file or none of it, unless it has changed meanwhile. Text keeps the file's CRLF."""
        with self._explaining():
            if isinstance(content, str):
                has_crlf = b"\r\n" in (self._found or b"").replace(b"\0", b"") and "\r" not in content
                content = (content.replace("\n", "\r\n") if has_crlf else content).encode()
            try:
                with self._temporary.open("xb") as file:
                    file.write(content)
                    file.flush()
                    os.fsync(file.fileno())
                if self._contents() != self._found:
                    raise self._changed()
                if self._found is not None:
                    shutil.copymode(self._target, self._temporary)
                self._temporary.replace(self._target)
                self._found = content
            finally:
                self._temporary.unlink(missing_ok=True)

    def _contents(self) -> bytes | None:
        """What a write would replace, if it may be replaced."""
        if not self._target.exists():
            return None
        if not self._target.is_file():
            raise self._refusal("it is not an ordinary file")
        # Renaming over a read-only file succeeds, and so does anything that an administrator writes.
        if not self._target.stat().st_mode & 0o222 or not os.access(self._target, os.W_OK):
            raise self._refusal("it is read-only")
        return self._target.read_bytes()

    def _changed(self) -> ChangedOnDiskError:
        return ChangedOnDiskError(f"{self.path} has changed on disk, so it was not replaced.")

    def _refusal(self, reason: str) -> TiltyardError:
        return TiltyardError(f"cannot write {self.path}: {reason}.")

    @contextmanager
    def _explaining(self) -> Iterator[None]:
        try:
            yield
        except (OSError, UnicodeError) as error:
            raise self._refusal(_reason(error)) from None


def is_same(one: str | Path, other: str | Path) -> bool:
    return os.path.exists(one) and os.path.exists(other) and Path(one).samefile(other)  # noqa: PTH110


def check_apart(source: str | Path, target: str | Path) -> None:
    """Refuse to write over the file that is being read, when it is of another kind."""
    if is_same(source, target):
        raise TiltyardError(f"cannot write {target}: it is the file being read. Choose another name.")


def write(path: str | Path, content: str | bytes, *, force: bool = False) -> None:
    """Write a whole file or none of it, over an existing one only if forced."""
    Output(path, force=force).write(content)


def _reason(error: Exception) -> str:
    return (getattr(error, "strerror", None) or str(error)).lower()
