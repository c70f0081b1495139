"""Places with an account field and a password field: other people's dialogs, and stand-in forms of our own."""

import sys
from dataclasses import dataclass
from functools import cache
from http.server import BaseHTTPRequestHandler
from pathlib import Path

from pcagent.core.geometry import Point
from pcagent.core.waiting import wait_for
from pcagent.desktop.x11.applications import APPLICATIONS
from pcagent.desktop.x11.toolkits import ACCESSIBLE_ENVIRONMENT
from pcagent.vision.ocr import Reader
from tests.support.servers import started

FOLDER = Path(__file__).parent
OPEN_SECONDS = 120

_GTK, _QT = (sys.executable, f"{FOLDER}/gtk.py"), ("/usr/bin/python3", f"{FOLDER}/qt.py")
_PROMPT = ("bash", f"{FOLDER}/prompt.sh")
_COMMANDS = {
    "gtk2": (*_GTK, "2"),
    "zenity": ("zenity", "--forms", "--add-entry=Account", "--add-password=Password"),
    "gtk4": (*_GTK, "4"),
    "gtk4-entry": (*_GTK, "4", "entry"),
    "qt5": (*_QT, "5"),
    "qt6": (*_QT, "6"),
    "swing": ("java", f"{FOLDER}/SignIn.java"),
    "xterm": ("xterm", "-title", "Sign in", "-e", *_PROMPT),
    "xfce4-terminal": ("xfce4-terminal", "--disable-server", "--title", "Sign in", "-x", *_PROMPT),
}
# A plain program has its accessibility off, as when a person starts it. `dialog` is its own, for HTTP authentication.
_BROWSERS = ("chromium", "plain-chromium", "plain-chromium-dialog", "firefox", "firefox-dialog", "plain-firefox")
PLACES = (*_COMMANDS, "plain-swing", "libreoffice", *_BROWSERS)


@dataclass(frozen=True)
class Form:
    """A terminal has no fields to click. Enter empties a form that `submits`, and would close any other."""

    account: Point | None = None
    password: Point | None = None
    submits: bool = True


def open_form(bench, place):
    if place == "libreoffice":
        return _open_remote_service_dialog(bench)
    environ = dict(bench.sandbox.environ)
    url = _protected_page() if place.endswith("dialog") else (FOLDER / "page.html").as_uri()
    if "chromium" in place:
        command = APPLICATIONS["chromium"].launcher(url).command
    else:
        command = ["firefox-esr", url] if "firefox" in place else _COMMANDS[place.removeprefix("plain-")]
    if place.startswith("plain"):
        command = [word for word in command if "accessibility" not in word]
        environ = {name: value for name, value in environ.items() if name not in ACCESSIBLE_ENVIRONMENT}
    bench.sandbox.start(command, environ)
    if "term" in place:
        assert wait_for(lambda: "Sign in" in bench.title, OPEN_SECONDS), bench.title
        bench.desktop.settle()
        return Form()
    if place.endswith("dialog"):
        return Form(*_beside(bench, "Username", "Password", below="firefox" in place), submits=False)
    return Form(*_beside(bench, "Account", "Password"), submits=place != "zenity")


@cache
def _protected_page():
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(401)
            self.send_header("WWW-Authenticate", 'Basic realm="Test"')
            self.end_headers()

        def log_message(self, *_):
            pass

    return f"http://127.0.0.1:{started(Handler).server_port}/"


def _open_remote_service_dialog(bench):
    bench.sandbox.open("writer")
    bench.desktop.settle()
    bench.do("click element: the File menu", "click element: Open Remote")
    bench.await_title("Remote Files")
    bench.do("click element: the Manage services button")
    bench.do("press key: down", "press key: enter")
    bench.await_title("File Services")
    return Form(*_beside(bench, "User", "Password"), submits=False)


def _beside(bench, *captions, below=False):
    """By OCR, which also works where nothing is reported."""

    def points():
        bench.desktop.settle()
        words = (word for line in Reader().read(bench.desktop.observe().frame) for word in line.words)
        boxes = {word.text.rstrip(":"): word.box for word in words}
        found = [boxes[caption] for caption in captions if caption in boxes]
        return len(found) == len(captions) and [Point(box.right + 100, box.centre.y + 28 * below) for box in found]

    found = wait_for(points, OPEN_SECONDS)
    assert found, "the form did not appear"
    return found
