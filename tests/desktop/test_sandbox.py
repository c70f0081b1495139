import os
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import psutil
import pytest

from pcagent.desktop.x11.applications import APPLICATIONS
from tests.support.bench import PCAGENT, Bench, eventually, pcagent


def alive(processes):
    return [p for p in processes if p.is_running() and p.status() != psutil.STATUS_ZOMBIE]


def test_the_command_runs_inside_and_its_status_and_files_come_back(tmp_path):
    script = "xdotool getactivewindow getwindowname; cd; echo a >Documents/a.txt; echo b >a.txt; exit 7"
    result = pcagent("sandbox", "--open", "editor", "--files", tmp_path / "out", "--", "sh", "-c", script)
    assert result.returncode == 7
    assert "Mousepad" in result.stdout
    assert {path.name: path.read_text() for path in (tmp_path / "out").iterdir()} == {
        "a.txt": "a\n",
        "a (2).txt": "b\n",
    }


def test_files_are_kept_even_if_no_folder_was_named():
    result = pcagent("sandbox", "--size", "800x600", "--", "sh", "-c", "echo a >~/Documents/a.txt")
    assert (Path(result.stderr.split("are in ")[1].strip()) / "a.txt").exists()


def test_no_process_and_no_scratch_folder_survives_sigkill(site):
    script = 'setsid sleep 600 & echo "$XAUTHORITY"; sleep 600'
    command = [*PCAGENT, "sandbox", "--open", "impress", "--open", "editor", "--", "sh", "-c", script]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        scratch = Path(process.stdout.readline()).parent
        parent = psutil.Process(process.pid)
        try:
            eventually(lambda: "sleep" in {member.name() for member in parent.children(recursive=True)})
            family = parent.children(recursive=True)
            assert {"Xvfb", "openbox", "soffice.bin", "mousepad", "sleep"} <= {member.name() for member in family}
        finally:
            process.kill()
    eventually(lambda: not alive(family) and not scratch.exists())


def test_the_dock_starts_applications_and_switches_between_them(bench):
    for label, title in [("Writer", "Writer"), ("Editor", "Mousepad"), ("Writer", "Untitled 1 - LibreOffice Writer")]:
        bench.do(f"click element: the {label} button in the dock")
        eventually(lambda title=title: title in bench.title)


def test_one_process_drives_two_displays(bench, tmp_path):
    with closing(Bench(tmp_path / "other")) as other:
        for each in (bench, other):
            each.open_editor()
        bench.do("type text: one 一")
        other.do("type text: two 二")
        assert (bench.saved_text(), other.saved_text()) == ("one 一", "two 二")


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can try it as another user")
def test_another_user_cannot_open_the_display(bench):
    def attempt(**identity):
        environ = {"DISPLAY": bench.environ["DISPLAY"], "PATH": os.defpath}
        return subprocess.run(["xdotool", "getmouselocation"], env=environ, capture_output=True, **identity).returncode

    assert (attempt(), attempt(user="nobody") != 0) == (0, True)


def test_a_missing_program_is_named_with_its_package():
    result = pcagent("sandbox", "--", "true", env=os.environ | {"PATH": str(Path(sys.executable).parent)})
    assert result.returncode == 2
    assert "apt-get install xvfb" in result.stderr


def test_a_person_demonstrates_through_the_view(bench, library):
    command = ["sandbox", "--view", "--size", "800x600", "--open", "editor", "--", "pcagent", "record", "--task", "Hi"]
    bench.run("setxkbmap", "de")
    with subprocess.Popen([*PCAGENT, *command], env=bench.environ | {"WAYLAND_DISPLAY": "wayland-0"}) as process:
        eventually(library.folders)
        bench.await_title("pcagent sandbox")
        bench.xdotool("sleep 0.5 mousemove 500 400 key 43 31 29 ctrl+alt+f")
        assert process.wait(30) == 0
    assert [step.action.text for step in library.find("latest").steps] == ["hiz"]


def test_a_profile_keeps_a_sign_in_and_serves_one_sandbox_at_a_time(site, tmp_path):
    if not APPLICATIONS["chromium"].program.path():
        pytest.skip("Chromium is not installed")

    def visit(*command):
        return pcagent("sandbox", "--profile", tmp_path / "profile", "--open", f"{site}/visits.html", "--", *command)

    title = "until xdotool getactivewindow getwindowname | grep Visit; do sleep 0.1; done"
    assert visit("sh", "-c", title).stdout.startswith("Visit 1")
    second = visit("sh", "-c", f'{title}; pcagent sandbox --profile "$HOME" -- true')
    assert second.stdout.startswith("Visit 2")
    assert "Another sandbox is using" in second.stderr
    assert "not a sandbox's profile" in pcagent("sandbox", "--profile", tmp_path, "--", "true").stderr
