"""Answering the page's requests in a worker, by the same routes as the server."""

import importlib
import json
import sys
import time
from collections.abc import Callable
from functools import partial
from typing import Any

from tiltyard import process
from tiltyard.progress import SECONDS_BETWEEN_CALLS, findings, reporting_to
from tiltyard.site.browser import drawing
from tiltyard.site.browser.libraries import Libraries, NotFetchedError

Tell = Callable[[str], bool]  # given the progress as JSON, it says whether to stop
"""Passes on how much is done, and of how much. Gives whether the page has asked for a stop."""


class Host:
    def __init__(self, settings: str, fetch: Callable[[str], Any]) -> None:
        given = json.loads(settings)
        process.take_over()
        sys.meta_path.insert(0, Libraries(given["homes"], fetch))
        sys.modules["vl_convert"] = drawing
        sys.modules["tiltyard.fights.jit"] = importlib.import_module("tiltyard.site.bridge.calling")

        from tiltyard.systems.registry import RulesFile
        from tiltyard.web import routes
        from tiltyard.web.game_store import GameStore

        self._call = partial(routes.call, GameStore(None, given["rules"] and RulesFile(**given["rules"])))

    def answer(self, request: str, tell: Tell) -> str | bytes:
        """A file's bytes, or JSON: a `status` and a `reply`, a picture to `draw`, or how it `ended` early."""
        asked = json.loads(request)
        drawing.drawn[:] = asked.get("drawn", [])
        try:
            with reporting_to(_Listener(tell)):
                status, reply = self._call(asked["route"], asked.get("body"))
        except drawing.NotDrawnError as wanted:
            return json.dumps({"draw": wanted.args[0]})
        except (KeyboardInterrupt, MemoryError, NotFetchedError) as error:
            return json.dumps({"ended": _ending(error)})
        return reply if isinstance(reply, bytes) else json.dumps({"status": status, "reply": reply})


def _ending(error: BaseException) -> str:
    if isinstance(error, KeyboardInterrupt):
        return "stopped"
    return "memory" if isinstance(error, MemoryError) else "network"


class _Listener:
    """Interrupts as Ctrl-C would, and only once, so that a tuning can still report its best so far."""

    def __init__(self, tell: Tell) -> None:
        self._tell, self._told, self._was_interrupted = tell, time.monotonic(), False

    def __call__(self, done: int, total: int) -> None:
        if time.monotonic() - self._told < SECONDS_BETWEEN_CALLS:
            return
        self._told = time.monotonic()
        status = json.dumps({"done": done, "total": total, "findings": findings()})
        if self._tell(status) and not self._was_interrupted:
            self._was_interrupted = True
            raise KeyboardInterrupt
