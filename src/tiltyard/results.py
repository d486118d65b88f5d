"""What every answer can do: give its figures as JSON, and show itself as text or in a notebook."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, ClassVar, Literal

Json = dict[str, Any]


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
