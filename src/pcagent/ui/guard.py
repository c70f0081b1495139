"""Lets in only the person who started the server. The page drives their desktop and shows all that was recorded."""

import secrets

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import JSONResponse, PlainTextResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

MAX_BYTES = 50 << 20

_LOOPBACK = ("127.0.0.1", "localhost")
_HEADERS = {
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",  # A picture in the browser's cache would outlive its redaction.
}
_POLICY = "default-src 'self'; base-uri 'none'; frame-ancestors 'none'"


class Guard:
    """Each request to /api carries the token. Pages are also served for a cookie, so it need not stay on the screen.

    A browser sends cookies to every port of a host, so the cookie is another secret, and does not open /api.
    """

    def __init__(self, app: ASGIApp, port: int, policy: str) -> None:
        """`policy` is added to the Content Security Policy."""
        self._app, self._cookie, self.token = app, f"pcagent-{port}", secrets.token_urlsafe(24)
        self._for_pages = secrets.token_urlsafe(24)
        self._headers = _HEADERS | {"Content-Security-Policy": f"{_POLICY}; {policy}"}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = HTTPConnection(scope)
        refusal = self._refusal(request)
        if refusal and scope["type"] == "websocket":
            await send({"type": "websocket.close"})  # Before it is accepted, that is a 403.
            return

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update(self._headers)
                if not refusal and "token" in request.query_params:
                    headers["Set-Cookie"] = f"{self._cookie}={self._for_pages}; Path=/; HttpOnly; SameSite=Strict"
            await send(message)

        await (refusal or self._app)(scope, receive, send_with_headers)

    def _refusal(self, request: HTTPConnection) -> Response | None:
        headers, reopen = request.headers, "Open the address that `pcagent ui` printed when it started."
        is_api = request.scope["path"].startswith("/api/")

        def refuse(status: int, problem: str, remedy: str = reopen) -> Response:
            if is_api:
                return JSONResponse({"problem": problem, "remedy": remedy}, status)
            return PlainTextResponse(f"{problem} {remedy}\n请打开 `pcagent ui` 启动时显示的地址。\n", status)

        host = headers.get("host", "")
        if host.partition(":")[0] not in _LOOPBACK:  # Any port will do, for the sake of a tunnel.
            return refuse(403, "This server answers only to 127.0.0.1 and localhost.")
        # A browser leaves the origin out of a plain GET, and never out of a WebSocket's handshake.
        if headers.get("origin", f"http://{host}" if request.scope["type"] == "http" else "") != f"http://{host}":
            return refuse(403, "The request comes from another site.")
        given, wanted = request.query_params.get("token", ""), self.token
        if not (given or is_api):
            given, wanted = request.cookies.get(self._cookie, ""), self._for_pages
        if not secrets.compare_digest(given.encode(errors="replace"), wanted.encode()):
            return refuse(401, "The token is missing, or is that of an earlier start.")
        if "transfer-encoding" in headers or int(headers.get("content-length", 0)) > MAX_BYTES:
            return refuse(413, f"A request must state its length, and be under {MAX_BYTES >> 20} MB.", "Send less.")
        return None
