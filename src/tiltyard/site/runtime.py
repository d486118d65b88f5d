"""Pyodide and the libraries: downloaded by the user's own npm and pip, verified, and packed for a browser."""

import base64
import gzip
import hashlib
import sys
import tarfile
import zipfile
from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory

from tiltyard.errors import TiltyardError
from tiltyard.site import tools
from tiltyard.site.packing import APART

HERE = Path(__file__).parent
PYODIDE = "pyodide@314.0.8"
PYODIDE_SHA512 = "74Wq1kXOC+CCEzAfxuRAO701nAcCMLjf8NrwvWpu8S41dVMXwXmLQ05dYB+F4e46AdnGo0oq7YHSVUpHsoarLQ=="
PLATFORM = ["--platform", "pyemscripten_2026_0_wasm32", "--python-version", "3.14"]
WHEELS = HERE / "wheels.txt"


def downloaded() -> Path:
    """A folder with Pyodide's files in `package`, and the libraries in `wheels`."""
    return tools.cached("downloads", [PYODIDE_SHA512.encode(), WHEELS.read_bytes()], _download)


def _download(folder: Path) -> None:
    tools.run("download Pyodide", [tools.find("npm"), "pack", PYODIDE, "--pack-destination", folder])
    unpack_pyodide(next(folder.glob("*.tgz")), folder)
    pip = [sys.executable, "-m", "pip", "download", "--no-deps", "--only-binary", ":all:", *PLATFORM]
    tools.run("download the libraries", [*pip, "--require-hashes", "-r", WHEELS, "-d", folder / "wheels"])


def unpack_pyodide(archive: Path, folder: Path) -> None:
    if base64.b64encode(hashlib.sha512(archive.read_bytes()).digest()).decode() != PYODIDE_SHA512:
        raise TiltyardError(f"the download of {PYODIDE} does not have its pinned hash, so it was not used.")
    with tarfile.open(archive) as package:
        package.extraction_filter = getattr(tarfile, "data_filter", None)  # which came with Python 3.11.4
        package.extractall(folder)
    archive.unlink()


def packed() -> Path:
    """A folder of all that the worker loads, apart from Tiltyard itself."""
    inputs = [WHEELS, Path(__file__), HERE / "packing.py"]
    return tools.cached("runtime", map(Path.read_bytes, inputs), _pack)


def _pack(folder: Path) -> None:
    pyodide = downloaded() / "package"
    # Not every host knows that .mjs is a script, or compresses .wasm.
    (folder / "pyodide.js").write_bytes((pyodide / "pyodide.mjs").read_bytes())
    (folder / "pyodide.asm.js").write_bytes((pyodide / "pyodide.asm.mjs").read_bytes())
    engine = gzip.compress((pyodide / "pyodide.asm.wasm").read_bytes(), mtime=0)
    (folder / "pyodide.asm.bin").write_bytes(engine)
    wheels = {each.name.partition("-")[0]: each for each in (downloaded() / "wheels").iterdir()}
    compile_archives({"stdlib": pyodide / "python_stdlib.zip", **wheels}, folder)


def compile_archives(archives: Mapping[str, Path], folder: Path) -> None:
    """Write each as NAME.zip, with byte code. Only the browser's own Python can make that, under Node."""
    with TemporaryDirectory() as scratch:
        for name, path in archives.items():
            Path(scratch, f"{name}.zip").write_bytes(path.read_bytes())
        script = [HERE / "packing.mjs", downloaded() / "package", HERE / "packing.py", scratch, folder]
        tools.run("compile Python for the browser", [tools.find("node"), *script])


def homes(folder: Path) -> dict[str, str]:
    """The archive that holds each library's top-level modules, and each package that is kept apart."""
    found: dict[str, str] = {}
    for path in sorted(set(folder.glob("*.zip")) - {folder / "stdlib.zip"}):
        with zipfile.ZipFile(path) as archive:
            tops = {name.partition("/")[0].removesuffix(".pyc") for name in archive.namelist()}
        modules = [path.stem] if path.stem in APART.values() else sorted(filter(str.isidentifier, tops))
        found |= dict.fromkeys(modules, path.name)
    return found
