"""Opening a spreadsheet of any kind."""

import re
from collections.abc import Sequence
from pathlib import Path

from tiltyard import files
from tiltyard.errors import LimitError, TiltyardError
from tiltyard.messages import remedy
from tiltyard.spreadsheets.formats import json, text, workbooks
from tiltyard.spreadsheets.formats.worksheet import Worksheet

MOST_BYTES = 10_000_000
FENCE = re.compile(r"^(?:```|~~~)\w*$", re.MULTILINE)  # around text that was copied from Markdown


def content_of(path: str | Path) -> bytes:
    return files.read(path, MOST_BYTES)


def is_text(content: bytes | str) -> bool:
    return isinstance(content, str) or not workbooks.is_workbook(content)


def worksheets_of(
    content: bytes | str, source: str, encoding: str | None, fit: text.Fit, only: Sequence[str]
) -> list[Worksheet]:
    """A workbook that is too large can still give the sheets in `only`."""
    files.check_size(content, MOST_BYTES, source)
    if isinstance(content, str):
        content, encoding = content.encode(errors="replace"), "utf-8"
    elif workbooks.is_workbook(content):
        try:
            return workbooks.sheets_of(content, source)
        except LimitError:
            if not only:
                raise
        return workbooks.sheets_of(content, source, only)
    try:
        decoded = FENCE.sub("", files.decode(content, source, encoding))
    except TiltyardError as error:
        raise TiltyardError(f"{error} " + remedy("choose_encoding")) from None
    return json.sheets_of(decoded, source) if json.is_json(decoded) else [text.sheet_of(decoded, source, fit)]
