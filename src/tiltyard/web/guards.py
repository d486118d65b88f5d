"""What keeps other sites and oversized requests away from a server on loopback."""

import re

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

MOST_BYTES = 16_000_000  # room for the largest spreadsheet in base64, or a long report to download
LOOPBACK = re.compile(r"(?:127\.0\.0\.1|localhost)(?::\d{1,5})?", re.IGNORECASE)
POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "frame-src 'self'; frame-ancestors 'self'; base-uri 'none'; form-action 'none'; "
    "require-trusted-types-for 'script'"
)
HEADERS = {
    "content-security-policy": POLICY,
    "x-content-type-options": "nosniff",
    "referrer-policy": "same-origin",
    "cross-origin-resource-policy": "same-origin",
    "cache-control": "no-cache",
}


class Guards:
    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(HEADERS)
            await send(message)

        app = self.app
        if scope["type"] == "http" and (refused := _refusal(scope)):
            app = JSONResponse({"error": refused[1]}, refused[0])
        await app(scope, receive, send_guarded)


def _refusal(scope: Scope) -> tuple[int, str] | None:
    headers = Headers(scope=scope)
    host = headers.get("host", "")
    if not LOOPBACK.fullmatch(host):
        return 403, "Tiltyard answers only at 127.0.0.1 or localhost."
    is_foreign = headers.get("sec-fetch-site", "none") not in ("none", "same-origin")
    if headers.get("origin", f"http://{host}") != f"http://{host}" or (is_foreign and scope["path"] != "/"):
        return 403, "Tiltyard answers only its own page."
    if "transfer-encoding" in headers:
        return 411, "a request must state its length."
    if int(headers.get("content-length", 0)) > MOST_BYTES:
        return 413, f"this request is past the limit of {MOST_BYTES / 1e6:g} MB."
    is_json = headers.get("content-type", "").partition(";")[0].strip().lower() == "application/json"
    if scope["method"] in ("POST", "PUT") and not is_json:
        return 415, "a request must be sent as application/json."
    return None
