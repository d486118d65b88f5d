"""Reading an XLS workbook with xlrd, which, unlike calamine, reports errors such as `#REF!`."""

import io
from typing import Any

from tiltyard.errors import TiltyardError
from tiltyard.spreadsheets.formats.builder import SheetBuilder, SizeCounter
from tiltyard.spreadsheets.formats.worksheet import Cell, Worksheet

MARK = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"


def sheets_of(content: bytes, counter: SizeCounter) -> list[Worksheet]:
    import xlrd

    try:
        book = xlrd.open_workbook(
            file_contents=content,
            logfile=io.StringIO(),
            formatting_info=True,
            on_demand=True,
            ragged_rows=True,
        )
        return [_sheet(book, name, counter) for name in book.sheet_names()]
    except TiltyardError:
        raise
    except Exception as error:  # xlrd meets a damaged file with errors of every class
        raise ValueError from error


def _sheet(book: Any, name: str, counter: SizeCounter) -> Worksheet:
    builder = SheetBuilder(name, counter)
    if not builder.is_unread:
        sheet = book.sheet_by_name(name)
        builder.hidden = bool(sheet.visibility)
        builder.merges += [(top, below - 1, left) for top, below, left, _ in sheet.merged_cells]
        for y in range(sheet.nrows):
            for x, value in enumerate(sheet.row_values(y)):
                if value != "":
                    builder.reach(y, x)
                    counter.count(characters=len(str(value)))
                    builder.put(y, x, _cell(sheet.cell_type(y, x), value, book.datemode))
        book.unload_sheet(name)
    return builder.build()


def _cell(kind: int, value: Any, date_mode: int) -> Cell:
    import xlrd

    if kind == xlrd.XL_CELL_DATE:
        value = xlrd.xldate_as_datetime(value, date_mode)
        return value.date() if value.hour == value.minute == 0 else value  # type: ignore[no-any-return]
    if kind == xlrd.XL_CELL_ERROR:
        return str(xlrd.error_text_from_code.get(value, "#N/A"))
    return bool(value) if kind == xlrd.XL_CELL_BOOLEAN else value
