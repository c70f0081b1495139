import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from pptx import Presentation

from pcagent.app.settings import Settings
from pcagent.core.actions import Click, Type
from pcagent.core.geometry import Point
from tests.support.bench import pcagent
from tests.support.samples import element, episode_of


@pytest.mark.long
def test_the_demo_leaves_three_right_posters_and_a_report(tmp_path):
    result = pcagent("demo", "--out", tmp_path / "demo")
    assert result.returncode == 0, result.stderr
    posters = {p.name: [shape.text for shape in Presentation(p).slides[0].shapes] for p in tmp_path.glob("demo/*.pptx")}
    assert posters == {
        "Barbara Liskov.pptx": ["Barbara Liskov", "Turing Award 2008\ndata abstraction and fault tolerance"],
        "Frances Allen.pptx": ["Frances Allen", "Turing Award 2006\noptimizing compilers"],
        "Andrew Yao 姚期智.pptx": ["Andrew Yao 姚期智", "Turing Award 2000\nthe theory of computation"],
    }
    assert all(name in result.stdout for name in [*posters, "report.md"])
    report = (tmp_path / "demo/report.md").read_text(encoding="utf-8")
    assert report.count("](pictures/") == len(list(tmp_path.glob("demo/pictures/*"))) >= 16  # More if it had to wait.


def test_help_loads_nothing_heavy():
    script = (
        "import sys, pcagent.cli; print(*{'numpy', 'PIL', 'pydantic', 'openai', 'Xlib', 'rich'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == ""


@pytest.mark.skipif(sys.platform != "linux", reason="The packages are Debian's")
def test_doctor_ends_with_one_command_for_all_that_is_missing(tmp_path):
    for name in "openbox", "dbus-daemon", "Xephyr", "chromium":
        (tmp_path / name).symlink_to(shutil.which("true"))
    result = pcagent("doctor", env=os.environ | {"PATH": f"{tmp_path}:{Path(sys.executable).parent}"})
    _, _, packages = result.stdout.splitlines()[-1].partition("apt-get install --no-install-recommends ")
    assert result.returncode == 2
    assert sorted(packages.split()) == [
        *("libreoffice-calc", "libreoffice-gtk3", "libreoffice-impress", "libreoffice-writer"),
        *("mousepad", "tigervnc-standalone-server", "x11-xkb-utils", "xvfb"),
    ]


def test_ls_show_and_annotate(library):
    episode = episode_of(library, "Save\x1b[2J it", Click(Point(20, 20)), Type("a"), clicked=element("button", "Save"))
    (episode_of(library, "Damaged").folder / "episode.json").write_text("{")
    listing = pcagent("ls", "--json")
    assert json.loads(listing.stdout) == [
        {"id": episode.id, "task": "Save\x1b[2J it", "origin": "human", "outcome": "finished", "steps": 2}
    ]
    assert "is damaged" in listing.stderr
    assert "\x1b" not in pcagent("ls").stdout

    assert "1 of 1" in pcagent("annotate", episode.id).stdout
    step = json.loads(pcagent("show", episode.id, "--json").stdout)["steps"][0]
    assert (step["action"], step["target"], step["element"]["name"]) == ("click (20, 20)", 'the "Save" button', "Save")


def test_act_stops_at_a_target_that_is_not_there(editor):
    result = editor.pcagent("act", "type text: a", "click element: Export to PDF", "type text: b")
    assert (result.returncode, editor.saved_text()) == (1, "a")


def test_act_sends_nothing_if_any_action_is_unreadable(editor):
    assert (editor.pcagent("act", "type text: a", "dance").returncode, editor.saved_text()) == (2, "")


@pytest.mark.parametrize(
    ("arguments", "environ", "remedy"),
    [
        (["record"], {}, "pcagent sandbox"),
        (["record"], {"DISPLAY": "nonsense"}, "Check DISPLAY"),
        (["record"], {"DISPLAY": "nonsense", "WAYLAND_DISPLAY": "wayland-0"}, "Wayland"),
        (["act", "wait"], {"DISPLAY": "nonsense", "XDG_SESSION_TYPE": "wayland"}, "Wayland"),
        (["run", "Task"], {}, "--base-url URL --model NAME"),
        (["run", "Task", "--model", "m"], {}, "Give both"),
        (["run", "Task", "--like", "latest"], {}, "pcagent record"),
        (["run", "Task", "--open", "impress"], {}, "Add --sandbox"),
        (["run", "Task"], {"PCAGENT_TIMEOUT": "soon"}, "PCAGENT_TIMEOUT"),
        (["sandbox", "--size", "big", "--", "true"], {}, "1920x1080"),
        (["sandbox", "--open", "paint", "--", "true"], {}, "impress"),
        (["locate", "OK", "--grounder-dialect", "x"], {}, "molmo"),
        (["show", "nothing"], {}, "pcagent ls"),
    ],
)
def test_bad_input_gives_one_message_with_a_remedy(arguments, environ, remedy):
    result = pcagent(*arguments, env=os.environ | environ)
    assert (result.returncode, result.stdout, len(result.stderr.splitlines())) == (2, "", 2)
    assert remedy in result.stderr


def test_flags_win_over_variables_and_those_over_the_file(library, monkeypatch):
    library.prepare()
    (library.folder.parent / "config.toml").write_text('model = "file"\nbase_url = "file"\ngrounder_model = "file"\n')
    monkeypatch.setenv("PCAGENT_MODEL", "variable")
    monkeypatch.setenv("PCAGENT_BASE_URL", "variable")
    settings = Settings.load(model="flag", base_url=None)
    assert (settings.model, settings.base_url, settings.grounder_model) == ("flag", "variable", "file")
