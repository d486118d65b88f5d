"""Workbooks as grids.

Calamine reads XLSX and XLS, but it allocates a sheet's whole range at once and shows `#REF!` as an empty
cell. So each file is surveyed first, for its size and its errors. For ODS, that survey is the whole reading.
"""

import io
import struct
import zipfile
import zlib
from collections.abc import Mapping, Sequence
from xml.parsers.expat import ExpatError

from tiltyard.errors import TiltyardError
from tiltyard.spreadsheets.formats import ods, xls, xlsx, zipped
from tiltyard.spreadsheets.formats.grids import Grid
from tiltyard.spreadsheets.formats.survey import Budget, Survey

DAMAGE = (ValueError, LookupError, ArithmeticError, RuntimeError, EOFError, OSError, NotImplementedError)


def is_workbook(content: bytes) -> bool:
    return content.startswith((zipped.MARK, xls.MARK))


def grids_of(content: bytes, source: str, only: Sequence[str] = ()) -> list[Grid]:
    """With `only`, other sheets are left unread. Not so in XLS, which calamine loads whole."""
    try:
        if content.startswith(xls.MARK):
            stream = xls.stream_of(content)
            return _filled(xls.packed(stream), xls.survey(stream, source))
        parts = zipped.unpacked(content, source)
        if "content.xml" in parts:
            return ods.grids_of(parts["content.xml"], Budget(source, only))
        return _filled(zipped.packed(parts), xlsx.survey(parts, Budget(source, only)))
    except TiltyardError:
        raise
    except (*DAMAGE, zipfile.BadZipFile, zlib.error, struct.error, ExpatError):
        raise TiltyardError(
            f"{source} is damaged, locked with a password, or not an XLSX, XLS or ODS workbook. "
            "Save it again as one of those, or as CSV."
        ) from None


def _filled(content: bytes, surveys: Mapping[str, Survey]) -> list[Grid]:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        read = [name for name, survey in surveys.items() if not survey.is_unread]
        values = {name: book.get_sheet_by_name(name).to_python(skip_empty_area=False) for name in read}
    except BaseException as error:
        # A panic in calamine is no Exception, and has no class to import.
        if isinstance(error, CalamineError) or type(error).__name__ == "PanicException":
            raise ValueError from error
        raise
    for name, rows in values.items():
        for y, row in enumerate(rows):
            for x, cell in enumerate(row):
                if cell != "":
                    surveys[name].put(y, x, cell)
    return [survey.grid() for survey in surveys.values()]
