"""Fills the templates. A user's or a model's text goes in as a value, never as template source."""

import hashlib
from pathlib import Path

import jinja2
import jinja2.sandbox

from pcagent.core.action_text import format_for_model, inert
from pcagent.core.errors import UserError
from pcagent.prompts.memory import clipped

ORIGINALS = Path(__file__).with_name("templates")


class Prompts:
    """The templates in `overrides`, and the originals for the rest."""

    def __init__(self, overrides: Path | None = None) -> None:
        self._loader = jinja2.FileSystemLoader([*filter(None, [overrides]), ORIGINALS], encoding="utf-8-sig")
        self._templates = jinja2.sandbox.SandboxedEnvironment(
            loader=self._loader, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
        )
        self._templates.filters["action"] = format_for_model
        self._templates.filters["one_line"] = lambda text: " ".join(text.split())
        self._templates.filters["clipped"] = clipped

    def render(self, template: str, /, **values: object) -> str:
        try:
            return inert(self._templates.get_template(f"{template}.txt").render(values).strip())
        except (jinja2.TemplateError, UnicodeDecodeError) as error:
            raise _broken(template, error) from error

    def hash(self, *templates: str) -> str:
        """Names these templates as they are now, once it is sure that they can be read."""
        digest = hashlib.sha256()
        for template in templates:
            try:
                source = self._loader.get_source(self._templates, f"{template}.txt")[0]
                self._templates.parse(source)
            except (jinja2.TemplateError, UnicodeDecodeError) as error:
                raise _broken(template, error) from error
            digest.update(source.encode())
        return digest.hexdigest()[:12]


def _broken(template: str, error: Exception) -> UserError:
    return UserError(
        f"The prompt {template}.txt cannot be used: {error}.",
        f"It is a Jinja template in UTF-8; the original is in {ORIGINALS}.",
    )


render = Prompts().render
