"""Writes the list of flags in docs/commands.md from the help texts: python -m tests.docs.command_reference"""

import re
from collections import Counter
from pathlib import Path

import typer

from pcagent.cli.shared import app

PAGE = Path(__file__).parents[2] / "docs" / "commands.md"
_GENERATED = re.compile(r"(<!-- Generated .*? -->\n).*?(<!-- End of the generated part -->)", re.DOTALL)
# A flag that so many commands have, with the same help, is described once.
_SHARED_BY = 3


def commands(group=None, prefix=""):
    """Each command by its full name, such as `eval tasks`."""
    found = {}
    for name, command in sorted((group or typer.main.get_command(app)).commands.items()):
        found |= commands(command, f"{name} ") if hasattr(command, "commands") else {prefix + name: command}
    return found


def flags(command):
    return {name for each in command.params for name in (*each.opts, *each.secondary_opts) if name.startswith("--")}


def page():
    return _GENERATED.sub(lambda found: f"{found[1]}\n{_reference()}\n\n{found[2]}", PAGE.read_text(encoding="utf-8"))


def _reference():
    options = {name: list(_options(command)) for name, command in commands().items()}
    uses = Counter(option for each in options.values() for option in each)
    shared = sorted(option for option, count in uses.items() if count >= _SHARED_BY)
    parts = []
    for name, command in commands().items():
        arguments = [each.metavar for each in command.params if not each.opts[0].startswith("--")]
        parts += [f"### `{' '.join([name, *arguments])}`", command.help.partition("\n")[0]]
        parts.append("\n".join(_item(*option) for option in options[name] if option not in shared))
        if common := [f"`{usage.split()[0]}`" for usage, text in options[name] if (usage, text) in shared]:
            parts.append(f"Shared: {', '.join(common)}.")
    parts += ["### Shared flags", "\n".join(_item(*option) for option in shared)]
    return "\n\n".join(filter(None, parts))


def _options(command):
    context = typer.Context(command)
    for each in command.params:
        if each.opts[0].startswith("--"):
            usage, text = each.get_help_record(context)
            text = re.sub(r"(; )?[\d.<=]*x[<>]=?[\d.]+", "", text).replace("[]", "")  # The range of a number.
            yield usage, " ".join(re.sub(r"\[(.*?)\]", r"(\1)", text).split())


def _item(usage, text):
    return f"- `{usage}` {text}".rstrip()


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
