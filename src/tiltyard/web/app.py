"""The routes. The page holds the work; the server keeps only the questions that it is answering."""

from importlib.metadata import version
from pathlib import Path
from typing import Any, Literal

import pydantic
from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.exceptions import HTTPException

from tiltyard.errors import TiltyardError
from tiltyard.files import ChangedOnDiskError
from tiltyard.reports import charts
from tiltyard.reports.exports import FORMS
from tiltyard.spreadsheets.workbook import workbook
from tiltyard.web.answers import Report, restored
from tiltyard.web.drafts import Draft, draft_of
from tiltyard.web.edits import Edit
from tiltyard.web.game_store import GameStore, Offers
from tiltyard.web.guards import Guards
from tiltyard.web.jobs import Job, Jobs, Status
from tiltyard.web.questions import AnyQuestion
from tiltyard.web.shapes import GameText, Refusal, Shape

STATIC = Path(__file__).with_name("static")
# Stated here because Windows takes these from its registry, where .js is often text/plain.
TYPES = {".html": "text/html", ".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}
MOST_EDITS = 5_000
BYTES = "application/octet-stream"
A_FILE: dict[str, Any] = {"response_class": Response, "responses": {200: {"content": {BYTES: {}}}}}


class Whole(Shape):
    game: GameText


class Editing(Whole):
    edits: list[Edit] = pydantic.Field([], max_length=MOST_EDITS)


class Saving(Whole):
    id: str
    """The served game's, so that a page left open cannot write to a file that was served later."""
    replaces: GameText
    """The file's text as last seen. If the file no longer has it, nothing is written."""


class Download(Shape):
    report: Report
    form: Literal["csv", "xlsx", "md", "html", "svg", "png"]


def create_app(store: GameStore, jobs: Jobs) -> FastAPI:
    app = FastAPI(
        title="Tiltyard",
        version=version("tiltyard"),
        openapi_url="/api/openapi.json",
        docs_url=None,  # both of these pages would load from a CDN
        redoc_url=None,
        responses={"4XX": {"model": Refusal}},
        generate_unique_id_function=lambda route: route.name,
    )
    app.add_middleware(Guards)
    for error in TiltyardError, RequestValidationError, HTTPException, UnicodeError:
        app.add_exception_handler(error, _refuse)
    _add_games(app, store)
    _add_jobs(app, store, jobs)
    _add_page(app)
    return app


def _add_games(app: FastAPI, store: GameStore) -> None:
    @app.get("/api/games")
    def games() -> Offers:
        """The game being served, as it is on disk now, and the stock games."""
        return store.offers()

    @app.post("/api/draft")
    def draft(editing: Editing) -> Draft:
        """A game after some edits, or none: its text, its tables and its faults."""
        game = store.editable(editing.game)
        for edit in editing.edits:
            edit.apply(game)
        return draft_of(store.editable(game.to_toml()) if editing.edits else game)

    @app.put("/api/file", status_code=204)
    def save(saving: Saving) -> None:
        """Write the file being served. If it has changed on disk, the status is 409."""
        store.save(saving.id, saving.game, saving.replaces)

    @app.post("/api/workbook", **A_FILE)
    def export(whole: Whole) -> Response:
        """A whole game as an Excel workbook."""
        return Response(workbook(store.game(whole.game)), media_type=BYTES)

    @app.post("/api/download", **A_FILE)
    def download(wanted: Download) -> Response:
        """A report, or some of its blocks, as a file."""
        report = restored(wanted.report, is_picture=wanted.form in ("svg", "png"))
        return Response(FORMS[wanted.form](report), media_type=BYTES)


def _add_jobs(app: FastAPI, store: GameStore, jobs: Jobs) -> None:
    def find(key: str) -> Job:
        if job := jobs.find(key):
            return job
        raise HTTPException(404, "this question has been forgotten. Ask it again.")

    @app.post("/api/jobs", response_model_exclude_defaults=True)
    def ask(question: AnyQuestion) -> Status:
        """Ask a question. A quick one is answered at once; follow any other by its id."""
        job = jobs.start(lambda: question.answer(store), question.kind, question.lane)
        return jobs.watch(job)

    @app.get("/api/jobs/{id}", response_model_exclude_defaults=True)
    def follow(id: str) -> Status:
        """Wait a moment for the answer. A job that nobody follows for 30 seconds is stopped."""
        return jobs.watch(find(id))

    @app.delete("/api/jobs/{id}", status_code=204)
    def stop(id: str) -> None:
        """Stop a job. A tuning goes on to answer with its best so far."""
        find(id).is_stopped = True


def _add_page(app: FastAPI) -> None:
    paths = (path for path in STATIC.rglob("*") if path.suffix in TYPES)
    served = {path.relative_to(STATIC).as_posix(): path for path in paths}

    @app.get("/vega.js", include_in_schema=False)
    def vega() -> Response:
        return Response(charts.vega_script(), media_type=TYPES[".js"])

    @app.get("/{name:path}", include_in_schema=False)
    async def page(name: str) -> Response:
        if path := served.get(name or "index.html"):
            # Small files, read at once: a trip to another thread would wait behind the solver.
            return Response(path.read_bytes(), media_type=TYPES[path.suffix])
        raise HTTPException(404, "there is nothing at this address.")


def _refuse(request: Request, error: Exception) -> JSONResponse:
    status, message = 409 if isinstance(error, ChangedOnDiskError) else 400, str(error)
    if isinstance(error, HTTPException):
        status, message = error.status_code, error.detail
    elif isinstance(error, RequestValidationError):
        first = error.errors()[0]
        status, message = 422, f"{'.'.join(map(str, first['loc'][1:])) or 'the request'}: {first['msg']}."
    return JSONResponse({"error": message.encode(errors="replace").decode()}, status)
