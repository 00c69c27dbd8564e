"""Serves the board on loopback. No URL names a file: there are three assets and two documents."""

import socket
from collections.abc import Callable
from threading import Lock
from zlib import crc32

import uvicorn
from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from isdlc.board import pages
from isdlc.delivery.portfolio import Portfolio
from isdlc.project import records
from isdlc.project.content import PACKAGED
from isdlc.project.errors import Refusal
from isdlc.project.layout import Project

ASSETS = {"index.html": "text/html", "board.css": "text/css", "board.js": "text/javascript"}
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; "
    "img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-store",
}


class _Latest:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._lock = Lock()
        self._portfolio = Portfolio(project)
        self._stamp = 0
        self._overview = b""

    def get(self) -> tuple[Portfolio, bytes]:
        with self._lock:
            if (stamp := self._portfolio.stamp()) != self._stamp:  # taken first, so that no change is missed
                self._portfolio, self._stamp = Portfolio(self._project), stamp
                self._overview = records.encode(pages.overview(self._portfolio))
            return self._portfolio, self._overview


def application(project: Project) -> Starlette:
    latest = _Latest(project)
    latest.get()

    def asset(request: Request) -> Response:
        name = request.url.path[1:] or "index.html"
        return Response((PACKAGED / "board" / name).read_bytes(), headers=_HEADERS, media_type=ASSETS[name])

    def data(request: Request) -> Response:
        portfolio, body = latest.get()
        if key := request.query_params.get("item"):
            if key not in portfolio.items:
                return Response(status_code=404, headers=_HEADERS)
            body = records.encode(pages.item_page(portfolio, portfolio.items[key]))
        version = f"{crc32(body):x}"
        if request.query_params.get("have") == version:
            return Response(status_code=204, headers=_HEADERS)
        return Response(body, headers=_HEADERS | {"X-Version": version}, media_type="application/json")

    routes = [*(Route(f"/{name}", asset) for name in ("", *ASSETS)), Route("/data", data)]
    # A page elsewhere can point its own name at loopback; the Host header gives it away.
    return Starlette(routes=routes, middleware=[Middleware(TrustedHostMiddleware, ["127.0.0.1", "localhost"])])


def serve(project: Project, port: int, ready: Callable[[str], None]) -> None:
    app = application(project)
    try:
        listener = socket.create_server(("127.0.0.1", port))
    except (OSError, OverflowError):
        raise Refusal(
            "ERR-BOARD-001", f"Port {port} cannot be had.", "Choose another with --port, or 0 for any."
        ) from None
    ready(f"http://127.0.0.1:{listener.getsockname()[1]}/")
    uvicorn.Server(uvicorn.Config(app, log_level="error", access_log=False, lifespan="off")).run([listener])
