"""What `--open` takes, on real programs and on desktop entries of the test's own."""

import json
import os
import shutil
import subprocess
import sys
from contextlib import closing
from http.server import BaseHTTPRequestHandler

import pytest

from pcagent.core.errors import DesktopError
from tests.support.bench import Bench, eventually
from tests.support.entries import install
from tests.support.servers import started

# GIO reads its folders once, so each environment takes a process.
RESOLVE = """
import json, sys
from pcagent.core.errors import UserError
from pcagent.desktop.x11.opening import resolve
def answer(what):
    try:
        return resolve(what).now.command
    except UserError as error:
        return str(error)
print(json.dumps([answer(what) for what in sys.argv[1:]]))
"""
XCF = b"gimp xcf v011\0\0\0\0\x01"


@pytest.fixture
def resolved(tmp_path):
    """With no desktop entries but the test's."""
    (data := tmp_path / "data").mkdir()
    (data / "mime").symlink_to("/usr/share/mime")
    folders = {name: str(data) for name in ("XDG_DATA_HOME", "XDG_DATA_DIRS", "XDG_CONFIG_HOME", "XDG_CONFIG_DIRS")}

    def resolved(*things, **environ):
        command = [sys.executable, "-c", RESOLVE, *things]
        return json.loads(subprocess.check_output(command, env=os.environ | folders | environ, cwd=tmp_path))

    return resolved


def test_a_program_is_named_by_its_name_its_path_or_its_entry(resolved, tmp_path):
    install(tmp_path / "data", "org.example.Paint", "Fine Paint", 'true --name "a b" %i %F --last')
    (tmp_path / "a.png").touch()
    true, entry = shutil.which("true"), ["true", "--name", "a b", "--last"]
    assert resolved("true", true, "true 'x y' a.png; $HOME a.png", "fine paint", "Paint", "'Fine Paint' a.png") == [
        [true],
        [true],
        [true, "x y", "a.png;", "$HOME", str(tmp_path / "a.png")],
        entry,
        entry,
        [*entry[:-1], str(tmp_path / "a.png"), "--last"],
    ]


def test_a_file_opens_in_the_program_for_its_type_and_text_in_the_editor(resolved, tmp_path):
    install(tmp_path / "data", "paint", "Paint", "sh -c 'true %f'", MimeType="image/x-xcf;text/plain;")
    files = {"$(a b).xcf": XCF, "notes.ts": b"let a", "deploy.sh": b"#!/bin/sh\n", "empty": b"", "a.bin": b"\0\xff"}
    for name, content in files.items():
        (tmp_path / name).write_bytes(content)
    (tmp_path / "deploy.sh").chmod(0o755)
    picture, *texts, unknown = resolved(*files)
    assert picture == ["sh", "-c", "true ", str(tmp_path / "$(a b).xcf")]
    assert texts == [[shutil.which("mousepad"), str(tmp_path / name)] for name in ("notes.ts", "deploy.sh", "empty")]
    assert "No installed program opens a.bin" in unknown


def test_a_folder_opens_in_a_file_manager_or_else_in_the_browser(resolved, tmp_path):
    install(tmp_path / "data", "code", "Code", "false %F", MimeType="inode/directory;")
    (tmp_path / "bin").mkdir()
    assert "apt-get install pcmanfm" in resolved(".", PATH=str(tmp_path / "bin"))[0]
    (tmp_path / "bin/chromium").symlink_to(shutil.which("true"))
    assert resolved(".", PATH=str(tmp_path / "bin"))[0][-1] == f"{tmp_path.as_uri()}/"
    install(tmp_path / "data", "files", "Files", "true %U", MimeType="inode/directory;", Categories="FileManager;")
    assert resolved(".") == [["true", str(tmp_path)]]


def test_what_cannot_be_opened_is_refused_with_a_remedy(resolved, tmp_path):
    install(tmp_path / "data", "paint", "Painter", "true")
    close, *others = resolved("paintr", "", "a 'b", "~nobody-at-all/x", "x" * 5000, "missing.xcf")
    assert 'Did you mean "Painter"?' in close
    assert all(answer.startswith("Cannot open") for answer in others)


def test_a_program_that_exits_without_a_window_is_reported_with_its_last_words(bench):
    with pytest.raises(DesktopError, match=r"exited without showing a window.*no licence"):
        bench.sandbox.open("sh -c 'echo no licence >&2'")


def test_a_window_is_awaited_past_a_splash_screen_and_a_program_that_detaches(bench, tmp_path):
    (script := tmp_path / "slow.py").write_text(
        "import os, time\n"
        "from Xlib import Xatom, display\n"
        "if os.fork(): os._exit(0)\n"
        "os.setsid(); x = display.Display(); screen = x.screen()\n"
        # As a window manager's frame is for a moment: on the screen, and nobody's.
        "frame = screen.root.create_window(0, 0, 50, 50, 0, screen.root_depth, override_redirect=True)\n"
        "x.grab_server(); frame.map(); frame.change_attributes(override_redirect=False); x.ungrab_server()\n"
        "for title, kind in ('Loading', 'SPLASH'), ('Ready', 'NORMAL'):\n"
        "    window = screen.root.create_window(0, 0, 200, 100, 0, screen.root_depth)\n"
        "    kinds = [x.get_atom('_NET_WM_WINDOW_TYPE_' + kind)]\n"
        "    window.change_property(x.get_atom('_NET_WM_WINDOW_TYPE'), Xatom.ATOM, 32, kinds)\n"
        "    window.set_wm_name(title); window.map(); x.sync(); time.sleep(3)\n"
        "time.sleep(600)\n"
    )
    bench.sandbox.open(f"{sys.executable} {script}")
    assert bench.title == "Ready"


def test_a_program_joins_the_dock_once_and_is_started_again_from_it(bench):
    def buttons():
        return [e.name for e in bench.desktop.elements() if e.role == "button" and e.ancestors[-1].name == "Dock"]

    before = buttons()
    bench.open("xterm -T First")
    bench.open("xterm -T Second")
    bench.open("xterm -class Other -T Third")
    bench.do("hotkey (alt, f4)")
    bench.sandbox.open("editor")
    assert eventually(lambda: buttons()[len(before) :]) == ["XTerm"]
    for title in ("Second", "First"):
        bench.do('click element: the "XTerm" button')
        bench.await_title(title)
        bench.do("hotkey (alt, f4)")
        bench.await_title("Mousepad")
    bench.do('click element: the "XTerm" button')
    bench.await_title("First")


def test_a_second_file_is_handed_to_the_program_that_is_running(bench):
    for name in ("one.txt", "two.txt"):
        (bench.files / name).touch()
        bench.open(f"featherpad {bench.files / name}")
        assert name in bench.title


@pytest.mark.parametrize("browser", ["firefox-esr", "chromium"])
def test_a_browser_shows_only_the_page_and_asks_nobody_else_for_anything(browser, tmp_path, monkeypatch):
    """All that it would send goes to a proxy of ours, which also plays the site."""
    asked = []

    class Proxy(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            self.send_response(200)
            self.send_header("Content-Type", "text/html")
            self.end_headers()
            title = "Inside" if "name=" in self.path else "Sign in"
            form = "<form><input name=name autofocus><input name=word type=password><button>Go</button></form>"
            self.wfile.write(f"<title>{title}</title>{form * (title != 'Inside')}".encode())

        do_CONNECT = do_POST = do_GET

        def log_message(self, *_):
            pass

    server = started(Proxy)
    address = f"http://127.0.0.1:{server.server_port}"
    for name in ("http_proxy", "https_proxy", "all_proxy"):
        monkeypatch.setenv(name, address)
        monkeypatch.setenv(name.upper(), address)
    with server, closing(Bench(tmp_path / "files")) as bench:
        bench.open(f"{browser} {address}/")
        bench.await_title("Sign in")
        bench.desktop.settle()
        bench.do('type json: "nora\\tswordfish\\n"')
        bench.await_title("Inside")
        bench.desktop.settle()
        assert [w.title for w in bench.desktop.windows() if browser in w.application.lower()] == [bench.title]
        server.shutdown()
    assert [path for path in asked if not path.startswith("/")] == []
