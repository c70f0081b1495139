"""Puts the routes together, and serves them and the sample site on loopback."""

import importlib
import mimetypes
import socket
import threading
from collections.abc import Callable
from contextlib import closing, suppress
from functools import cache
from typing import Any

import uvicorn
from fastapi import FastAPI, Request
from fastapi.concurrency import run_in_threadpool
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi.staticfiles import StaticFiles
from starlette.types import ASGIApp, Receive, Scope, Send

from pcagent.app.page import catalogue
from pcagent.app.page.lookup import Missing
from pcagent.app.page.workers import Workers
from pcagent.app.settings import Settings
from pcagent.core.errors import UserError
from pcagent.ui import STATIC, sample
from pcagent.ui.guard import Guard
from pcagent.ui.routes import episodes, work
from pcagent.ui.routes.shared import Context
from pcagent.ui.standalone import script_hash

HOST = "127.0.0.1"
# The same port each time keeps links to steps working, and the browser remembers the theme by it.
USUAL_PORT = 7424
# What these import takes a second, for which the library need not wait.
_LATER = "workflows", "tables", "results"
_MAX_MESSAGE_BYTES = 1 << 20


def serve(port: int | None, settings: Settings, announce: Callable[[str], None]) -> None:
    """Until Ctrl+C, which also stops and saves a run or a recording that the page began."""
    with _listen(port) as listener, _listen(0) as other, closing(Workers()) as workers, suppress(KeyboardInterrupt):
        port, sample_port = listener.getsockname()[1], other.getsockname()[1]
        # With an origin and a token of its own, since a private desktop's browser is given its address.
        site = Guard(sample.site(), sample_port, "form-action 'self'")
        samples = {name: f"http://{HOST}:{sample_port}{path}?token={site.token}" for name, path in sample.SITES.items()}
        page = Guard(_application(Context(settings, workers, samples)), port, _policy())

        async def either(scope: Scope, receive: Receive, send: Send) -> None:
            await (site if scope["server"][1] == sample_port else page)(scope, receive, send)

        threading.Thread(target=catalogue.summaries, daemon=True).start()
        announce(f"http://{HOST}:{port}/?token={page.token}")
        quietly: dict[str, Any] = {"lifespan": "off", "log_level": "error", "timeout_graceful_shutdown": 2}
        streams: dict[str, Any] = {"ws_max_size": _MAX_MESSAGE_BYTES, "ws_per_message_deflate": False}
        uvicorn.Server(uvicorn.Config(either, ws="websockets-sansio", **streams, **quietly)).run([listener, other])


def _listen(port: int | None) -> socket.socket:
    try:
        listener = socket.create_server((HOST, USUAL_PORT if port is None else port))
    except OSError as error:
        if port is None:
            return _listen(0)
        raise UserError(f"Cannot listen on port {port}: {error.strerror}.", "Leave out --port.") from error
    # asyncio does this only for sockets of its own making. Without it, each reply waits 40 ms for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _policy() -> str:
    """The one inline script is the import map. noVNC draws its pictures and its cursor from data: addresses."""
    imports = (STATIC / "index.html").read_text(encoding="utf-8").split('"importmap">')[1].split("</script>")[0]
    return f"script-src 'self' '{script_hash(imports)}'; img-src 'self' data:; form-action 'none'"


def _application(context: Context) -> FastAPI:
    app = _explaining(context)
    for part in (episodes, work):
        app.include_router(part.router, prefix="/api")
    for name in _LATER:
        app.mount(f"/api/{name}", _on_first_use(name, context))
    mimetypes.add_type("text/javascript", ".js")  # Windows' registry may call it plain text.
    app.mount("/", StaticFiles(directory=STATIC, html=True))
    return app


def _on_first_use(name: str, context: Context) -> ASGIApp:
    @cache
    def built() -> FastAPI:
        app = _explaining(context)
        with _one_import:
            app.include_router(importlib.import_module(f"pcagent.ui.routes.{name}").router)
        return app

    async def app(scope: Scope, receive: Receive, send: Send) -> None:
        await (await run_in_threadpool(built))(scope, receive, send)

    return app


_one_import = threading.Lock()  # Two threads that import the same packages in different orders can deadlock.


def _explaining(context: Context) -> FastAPI:
    app = FastAPI(openapi_url=None)
    app.state.context = context

    @app.exception_handler(UserError)
    def explain(_: Request, error: UserError) -> JSONResponse:
        status = 404 if isinstance(error, Missing) else 400
        return JSONResponse({"problem": error.problem, "remedy": error.remedy, "kind": type(error).__name__}, status)

    @app.exception_handler(RequestValidationError)
    def explain_invalid(request: Request, error: RequestValidationError) -> JSONResponse:
        """The validator's own words are for programmers, and its input may be a secret."""
        first = error.errors()[0]
        match first["type"]:
            case "string_too_short":
                return explain(request, UserError("The text is empty.", "Write something."))
            case "string_too_long":
                limit = first["ctx"]["max_length"]
                return explain(request, UserError(f"The text is over {limit:,} characters long.", "Shorten it."))
        name = next(part for part in reversed(first["loc"]) if isinstance(part, str))
        return explain(request, UserError(f"The {name} is not valid.", "Check it, and try again."))

    return app
