"""What the API's requests and replies have in common."""

from typing import Annotated

import pydantic

from tiltyard.games.game import MOST_BYTES
from tiltyard.games.phrases import MOST_CHARACTERS

GameText = Annotated[
    str, pydantic.Field(max_length=MOST_BYTES, description="A game file's text, never a path.")
]
Phrase = Annotated[str, pydantic.Field(max_length=MOST_CHARACTERS)]


class Shape(pydantic.BaseModel):
    model_config = pydantic.ConfigDict(extra="forbid", allow_inf_nan=False, use_attribute_docstrings=True)


class Refusal(Shape):
    error: str
    """Fit to show as it stands."""
