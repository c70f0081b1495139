"""Commands that look after the library of episodes."""

from typing import TYPE_CHECKING

from pcagent.cli.app import EpisodeArgument, Json, answer, answer_json, app, say
from pcagent.core.errors import StoreError

if TYPE_CHECKING:
    from pcagent.store.episode import Episode


@app.command()
def ls(as_json: Json = False) -> None:
    """List the episodes, oldest first."""
    from pcagent.api.settings import library
    from pcagent.store.episode import Episode

    rows = []
    for folder in library().folders():
        try:
            episode = Episode(folder)
            rows.append(_summary(episode) | {"steps": len(episode.recorded_steps)})
        except StoreError as error:
            say(f"Skipped: {error}")
    if as_json:
        answer_json(rows)
    elif not rows:
        say("There are no episodes. Make one with `pcagent record`, or try `pcagent demo`.")
    else:
        for row in rows:
            task = " ".join(str(row["task"] or "(no task)").split())
            answer(f"{row['id']}  {row['origin']:8} {row['outcome']:11} {row['steps']:4} steps  {task}")


@app.command()
def show(reference: EpisodeArgument, as_json: Json = False) -> None:
    """Print an episode's steps, and write its page with pictures."""
    from pcagent.api.running import narrate
    from pcagent.api.settings import library
    from pcagent.store.markdown import write_page

    episode = library().find(reference)
    if as_json:
        answer_json(episode_json(episode))
        return
    answer(f"{episode.task or '(no task)'}\n{episode.id}, {episode.header.origin}, {episode.end.outcome}\n")
    for step in episode.steps:
        for miss in step.misses:
            answer(narrate(miss))
        answer(narrate(step))
        if step.thought:
            answer(f"     ({' '.join(step.thought.split())})")
    for miss in episode.end.misses:
        answer(narrate(miss))
    if episode.end.reason:
        answer(f"\n{episode.end.reason}")
    answer(f"\nWith pictures: {write_page(episode)}")


def episode_json(episode: "Episode") -> dict[str, object]:
    from pcagent.core.action_text import format_action

    steps = [
        {
            "id": step.id,
            "action": format_action(step.action),
            "target": " to ".join(step.targets) or None,
            "thought": step.thought,
            "element": step.element
            and {name: getattr(step.element, name) for name in ("role", "name", "label", "text", "box")},
            "window": step.view and step.view.window and step.view.window.title,
            "misses": [{"action": format_action(miss.action), "reason": miss.reason} for miss in step.misses],
        }
        for step in episode.steps
    ]
    return _summary(episode) | {"reason": episode.end.reason, "folder": str(episode.folder), "steps": steps}


def _summary(episode: "Episode") -> dict[str, object]:
    return {"id": episode.id, "task": episode.task, "origin": episode.header.origin, "outcome": episode.end.outcome}
