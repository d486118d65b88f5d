"""Telling XLSX, XLS and ODS apart, and refusing a damaged workbook."""

import zipfile
import zlib
from collections.abc import Sequence
from xml.parsers.expat import ExpatError

from tiltyard.errors import TiltyardError
from tiltyard.spreadsheets.formats import ods, xls, xlsx, zipped
from tiltyard.spreadsheets.formats.builder import Budget
from tiltyard.spreadsheets.formats.worksheet import Worksheet

DAMAGE = (ValueError, LookupError, ArithmeticError, RuntimeError, EOFError, OSError, NotImplementedError)


def is_workbook(content: bytes) -> bool:
    return content.startswith((zipped.MARK, xls.MARK))


def sheets_of(content: bytes, source: str, only: Sequence[str] = ()) -> list[Worksheet]:
    """With `only`, other sheets are left unread."""
    try:
        if content.startswith(xls.MARK):
            return xls.sheets_of(content, Budget(source, only))
        parts = zipped.unpacked(content, source)
        if "content.xml" in parts:
            return ods.sheets_of(parts["content.xml"], Budget(source, only))
        return xlsx.sheets_of(parts, Budget(source, only))
    except TiltyardError:
        raise
    except (*DAMAGE, zipfile.BadZipFile, zlib.error, ExpatError):
        raise TiltyardError(
            f"{source} is damaged, locked with a password, or not an XLSX, XLS or ODS workbook. "
            "Save it again as one of those, or as CSV."
        ) from None
