"""Fetching each library when it is first imported, so that a duel never waits for the spreadsheet readers."""

import importlib
import io
import sysconfig
from collections.abc import Callable
from typing import Any
from zipfile import ZipFile


class NotFetchedError(BaseException):
    """Not an Exception, so that no rule is blamed for it and no library works around it."""


class Libraries:
    """An import hook that finds nothing itself: it unpacks the archive, for the usual finders to see."""

    def __init__(self, homes: dict[str, str], fetch: Callable[[str], Any]) -> None:
        self._homes, self._fetch = homes, fetch

    def find_spec(self, name: str, path: object = None, target: object = None) -> None:
        if home := self._homes.get(name):
            if not (content := self._fetch(home)):
                raise NotFetchedError(home)
            with ZipFile(io.BytesIO(content.to_bytes())) as archive:
                archive.extractall(sysconfig.get_path("purelib"))
            self._homes = {module: each for module, each in self._homes.items() if each != home}
            importlib.invalidate_caches()
