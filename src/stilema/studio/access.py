"""Who may use the studio: whoever has this run's token, or a cookie that a token earned."""

from __future__ import annotations

import secrets
from html import escape

from starlette.requests import HTTPConnection

from stilema.workspace.folder import Workspace

COOKIE_SECONDS = 30 * 24 * 3600
_SECRET_BYTES = 24


class Access:
    """The token is new at each start. The cookie is the workspace's, so open pages carry on."""

    def __init__(self, workspace: Workspace) -> None:
        self.token = secrets.token_hex(_SECRET_BYTES)
        self._workspace = workspace
        self._secret = workspace.read_private(".cookie")
        if len(self._secret) != 2 * _SECRET_BYTES or not self._secret.isalnum():
            self._secret = secrets.token_hex(_SECRET_BYTES).encode()
            workspace.write_private(".cookie", self._secret)

    def has_token(self, request: HTTPConnection) -> bool:
        scheme, _, credential = request.headers.get("authorization", "").partition(" ")
        offers = request.query_params.getlist("token")
        if scheme.lower() in ("token", "bearer"):
            offers.append(credential.strip())
        return any(secrets.compare_digest(offer.encode(), self.token.encode()) for offer in offers)

    def has_cookie(self, request: HTTPConnection) -> bool:
        offer = request.cookies.get(_cookie_name(request), "")
        return secrets.compare_digest(offer.encode(), self._secret)

    def cookie(self, request: HTTPConnection) -> str:
        # A strict one would be held back from a link or a bookmark that passes through a file.
        attributes = f"HttpOnly; SameSite=Lax; Path=/; Max-Age={COOKIE_SECONDS}"
        return f"{_cookie_name(request)}={self._secret.decode()}; {attributes}"

    def doorway(self, address: str) -> str:
        """A private file that leads to the address: every account can see a browser's arguments."""
        page = (
            f'<!doctype html><meta http-equiv="refresh" content="0;url={escape(address)}">'
            f'<title>Stilema</title><a href="{escape(address)}">Open the studio</a>'
        )
        return self._workspace.write_private(".open.html", page.encode()).as_uri()


def _cookie_name(request: HTTPConnection) -> str:
    """A browser keeps one set of cookies for all the ports of a host."""
    return f"stilema-{request.headers['host'].rpartition(']')[2].partition(':')[2] or 80}"
