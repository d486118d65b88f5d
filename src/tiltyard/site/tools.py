"""The programs that building a site needs, and a cache of what they make."""

import hashlib
import shutil
import subprocess
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from platformdirs import user_cache_path

from tiltyard import names
from tiltyard.errors import TiltyardError

NODE = (
    "Node.js 20 or later",
    "sudo apt install nodejs npm",
    "brew install node",
    "winget install OpenJS.NodeJS.LTS",
)
LLD = ("LLVM's linker", "sudo apt install lld", "brew install lld", "winget install LLVM.LLVM")
COMES_WITH = {"node": NODE, "npm": NODE, "wasm-ld": LLD}
MOST_KEPT = 4  # folders of each kind in the cache
MOST_LINES = 12  # of a failed program's output


def find(program: str) -> str:
    check([program])
    return str(shutil.which(program))


def check(programs: Iterable[str] = COMES_WITH) -> None:
    """Name all that are missing at once, before any work."""
    if missing := [each for each in programs if not shutil.which(each)]:
        ways = "".join(
            "\nTo get {}:\n  Debian or Ubuntu: {}\n  macOS: {}\n  Windows: {}".format(*package)
            for package in dict.fromkeys(COMES_WITH[each] for each in missing)
        )
        raise TiltyardError(f"building a site needs {names.listed(missing)} on the PATH.{ways}")


def run(purpose: str, command: Sequence[Any], **settings: Any) -> None:
    done = subprocess.run(command, capture_output=True, text=True, errors="replace", check=False, **settings)
    if done.returncode:
        said = (done.stderr or done.stdout).strip().splitlines()[-MOST_LINES:]
        raise TiltyardError("\n  ".join([f"could not {purpose}:", *(line[:200] for line in said)]))


def digest(parts: Iterable[bytes]) -> str:
    return hashlib.sha256(b"".join(hashlib.sha256(each).digest() for each in parts)).hexdigest()[:16]


def cached(kind: str, inputs: Iterable[bytes], fill: Callable[[Path], None]) -> Path:
    """The folder that `fill` makes from these inputs. It appears whole or not at all."""
    folder = user_cache_path("tiltyard", ensure_exists=True) / f"{kind}-{digest(inputs)}"
    if not folder.is_dir():
        with TemporaryDirectory(dir=folder.parent) as scratch:
            (made := Path(scratch, "made")).mkdir()
            fill(made)
            if not folder.is_dir():  # another build may have made the same meanwhile
                made.rename(folder)
        for old in sorted(folder.parent.glob(f"{kind}-*"), key=lambda each: -each.stat().st_mtime)[
            MOST_KEPT:
        ]:
            shutil.rmtree(old, ignore_errors=True)
    return folder
