"""Builds models and grounders from settings."""

from collections.abc import Callable

from pydantic import SecretStr

from pcagent.agent.dialects import planner_dialect
from pcagent.agent.model_planner import ModelPlanner
from pcagent.api.settings import Settings, parse_size
from pcagent.core.errors import UserError
from pcagent.core.geometry import Size
from pcagent.desktop.protocols import Scene
from pcagent.grounding.accessibility import AccessibilitySource
from pcagent.grounding.dialects import Dialect, dialect_named
from pcagent.grounding.grounder import Grounder, Source
from pcagent.grounding.labelled import ValueSource
from pcagent.grounding.patches import PatchSource
from pcagent.grounding.pointing import PointingSource
from pcagent.grounding.reading import ReadingSource
from pcagent.grounding.verify import Verifier
from pcagent.models.protocol import Model
from pcagent.prompts.planner import Style

SMALLEST_SCREENSHOT = Size(64, 64)


def planner_model(settings: Settings) -> Model | None:
    return _endpoint(settings.base_url, settings.model, settings.api_key, settings, "--base-url and --model", "")


def model_planner(settings: Settings) -> ModelPlanner | None:
    dialect = planner_dialect(settings.dialect, planner_style(settings).largest)
    model = planner_model(settings)
    return ModelPlanner(model, dialect) if model else None


def pointing_model(settings: Settings) -> tuple[Model, Dialect] | None:
    dialect = dialect_named(settings.grounder_dialect)
    flags = "--grounder-url and --grounder-model"
    model = _endpoint(
        settings.grounder_url, settings.grounder_model, settings.grounder_api_key, settings, flags, "GROUNDER_"
    )
    return (model, dialect) if model else None


def judging_model(settings: Settings) -> Model | None:
    flags = "--judge-url and --judge-model"
    return _endpoint(settings.judge_url, settings.judge_model, settings.judge_api_key, settings, flags, "JUDGE_")


def planner_style(settings: Settings, coordinates: bool = False) -> Style:
    return Style(parse_size(settings.screenshot, SMALLEST_SCREENSHOT), coordinates)


def grounder_factory(settings: Settings, model_alone: bool = False) -> Callable[[Scene], Grounder]:
    """Checks the pointing model now, before there is a desktop to wait for."""
    pointer = pointing_model(settings)

    def build(scene: Scene) -> Grounder:
        sources: list[Source] = []
        if not model_alone:
            sources += [ValueSource(), AccessibilitySource(), PatchSource(), ReadingSource()]
        if pointer:
            sources.append(PointingSource(*pointer))
        return Grounder(scene, sources, Verifier(pointer[0] if pointer else None))

    return build


def _endpoint(
    url: str | None, name: str | None, key: SecretStr | None, settings: Settings, flags: str, prefix: str
) -> Model | None:
    if not url and not name:
        return None
    if not url or not name:
        raise UserError("A model needs both an address and a name; there is no default server.", f"Give both {flags}.")
    from pcagent.models.endpoint import Endpoint  # The SDK takes a second to load.

    return Endpoint(url, name, key.get_secret_value() if key else None, settings.timeout, f"PCAGENT_{prefix}API_KEY")
