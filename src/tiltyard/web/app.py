"""The routes over HTTP, with questions answered as jobs on threads."""

import threading
from importlib.metadata import version
from pathlib import Path
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.exceptions import HTTPException

from tiltyard.errors import TiltyardError
from tiltyard.reports import charts
from tiltyard.web import manual, routes
from tiltyard.web.drafts import Draft
from tiltyard.web.game_store import GameStore, Offers
from tiltyard.web.guards import Guards
from tiltyard.web.jobs import Job, Jobs, Status
from tiltyard.web.questions import AnyQuestion
from tiltyard.web.shapes import Refusal

STATIC = Path(__file__).with_name("static")
# Stated here because Windows takes these from its registry, where .js is often text/plain.
TYPES = {
    ".html": "text/html",
    ".js": "text/javascript",
    ".css": "text/css",
    ".svg": "image/svg+xml",
    ".png": "image/png",
}
BYTES = "application/octet-stream"
A_FILE: dict[str, Any] = {"response_class": Response, "responses": {200: {"content": {BYTES: {}}}}}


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
    one_save_at_a_time = threading.Lock()

    @app.get("/api/games")
    def games() -> Offers:
        """The game being served, as it is on disk now, and the stock games."""
        return store.offers()

    @app.post("/api/draft")
    def draft(editing: routes.Editing) -> Draft:
        """A game after some edits, or none: its text, its tables and its faults."""
        return routes.draft(store, editing)

    @app.put("/api/file", status_code=204)
    def save(saving: routes.Saving) -> None:
        """Write the file being served. If it has changed on disk, the status is 409."""
        with one_save_at_a_time:
            routes.save(store, saving)

    @app.post("/api/workbook", **A_FILE)
    def export(whole: routes.Whole) -> Response:
        """A whole game as an Excel workbook."""
        return Response(routes.workbook(store, whole), media_type=BYTES)

    @app.post("/api/download", **A_FILE)
    def download(wanted: routes.Download) -> Response:
        """A report, or some of its blocks, as a file."""
        return Response(routes.download(wanted), media_type=BYTES)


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

    @app.get("/manual/{name:path}", include_in_schema=False)
    def manual_page(name: str) -> Response:
        if content := manual.files().get(name):
            return Response(content, media_type=TYPES[Path(name).suffix])
        raise HTTPException(404, "the manual has no such page.")

    @app.get("/{name:path}", include_in_schema=False)
    async def page(name: str) -> Response:
        if path := served.get(name or "index.html"):
            # Small files, read at once: a trip to another thread would wait behind the solver.
            return Response(path.read_bytes(), media_type=TYPES[path.suffix])
        raise HTTPException(404, "there is nothing at this address.")


def _refuse(request: Request, error: Exception) -> JSONResponse:
    if isinstance(error, HTTPException):
        status, reply = error.status_code, {"error": error.detail}
    elif isinstance(error, RequestValidationError):
        first = error.errors()[0]
        status, reply = routes.malformed(first["loc"][1:], first["msg"])
    else:
        status, reply = routes.refusal(error)
    return JSONResponse(reply, status)
