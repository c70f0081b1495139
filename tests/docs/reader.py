"""Follows a tutorial in one shell, block by block, as its reader would."""

import os
import re
import signal
import socket
import subprocess
import sys
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import psutil
from markdown_it import MarkdownIt

from pcagent.app.factories import grounder_factory
from pcagent.app.scripting import play
from pcagent.app.settings import Settings
from pcagent.core.action_text import parse_action
from pcagent.core.waiting import wait_for
from pcagent.desktop import open_desktop

ROOT = Path(__file__).parents[2]
_PORT, _END = "8770", "The block has ended with status "
_PATIENCE = 1800


class Reader:
    def __init__(self, name, folder, environ, replacements=()):
        """The shell starts in `folder`, which stands for the checkout."""
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
        text = (ROOT / "docs/tutorials" / name).read_text(encoding="utf-8")
        for old, new in {_PORT: str(self.port), **dict(replacements)}.items():
            text = text.replace(old, new)
        self._blocks = [token for token in MarkdownIt().parse(text) if token.type == "fence"]
        assert self._take("sh").startswith("scripts/setup\n")  # That has installed what runs these tests.
        (folder / "examples").symlink_to(ROOT / "examples")
        self.folder, self._log, self._start = folder / "tutorial", folder / "terminal.log", 0
        environ = {**environ, "PATH": f"{Path(sys.executable).parent}{os.pathsep}{environ['PATH']}"}
        with self._log.open("w") as log:
            streams = {"stdin": subprocess.PIPE, "stdout": log, "stderr": log, "text": True}
            self._shell = subprocess.Popen(["bash"], cwd=folder, env=environ, start_new_session=True, **streams)

    def close(self):
        os.killpg(self._shell.pid, signal.SIGTERM)
        self._shell.communicate()

    @property
    def is_at_the_end(self):
        return not self._blocks

    @property
    def output(self):
        """Of the latest block."""
        return self._log.read_bytes()[self._start :].decode(errors="replace")

    def run(self, status=0):
        self._begin()
        return self._finish(status)

    def save_as(self, name):
        (self.folder / name).write_text(self._take(Path(name).suffix[1:]), encoding="utf-8")

    @contextmanager
    def recording(self):
        """Runs the next block. Meanwhile, gives a function that plays the person in the sandbox that it has opened."""
        self._begin()
        wait_for(lambda: "Recording" in self.output or _END in self.output, _PATIENCE)
        assert _END not in self.output, self.output
        with self.sandbox() as (desktop, grounder):
            yield lambda *actions: [play(parse_action(action), desktop, grounder) for action in actions]
            desktop.perform(parse_action("hotkey (ctrl, alt, f)"))
        self._finish(0)

    @contextmanager
    def sandbox(self):
        """The desktop of the command under way, and a grounder for it."""
        with closing(open_desktop(self._window_manager().environ())) as desktop:
            yield desktop, grounder_factory(Settings.model_construct())(desktop)

    def _window_manager(self):
        for process in psutil.Process(self._shell.pid).children(recursive=True):
            with suppress(psutil.NoSuchProcess):
                if process.name() == "openbox":
                    return process
        raise AssertionError(f"No sandbox is open.\n{self.output}")

    def _take(self, language):
        block = self._blocks.pop(0)
        assert block.info == language, block.content
        return block.content

    def _begin(self):
        self._start = self._log.stat().st_size
        commands = " && ".join(self._take("sh").replace("\\\n", "").splitlines()).replace("& &&", "&")
        print(f'{{ {commands}; }} </dev/null; echo "{_END}$?."', file=self._shell.stdin, flush=True)

    def _finish(self, status):
        """What the page shows after the commands must be in their output, where `…` stands for any text."""
        wait_for(lambda: _END in self.output, _PATIENCE)
        assert f"{_END}{status}." in self.output, self.output
        if self._blocks and self._blocks[0].info in ("text", "yaml"):
            lines = (".*".join(map(re.escape, line.split("…"))) for line in self._blocks.pop(0).content.splitlines())
            shown = "(?s:.*)".join(lines)
            assert re.search(shown, self.output), self.output
        return self.output
