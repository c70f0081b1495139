"""Runs tasks, performs single actions, and finds targets."""

import os
from collections.abc import Iterator, Sequence
from contextlib import closing
from pathlib import Path

from pcagent.agent.dialects import OwnDialect
from pcagent.agent.follower import Follower
from pcagent.agent.loop import Run
from pcagent.agent.model_planner import ModelPlanner
from pcagent.agent.planner import Planner
from pcagent.api.desktops import SandboxOptions, Say, workplace
from pcagent.api.home import library
from pcagent.api.parts import grounder_factory, planner_model, planner_style
from pcagent.api.settings import Settings
from pcagent.core.action_text import format_action, parse_action
from pcagent.core.actions import Action
from pcagent.core.errors import UserError
from pcagent.core.steps import Miss, Step
from pcagent.desktop import open_desktop
from pcagent.grounding.picture import Picture
from pcagent.grounding.results import Found, NotFound
from pcagent.store.episode import Episode
from pcagent.store.markdown import write_page

DEFAULT_MAX_STEPS = 100


def run(
    task: str,
    settings: Settings,
    say: Say,
    like: str | None = None,
    max_steps: int | None = None,
    sandbox: SandboxOptions | None = None,
) -> Episode:
    """Everything that can be checked is checked before the first input is sent."""
    if not task.strip():
        raise UserError("The task is empty.", 'Say what to do: pcagent run "…"')
    planner, steps_needed = _planner(task, like, settings, say)
    make_grounder = grounder_factory(settings)
    with workplace(sandbox, say) as environ, closing(open_desktop(environ)) as desktop:
        writer = library().create("agent", task, planner=planner.name)
        attempt = Run(desktop, planner, make_grounder(desktop), writer, lambda news: say(narrate(news)))
        episode = attempt.do(task, max_steps or steps_needed)
    write_page(episode)
    return episode


def act(texts: Sequence[str], settings: Settings) -> Iterator[Action | NotFound]:
    """Gives each action as it was performed, and stops at the first whose target is not there."""
    actions = [parse_action(text) for text in texts]
    make_grounder = grounder_factory(settings)
    with closing(open_desktop(os.environ)) as desktop:
        grounder = make_grounder(desktop)
        for action in actions:
            grounded = grounder.ground(action)
            if isinstance(grounded, NotFound):
                yield grounded
                return
            desktop.perform(grounded.action)
            desktop.settle()
            yield grounded.action


def locate(description: str, settings: Settings, image: Path | None = None) -> Found | NotFound:
    if not description.strip():
        raise UserError("The description is empty.", 'Name the target: pcagent locate "the Save button"')
    make_grounder = grounder_factory(settings)
    if image:
        return make_grounder(Picture.open(image)).locate(description)
    with closing(open_desktop(os.environ)) as desktop:
        return make_grounder(desktop).locate(description)


def narrate(news: Step | Miss, remarks: Sequence[str] = ()) -> str:
    if isinstance(news, Miss):
        return f"     not done: {format_action(news.action)}. {news.reason}"
    element = f"  on {news.element}" if news.element and not news.targets else ""
    flags = "".join(f"  ({flag})" for flag in remarks or news.flags)
    return f"{news.id:3}. {format_action(news.described)}{element}{flags}"


def _planner(task: str, like: str | None, settings: Settings, say: Say) -> tuple[Planner, int]:
    if like:
        demonstration = library().find(like)
        follower = Follower(demonstration, task)
        say(f"Following {follower.name}")
        for old, new in follower.slots.values.items():
            say(f'  "{old}" becomes "{new}"')
        return follower, len(demonstration.steps) + 1
    if model := planner_model(settings):
        return ModelPlanner(model, OwnDialect(planner_style(settings))), DEFAULT_MAX_STEPS
    raise UserError(
        "There is nothing to plan with.",
        "Name a model with --base-url URL --model NAME, or show the task once with `pcagent record --task …` "
        "and then add --like latest.",
    )
