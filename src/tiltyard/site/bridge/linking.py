"""Building the kernels into one shared library, which Pyodide loads as it would any other."""

import json
import os
import sys
import typing
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory

from tiltyard.fights.jit.caching import stamp
from tiltyard.site import tools
from tiltyard.site.bridge import signatures

# Code that is not yet optimized assumes nothing about the processor, or the size of a pointer.
UNOPTIMIZED = {"NUMBA_OPT": "0", "NUMBA_CPU_NAME": "generic", "NUMBA_CPU_FEATURES": ""}


def built() -> Path:
    """A folder with kernels.wasm and kernels.json. It is built again only when a kernel changes."""
    kernels = signatures.kernels()
    stamps = {name: stamp(each.py_func) for name, each in kernels.items()}
    hints = [_spelled(each.py_func) for each in kernels.values()]
    bridge = [Path(__file__).with_name(f"{name}.py") for name in ("emitting", "linking", "signatures")]
    inputs = json.dumps([stamps, hints, version("numba")]).encode()
    return tools.cached("kernels", [inputs, *map(Path.read_bytes, bridge)], _build)


def _spelled(owner: object) -> dict[str, object]:
    """A kernel's annotations, with those of its named tuples, which may be defined in other files."""
    hints = typing.get_type_hints(owner).items()
    return {name: _spelled(hint) if hasattr(hint, "_fields") else str(hint) for name, hint in hints}


def _build(folder: Path) -> None:
    with TemporaryDirectory() as empty:  # a kernel from Numba's cache has no code left to read
        settings = {**os.environ, **UNOPTIMIZED, "NUMBA_CACHE_DIR": empty}
        emitting = [sys.executable, "-P", "-m", "tiltyard.site.bridge.emitting", folder]
        tools.run("compile the solver", emitting, env=settings)
    objects = sorted(folder.glob("*.o"))
    options = ["--shared", "--experimental-pic", "--allow-undefined", "--strip-debug"]
    exports = [f"--export={each.stem}" for each in objects]
    linking = [tools.find("wasm-ld"), *options, *exports, *objects, "-o", folder / "kernels.wasm"]
    tools.run("link the solver", linking)
    for each in objects:
        each.unlink()
