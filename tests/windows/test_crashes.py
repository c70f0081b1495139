import subprocess
import sys
from contextlib import contextmanager

import pytest

from pcagent.core.screen import Crash
from pcagent.desktop.windows import stack
from tests.support.wine import eventually, recording

# It shows a window, and then runs the line that it is sent. No dialog tells of its fault.
_STAND_IN = """
import ctypes
from pcagent.desktop.windows.pump import Pump
from pcagent.desktop.windows.win32 import user32
kernel32 = ctypes.WinDLL("kernel32")
kernel32.SetErrorMode(2)
Pump(lambda: user32.CreateWindowExW(0, "STATIC", "Stand-in", 0x10C00000, 50, 50, 300, 200, None, None, None, None))
exec(input())
"""
_FAULT = "kernel32.CreateThread(None, 0, ctypes.c_void_p(8), None, 0, None); kernel32.Sleep(-1)"


@contextmanager
def stand_in_program():
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([sys.executable, "-c", _STAND_IN], text=True, **pipes) as process:
        try:
            eventually(lambda: any(window.pid == process.pid for window in stack.stack()))
            yield process
        finally:
            process.kill()


@pytest.mark.parametrize(
    ("ending", "crashed"),
    [
        (_FAULT, True),
        ("kernel32.ExitProcess(0xE0434352)", True),
        ("kernel32.ExitProcess(0)", False),
        ("kernel32.ExitProcess(1)", False),
        ("kernel32.ExitProcess(-1)", False),
        ("kernel32.ExitProcess(0xC000013A)", False),
    ],
    ids=["an access violation", "the code of a .NET exception", "0", "1", "-1", "the code of Ctrl+C"],
)
def test_only_an_exception_is_a_crash_and_it_is_told_once(desktop, ending, crashed):
    with stand_in_program() as program:
        assert desktop.crashes() == []
        program.communicate(ending)
        assert desktop.crashes() == ([Crash("python.exe", program.pid)] if crashed else [])
        assert desktop.crashes() == []


def test_the_recorder_tells_of_a_crash_and_goes_on(notepad, person, tmp_path):
    with stand_in_program() as program, recording(tmp_path, person) as recorder:
        person.click(notepad.page.centre)
        person.do("key Return Home")  # A click on another window is told of once a later step is whole.
        recorder.await_output("click")
        program.communicate(_FAULT)
        recorder.await_output("python.exe has crashed.")
