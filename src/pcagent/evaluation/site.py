"""Serves a task's pages on loopback, and keeps the forms that they are sent."""

import threading
from collections.abc import Mapping
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, quote, unquote, urlsplit

_HEAD = """<!doctype html><html lang="en"><meta charset="utf-8"><style>
body { font: 18px/1.5 sans-serif; margin: 1.5em 3em } input, select, button, textarea { font: inherit }
label { display: block; margin: .6em 0 } td, th { padding: .2em 1.5em .2em 0; text-align: left }
</style>"""
_RECEIVED = "<title>Received</title><h1>Thank you</h1><p>Your form was received.</p>"


class Site:
    """A form may be posted to any address. The reply is the page of that name, or else a note of thanks."""

    def __init__(self, pages: Mapping[str, str], style: str = "") -> None:
        self.submitted: list[dict[str, str]] = []
        self.served: set[str] = set()
        site = self

        class Handler(BaseHTTPRequestHandler):
            @property
            def name(self) -> str:
                return unquote(urlsplit(self.path).path).removeprefix("/")

            def do_GET(self) -> None:
                if self.name in pages:
                    self._reply(pages[self.name])
                else:
                    self.send_error(404)

            def do_POST(self) -> None:
                body = self.rfile.read(int(self.headers["Content-Length"] or 0))
                site.submitted.append(dict(parse_qsl(body.decode(errors="replace"))))
                self._reply(pages.get(self.name, _RECEIVED))

            def _reply(self, page: str) -> None:
                self.send_response(200)
                self.send_header("Content-Type", "text/html; charset=utf-8")
                self.end_headers()
                self.wfile.write(f"{_HEAD}<style>{style}</style>{page}".encode())
                site.served.add(self.name)

            def log_message(self, *_: object) -> None:
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        threading.Thread(target=self._server.serve_forever, args=(0.05,), daemon=True).start()

    def address(self, page: str) -> str:
        return f"http://127.0.0.1:{self._server.server_port}/{quote(page)}"

    def close(self) -> None:
        self._server.shutdown()
        self._server.server_close()
