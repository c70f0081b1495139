"""Scores the parts of an agent on their own: the grounder on labelled scenes, the planner on recorded steps."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from PIL import Image

from pcagent.agent.model_planner import NO_USABLE_REPLY
from pcagent.agent.planner import first_action
from pcagent.app.factories import grounder_factory, model_planner, planner_style
from pcagent.app.home import library
from pcagent.app.settings import Settings
from pcagent.cognition.refine import refine
from pcagent.core.action_text import format_action
from pcagent.core.errors import StoreError, UserError
from pcagent.core.progress import Say
from pcagent.datasets.exporting.samples import Needs, Sample, Samples
from pcagent.desktop.protocols import Scene
from pcagent.evaluation.grounding import Locate, Score, Trial, trials
from pcagent.evaluation.scene import Split, scenes
from pcagent.evaluation.steps import Guess, accuracy, agrees
from pcagent.grounding.grounder import Grounder
from pcagent.grounding.picture import Picture
from pcagent.store.episode import Episode
from pcagent.store.locking import locked

__all__ = ["accuracy", "grounding", "scores", "steps"]


def grounding(
    settings: Settings, split: Split, only: Sequence[str], say: Say, folder: Path | None = None, live: bool = False
) -> list[Trial]:
    """`only` picks scenes by the start of their names."""
    known = scenes(split, folder)
    chosen = [scene for scene in known if not only or scene.path.stem.startswith(tuple(only))]
    if not chosen:
        raise UserError("No scene has such a name.", f"There are: {', '.join(s.path.stem for s in known)}.")
    unaided = grounder_factory(Settings.model_construct())
    grounders = {
        "no model": _locating(unaided),
        "OCR alone": _locating(lambda screen: unaided(Picture(screen.observe().frame))),
    }
    if settings.grounder_model or settings.grounder_url:
        grounders["with the model"] = _locating(grounder_factory(settings))
        grounders["the model alone, verified"] = _locating(grounder_factory(settings, model_alone=True))
    return list(trials(chosen, grounders, say, live))


def scores(made: Sequence[Trial]) -> dict[str, Score]:
    """Of each grounder."""
    names = dict.fromkeys(trial.grounder for trial in made)
    return {name: Score.of([trial for trial in made if trial.grounder == name]) for name in names}


def steps(references: Sequence[str], settings: Settings, say: Say, blind: bool = False) -> list[Guess]:
    """Asks at each step that `export` would teach. A `blind` planner gets the first screenshot every time."""
    folders, planner = library().with_stretches(references), model_planner(settings)
    if planner is None:
        raise UserError("There is no planner to score.", "Name a model with --base-url URL --model NAME.")
    grounder_on, guesses = grounder_factory(settings), list[Guess]()
    first: Image.Image | None = None

    def guess(episode: Episode, sample: Sample) -> Guess:
        nonlocal first
        step, frame = sample.entry.step, sample.briefing.frame
        first = first or frame
        briefing = replace(sample.briefing, frame=first.resize(frame.size)) if blind else sample.briefing
        decision = first_action(planner, briefing)
        action = None if decision.thought.startswith(NO_USABLE_REPLY) else decision.action
        right = action is not None and agrees(action, step, frame, grounder_on)
        texts = format_action(step.described), format_action(action) if action else None
        return Guess(
            episode.id, step.id, step.action.kind, *texts, right, decision.usage.total if decision.usage else 0
        )

    for episode in _with_tasks(folders, say):
        samples = Samples(episode, planner_style(settings), Needs())
        guesses += (made := [guess(episode, sample) for sample in samples.build()])
        left_out = "".join(f"; {count} left out: {reason}" for reason, count in samples.left_out.items())
        say(f"{episode.id}: {sum(each.right for each in made)} of {len(made)} steps right{left_out}")
    if not guesses:
        raise UserError("There are no steps to score.", "Record or import finished episodes that have a task.")
    return guesses


def _with_tasks(folders: Sequence[Path], say: Say) -> Iterator[Episode]:
    for folder in folders:
        try:
            with locked(folder):
                refine(episode := Episode(folder))
        except StoreError as error:
            say(f"Skipped: {error}")
            continue
        if episode.task:
            yield episode
        else:
            say(f"Skipped: {episode.id} has no task.")


def _locating(build: Callable[[Scene], Grounder]) -> Callable[[Scene], Locate]:
    def on(screen: Scene) -> Locate:
        grounder = build(screen)
        return lambda case: grounder.locate(case.description)

    return on
