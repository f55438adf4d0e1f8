"""Keeping other accounts, other sites' pages and oversized requests away from the studio."""

from __future__ import annotations

import re

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import JSONResponse, PlainTextResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from stilema.studio.access import Access
from stilema.workspace.folder import MAX_FILE_BYTES

NO_TOKEN = (
    "The studio needs its token: open the whole address, with ?token=, that 'stilema studio' "
    "printed when it started."
)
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
    "Content-Security-Policy": "sandbox allow-scripts allow-downloads; default-src 'none'; "
    "img-src data:; script-src 'unsafe-inline'; style-src 'unsafe-inline'; frame-ancestors 'self'"
}


class Guards:
    """Middleware that refuses a request or gives its answer the default headers."""

    def __init__(self, app: ASGIApp, access: Access) -> None:
        self._app, self._access = app, access

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            await self._app(scope, receive, send)
            return
        request = HTTPConnection(scope)
        refusal = _refusal(request, self._access)

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _DEFAULT_HEADERS.items():
                    headers.setdefault(name, value)
                if refusal is None and self._access.has_token(request):
                    headers.append("Set-Cookie", self._access.cookie(request))
            await send(message)

        answer = self._app if refusal is None else _response(scope["path"], *refusal)
        await answer(scope, receive, send_with_headers)


def _response(path: str, status: int, reason: str) -> Response:
    if path.startswith("/api/"):
        return JSONResponse({"error": reason}, status)
    return PlainTextResponse(reason, status)


def _refusal(request: HTTPConnection, access: Access) -> tuple[int, str] | None:
    headers, path = request.headers, request.scope["path"]
    host = headers.get("host", "")
    if not _OWN_HOST.fullmatch(host):
        return 403, "the studio answers only at 127.0.0.1 or localhost"
    # A picture or a frame on another site sends no Origin. A link to the front page is harmless.
    from_elsewhere = headers.get("sec-fetch-site") in ("cross-site", "same-site")
    own_origin = f"http://{host}"
    if headers.get("origin", own_origin) != own_origin or (from_elsewhere and path != "/"):
        return 403, "the studio answers only its own page"
    if not (access.has_cookie(request) or access.has_token(request)):
        return 403, NO_TOKEN
    if "transfer-encoding" in headers:
        return 411, "a request must state its length"
    if int(headers.get("content-length", 0)) > MAX_FILE_BYTES:
        return 413, f"a file may have {MAX_FILE_BYTES // 10**6} MB; split it into movements"
    return None
