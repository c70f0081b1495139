"""Runs the grounding benchmark on the grounders that the settings allow."""

from collections.abc import Callable, Sequence

from pcagent.api.desktops import Say
from pcagent.api.parts import grounder_factory
from pcagent.api.settings import Settings
from pcagent.core.errors import UserError
from pcagent.desktop.protocols import Desktop
from pcagent.evaluation.grounding import Locate, Trial, trials
from pcagent.evaluation.scene import Split, scenes
from pcagent.grounding.grounder import Grounder
from pcagent.grounding.picture import Picture


def grounding(settings: Settings, split: Split, only: Sequence[str], say: Say) -> list[Trial]:
    """`only` picks scenes by the start of their names."""
    chosen = [scene for scene in scenes(split) if not only or scene.path.stem.startswith(tuple(only))]
    if not chosen:
        raise UserError("No scene has such a name.", f"There are: {', '.join(s.path.stem for s in scenes(split))}.")
    unaided = grounder_factory(Settings.model_construct())
    grounders = {
        "no model": _locating(unaided),
        "OCR alone": _locating(lambda desktop: unaided(Picture(desktop.observe().frame))),
    }
    if settings.grounder_url:
        grounders["with the model"] = _locating(grounder_factory(settings))
        grounders["the model alone, verified"] = _locating(grounder_factory(settings, model_alone=True))
    return list(trials(chosen, grounders, say))


def _locating(build: Callable[[Desktop], Grounder]) -> Callable[[Desktop], Locate]:
    def on(desktop: Desktop) -> Locate:
        grounder = build(desktop)
        return lambda case: grounder.locate(case.description)

    return on
