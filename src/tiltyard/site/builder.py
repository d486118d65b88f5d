"""Writing the workbench into a folder: index.html, a service worker, and one version's files."""

import base64
import hashlib
import json
import re
import shutil
import zipfile
from dataclasses import asdict
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import tiltyard
from tiltyard import files as disk
from tiltyard import progress
from tiltyard.errors import TiltyardError
from tiltyard.games.game import Game
from tiltyard.messages import remedy
from tiltyard.reports import charts
from tiltyard.site import opening, runtime, tools
from tiltyard.site.bridge import linking
from tiltyard.web import manual

PACKAGE = Path(tiltyard.__file__).parent
PAGE, OURS = PACKAGE / "web" / "static", PACKAGE / "site" / "static"
VERSION = re.compile(r"tiltyard-[0-9a-f]{16}")
LEFT_OUT = re.compile(r"__pycache__|^cli/|/static/|^web/manual_source/")
# What any answer needs, and so is downloaded at once. The other libraries wait until they are imported.
FIRST = ("annotated_types", "numpy", "pydantic", "pydantic_core", "typing_extensions", "typing_inspection")
ENGINE = ("pyodide.asm.bin", "stdlib.zip")
POLICY = "default-src 'self'; object-src 'none'; base-uri 'none'; form-action 'none'"

Files = dict[str, bytes]


def write_site(folder: str | Path, game: Game | None = None, *, force: bool = False) -> None:
    """An earlier site there is replaced. Any other file is left alone, though `force` replaces index.html."""
    try:
        _check(Path(folder), force)
        _publish(_files(game), Path(folder))
    except OSError as error:
        raise TiltyardError(f"cannot write {error.filename or folder}: {error.strerror}.") from None


def _files(game: Game | None) -> Files:
    rules = opening.rules_of(game)
    tools.check()
    steps = [runtime.downloaded, linking.built, runtime.packed, _package]
    for done, step in enumerate(steps):  # each is cached, and slow the first time
        progress.report(done, len(steps))
        step()
    files = (
        _read(PAGE) | _read(OURS, "site/") | _read(runtime.packed(), "python/") | _read(_package(), "python/")
    )
    files["transport.js"] = files.pop("site/transport.js")
    files |= {f"manual/{name}": content for name, content in manual.files().items()}
    files["vega.js"] = charts.vega_script().encode()
    files["site/prepared.js"] = _module(opening.replies(game))
    files["site/settings.js"] = _module(_settings(files) | {"rules": rules and asdict(rules)})
    return files


def _check(folder: Path, force: bool) -> None:
    if any(each.exists() and not each.is_dir() for each in (folder, *folder.parents)):
        raise TiltyardError(f"cannot write the site into {folder}: that is a file, and not a folder.")
    for path in folder / "index.html", folder / "service-worker.js":
        if path.is_file() and not force and not VERSION.search(path.read_text("latin-1")):
            raise TiltyardError(f"{path} already exists, and is not Tiltyard's. " + remedy("force"))


def _read(folder: Path, under: str = "") -> Files:
    paths = sorted(path for path in folder.rglob("*") if path.is_file())
    return {under + path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def _package() -> Path:
    """A folder with tiltyard.zip: this package as it is installed, with its kernels."""
    files = {name: content for name, content in _read(PACKAGE).items() if not LEFT_OUT.search(name)}
    files |= _read(linking.built(), "site/bridge/")

    def pack(folder: Path) -> None:
        with TemporaryDirectory() as scratch:
            with zipfile.ZipFile(source := Path(scratch, "source.zip"), "w") as archive:
                for name, content in files.items():
                    archive.writestr(f"tiltyard/{name}", content)
            runtime.compile_archives({"tiltyard": source}, folder)

    return tools.cached("package", _parts(files), pack)


def _settings(files: Files) -> dict[str, Any]:
    lock = json.loads((runtime.downloaded() / "package" / "pyodide-lock.json").read_bytes())
    first = [f"{name}.zip" for name in ("tiltyard", *FIRST)]
    return {
        "first_bytes": sum(len(files[f"python/{name}"]) for name in (*first, *ENGINE)),
        "engine": ENGINE,
        "homes": runtime.homes(runtime.packed()),
        "first": first,
        "lock": {"info": lock["info"], "packages": {}},  # so that Pyodide fetches no package itself
    }


def _module(value: Any) -> bytes:
    """Parsed as JSON, because in a literal a key of "__proto__" would be lost."""
    return f"export default JSON.parse({json.dumps(json.dumps(value))});\n".encode()


def _parts(files: Files) -> list[bytes]:
    return [part for name, content in sorted(files.items()) for part in (name.encode(), content)]


def _publish(files: Files, folder: Path) -> None:
    """Each file is replaced in one step, and the version's come first, so that a live site stays whole."""
    version = f"tiltyard-{tools.digest(_parts(files))}"
    page = _page(files.pop("index.html").decode(), version)
    keeper = files.pop("site/service-worker.js")
    files = {f"{version}/{name}": content for name, content in files.items()}
    kept = json.dumps(
        {"version": version, "page": page, "files": {name: _integrity(each) for name, each in files.items()}}
    )
    files |= {"service-worker.js": f"const SITE = {kept};\n".encode() + keeper, "index.html": page.encode()}
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        if not (folder / name).is_file() or (folder / name).read_bytes() != content:
            disk.write(folder / name, content, force=True)
    for each in folder.iterdir():
        if VERSION.fullmatch(each.name) and each.name != version:
            shutil.rmtree(each)


def _integrity(content: bytes) -> str:
    return f"sha256-{base64.b64encode(hashlib.sha256(content).digest()).decode()}"


def _page(page: str, version: str) -> str:
    """The page's own index.html, pointed at a version, and forbidden to load anything from elsewhere."""
    page = re.sub(r'\b(src|href)="(?!#)', rf'\1="{version}/', page)
    policy = f'<meta http-equiv="Content-Security-Policy" content="{POLICY}" />'
    return page.replace("<title>", f"{policy}\n    <title>", 1)
