"""What the API's requests and replies have in common."""

from typing import Annotated

import pydantic

from tiltyard.games.game import MOST_BYTES
from tiltyard.games.phrases import MOST_CHARACTERS
from tiltyard.process import IN_BROWSER

GameText = Annotated[
    str, pydantic.Field(max_length=MOST_BYTES, description="A game file's text, never a path.")
]
Phrase = Annotated[str, pydantic.Field(max_length=MOST_CHARACTERS)]


class Shape(pydantic.BaseModel):
    # The docstrings serve only the server's OpenAPI description, and are slow to read in a browser.
    model_config = pydantic.ConfigDict(
        extra="forbid", allow_inf_nan=False, use_attribute_docstrings=not IN_BROWSER
    )


class Refusal(Shape):
    error: str
    """Fit to show as it stands."""
