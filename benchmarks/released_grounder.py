"""Scores the grounder of an earlier commit on today's frozen scenes, as `pcagent eval grounding` scores today's.

python -m benchmarks.released_grounder --split dev [--scene NAME] [--commit d5cdc57]
"""

import argparse
import importlib
import io
import re
import subprocess
import sys
import tarfile
import tempfile
from dataclasses import fields
from pathlib import Path

from pcagent.evaluation.grounding import Score, trials
from pcagent.evaluation.scene import scenes
from pcagent.grounding.results import Found, NotFound

PACKAGE = "pcagent_released"


def unpack(commit, folder):
    """Under another name, so that it can be imported beside this checkout."""
    root = Path(__file__).parents[1]
    archive = subprocess.run(["git", "archive", commit, "src/pcagent"], cwd=root, capture_output=True, check=True)
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as tar:
        tar.extractall(folder, filter="data")
    for file in Path(folder, "src/pcagent").rename(Path(folder, PACKAGE)).rglob("*.py"):
        file.write_text(re.sub(r"(?<=from )pcagent\b|(?<=Loader\(\")pcagent\b", PACKAGE, file.read_text()))
    sys.path.insert(0, folder)


def released(module):
    return importlib.import_module(f"{PACKAGE}.{module}")


class AsReleased:
    """A frozen scene whose elements are of the released type."""

    def __init__(self, scene):
        self._scene, self._type = scene, released("core.screen").Element
        self.observe, self.size, self.find_text = scene.observe, scene.size, scene.find_text

    def elements(self, blocked=False):
        return list(map(self._converted, self._scene.elements(blocked)))

    def cells(self, only=None):
        return list(map(self._converted, self._scene.cells(only)))

    def element_at(self, point):
        return self._converted(self._scene.element_at(point))

    def _converted(self, element):
        return element and self._type(**{field.name: getattr(element, field.name) for field in fields(self._type)})


def locating(scene_of):
    build = released("api.parts").grounder_factory(released("api.settings").Settings.model_construct())

    def on(screen):
        grounder = build(scene_of(screen))

        def locate(case):
            result = grounder.locate(case.description)
            if isinstance(result, released("grounding.results").Found):
                return Found(result.point, None, result.reason, result.attempts)
            return NotFound(result.verdict, result.reason)

        return locate

    return on


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--split", choices=["dev", "test"], required=True)
    parser.add_argument("--scene", default="", help="only scenes whose names start so")
    parser.add_argument("--commit", default="d5cdc57")
    arguments = parser.parse_args()
    chosen = [scene for scene in scenes(arguments.split) if scene.path.stem.startswith(arguments.scene)]
    with tempfile.TemporaryDirectory() as scratch:
        unpack(arguments.commit, scratch)
        grounders = {
            "with accessibility": locating(AsReleased),
            "pixels only": locating(lambda screen: released("grounding.picture").Picture(screen.observe().frame)),
        }
        results = list(trials(chosen, grounders, lambda line: print(line, file=sys.stderr)))
    for name in grounders:
        print(f"{name}: {Score.of([trial for trial in results if trial.grounder == name])}")
