"""A workflow as the page wants it: its steps with their pictures, a fix to it, and how a run of it ended."""

import difflib
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cache

from pcagent.app.home import library
from pcagent.app.page.trace import Json, heading, picture
from pcagent.app.workflows import SavedWorkflow
from pcagent.batch.outcomes import ending_of
from pcagent.core.actions import Fail, Wait
from pcagent.core.errors import StoreError, UserError
from pcagent.store.episode import Episode
from pcagent.workflow import files, illustrations, schema
from pcagent.workflow.binding import Bound
from pcagent.workflow.fixes import Fix, applied
from pcagent.workflow.illustrations import Illustration
from pcagent.workflow.outline import Node, Outline
from pcagent.workflow.revising import readings_of
from pcagent.workflow.schema import Workflow


def outline(saved: SavedWorkflow, workflow: Workflow) -> Json:
    nodes = Outline(workflow).nodes
    pictures = _pictures(illustrations.matched(workflow, saved.illustrations()))
    steps = [_node(node, workflow) | {"picture": each} for node, each in zip(nodes, pictures, strict=True)]
    used = [(node.number, set(schema.names_of(node.step))) for node in nodes]
    params = [
        {"name": name, "example": each.example, "default": each.default}
        | {"steps": [number for number, names in used if name in names]}
        for name, each in workflow.params.items()
    ]
    secrets = (getattr(node.step, key, None) for node in nodes for key in ("secret", "type_secret"))
    own = [node for node in nodes if node.where[0] == "steps"]
    last = max((node.number for node in own if node.step.commits), default=0)
    proofs = schema.Expect | schema.Read | schema.ReadTable
    return {
        "task": workflow.task,
        "params": params,
        "secrets": list(dict.fromkeys(filter(None, secrets))),
        "steps": steps,
        "lastCommit": last or None,
        "isChecked": any(isinstance(node.step, proofs) for node in own if node.number >= last),
    }


def changes(fix: Fix, workflow: Workflow) -> list[Json]:
    """The steps that it takes away and adds, each with a neighbour on either side."""
    versions = workflow, applied(fix, workflow)[0]
    old, new = ([_node(node, each) for node in Outline(each).nodes] for each in versions)
    found: list[Json] = []
    before, after = ([str(node["keys"]) for node in nodes] for nodes in (old, new))
    matcher = difflib.SequenceMatcher(None, before, after, autojunk=False)
    for tag, start, end, new_start, new_end in (code for group in matcher.get_grouped_opcodes(1) for code in group):
        if tag != "equal":
            found += [node | {"change": "removed"} for node in old[start:end]]
        found += [node | {"change": "kept" if tag == "equal" else "added"} for node in new[new_start:new_end]]
    return found


def verdict(episode: Episode, workflow: Workflow | None, values: Mapping[str, str]) -> Json:
    """If it failed at a step: that step, what it expected and what it found."""
    end, last = episode.end, next(reversed(episode.recorded_steps), None)
    found = heading(episode) | {
        "reason": end.reason,
        "evidence": end.evidence,
        "values": episode.values,
        "sent": ending_of(episode).sent,
        "nextStep": end.next_step,
        "picture": picture(episode, end.view.frame if end.view else None),
    }
    if last and last.followed and isinstance(last.action, Fail) and "`: " in (last.thought or ""):
        expected, _, why = (last.thought or "").partition("`")[2].partition("`: ")
        step = _number_now(workflow, values, episode, last.followed, expected) if workflow else None
        found["failure"] = {"step": step, "expected": expected, "found": why}
    return found


def _number_now(workflow: Workflow, values: Mapping[str, str], run: Episode, number: int, said: str) -> int | None:
    """The workflow may have been edited since."""
    with suppress(UserError):
        alike = [n for n, step in enumerate(Bound(workflow, values, "").steps(run.values), 1) if str(step) == said]
        return min(alike, key=lambda other: abs(other - number), default=None)
    return None


def _node(node: Node, workflow: Workflow) -> Json:
    step = node.step
    keys = {key: value for key, value in files.keys_of(step).items() if key not in step.blocks}
    return {
        "number": node.number,
        "last": node.last,
        "where": node.where,
        "line": step.line,
        "verb": step.verb,
        "keys": keys,
        "readings": readings_of(step, workflow),
    }


def _pictures(known: Sequence[Illustration | None]) -> list[Json | None]:
    @cache
    def opened(id: str) -> Episode:
        return Episode(library().folder / id)

    def pictured(each: Illustration) -> Json | None:
        with suppress(StoreError):
            episode = opened(each.episode)
            steps = [step for step in episode.recorded_steps if step.id >= each.step]
            if not steps or steps[0].id != each.step:  # It has been redacted.
                return None
            later = [*(step.view for step in steps[1:] if step.action != Wait()), episode.end.view]
            view = later[0] if each.is_after else steps[0].view
            marks = {"box": each.box, "point": each.point, "step": each.step, "isLost": each.is_lost}
            shown = picture(episode, view.frame if view else None)
            return shown and shown | marks | {"isRecorded": episode.header.origin == "human"}
        return None

    return [pictured(each) if each else None for each in known]
