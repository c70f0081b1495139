"""The `launch` action, in real sandboxes. The model is a scripted stand-in."""

import os
import shutil
from pathlib import Path

import pytest

from pcagent.app.desktops import SandboxOptions
from pcagent.app.scripting import demonstrate
from pcagent.core.action_text import parse_action
from pcagent.core.actions import Launch, Wait
from pcagent.desktop.x11 import SANDBOX_VARIABLE
from tests.support.bench import pcagent
from tests.support.entries import install


@pytest.fixture
def data_home(bench):
    return Path(bench.environ["HOME"], ".local/share")


def test_only_an_installed_application_is_started_and_it_gets_no_secret(bench, data_home, model, library):
    """The sandbox stands in for the user's own screen."""
    install(data_home, "notes", "Field Notes", "sh -c 'env >Documents/env; exec mousepad'")
    install(data_home, "hidden", "Helper", "touch Documents/ran", NoDisplay="true")
    install(data_home, "broken", "Broken", "sh -c 'echo no licence'")
    refused = "touch Documents/ran", shutil.which("mousepad"), "Field Notes; touch Documents/ran", "Helper"
    model.plan(*(f"launch: {name}" for name in refused), "launch: field notes", "launch: Broken", "finish")
    environ = {name: value for name, value in bench.environ.items() if name != SANDBOX_VARIABLE}
    secrets = {"PIN": "swordfish", "PCAGENT_API_KEY": "swordfish"}
    result = pcagent("run", "Start it", *model.flags, "--secret", "PIN", env=environ | secrets)
    assert result.returncode == 0, result.stderr
    step = library.find("latest").steps[0]
    assert (step.action, len(step.misses), "Mousepad" in bench.title) == (Launch("field notes"), 4, True)
    assert "Field Notes" in model.said(1)
    assert "Broken exited without showing a window. Its last output: no licence" in model.said(6)
    assert [path.name for path in bench.files.iterdir()] == ["env"]
    assert "swordfish" not in (bench.files / "env").read_text()


def test_a_terminal_is_not_started_without_consent_whatever_its_name(tmp_path, model):
    install(tmp_path, "box", "Black Box", "sh -c 'touch ran; exec mousepad'", Categories="TerminalEmulator;")
    model.plan("launch: Black Box", "launch: Black Box", "finish")
    command = "run", "Start it", *model.flags, "--sandbox", "--size", "800x600", "--files", tmp_path / "files"
    environ = os.environ | {"XDG_DATA_HOME": str(tmp_path)}
    refusing = pcagent(*command, env=environ)
    assert '--allow "terminal"' in refusing.stdout + refusing.stderr
    assert not (tmp_path / "files/ran").exists()
    assert pcagent(*command, "--allow", "terminal", env=environ).returncode == 0
    assert (tmp_path / "files/ran").exists()


def test_a_demonstration_that_launches_is_followed_annotated_and_exported(tmp_path):
    script = "launch: Editor", "type text: milk", "hotkey (ctrl, s)", "hotkey (ctrl, a)", "type text: list.txt"
    actions = [*map(parse_action, script), parse_action("press key: enter")]
    shown = demonstrate("Note down milk", actions, SandboxOptions("1000x700", files=tmp_path / "files"), print)
    assert [step.action for step in shown.recorded_steps if step.action != Wait()] == actions

    (tmp_path / "files/list.txt").unlink()
    where = "--sandbox", "--size", "1000x700", "--files", tmp_path / "files"
    result = pcagent("run", "Note down bread", "--like", shown.id, *where, "--expect", "file:list.txt")
    assert result.returncode == 0, result.stderr
    assert (tmp_path / "files/list.txt").read_text() == "bread"

    assert pcagent("annotate", shown.id).returncode == 0
    assert pcagent("export", shown.id, "--out", tmp_path / "set").returncode == 0
    rows = "".join(path.read_text() for path in (tmp_path / "set").rglob("*.jsonl"))
    assert "I start Editor.\\nAction: launch: Editor" in rows
