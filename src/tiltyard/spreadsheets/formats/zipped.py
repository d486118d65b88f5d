"""The zipped XML that XLSX and ODS are made of."""

import io
import zipfile
from collections.abc import Callable, Mapping
from xml.parsers import expat

from tiltyard.errors import LimitError

MARK = b"PK\x03\x04"
MOST_UNPACKED = 40_000_000
MOST_TAGS = 2_000_000
MOST_PARTS = 5_000


def unpacked(content: bytes, source: str) -> dict[str, bytes]:
    """A workbook's XML files. Its pictures stay packed."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        members = [each for each in archive.infolist() if each.filename.lower().endswith((".xml", ".rels"))]
        if len(members) > MOST_PARTS or sum(each.file_size for each in members) > MOST_UNPACKED:
            raise _too_large(source)
        parts = {each.filename.replace("\\", "/").lower(): _read(archive, each) for each in members}
    if sum(part.count(b"<") for part in parts.values()) > MOST_TAGS:
        raise _too_large(source)
    return parts


def _read(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise ValueError("other methods cannot be stopped at a size")
    with archive.open(member) as file:
        return file.read(member.file_size)  # no further, in case that size is a lie


def _too_large(source: str) -> LimitError:
    return LimitError(
        f"{source} unpacks past the limit of {MOST_UNPACKED / 1e6:g} MB, {MOST_PARTS:,} files or "
        f"{MOST_TAGS:,} XML tags. Copy the table to a workbook of its own."
    )


def packed(parts: Mapping[str, bytes]) -> bytes:
    """Only what was unpacked, so that calamine sees nothing unmeasured."""
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for name, part in parts.items():
            archive.writestr(name, part)
    return file.getvalue()


def walk(
    xml: bytes,
    start: Callable[[str, dict[str, str]], object],
    end: Callable[[str], object] | None = None,
    text: Callable[[str], object] | None = None,
) -> None:
    """Call back for each tag, by its name without a prefix."""
    parser = expat.ParserCreate()
    parser.buffer_text = True
    parser.StartDoctypeDeclHandler = _refuse_entities
    parser.StartElementHandler = lambda tag, attributes: start(tag.rpartition(":")[2], attributes)
    parser.EndElementHandler = (lambda tag: end(tag.rpartition(":")[2])) if end else None
    parser.CharacterDataHandler = text
    parser.Parse(xml, True)


def _refuse_entities(*_: object) -> None:
    raise ValueError("no spreadsheet declares entities, which can expand without end")


def tagged(xml: bytes, wanted: str) -> list[dict[str, str]]:
    """The attributes of each tag of one name."""
    found: list[dict[str, str]] = []
    walk(xml, lambda tag, attributes: found.append(unprefixed(attributes)) if tag == wanted else None)
    return found


def unprefixed(attributes: Mapping[str, str]) -> dict[str, str]:
    return {name.rpartition(":")[2]: value for name, value in attributes.items()}
