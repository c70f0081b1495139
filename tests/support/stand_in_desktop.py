"""A stand-in for a desktop, for tests of the loop that need no program. It keeps the input that it is given."""

import io
import time
from dataclasses import replace
from pathlib import Path

from PIL import Image, ImageDraw

from pcagent.app import running
from pcagent.app.approval import Approval
from pcagent.app.options import RunOptions
from pcagent.app.settings import Settings
from pcagent.core.action_text import format_action
from pcagent.core.geometry import Size
from pcagent.core.screen import Observation
from pcagent.desktop.session import Session
from tests.support.samples import WINDOW, element

DIALOG = replace(WINDOW, title="Are you sure?", dialog=True, id=2)


class StandInDesktop:
    """Each input draws a mark in the bottom line. `effects` has what else an input does, by its text."""

    def __init__(self, size=(1000, 500)):
        self.frame, self.window, self.label = Image.new("RGB", size, "white"), WINDOW, "Next"
        self.done, self.effects, self.said = [], {}, []
        self.behind, self.crashed = [], []

    def run(self, task="Go", answers=None, resumes=None, options=None, **flags):
        """`answers` are what the person types."""
        options, settings = RunOptions(fresh=True, **options or {}), Settings.load(**flags)
        approval = Approval(options, settings, self.said.append, answers and io.BytesIO(answers.encode()))
        session, assignment = Session(self, Path.cwd(), shared=False), running.assign(task, options, settings, resumes)
        with approval.supervising(session) as supervisor:
            return running.Runner(options, settings).attempt(assignment, session, supervisor, approval.say, resumes)

    def paint(self, box, colour="black"):
        self.frame = self.frame.copy()
        ImageDraw.Draw(self.frame).rectangle(box, colour)

    def open_dialog(self):
        self.window = DIALOG

    def perform(self, action):
        self.done.append(format_action(action))
        left, top = 20 * len(self.done), self.frame.height - 12
        self.paint((left, top, left + 12, top + 10))
        self.effects.get(self.done[-1], lambda: None)()

    def observe(self):
        return Observation(self.frame, time.monotonic(), self.window)

    def size(self):
        return Size(*self.frame.size)

    def element_at(self, point):
        return element("button", self.label, at=point)

    def window_at(self, point):
        return self.window

    def focused(self):
        return element("password text", "PIN", editable=True)

    def elements(self, blocked=False):
        return []

    def windows(self):
        return [self.window, *self.behind]

    def crashes(self):
        crashed, self.crashed = self.crashed, []
        return crashed

    def settle(self, *_):
        return True

    def activate(self, window):
        pass
