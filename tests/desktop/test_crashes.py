"""Programs that die: who is told, and what is never asked again."""

import os
import signal
import subprocess
from contextlib import closing

import psutil
import pytest

from pcagent.core.geometry import Size
from pcagent.core.screen import Crash
from pcagent.desktop import open_desktop
from pcagent.desktop.sandbox.sandbox import Sandbox
from pcagent.desktop.x11 import SANDBOX_VARIABLE, crashes
from pcagent.desktop.x11.atspi import method
from pcagent.desktop.x11.starting import is_alive
from tests.support.bench import PCAGENT, eventually
from tests.support.recording import recording


def front(bench):
    return bench.desktop.observe().window.pid


def end(pid, how=signal.SIGSEGV):
    os.kill(pid, how)
    eventually(lambda: not is_alive(pid))


@pytest.mark.parametrize("status_kept", [True, False])
def test_a_crash_is_told_once_and_quitting_is_none(bench, monkeypatch, status_kept):
    if not status_kept:
        monkeypatch.setattr(crashes, "_exit_status", lambda *_: None)
    for program, name in (("editor", "Mousepad"), ("featherpad", "FeatherPad")):
        bench.sandbox.open(program)
        assert bench.desktop.crashes() == []
        pid = front(bench)
        bench.do("hotkey (ctrl, q)")
        eventually(lambda pid=pid: not is_alive(pid))
        assert bench.desktop.crashes() == []

        bench.sandbox.open(program)
        assert bench.desktop.crashes() == []
        end(pid := front(bench))
        assert eventually(bench.desktop.crashes) == [Crash(name, pid, certain=status_kept)]
        assert bench.desktop.crashes() == []


def test_a_program_that_is_asked_to_end_has_not_crashed(bench):
    bench.sandbox.open("xterm")
    bench.desktop.crashes()
    bench.do("type text: exit", "press key: enter")
    assert bench.desktop.crashes() == []
    bench.open_editor()
    bench.desktop.crashes()
    end(front(bench), signal.SIGTERM)
    assert bench.desktop.crashes() == []


@pytest.mark.parametrize(("death", "later"), [(signal.SIGSEGV, None), (signal.SIGKILL, "frame")])
def test_a_program_that_dies_of_a_query_is_not_sent_it_again_unless_it_was_killed(bench, monkeypatch, death, later):
    """A harmless call stands in for a deadly one: the first program is stopped before it, and ended after it."""
    answers, doomed = [], []

    def deadly(bus, root):
        pid = doomed.pop() if doomed and root.toolkit == "Qt" else None
        if pid:
            os.kill(pid, signal.SIGSTOP)
            eventually(lambda: psutil.Process(pid).status() == psutil.STATUS_STOPPED)
        if root.toolkit == "Qt":
            answers.append(bus.ask_one(method(root.ref, "Accessible.GetRoleName")))
        if pid:
            os.kill(pid, death)
            end(pid, signal.SIGCONT)

    def has_menus():
        return "File" in {element.name for element in bench.desktop.elements()}

    monkeypatch.setattr("pcagent.desktop.x11.accessibility.read_shortcuts", deadly)
    bench.sandbox.open("featherpad")
    eventually(has_menus)
    assert answers[-1] == "frame"
    doomed.append(front(bench))
    eventually(lambda: bench.desktop.elements() and not doomed)
    assert [str(crash) for crash in eventually(bench.desktop.crashes)] == ["FeatherPad has crashed."]

    bench.sandbox.open("featherpad")
    answers.clear()
    eventually(has_menus)
    assert set(answers) == {later}


def test_the_recorder_tells_of_a_crash_and_goes_on(bench):
    bench.open_editor()
    with recording(bench, "--task", "Write") as session:
        bench.xdotool("type before")
        eventually(lambda: bench.title.startswith("*"))
        end(front(bench))
        eventually(lambda: "Mousepad has crashed." in session.output)
        assert session.process.poll() is None
    assert session.actions[0] == "type text: before"


def test_a_planner_is_told_of_a_crash_and_the_program_is_opened_as_it_was(bench, model):
    bench.open_editor("behind.txt")
    (file := bench.files / "front.txt").touch()
    bench.sandbox.open(f"featherpad {file}")
    pid = front(bench)
    model.replies += [lambda _: end(pid) or "Thought: Wait.\nAction: wait"]
    model.plan("fail")
    result = bench.pcagent("run", "Write", *model.flags)
    assert "FeatherPad has crashed." in model.said(1)
    assert "come to the front" not in model.said(1)
    assert "FeatherPad has crashed." in result.stdout + result.stderr
    assert "opened again" in model.said(1)
    bench.await_title("front.txt")


def test_libreoffice_gets_its_unsaved_work_back_after_a_crash(bench, model):
    def answer(button):
        return f'Thought: Recover.\nAction: click element: the "{button}" button'

    def crash(_):
        os.kill(front(bench), signal.SIGSEGV)
        bench.await_title("Document Recovery")
        return "Thought: Wait.\nAction: wait"

    def once(button):
        return lambda _: eventually(lambda: button in {e.name for e in bench.desktop.elements()}) and answer(button)

    bench.sandbox.open("writer")
    bench.do("type text: Not saved yet")
    model.replies += [crash, answer("OK"), answer("Start"), once("Finish")]
    model.plan("fail")
    bench.pcagent("run", "Write", *model.flags)
    assert "libreoffice-writer has crashed.\nIt offers to save" in model.said(1)
    assert "opened again. Accept" in model.said(2)
    eventually(lambda: "Not saved yet" in {element.text for element in bench.desktop.elements()})


def test_a_kept_profile_offers_no_recovery_of_what_was_open_at_its_end(tmp_path, monkeypatch):
    monkeypatch.setattr("pcagent.desktop.sandbox.sandbox.SAVE_SECONDS", 0)  # LibreOffice lets them all pass.
    for _ in range(2):
        with closing(Sandbox(Size(800, 600), tmp_path, tmp_path / "profile")) as sandbox:
            sandbox.open("writer")
            with closing(open_desktop(sandbox.environ)) as desktop:
                assert desktop.observe().window.title == "Untitled 1 - LibreOffice Writer"
            settings = tmp_path / "profile/.config/libreoffice/4/user/registrymodifications.xcu"
            eventually(lambda settings=settings: b"RecoveryList" in settings.read_bytes())


@pytest.mark.parametrize(("death", "reopened"), [(signal.SIGSEGV, True), (signal.SIGKILL, False)])
def test_outside_a_sandbox_no_command_line_is_run_again_and_what_was_killed_stays_closed(bench, death, reopened):
    (file := bench.files / "mine.txt").touch()
    bench.sandbox.open(f"featherpad {file}")
    with closing(
        open_desktop({name: value for name, value in bench.environ.items() if name != SANDBOX_VARIABLE})
    ) as desktop:
        desktop.crashes()
        end(front(bench), death)
        assert desktop.reopen(eventually(desktop.crashes)[0]) == reopened
        assert ("Untitled" in bench.title) == reopened


def test_a_demonstration_is_not_followed_past_a_crash(bench, library):
    bench.open_editor()
    with recording(bench, "--task", "Write"):
        bench.do("type text: one", *["press key: enter", "type text: more"] * 8)
    bench.do("hotkey (ctrl, a)", "press key: delete")
    with subprocess.Popen([*PCAGENT, "run", "Write"], env=bench.environ) as run:
        eventually(lambda: "one" in bench.desktop.focused().text)
        end(front(bench))
    ending = library.find("latest").end
    assert (run.returncode, ending.outcome) == (1, "failed")
    assert ending.reason.startswith("Mousepad has crashed.")
