"""Rows of cells, saved as each kind of spreadsheet."""

import csv
import io

import openpyxl
import xlwt
from odf import opendocument, table, text

import tiltyard
from tiltyard.games.template import emptied


def separated(rows, separator=",", newline="\n", encoding="utf-8"):
    file, width = io.StringIO(), max(map(len, rows))
    writer = csv.writer(file, delimiter=separator, lineterminator=newline)
    writer.writerows([*row, *[""] * (width - len(row))] for row in rows)
    return file.getvalue().encode(encoding)


def markdown(rows):
    width = max(map(len, rows))
    lines = [f"| {' | '.join([*row, *[''] * (width - len(row))])} |" for row in rows]
    return "\n".join([lines[0], "|:--" * width + "|", *lines[1:]]).encode()


def aligned(rows):
    return "\n".join("".join(f"{cell:<30}" for cell in row).rstrip() for row in rows).encode()


def spaced(rows):
    return "\n".join(" ".join(row) for row in rows).encode()


def saved(book):
    file = io.BytesIO()
    book.save(file)
    return file.getvalue()


def xlsx_book(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append([None if cell == "" else cell for cell in row])
    return book


def xlsx(**sheets):
    return saved(xlsx_book(**sheets))


def xls_book(**sheets):
    book = xlwt.Workbook()
    for name, rows in sheets.items():
        sheet = book.add_sheet(name)
        for y, row in enumerate(rows):
            for x, cell in enumerate(row):
                if cell == "#REF!":
                    sheet.row(y).set_cell_error(x, cell)
                elif cell != "":
                    sheet.write(y, x, cell)
    return book


def xls(**sheets):
    return saved(xls_book(**sheets))


def ods_cell(cell, **attributes):
    if isinstance(cell, bool):
        return table.TableCell(valuetype="boolean", booleanvalue=str(cell).lower())
    if isinstance(cell, int | float):
        return table.TableCell(valuetype="float", value=cell)
    if not isinstance(cell, str):
        return table.TableCell(valuetype="date", datevalue=cell.isoformat())
    element = table.TableCell(valuetype="string", **attributes)
    element.addElement(text.P(text=cell))
    return element


def ods(*, last=("", 1_000_000, 16_000), **sheets):
    """Each sheet ends as LibreOffice ends it, with one repeated cell in one repeated row."""
    book = opendocument.OpenDocumentSpreadsheet()
    for name, rows in sheets.items():
        sheet = table.Table(name=name)
        for row in rows:
            sheet.addElement(line := table.TableRow())
            for cell in row:
                line.addElement(ods_cell(cell))
        sheet.addElement(line := table.TableRow(numberrowsrepeated=last[1]))
        line.addElement(ods_cell(last[0], numbercolumnsrepeated=last[2]))
        book.spreadsheet.addElement(sheet)
    return saved(book)


WORKBOOKS = {"xlsx": xlsx, "xls": xls, "ods": ods}


def imported(content, table="weapons", game="pool", **settings):
    return tiltyard.import_sheet(game, table, "sheet", content=content, **settings)


def empty(system):
    return emptied(tiltyard.load(system))


def figures(result):
    """The rows that an import read, without their notes."""
    ((table, read),) = result.tables.items()
    data = result.game.data[table]
    named = [*read.added, *read.changed, *read.unchanged]
    return {name: {key: value for key, value in data[name].items() if key != "note"} for name in named}


def said(result):
    return "\n".join(result.warnings)


def faults(content, table="weapons", game="pool", **settings):
    try:
        imported(content, table, game, **settings)
    except tiltyard.SheetError as error:
        return {f"{fault.column or ''}{fault.row or ''}": fault.message for fault in error.faults}
    return {}
