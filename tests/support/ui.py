"""`pcagent ui` as a process, and real Chromium to look at it."""

import subprocess
from contextlib import contextmanager

import pytest
from playwright.sync_api import sync_playwright

from pcagent.desktop.sandbox.applications import APPLICATIONS
from tests.support.bench import PCAGENT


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
    with browser.new_context(viewport={"width": 1366, "height": 768}, **options) as context:
        page, trouble = context.new_page(), []
        page.set_default_timeout(60_000)
        page.on("pageerror", lambda error: trouble.append(error.stack))
        page.on("console", lambda message: "Content Security Policy" in message.text and trouble.append(message.text))
        local = "http://127.0.0.1:", "file:", "data:"
        page.on("request", lambda request: request.url.startswith(local) or trouble.append(request.url))
        try:
            yield page
        finally:
            assert not trouble, trouble


def pixel(page, x, y):
    """Of the large frame."""
    read = "(canvas, [x, y]) => [...canvas.getContext('2d').getImageData(x, y, 1, 1).data]"
    return tuple(page.locator(".picture canvas").first.evaluate(read, [x, y])[:3])
