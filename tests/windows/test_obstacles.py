"""Wine has window stations and desktops. It has no lock and no rights, so stand-ins give Windows' answers for those."""

import ctypes
import os
import subprocess
import sys
import venv
from contextlib import closing

import psutil
import pytest

from pcagent.core.actions import Click, Type
from pcagent.core.errors import DesktopError, StoreError
from pcagent.core.events import Withheld
from pcagent.core.steps import End
from pcagent.desktop import open_listener
from pcagent.desktop.windows import access, tap
from pcagent.desktop.windows.win32 import WTSINFOEXW
from pcagent.store.files import write_whole
from pcagent.store.locking import locked
from tests.support.wine import eventually, started

MOVE_THEN_ACT = """
import ctypes, sys
from pcagent.cli import main
user32 = ctypes.WinDLL("user32")
assert {move}
sys.argv[1:] = ["act", "type text: x"]
main()
"""


@pytest.mark.parametrize(
    ("move", "cause"),
    [
        ("user32.SetProcessWindowStation(user32.CreateWindowStationW('Service', 0, 0x37F, None))", "no permission"),
        ("user32.SetThreadDesktop(user32.CreateDesktopW('Other', None, None, 0, 0x1FF, None))", "another desktop"),
    ],
    ids=["as a service", "behind another desktop"],
)
def test_away_from_the_screen_the_cause_is_named(move, cause):
    done = subprocess.run([sys.executable, "-c", MOVE_THEN_ACT.format(move=move)], input=b"", capture_output=True)
    assert (done.returncode, cause in done.stderr.decode()) == (2, True), done.stderr


class StandInSessions:
    def __init__(self, state, flags):
        self._info = WTSINFOEXW(Level=1, SessionState=state, SessionFlags=flags)

    def WTSQuerySessionInformationW(self, server, session, kind, answer, size):
        answer.contents = self._info
        return True

    def WTSFreeMemory(self, memory):
        pass


@pytest.mark.parametrize(("state", "flags", "cause"), [(0, 0, "screen is locked"), (4, 1, "disconnected")])
def test_a_locked_screen_stops_looking_and_acting(desktop, notepad, monkeypatch, state, flags, cause):
    monkeypatch.setattr(access, "wtsapi32", StandInSessions(state, flags))
    for attempt in desktop.observe, lambda: desktop.perform(Type("lost")):
        with pytest.raises(DesktopError, match=cause):
            attempt()
    monkeypatch.setattr(access, "wtsapi32", StandInSessions(0, 1))
    desktop.perform(Type("kept"))
    notepad.await_text("kept")


@pytest.fixture
def elevated(notepad, monkeypatch):
    post = access.user32.PostMessageW

    def stand_in(window, *message):
        if window != notepad.id:
            return post(window, *message)
        ctypes.set_last_error(5)
        return False

    monkeypatch.setattr(access.user32, "PostMessageW", stand_in)
    return notepad


def test_an_elevated_window_is_named_and_gets_nothing(desktop, elevated):
    for action in Type("lost"), Click(elevated.page.centre):
        with pytest.raises(DesktopError, match=r"\(notepad.exe\) runs as administrator"):
            desktop.perform(action)
    assert elevated.text == ""


def test_recording_an_elevated_window_leaves_a_mark_and_changes_the_sign(desktop, elevated):
    with closing(open_listener(os.environ)) as listener:
        assert isinstance(listener.next(1), Withheld)
        listener.show_sign("Recording", "#c8102e")
        eventually(lambda: desktop.observe().frame.getpixel((1170, 1)) == (0xB3, 0x5C, 0))


def test_once_the_hooks_are_gone_the_recorder_is_told_and_the_agent_stops(desktop, notepad, monkeypatch):
    holders, start = [], subprocess.Popen
    monkeypatch.setattr(tap.subprocess, "Popen", lambda *a, **k: holders.append(start(*a, **k)) or holders[-1])
    with closing(open_listener(os.environ)) as listener, closing(desktop.watch({}, lambda: None)) as watch:
        for holder in holders:
            holder.kill()
        with pytest.raises(DesktopError, match="Security software"):
            eventually(lambda: listener.next(0.1) and None)
        eventually(lambda: watch.failure)
        with pytest.raises(DesktopError, match="Security software"):
            desktop.perform(Type("lost"))
    assert notepad.text == ""


def test_the_hooks_have_priority_when_a_venvs_launcher_starts_them(tmp_path, monkeypatch):
    venv.create(tmp_path / "venv", system_site_packages=True)
    monkeypatch.setattr(sys, "executable", str(tmp_path / "venv" / "Scripts" / "python.exe"))
    with closing(tap.Tap(lambda _: None)) as started_tap:
        launcher = psutil.Process(started_tap._process.pid)
        assert psutil.ABOVE_NORMAL_PRIORITY_CLASS in [child.nice() for child in launcher.children()]


def test_an_episode_that_is_being_written_cannot_be_removed_by_another_process(library, tmp_path):
    writer = library.create("human", "Grüße 你好")
    with started(tmp_path, "rm", writer.folder.name) as removal:
        assert removal.status() == 2
    assert "being written by another pcagent" in removal.output
    writer.close(End("finished"))
    with locked(writer.folder):
        pass
    with started(tmp_path, "rm", writer.folder.name) as removal:
        assert removal.status() == 0, removal.output
    assert list(library.folder.iterdir()) == []


def test_a_file_that_is_open_elsewhere_is_waited_for_and_then_named(tmp_path, monkeypatch):
    path = tmp_path / "results.csv"
    write_whole(path, b"old\n")
    with path.open("rb"), pytest.raises(StoreError, match="Close the program that has it open"):
        write_whole(path, b"new\n")
    assert [(each.name, each.read_bytes()) for each in tmp_path.iterdir()] == [("results.csv", b"old\n")]
    with path.open("rb") as scanner:
        monkeypatch.setattr("time.sleep", lambda _: scanner.close())
        write_whole(path, b"new\n")
    assert path.read_bytes() == b"new\n"
