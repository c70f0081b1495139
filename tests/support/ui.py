"""`pcagent ui` as a process, and real Chromium to look at it."""

import itertools
import json
import shutil
import subprocess
from contextlib import closing, contextmanager

import psutil
import pytest
from playwright.sync_api import expect, sync_playwright
from websockets.sync.client import connect

from pcagent.desktop import open_desktop
from pcagent.desktop.x11.applications import APPLICATIONS
from tests.support.bench import PCAGENT, eventually
from tests.support.vnc import free_port

# Between a person's inputs, the recorder lists what is on the screen.
REST_MS = 350


@contextmanager
def serving(*flags, env=None):
    """Gives the process, with the printed `url` on it. Expects a clean exit on leaving."""
    command = [*PCAGENT, "ui", "--port", "0", *flags]
    with subprocess.Popen(command, env=env, stdout=subprocess.PIPE, text=True) as server:
        try:
            server.url = server.stdout.readline().strip()
            yield server
        finally:
            server.terminate()
        assert server.wait(60) == 0


@contextmanager
def chromium():
    if not (path := APPLICATIONS["chromium"].program.path()):
        pytest.skip("Chromium is not installed")
    with sync_playwright() as playwright:
        only_loopback = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
        yield playwright.chromium.launch(executable_path=path, args=[only_loopback, "--disable-gpu"])


@contextmanager
def tab(browser, **options):
    """Fails if a script throws, the page's policy blocks something, or anything is asked of another host."""
    with browser.new_context(**{"viewport": {"width": 1366, "height": 768}} | options) as context:
        page, trouble = context.new_page(), []
        page.set_default_timeout(60_000)
        page.on("pageerror", lambda error: trouble.append(error.stack))
        page.on("console", lambda message: "Content Security Policy" in message.text and trouble.append(message.text))
        local = "http://127.0.0.1:", "file:", "data:", "blob:"
        page.on("request", lambda request: request.url.startswith(local) or trouble.append(request.url))
        try:
            yield page
        finally:
            assert not trouble, trouble


@contextmanager
def firefox_on(url, folder):
    """Gives a function that evaluates a script there. Playwright cannot drive a stock Firefox, so this speaks BiDi."""
    if not (program := shutil.which("firefox-esr") or shutil.which("firefox")):
        pytest.skip("Firefox is not installed")
    (profile := folder / "firefox").mkdir()
    # No proxy listens there, so it reaches nothing.
    offline = {"network.proxy.type": 1, "network.proxy.socks": "127.0.0.1", "network.proxy.socks_port": free_port()}
    offline |= {"network.proxy.socks_remote_dns": True, "network.dns.disabled": True}
    (profile / "user.js").write_text("".join(f'user_pref("{k}", {json.dumps(v)});\n' for k, v in offline.items()))
    command, ids = [program, "--headless", "--profile", profile, "--remote-debugging-port", "0"], itertools.count()
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, env={"HOME": str(folder)}) as firefox:
        try:
            address = next(line.split()[-1] for line in firefox.stderr if "BiDi listening" in line)
            with connect(f"{address}/session", proxy=None, open_timeout=60) as socket:

                def call(method, **params):
                    socket.send(json.dumps({"id": next(ids), "method": method, "params": params}))
                    return json.loads(socket.recv(120))["result"]

                def evaluate(script):
                    target = {"context": context}
                    return call("script.evaluate", expression=script, target=target, awaitPromise=False)["result"].get(
                        "value"
                    )

                call("session.new", capabilities={})
                context = call("browsingContext.getTree")["contexts"][0]["context"]
                call("browsingContext.navigate", context=context, url=url, wait="complete")
                yield evaluate
        finally:
            firefox.terminate()


def pixel(page, x, y):
    """Of the large frame."""
    read = "(canvas, [x, y]) => [...canvas.getContext('2d').getImageData(x, y, 1, 1).data]"
    return tuple(page.locator(".picture canvas").first.evaluate(read, [x, y])[:3])


def press(page, name):
    """The button of that name in the dialog, if one is open, or else the first."""
    scope = page.locator("dialog, body:not(:has(dialog))").last
    scope.get_by_role("button", name=name, exact=True).first.click()


def visit(page, server, *route):
    page.goto(f"{server.url}#/{'/'.join(map(str, route))}")


def api(server, path):
    return server.url.replace("?", f"api/{path}?")


def choose_file(page, name, data):
    page.locator("input[type=file]").set_input_files({"name": name, "mimeType": "text/plain", "buffer": data})


class Person:
    """A scripted one. It finds its targets by accessibility, and its input goes through the page's VNC client."""

    def __init__(self, page, desktop):
        self._page, self._desktop = page, desktop

    def find(self, name, role):
        def found():
            elements = (e for e in self._desktop.elements() if e.role == role and not e.covered)
            return next((e for e in elements if name in (e.name.strip(": "), e.label.strip(": "))), None)

        self._desktop.settle(quiet=0.2)
        return eventually(found)

    def click(self, name, role):
        element, canvas = self.find(name, role), self._page.locator(".desktop canvas").bounding_box()
        point = element.box.centre
        scale = canvas["width"] / self._desktop.size().width
        self._page.mouse.move(canvas["x"] + scale * point.x, canvas["y"] + scale * point.y, steps=3)
        # A busy browser's first answer to a hit test is a guess, and the recorder asks only once.
        eventually(lambda: (there := self._desktop.element_at(point)) and element.box.encloses(there.box))
        self._page.wait_for_timeout(REST_MS)
        self._page.mouse.down()
        self._page.mouse.up()
        self._page.wait_for_timeout(REST_MS)

    def fill(self, label, text, role="entry"):
        self.click(label, role)
        self._page.keyboard.type(text, delay=40)
        if role == "entry":
            eventually(lambda: self.find(label, role).text == text)
        self._page.wait_for_timeout(REST_MS)

    def await_title(self, part):
        eventually(lambda: (window := self._desktop.observe().window) and part in window.title)
        self._desktop.settle()


@contextmanager
def person_at(page, server):
    """Once the private desktop in the page is theirs."""
    expect(page.locator(".desktop.yours")).to_be_visible(timeout=120_000)
    [manager] = (child for child in psutil.Process(server.pid).children(True) if child.name() == "openbox")
    with closing(open_desktop(manager.environ())) as desktop:
        yield Person(page, desktop)


def unnamed_controls(page):
    """As Chromium tells them to a screen reader."""
    nodes = page.context.new_cdp_session(page).send("Accessibility.getFullAXTree")["nodes"]
    roles = {"button", "link", "textbox", "searchbox", "combobox", "checkbox", "slider", "progressbar", "image"}
    controls = (node for node in nodes if not node["ignored"] and node["role"]["value"] in roles)
    return [node["role"]["value"] for node in controls if not node["name"]["value"].strip()]
