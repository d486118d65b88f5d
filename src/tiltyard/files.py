"""Reading and writing users' files, so that nothing is misread and nothing is lost."""

import codecs
import os
import shutil
from pathlib import Path

from tiltyard.errors import LimitError, TiltyardError
from tiltyard.messages import remedy

MARKS = [
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
]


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


def decode(content: bytes, name: str) -> str:
    """Text as Notepad or a spreadsheet saves it: UTF-8, UTF-16 or Windows-1252, with any line ending."""
    for encoding in _encodings(content):
        try:
            text = content.decode(encoding)
        except UnicodeDecodeError:
            continue
        if "\0" not in text:
            return text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    raise TiltyardError(f"{name} is not text in UTF-8, UTF-16 or Windows-1252. Save it as UTF-8.")


def _encodings(content: bytes) -> list[str]:
    for mark, encoding in MARKS:
        if content.startswith(mark):
            return [encoding]
    # Unmarked UTF-16 shows itself by the zero half of each Latin letter.
    for encoding, halves in ("utf-16-le", content[1::2]), ("utf-16-be", content[::2]):
        if halves.count(0) * 2 > len(halves):
            return [encoding]
    return ["utf-8", "cp1252"]


def check_writable(path: str | Path, *, force: bool) -> None:
    """Refuse a write that would fail or replace a file unasked. Call it before long work, too."""
    path = Path(path)
    try:
        if path.is_dir():
            raise TiltyardError(f"cannot write {path}: it is a folder.")
        if path.exists() and not force:
            raise TiltyardError(f"{path} already exists. " + remedy("force"))
        if not path.parent.is_dir():
            raise TiltyardError(f"cannot write {path}: there is no folder {path.parent}.")
    except OSError as error:
        raise TiltyardError(f"cannot write {path}: {_reason(error)}.") from None


def check_apart(source: str | Path, target: str | Path) -> None:
    """Refuse to write over the file that is being read, when it is of another kind."""
    if os.path.exists(source) and os.path.exists(target) and Path(source).samefile(target):  # noqa: PTH110
        raise TiltyardError(f"cannot write {target}: it is the file being read. Choose another name.")


def write(path: str | Path, content: str | bytes, *, force: bool = False) -> None:
    """Write a whole file or none of it, over an existing one only if forced."""
    check_writable(path, force=force)
    target = Path(path).resolve()
    if target.exists() and not target.is_file():
        raise TiltyardError(f"cannot write {path}: it is not an ordinary file.")
    draft = target.with_name(f".tiltyard-{os.urandom(6).hex()}.tmp")
    try:
        with draft.open("xb") as file:
            file.write(content.encode() if isinstance(content, str) else content)
            file.flush()
            os.fsync(file.fileno())
        if target.exists():
            check_writable(path, force=force)
            shutil.copymode(target, draft)
        draft.replace(target)
    except (OSError, UnicodeError) as error:
        raise TiltyardError(f"cannot write {path}: {_reason(error)}.") from None
    finally:
        draft.unlink(missing_ok=True)


def _reason(error: Exception) -> str:
    return (getattr(error, "strerror", None) or str(error)).lower()
