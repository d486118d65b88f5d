"""What takes the place of `vl_convert` in a browser, where the page has Vega and the worker does not.

Python cannot wait for the page. So a request that needs a picture ends by asking for it, and is then made
again with the pictures that have been drawn so far.
"""

import base64
from typing import Any

drawn: list[str] = []  # in the order that the request asks for them; a PNG is in base64


class NotDrawnError(BaseException):
    """Carries what the page is to draw."""


def vegalite_to_svg(spec: Any) -> str:
    return _next({"spec": spec, "form": "svg"})


def vegalite_to_png(spec: Any, scale: float) -> bytes:
    return base64.b64decode(_next({"spec": spec, "form": "png", "scale": scale}))


def _next(wanted: dict[str, Any]) -> str:
    if not drawn:
        raise NotDrawnError(wanted)
    return drawn.pop(0)
