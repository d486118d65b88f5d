"""What each route does, whatever carries it. The page holds the work, so every request brings its game."""

from collections.abc import Callable
from typing import Any, Literal

import pydantic

from tiltyard import files
from tiltyard.errors import TiltyardError
from tiltyard.games.editable import ConflictError
from tiltyard.games.game import MOST_BYTES
from tiltyard.reports.exports import FORMS
from tiltyard.reports.model import Report
from tiltyard.spreadsheets import workbook as workbooks
from tiltyard.web.answers import restored
from tiltyard.web.drafts import Draft, draft_of
from tiltyard.web.edits import Edit, edited
from tiltyard.web.game_store import SOURCE, GameStore
from tiltyard.web.questions import AnyQuestion
from tiltyard.web.shapes import GameText, Shape
from tiltyard.web.terms import say

MOST_EDITS = 5_000
QUESTION: pydantic.TypeAdapter[AnyQuestion] = pydantic.TypeAdapter(AnyQuestion)


class Whole(Shape):
    game: GameText


class Editing(Whole):
    content: pydantic.Base64Bytes | None = None
    """A game file's bytes, to read in place of `game`."""
    edits: list[Edit] = pydantic.Field([], max_length=MOST_EDITS)


class Saving(Whole):
    id: str
    """The served game's, so that a page left open cannot write to a file that was served later."""
    replaces: GameText
    """The file's text as last seen. If the file no longer has it, nothing is written."""


class Download(Shape):
    report: Report
    form: Literal["csv", "xlsx", "md", "html", "svg", "png"]


def draft(store: GameStore, editing: Editing) -> Draft:
    text = editing.game
    if editing.content is not None:
        files.check_size(editing.content, MOST_BYTES, SOURCE)
        text = files.decode(editing.content, SOURCE)
    return draft_of(store.editable(edited(store, text, editing.edits) if editing.edits else text))


def save(store: GameStore, saving: Saving) -> None:
    store.save(saving.id, saving.game, saving.replaces)


def workbook(store: GameStore, whole: Whole) -> bytes:
    return workbooks.workbook(store.game(whole.game))


def download(wanted: Download) -> bytes:
    content = FORMS[wanted.form](restored(wanted.report, is_picture=wanted.form in ("svg", "png")))
    return content.encode() if isinstance(content, str) else content


def call(store: GameStore, route: str, body: Any) -> tuple[int, Any]:
    """A request without HTTP: its status, and JSON or a file's bytes.

    "jobs" gives the finished answer. To follow or cancel it, call this inside `progress.reporting_to`.
    """
    routes: dict[str, Callable[[], Any]] = {
        "games": store.offers,
        "draft": lambda: draft(store, Editing.model_validate(body)),
        "file": lambda: save(store, Saving.model_validate(body)),
        "workbook": lambda: workbook(store, Whole.model_validate(body)),
        "download": lambda: download(Download.model_validate(body)),
        "jobs": lambda: QUESTION.validate_python(body).answer(store),
    }
    try:
        reply = routes[route]()
    except pydantic.ValidationError as error:
        first = error.errors()[0]
        return malformed(first["loc"], first["msg"])
    except (TiltyardError, UnicodeError) as error:
        return refusal(error)
    return 200, reply.model_dump(mode="json") if isinstance(reply, Shape) else reply


def refusal(error: Exception) -> tuple[int, dict[str, str]]:
    status = 409 if isinstance(error, files.ChangedOnDiskError | ConflictError) else 400
    return status, _error(say(str(error)))


def malformed(place: tuple[str | int, ...], message: str) -> tuple[int, dict[str, str]]:
    return 422, _error(f"{'.'.join(map(str, place)) or 'the request'}: {message}.")


def _error(message: str) -> dict[str, str]:
    return {"error": message.encode(errors="replace").decode()}
