"""HTTP servers on loopback: a scripted stand-in for a model, and the test pages."""

import json
import threading
from contextlib import contextmanager
from functools import partial
from http.server import BaseHTTPRequestHandler, SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path


def started(handler):
    server = ThreadingHTTPServer(("127.0.0.1", 0), handler)
    threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
    return server


class StandInModel:
    """Gives `replies` in turn. Each is text, a function of the request that gives text, or (status, body).

    A third item may give headers. Once the replies have run out, `otherwise` answers.
    """

    name = "stand-in"

    def __init__(self):
        self.replies, self.requests, self.keys = [], [], []
        self.otherwise = None
        outer = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                listing = {"object": "list", "data": [{"id": outer.name, "object": "model"}]}
                self._send(*((200, listing) if self.path == "/v1/models" else (404, {})))

            def do_POST(self):
                request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
                outer.requests.append(request)
                outer.keys.append(self.headers["Authorization"])
                if self.path != "/v1/chat/completions":
                    return self._send(404, {})
                reply = outer.replies.pop(0) if outer.replies else outer.otherwise
                reply = reply(request) if callable(reply) else reply
                return self._send(*(reply if isinstance(reply, tuple) else (200, completion(reply))))

            def _send(self, status, value, headers=()):
                body = json.dumps(value).encode()
                self.send_response(status)
                self.send_header("Content-Type", "application/json")
                self.send_header("Content-Length", str(len(body)))
                for header in headers:
                    self.send_header(*header)
                self.end_headers()
                self.wfile.write(body)

            def log_message(self, *_):
                pass

        self._server = started(Handler)
        self.url = f"http://127.0.0.1:{self._server.server_port}/v1"

    @property
    def flags(self):
        return "--base-url", self.url, "--model", self.name

    def plan(self, *actions):
        """A planner is asked twice before its `finish` is taken."""
        for number, action in enumerate(actions, 1):
            self.replies += [f"Thought: Next comes step {number}.\nAction: {action}"] * (
                1 + action.startswith("finish")
            )

    def said(self, index):
        """The text of a request's last message."""
        return text_of(self.requests[index])

    def close(self):
        self._server.shutdown()
        self._server.server_close()


def text_of(request, message=-1):
    return "\n".join(part.get("text", "") for part in request["messages"][message]["content"]).strip()


def completion(text, finish_reason="stop"):
    choice = {"index": 0, "message": {"role": "assistant", "content": text}, "finish_reason": finish_reason}
    return {"choices": [choice], "usage": {"prompt_tokens": 100, "completion_tokens": 10}}


class _Quiet(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@contextmanager
def serve_pages():
    server = started(partial(_Quiet, directory=Path(__file__).parent / "pages"))
    yield f"http://127.0.0.1:{server.server_port}"
    server.shutdown()
    server.server_close()
