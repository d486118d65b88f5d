"""Check, by their wheels alone, that the dependencies resolve where docs/install.md says that they do."""

import subprocess
import sys
import tomllib
from concurrent.futures import ThreadPoolExecutor
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

from packaging.requirements import Requirement

PYTHONS = ("3.11", "3.12", "3.13", "3.14")
LINUX = ("manylinux_2_28", "manylinux_2_27", "manylinux_2_26", "manylinux_2_24", "manylinux2014")
DESKTOPS = {
    ("win32", "AMD64"): ["win_amd64"],
    ("darwin", "arm64"): ["macosx_14_0_arm64"],
    ("darwin", "x86_64"): ["macosx_14_0_x86_64"],
    ("linux", "x86_64"): [f"{each}_x86_64" for each in LINUX],
    ("linux", "aarch64"): [f"{each}_aarch64" for each in LINUX],
}
LEFT_OUT = {(("darwin", "x86_64"), "3.14")}  # for which no release of Numba has a wheel

PROJECT = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text("utf-8"))["project"]


def wanted(desktop: tuple[str, str], python: str) -> list[str]:
    """pip would judge the markers by this machine, so they are judged here."""
    there = {"sys_platform": desktop[0], "platform_machine": desktop[1], "python_version": python}
    needs = map(Requirement, PROJECT["dependencies"])
    return [
        f"{each.name}{each.specifier}" for each in needs if not each.marker or each.marker.evaluate(there)
    ]


def is_as_stated(case: tuple[tuple[str, str], str]) -> bool:
    desktop, python = case
    platforms = [f"--platform={each}" for each in DESKTOPS[desktop]]
    with TemporaryDirectory() as folder:
        pip = [sys.executable, "-m", "pip", "download", "-q", "--only-binary=:all:", "-d", folder]
        command = [*pip, f"--python-version={python}", *platforms, *wanted(desktop, python)]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
    print(*desktop, python, f"does not resolve: {done.stderr[-200:]}" if done.returncode else "resolves")
    return bool(done.returncode) == (case in LEFT_OUT)


with ThreadPoolExecutor(2) as pool:
    sys.exit(not all(list(pool.map(is_as_stated, product(DESKTOPS, PYTHONS)))))
