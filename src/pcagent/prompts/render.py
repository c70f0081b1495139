"""Fills the templates. A user's or a model's text goes in as a value, never as template source."""

import jinja2

from pcagent.core.action_text import format_action

_templates = jinja2.Environment(
    loader=jinja2.PackageLoader("pcagent.prompts"),
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_templates.filters["action"] = format_action
_templates.filters["one_line"] = lambda text: " ".join(text.split())


def render(template: str, **values: object) -> str:
    return _templates.get_template(f"{template}.txt").render(values).strip()
