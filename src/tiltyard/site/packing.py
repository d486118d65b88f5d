"""Repacking archives of Python with byte code, which a browser imports several times as fast as source.

This runs in Pyodide, from packing.mjs. The same input always gives the same bytes.
"""

import marshal
import re
from contextlib import ExitStack
from functools import cache
from importlib.util import MAGIC_NUMBER, cache_from_source, source_hash
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

UNUSED = re.compile(
    r"/$ | /tests?/ | /RECORD$ | \.(pyi|pxd|a)$ | ^pydantic/(v1/|mypy) | ^(_pyrepl/|pdb|pydoc|unittest/)"
    r"| ^(doctest|ftplib|imaplib|mailbox|poplib|smtplib|socketserver)\. | ^(http/server|wsgiref/|xmlrpc/)"
    r"| ^(bdb|cProfile|compileall|modulefinder|optparse|pickletools|profile|pstats|trace)\. | _tests\.cpython"
    r"| ^numpy/(f2py|fft|polynomial|random/_examples|testing|_core/include|_core/lib)/",
    re.VERBOSE,
)
APART = {"numpy.zip": "numpy.random"}  # large packages that few answers need get an archive of their own
UNCHECKED = (1).to_bytes(4, "little")  # the flag for byte code that is never compared with its source


def repack(source: Path, folder: Path) -> None:
    package = APART.get(source.name, "")
    with ZipFile(source) as old, ExitStack() as stack:
        opened = cache(lambda name: stack.enter_context(ZipFile(folder / name, "w")))
        for name in sorted(each for each in old.namelist() if not UNUSED.search(each)):
            new = opened(
                f"{package}.zip" if name.startswith(f"{package.replace('.', '/')}/") else source.name
            )
            for entry, content in _entries(name, old.read(name)).items():
                new.writestr(ZipInfo(entry), content, ZIP_DEFLATED)


def _entries(name: str, content: bytes) -> dict[str, bytes]:
    """Tiltyard keeps its docstrings, its assertions and, emptied, its files, which tell whose
    line a fault is in.
    """
    if not name.endswith(".py"):
        return {name: content}
    is_ours = name.startswith("tiltyard/")
    code = compile(content, name, "exec", dont_inherit=True, optimize=0 if is_ours else 2)
    compiled = MAGIC_NUMBER + UNCHECKED + source_hash(content) + marshal.dumps(code)
    return {name: b"", cache_from_source(name): compiled} if is_ours else {f"{name}c": compiled}


if __name__ == "__main__":
    for each in sorted(Path("/source").iterdir()):
        repack(each, Path("/target"))
