"""What every answer can do: give its figures as JSON, and show itself as text or in a notebook."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import wraps
from typing import Any, ClassVar, Literal, TypeVar

Json = dict[str, Any]
R = TypeVar("R")
T = TypeVar("T")


class Result(ABC):
    """An answer. The packages that compute answers know nothing of display; the top level joins the two."""

    _display: ClassVar[Callable[["Result", Literal["text", "html"]], str]]

    @abstractmethod
    def to_json(self) -> Json:
        """The figures, as the command of the same name prints them in JSON."""

    def __repr__(self) -> str:
        return Result._display(self, "text")

    def _repr_html_(self) -> str:
        return Result._display(self, "html")


def once(method: Callable[[R], T]) -> Callable[[R], T]:
    """Keep what a method gives. It is for work that is too slow to hide behind a cached property."""
    key = f"_kept_{method.__name__}"

    @wraps(method)
    def kept(self: R) -> T:
        own: dict[str, T] = self.__dict__
        if key not in own:
            own[key] = method(self)
        return own[key]

    return kept
