"""Telling what kind of file a spreadsheet is, and reading it as worksheets."""

import re
import zipfile
import zlib
from collections.abc import Sequence
from pathlib import Path
from xml.parsers.expat import ExpatError

from tiltyard import files
from tiltyard.errors import LimitError, TiltyardError
from tiltyard.messages import remedy
from tiltyard.spreadsheets.formats import json, ods, text, xls, xlsx, zipped
from tiltyard.spreadsheets.formats.builder import SizeCounter
from tiltyard.spreadsheets.formats.worksheet import Worksheet

MOST_BYTES = 10_000_000
FENCE = re.compile(r"^(?:```|~~~)\w*$", re.MULTILINE)  # around text that was copied from Markdown
DAMAGE = (ValueError, LookupError, ArithmeticError, RuntimeError, EOFError, OSError, NotImplementedError)


def content_of(path: str | Path) -> bytes:
    return files.read(path, MOST_BYTES)


def is_text(content: bytes | str) -> bool:
    return isinstance(content, str) or not _is_workbook(content)


def worksheets_of(
    content: bytes | str, source: str, encoding: str | None, fit: text.Fit, only: Sequence[str]
) -> list[Worksheet]:
    """A workbook that is too large can still give the sheets in `only`."""
    files.check_size(content, MOST_BYTES, source)
    if isinstance(content, str):
        content, encoding = content.encode(errors="replace"), "utf-8"
    elif _is_workbook(content):
        try:
            return _workbook_sheets(content, source)
        except LimitError:
            if not only:
                raise
        return _workbook_sheets(content, source, only)
    try:
        decoded = FENCE.sub("", files.decode(content, source, encoding))
    except TiltyardError as error:
        raise TiltyardError(f"{error} " + remedy("choose_encoding")) from None
    return json.sheets_of(decoded, source) if json.is_json(decoded) else [text.sheet_of(decoded, source, fit)]


def _is_workbook(content: bytes) -> bool:
    return content.startswith((zipped.MARK, xls.MARK))


def _workbook_sheets(content: bytes, source: str, only: Sequence[str] = ()) -> list[Worksheet]:
    """With `only`, other sheets are left unread."""
    try:
        if content.startswith(xls.MARK):
            return xls.sheets_of(content, SizeCounter(source, only))
        parts = zipped.unpacked(content, source)
        if "content.xml" in parts:
            return ods.sheets_of(parts["content.xml"], SizeCounter(source, only))
        return xlsx.sheets_of(parts, SizeCounter(source, only))
    except TiltyardError:
        raise
    except (*DAMAGE, zipfile.BadZipFile, zlib.error, ExpatError):
        raise TiltyardError(
            f"{source} is damaged, locked with a password, or not an XLSX, XLS or ODS workbook. "
            "Save it again as one of those, or as CSV."
        ) from None
