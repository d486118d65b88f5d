"""Surveying an XLS workbook, by Microsoft's published [MS-CFB] and [MS-XLS] formats."""

import struct
from collections import deque
from collections.abc import Iterator, Sequence
from itertools import takewhile

from tiltyard.spreadsheets.formats.survey import Budget, Survey

MARK = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"
TABLE, END, FREE = 0xFFFFFFFD, 0xFFFFFFFE, 0xFFFFFFFF
SECTOR, SMALL_SECTOR, SMALLEST_STREAM, ENTRY, LISTED_TABLES = 512, 64, 4096, 128, 109
EOF, SHEET, STRINGS, CONTINUE, DIMENSIONS, MERGED = 0x0A, 0x85, 0xFC, 0x3C, 0x200, 0xE5
FORMULA, FLAG_OR_ERROR, NUMBERS, SHARED_TEXT = 0x06, 0x205, 0xBD, 0xFD
VALUES = {FORMULA, FLAG_OR_ERROR, NUMBERS, SHARED_TEXT, 0x203, 0x204, 0x27E, 0xD6}
ERRORS = {0: "#NULL!", 7: "#DIV/0!", 15: "#VALUE!", 23: "#REF!", 29: "#NAME?", 36: "#NUM!"}


def stream_of(content: bytes) -> bytes:
    """The workbook's records, out of the little file system that holds them."""
    size = 1 << struct.unpack_from("<H", content, 30)[0]
    if size not in (SECTOR, 4096):
        raise ValueError("no such sector size")
    sectors = _cut(content, size)[1:]
    table = _numbers(b"".join(sectors[n] for n in _numbers(content[76:SECTOR]) if n < TABLE))
    folder, _, _, small_table = struct.unpack_from("<4I", content, 48)
    entries = _cut(_chain(sectors, table, folder), ENTRY)
    titles = [entry[:64].decode("utf-16-le", "replace").partition("\0")[0].lower() for entry in entries]
    start, length = struct.unpack_from(
        "<2I", entries[titles.index("workbook" if "workbook" in titles else "book")], 116
    )
    if length < SMALLEST_STREAM:
        small = _chain(sectors, table, struct.unpack_from("<I", entries[0], 116)[0])
        sectors, table = _cut(small, SMALL_SECTOR), _numbers(_chain(sectors, table, small_table))
    return _chain(sectors, table, start)[:length]


def packed(stream: bytes) -> bytes:
    """The records alone in a sound container, since calamine trusts the sizes and links that one states."""
    length = max(SMALLEST_STREAM, len(stream))
    count = -(-length // SECTOR)
    tables = count // (SECTOR // 4 - 1) + 2
    links = [*range(1, count), END, END, *[TABLE] * tables]
    listed = [*range(count + 1, count + 1 + tables), *[FREE] * (LISTED_TABLES - tables)]
    header = struct.pack(
        "<16x5H6x9I109I", 62, 3, 0xFFFE, 9, 6, 0, tables, count, 0, 4096, END, 0, END, 0, *listed
    )
    folder = _entry("Root Entry", 5, 1, END, 0) + _entry("Workbook", 2, FREE, 0, length)
    table = struct.pack(f"<{len(links)}I", *links).ljust(tables * SECTOR, b"\xff")
    return MARK + header + stream.ljust(count * SECTOR, b"\0") + folder.ljust(SECTOR, b"\0") + table


def _entry(name: str, kind: int, child: int, start: int, length: int) -> bytes:
    title = f"{name}\0".encode("utf-16-le")
    return struct.pack("<64sH2B3I36xIQ", title, len(title), kind, 1, FREE, FREE, child, start, length)


def _cut(content: bytes, size: int) -> list[bytes]:
    return [content[at : at + size] for at in range(0, len(content), size)]


def _numbers(content: bytes) -> Sequence[int]:
    return struct.unpack(f"<{len(content) // 4}I", content)


def _chain(sectors: Sequence[bytes], table: Sequence[int], at: int) -> bytes:
    pieces = []
    while at < TABLE:
        pieces.append(sectors[at])
        if len(pieces) > len(sectors):
            raise ValueError("a loop")
        at = table[at]
    return b"".join(pieces)


def survey(stream: bytes, source: str) -> dict[str, Survey]:
    budget, surveys = Budget(source), {}
    records = list(_records(stream, 0, budget))
    lengths = list(_string_lengths(records))
    for kind, data in records:
        if kind == SHEET:
            start, state, sort, length = struct.unpack_from("<I3B", data)
            wide = len(data) == 8 + 2 * length and data[7] == 1
            name = data[8:].decode("utf-16-le") if wide else data[len(data) - length :].decode("latin-1")
            sheet = Survey(name, budget, hidden=bool(state & 3))
            for what, fields in _records(stream, start, budget):
                _note(sheet, what, fields)
                if what == SHARED_TEXT:
                    budget.spend(characters=lengths[struct.unpack_from("<I", fields, 6)[0]])
            if sort == 0:
                surveys[name] = sheet
    return surveys


def _string_lengths(records: Sequence[tuple[int, bytes]]) -> Iterator[int]:
    """Of the strings that cells share. Calamine copies one for each cell that uses it."""
    first = next((index for index, (kind, _) in enumerate(records) if kind == STRINGS), None)
    if first is None:
        return
    more = deque(data for _, data in takewhile(lambda record: record[0] == CONTINUE, records[first + 1 :]))
    data, at = records[first][1], 8
    for _ in range(struct.unpack_from("<I", data, 4)[0]):
        while at >= len(data):
            at, data = at - len(data), more.popleft()
        left, flags = struct.unpack_from("<HB", data, at)
        yield left
        runs, sounds = 2 * bool(flags & 8), 4 * bool(flags & 4)
        extra = 4 * int.from_bytes(data[at + 3 : at + 3 + runs], "little")
        at += 3 + runs + sounds
        extra += int.from_bytes(data[at - sounds : at], "little")
        while (room := (len(data) - at) >> (flags & 1)) < left:  # each continuation states its own width
            left, data, at = left - room, more.popleft(), 1
            flags = data[0]
        at += (left << (flags & 1)) + extra


def _records(stream: bytes, at: int, budget: Budget) -> Iterator[tuple[int, bytes]]:
    while True:
        kind, length = struct.unpack_from("<2H", stream, at)
        if kind == EOF:
            return
        budget.spend(characters=20)  # so that empty records cannot go on for long
        yield kind, stream[at + 4 : at + 4 + length]
        at += 4 + length


def _note(sheet: Survey, kind: int, data: bytes) -> None:
    if kind in VALUES:
        y, x = struct.unpack_from("<2H", data)
        sheet.reach(y, max(x, struct.unpack("<H", data[-2:])[0]) if kind == NUMBERS else x)
        if kind == FLAG_OR_ERROR and data[7]:
            sheet.put(y, x, ERRORS.get(data[6], "#N/A"))
        elif kind == FORMULA and data[6] == 2 and data[12:14] == b"\xff\xff":
            sheet.put(y, x, ERRORS.get(data[8], "#N/A"))
    elif kind == DIMENSIONS:
        top, bottom, left, right = struct.unpack_from("<2I2H" if len(data) == 14 else "<4H", data)
        if not (top <= bottom <= 1 << 16 and left <= right <= 1 << 8):
            raise ValueError("larger than any XLS sheet")
    elif kind == MERGED:
        sheet.merges += [(top, bottom, left) for top, bottom, left, _ in struct.iter_unpack("<4H", data[2:])]
