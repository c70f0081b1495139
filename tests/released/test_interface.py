"""The commands, flags, settings, actions and Python names in the first release's docs are still taken."""

import inspect
import json
import shlex
from pathlib import Path

import pytest
import typer

import pcagent
from pcagent.agent.dialects import planner_dialect
from pcagent.app.settings import Settings
from pcagent.cli.shared import app
from pcagent.core.action_text import format_action, parse_action
from pcagent.core.geometry import Size
from pcagent.grounding.dialects import dialect_named

RELEASED = json.loads(Path(__file__).with_name("interface.json").read_bytes())
ACTIONS = r"""
click element: the OK button
right click (640, 360)
middle click (640, 360)
double click (640, 360)
triple click (640, 360)
ctrl+shift+click (640, 360)
drag from (1, 2) to (3, 4)
scroll (0, -3) at (640, 360)
press key: enter x3
hotkey (ctrl, s)
type text: C:\new
type json: "one\ntwo"
read element: the text after "Phone" as phone
type value: phone
wait
finish
finish: 42
fail
"""
ATTRIBUTES = {
    "Episode": "id folder task origin outcome reason evidence answer values steps",
    "Step": "action target thought screenshot",
    "OSWorldAgent": "reset predict",
    "WindowsAgentArenaAgent": "reset predict",
}


def command_for(words):
    """The command that they begin with, and its arguments."""
    command, words = typer.main.get_command(app), list(words)
    while hasattr(command, "commands"):
        command = command.commands[words.pop(0)]
    return command, words


@pytest.mark.parametrize(("name", "flags"), RELEASED["flags"].items())
def test_a_command_has_all_of_its_flags(name, flags):
    command, _ = command_for(name.split())
    assert set(flags.split()) <= {flag for each in command.params for flag in (*each.opts, *each.secondary_opts)}


def test_each_command_line_is_parsed():
    for line in RELEASED["commands"]:
        command, arguments = command_for(shlex.split(line))
        assert not command.make_context(line, arguments).args


def test_each_setting_and_dialect_is_known():
    assert set(RELEASED["settings"].split()) <= set(Settings.model_fields)
    for name in "pixels", "ui-tars", "ui-tars-1.5", "qwen2.5-vl", "qwen3-vl":
        assert planner_dialect(name, Size(1920, 1200))
        assert dialect_named(name)
    assert all(planner_dialect(name, Size(1920, 1200)) for name in ("pcagent", "pc-agent-e"))
    assert all(map(dialect_named, ("molmo", "molmo2")))


def test_each_action_is_read_and_written_as_it_was():
    lines = ACTIONS.strip().splitlines()
    assert [format_action(parse_action(line)) for line in lines] == lines


@pytest.mark.parametrize(("name", "parameters"), RELEASED["parameters"].items())
def test_a_python_name_takes_its_parameters_and_has_its_attributes(name, parameters):
    public = getattr(pcagent, name)
    if name != "Step":  # Only an episode makes one.
        inspect.signature(public).bind(**dict.fromkeys(parameters.split()))
    assert set(ATTRIBUTES.get(name, "").split()) <= set(dir(public))
