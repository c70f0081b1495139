"""Builds models, planners, grounders and pools of workers from settings."""

import os
import threading
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import cast

from pcagent.agent.calibration import COORDINATES
from pcagent.agent.dialects import NATIVE, OwnDialect, planner_dialect
from pcagent.agent.model_planner import ModelPlanner
from pcagent.agent.planner import Planner
from pcagent.agent.tool_planner import ToolPlanner
from pcagent.app.settings import JUDGE, PLANNER, POINTER, Settings, parse_size
from pcagent.batch.pool import Pool
from pcagent.core.errors import UserError
from pcagent.core.extras import how_to_install
from pcagent.core.geometry import Size
from pcagent.core.progress import Say
from pcagent.desktop.protocols import Scene
from pcagent.grounding.accessibility import AccessibilitySource
from pcagent.grounding.dialects import DIALECTS, Dialect, dialect_named
from pcagent.grounding.grounder import Grounder, Source
from pcagent.grounding.labelled import ValueSource
from pcagent.grounding.ocr import OcrSource
from pcagent.grounding.pointing import PointingSource
from pcagent.grounding.verify import Verifier
from pcagent.models.computer import ComputerModel
from pcagent.models.connecting import connect
from pcagent.models.profiles import CURRENT, Profile, profile_of
from pcagent.models.protocol import Model
from pcagent.models.providers import PROVIDERS, Server, provider_of
from pcagent.models.sources import local_source, require_torch, trained_file
from pcagent.prompts.planner import Style
from pcagent.training.record import Record

SMALLEST_SCREENSHOT = Size(64, 64)


def planner_model(settings: Settings) -> Model | None:
    if source := local_source(settings.model):
        return _local(source)
    return _remote(settings, *PLANNER)


def model_planner(settings: Settings) -> Planner | None:
    """A planner that pcagent trained is prompted as it was then, whatever the settings say."""
    if style := _trained_style(settings):
        model = planner_model(settings)
        # One that is too small for instructions cannot follow those of a review either.
        return ModelPlanner(model, OwnDialect(style), reviews=not style.brief) if model else None
    if dialect_name(settings).lower() == NATIVE:
        return _tool_planner(settings)
    dialect, pointing = planner_dialect(dialect_name(settings), largest_screenshot(settings)), _coordinates(settings)
    if (model := planner_model(settings)) is None:
        return None
    if not isinstance(dialect, OwnDialect):
        return ModelPlanner(model, dialect)
    return ModelPlanner(model, dialect.measuring_as(pointing) if pointing else dialect, unmeasured=pointing is None)


def is_trained(settings: Settings) -> bool:
    return _trained_style(settings) is not None


def dialect_name(settings: Settings) -> str:
    """A maker's computer tool is only to be had through that maker's own API."""
    profile = profile_of(settings.model)
    return settings.dialect or (
        NATIVE if profile.tool and profile.maker == provider_of(settings.model) else profile.dialect
    )


def coordinates_name(settings: Settings) -> str:
    """How the planner's points are read, in words."""
    name = dialect_name(settings).lower()
    pointing = _coordinates(settings) if name in ("pcagent", "pixels") else DIALECTS.get(name)
    pointing = _tool_pointing(settings) if name == NATIVE else pointing
    return f"0-{pointing.span}" if pointing and pointing.span else "pixels"


def pointing_model(settings: Settings) -> tuple[Model, Dialect] | None:
    """A pointing model's answer is checked before it is used, so the dialect of an unknown one may be guessed."""
    profile = profile_of(settings.grounder_model)
    dialect = dialect_named(settings.grounder_dialect or profile.pointing or "molmo")
    if profile.largest:
        dialect = replace(dialect, max_pixels=min(dialect.max_pixels, profile.largest.width * profile.largest.height))
    source = local_source(settings.grounder_model)
    model = _local(source, must_see=True) if source else _remote(settings, *POINTER)
    return (model, dialect) if model else None


def judging_model(settings: Settings) -> Model | None:
    return _remote(settings, *JUDGE)


def planner_style(settings: Settings, coordinates: bool = False) -> Style:
    return Style(parse_size(settings.screenshot, SMALLEST_SCREENSHOT), coordinates, screen_items=settings.controls)


def live_style(settings: Settings) -> Style:
    return _trained_style(settings) or planner_style(settings)


def largest_screenshot(settings: Settings) -> Size:
    if style := _trained_style(settings):
        return style.largest
    return _within(profile_of(settings.model), planner_style(settings).largest)


def grounder_factory(settings: Settings, model_alone: bool = False) -> Callable[[Scene], Grounder]:
    """Checks the pointing model now, before there is a desktop to wait for."""
    return partial(grounder_for, pointer=pointing_model(settings), model_alone=model_alone)


def grounder_for(scene: Scene, pointer: tuple[Model, Dialect] | None, model_alone: bool = False) -> Grounder:
    sources: list[Source] = [] if model_alone else [ValueSource(), AccessibilitySource(), OcrSource()]
    if pointer:
        sources.append(PointingSource(*pointer))
    return Grounder(scene, sources, Verifier(pointer[0] if pointer else None))


def _within(profile: Profile, wanted: Size) -> Size:
    return Size(*map(min, wanted, profile.largest or wanted))


def _tool_planner(settings: Settings) -> Planner:
    if (maker := provider_of(settings.model)) is None or maker not in CURRENT:
        raise UserError(
            f"The dialect {NATIVE} is a maker's own computer tool.",
            f"Begin the model's name with one of: {':, '.join(CURRENT)}:",
        )
    profile = profile_of(settings.model)
    profile = profile if profile.tool and profile.maker == maker else CURRENT[maker]
    assert profile.tool
    largest = _within(profile, planner_style(settings).largest)
    return ToolPlanner(
        cast(ComputerModel, planner_model(settings)), maker, profile.tool, _tool_pointing(settings), largest
    )


def _tool_pointing(settings: Settings) -> Dialect:
    return COORDINATES["0-1000" if provider_of(settings.model) == "gemini" else "pixels"]


def _coordinates(settings: Settings) -> Dialect | None:
    """Of points in pcagent's language. Whoever names the dialect `pixels` for an unknown model has named them."""
    if settings.coordinates:
        return COORDINATES[settings.coordinates]
    if known := profile_of(settings.model).coordinates:
        return DIALECTS[known]
    return DIALECTS["pixels"] if dialect_name(settings).lower() == "pixels" else None


def _trained_style(settings: Settings) -> Style | None:
    """A server on this machine names its model by the folder. For any other, the folder is given as the dialect."""
    if source := local_source(settings.model):
        require_torch()
        files = [trained_file(source)]
    else:
        files = [trained_file(name) for name in (settings.dialect, settings.model) if name and Path(name).is_dir()]
    return next((Record.read(file).recipe.style for file in files if file), None)


def _local(source: str, must_see: bool = False) -> Model:
    require_torch()
    from pcagent.models.local import local_model
    from pcagent.models.weights import sees

    if must_see and not sees(source):
        raise UserError(f"{source} cannot see pictures, so it cannot point.", "Name an image-text model.")
    return local_model(source)


def _remote(settings: Settings, *names: str) -> Model | None:
    """`names` are those of the settings with the model's name, address and key."""
    model, url, secret = (getattr(settings, name) for name in names)
    if not url and not model:
        return None
    if not url or not model:
        model_flag, url_flag = (f"--{name.replace('_', '-')}" for name in names[:2])
        raise UserError(
            "A model needs both an address and a name; there is no default server.",
            f"Give both {url_flag} and {model_flag}, or begin the name with one of: {':, '.join(PROVIDERS)}:",
        )
    key, variable = secret and secret.get_secret_value(), f"PCAGENT_{names[2].upper()}"
    if (provider := provider_of(model)) and key in (None, os.environ.get(PROVIDERS[provider].key_variable)):
        variable = PROVIDERS[provider].key_variable
    limits = settings.timeout, settings.reply_tokens, settings.context_tokens
    return connect(Server(url, model, key and key.strip(), variable, *limits))


@contextmanager
def open_pool(ray: str | None, stop: threading.Event, say: Say, *shared: Path) -> Iterator[Pool]:
    """With a Ray cluster's address, a pool of its workers, which must see the home folder and the `shared` ones."""
    if ray is None:
        yield Pool(stop, say)
        return
    if not find_spec("ray"):
        raise UserError("--ray needs the extra pcagent[ray].", how_to_install("ray"))
    from pcagent.batch.cluster import Cluster

    with closing(Cluster(ray, shared, stop, say)) as cluster:
        yield cluster
