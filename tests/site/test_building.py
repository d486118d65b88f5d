"""What can be checked of a site without building one."""

import os
import re
import subprocess
import sys
import tomllib
from pathlib import Path

import numpy as np
import pytest

import tiltyard
from tiltyard.cli import main
from tiltyard.site import builder, opening, packing, runtime, tools
from tiltyard.site.bridge import calling, signatures
from tiltyard.web import routes
from tiltyard.web.app import create_app
from tiltyard.web.game_store import GameStore
from tiltyard.web.jobs import Jobs

ROOT = Path(__file__).parents[2]
DESKTOP_ONLY = {
    "fastapi",
    "loky",
    "markdown-it-py",
    "numba",
    "platformdirs",
    "rich",
    "typer",
    "uvicorn",
    "vl-convert-python",
}


def pins(path):
    return dict(re.findall(r"(?m)^([\w-]+)==(\S+)", path.read_text()))


def test_a_site_carries_each_dependency_at_the_version_that_ci_tests():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    carried, tested = pins(runtime.WHEELS), pins(ROOT / "constraints.txt")
    assert {re.match(r"[\w-]+", each)[0] for each in project["dependencies"]} - DESKTOP_ONLY <= set(carried)
    del carried["numpy"]  # whose first wheel for browsers is of a later version than Numba allows
    assert carried == {name: tested[name] for name in carried}


def test_the_first_answer_imports_nothing_that_a_site_leaves_for_later():
    script = """import sys
from tiltyard.web import routes, game_store
store = game_store.GameStore(None, None)
game, hero = store.stock("pool"), {"name": "hero"}
for asked in {"kind": "duel", "a": hero, "b": hero}, {"kind": "grid"}:
    assert routes.call(store, "jobs", {**asked, "game": game})[0] == 200
print(*sys.modules)"""
    imported = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    ).stdout
    assert not {"chardet", "flint", "lark", "python_calamine", "rich", "xlrd", "xlsxwriter"} & set(
        imported.split()
    )


def test_no_module_uses_a_part_of_numpy_that_a_site_leaves_out():
    source = "".join(path.read_text("utf-8") for path in (ROOT / "src").rglob("*.py"))
    parts = set(re.findall(r"\b(?:np|numpy)\.(\w+)[.(]", source))
    assert "zeros" in parts and not [each for each in parts if packing.UNUSED.search(f"numpy/{each}/x.py")]


def test_every_route_of_the_server_can_be_called_without_it():
    store = GameStore(None, None)
    names = {path.split("/")[2] for path in create_app(store, Jobs()).openapi()["paths"]}
    assert {name: routes.call(store, name, None)[0] for name in names} == dict.fromkeys(names, 422) | {
        "games": 200
    }


def test_every_kernel_that_python_calls_has_a_signature():
    found = signatures.signatures(signatures.kernels())
    assert any(name.startswith("tiltyard.fights.battle.") for name in found)
    index = [{"dtype": "int32", "ndim": 2}, {"dtype": "int32", "ndim": 1}, {"dtype": "int64", "ndim": 1}]
    assert signatures.described(found["tiltyard.fights.transitions.index.store"]) == [index, index[0]]


def passed(value, dtype, ndim=1):
    arguments = calling.Arguments("kernel")
    arguments.add((value,), calling.prepared([{"dtype": dtype, "ndim": ndim}]))
    return arguments


def test_an_array_of_narrower_integers_or_with_gaps_is_copied_there_and_back():
    whole = np.arange(6, dtype=np.int32)
    arguments = passed(whole[::2], "int64")
    *_, size, itemsize, address, length, stride = np.frombuffer(arguments.packed(), np.uint64).tolist()
    assert (size, itemsize, length, stride) == (3, 8, 3, 8)
    (calling.ctypes.c_int64 * 3).from_address(address)[1] = 20
    arguments.copy_back()
    assert whole.tolist() == [0, 1, 20, 3, 4, 5]


@pytest.mark.parametrize(
    ("value", "dtype"),
    [([2**31], "int32"), ([-1], "uint32"), ([1.0], "int64"), ([1], "float64"), ([[1]], "int64")],
)
def test_an_array_that_a_kernel_would_misread_is_refused(value, dtype):
    with pytest.raises(TypeError, match="kernel needs an array"):
        passed(np.array(value), dtype)


def test_missing_tools_are_named_with_how_to_get_them(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("PATH", str(tmp_path))
    assert main(["site", str(tmp_path / "public")]) == 2
    said = capsys.readouterr().err
    assert all(each in said for each in ("node, npm and wasm-ld", "apt install lld", "brew install node"))
    assert not (tmp_path / "public").exists()


def test_a_download_with_another_hash_is_not_used(tmp_path):
    (archive := tmp_path / "pyodide.tgz").write_bytes(b"something else")
    with pytest.raises(tiltyard.TiltyardError, match="pinned hash"):
        runtime.unpack_pyodide(archive, tmp_path)


def test_a_step_that_fails_leaves_nothing_in_the_cache(tmp_path, monkeypatch):
    def fail(folder):
        (folder / "half").touch()
        tools.run("count", [sys.executable, "-c", "raise SystemExit('no fingers')"])

    monkeypatch.setattr(tools, "user_cache_path", lambda *_, **__: tmp_path)
    with pytest.raises(tiltyard.TiltyardError, match=r"could not count:\s+no fingers"):
        tools.cached("step", [b""], fail)
    assert not list(tmp_path.iterdir())


def test_someone_elses_page_is_not_replaced(tmp_path, capsys):
    (page := tmp_path / "index.html").write_text("<h1>My blog</h1>")
    assert main(["site", str(tmp_path)]) == main(["site", str(page)]) == 2
    said = capsys.readouterr().err
    assert "--force" in said and "not a folder" in said
    assert page.read_text() == "<h1>My blog</h1>"


def test_a_site_names_no_folder_of_its_builder(tmp_path):
    tiltyard.new_system(tmp_path / "mine.py")
    tiltyard.load("starter", tmp_path / "mine.py").save(tmp_path / "mine.toml")
    game = tiltyard.load(tmp_path / "mine.toml", tmp_path / "mine.py")
    assert tmp_path.name not in repr([opening.rules_of(game), opening.replies(game)])


def test_an_interrupted_build_leaves_the_live_site_whole(tmp_path, monkeypatch):
    def files(script):
        return {"index.html": b"<title>", "site/service-worker.js": b"", "numpy.zip": b"PK", "a.js": script}

    def interrupt(*_):
        raise KeyboardInterrupt

    builder._publish(files(b"1"), tmp_path)
    live = {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in tmp_path.rglob("*.*")}
    monkeypatch.setattr(os, "fsync", interrupt)
    builder._publish(files(b"1"), tmp_path)
    with pytest.raises(KeyboardInterrupt):
        builder._publish(files(b"2"), tmp_path)
    assert live == {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in tmp_path.rglob("*.*")}
