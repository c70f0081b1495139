"""A real sandbox, with the tools that tests use to work in it and to check on it."""

import os
import shutil
import subprocess
import sys

import pytest

from pcagent.app.factories import grounder_factory
from pcagent.app.settings import Settings
from pcagent.core.action_text import parse_action
from pcagent.core.geometry import Size
from pcagent.core.waiting import wait_for
from pcagent.desktop import open_desktop
from pcagent.grounding.results import NotFound

if sys.platform == "linux":  # Tests that need no sandbox also run on Windows.
    from pcagent.desktop.sandbox.sandbox import Sandbox
    from pcagent.desktop.x11.applications import APPLICATIONS

PCAGENT = (sys.executable, "-m", "pcagent")
PATIENCE = 20


def pcagent(*arguments, env=None, **options):
    command = [*PCAGENT, *map(str, arguments)]
    return subprocess.run(command, env=env, capture_output=True, text=True, timeout=600, **options)


def eventually(condition):
    result = wait_for(condition, PATIENCE)
    assert result, "the condition did not come about"
    return result


def _found(look, target):
    """Waits for the target, since a window has its title before its contents."""
    found = wait_for(lambda: None if isinstance(seen := look(target), NotFound) else seen, PATIENCE) or look(target)
    assert not isinstance(found, NotFound), found.reason
    return found


class Bench:
    def __init__(self, files, size=Size(1280, 800)):  # noqa: B008
        files.mkdir(exist_ok=True)
        self.files = files
        self.sandbox = Sandbox(size, files)
        self.desktop = open_desktop(self.sandbox.environ)
        self.grounder = grounder_factory(Settings.model_construct())(self.desktop)

    @property
    def environ(self):
        return self.sandbox.environ | {"PCAGENT_HOME": os.environ["PCAGENT_HOME"]}

    def close(self):
        self.desktop.close()
        self.sandbox.close()

    def open_editor(self, name="note.txt"):
        self._note = self.files / name
        self._note.touch()
        self.sandbox.open(str(self._note))

    def open_page(self, url):
        if not APPLICATIONS["chromium"].program.path():
            pytest.skip("Chromium is not installed")
        self.sandbox.open(url)
        eventually(lambda: any(element.role == "heading" for element in self.desktop.elements()))

    def open(self, what):
        """Skips the test if the program, which is the first word, is not installed."""
        if not shutil.which(program := what.split()[0]):
            pytest.skip(f"{program} is not installed")
        self.sandbox.open(what)

    def saved_text(self):
        """What the editor holds, by way of its file."""
        self.do("type text: .", "hotkey (ctrl, s)")
        eventually(lambda: not self.title.startswith("*"))
        text = self._note.read_text(encoding="utf-8")
        self.do("press key: backspace", settle=False)
        assert "." in text
        return "".join(text.rsplit(".", 1))

    @property
    def title(self):
        window = self.desktop.observe().window
        return window.title if window else ""

    def await_title(self, part):
        assert wait_for(lambda: part in self.title, PATIENCE), self.title

    def do(self, *actions, settle=True):
        """Settles after the last action, and between two if the second needs its target found."""
        for index, text in enumerate(actions):
            if index and "element:" in text:
                self.desktop.settle()
            self.desktop.perform(_found(self.grounder.ground, parse_action(text)).action)
        if settle:
            self.desktop.settle()

    def point(self, description):
        return _found(self.grounder.locate, description).point

    def run(self, *command, **options):
        command = list(map(str, command))
        return subprocess.run(command, env=self.sandbox.environ, check=True, timeout=120, **options)

    def xdotool(self, *words):
        """Input from another program than the one under test."""
        self.run("xdotool", *(part for word in words for part in (word.split() if isinstance(word, str) else word)))

    def pcagent(self, *arguments, **options):
        return pcagent(*arguments, env=self.environ, **options)
