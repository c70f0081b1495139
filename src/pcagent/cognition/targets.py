"""Describes the targets of an episode's steps by rule, from the elements that were recorded."""

from dataclasses import dataclass

from pcagent.core.actions import points_of
from pcagent.grounding.describe import describe
from pcagent.store.episode import Episode
from pcagent.store.schema import Annotation, Maker

LAYER = "targets"


@dataclass(frozen=True)
class Described:
    """Step ids: those that have descriptions, and those with a point at which no element was recorded."""

    done: tuple[int, ...]
    unknown: tuple[int, ...]


def describe_targets(episode: Episode) -> Described:
    done, unknown = [], []
    for step in episode.steps:
        if not points_of(step.action):
            continue
        if not step.targets:
            if not step.elements or None in step.elements:
                unknown.append(step.id)
                continue
            targets = tuple(describe(element) for element in step.elements if element)
            episode.annotate(LAYER, Annotation(step.id, Maker("rules"), targets))
        done.append(step.id)
    return Described(tuple(done), tuple(unknown))
