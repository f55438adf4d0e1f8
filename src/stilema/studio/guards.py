"""Keeping other sites' pages, and oversized requests, away from the studio."""

from __future__ import annotations

import re

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from stilema.formats.limits import MAX_BYTES

MAX_UPLOAD_BYTES = MAX_BYTES
# Any other name is a site that has pointed its own name at this computer.
_OWN_HOST = re.compile(r"(127\.0\.0\.1|localhost|\[::1\])(:\d+)?", re.IGNORECASE)
_DEFAULT_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data:; "
    "style-src 'self' 'unsafe-inline'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
}
# A report shows text from users' files. It may run its player, but as a stranger to the studio.
REPORT_HEADERS = {
    "Content-Security-Policy": "sandbox allow-scripts; default-src 'none'; img-src data:; "
    "script-src 'unsafe-inline'; style-src 'unsafe-inline'; frame-ancestors 'self'"
}


class Guards:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _DEFAULT_HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        refusal = None if scope["type"] == "lifespan" else _refusal(scope)
        if refusal is None:
            await self._app(scope, receive, send_with_headers)
        elif scope["type"] == "websocket":
            await send({"type": "websocket.close"})
        else:
            status, reason = refusal
            await JSONResponse({"error": reason}, status)(scope, receive, send_with_headers)


def _refusal(scope: Scope) -> tuple[int, str] | None:
    headers = Headers(scope=scope)
    host = headers.get("host", "")
    if not _OWN_HOST.fullmatch(host):
        return 403, "the studio answers only at 127.0.0.1 or localhost"
    # A picture or a frame on another site sends no Origin. A link to the front page is harmless.
    from_elsewhere = headers.get("sec-fetch-site") in ("cross-site", "same-site")
    own_origin = f"http://{host}"
    if headers.get("origin", own_origin) != own_origin or (from_elsewhere and scope["path"] != "/"):
        return 403, "the studio answers only its own page"
    if "transfer-encoding" in headers:
        return 411, "a request must state its length"
    if int(headers.get("content-length", 0)) > MAX_UPLOAD_BYTES:
        return 413, f"a file may have {MAX_UPLOAD_BYTES // 10**6} MB; split it into movements"
    return None
