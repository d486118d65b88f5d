"""Workbooks as grids."""

import io

from tiltyard.games.sheets.grids import Grid, lines_of


def is_workbook(content: bytes) -> bool:
    return content.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0"))


def grids_of(content: bytes, source: str) -> list[Grid]:
    from python_calamine import CalamineWorkbook

    book = CalamineWorkbook.from_filelike(io.BytesIO(content))
    return [Grid(name, lines_of(book.get_sheet_by_name(name).to_python(False))) for name in book.sheet_names]
