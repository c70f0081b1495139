"""Scores grounders on the labelled scenes."""

import statistics
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, nullcontext
from dataclasses import dataclass

from pcagent.core.errors import UserError
from pcagent.core.geometry import Point
from pcagent.core.progress import Say
from pcagent.desktop.protocols import Scene
from pcagent.evaluation.scene import BenchmarkScene, Case
from pcagent.grounding.results import Found, NotFound

Locate = Callable[[Case], Found | NotFound]


@dataclass(frozen=True)
class Trial:
    grounder: str
    scene: BenchmarkScene
    case: Case
    point: Point | None
    reason: str
    seconds: float
    by_name: bool  # Found by its accessible name.

    @property
    def hit(self) -> bool:
        return self.point is not None and any(box.contains(self.point) for box in self.case.boxes)

    @property
    def wrong(self) -> bool:
        return self.point is not None and not self.hit


@dataclass(frozen=True)
class Score:
    cases: int
    present: int
    hits: int
    wrong_clicks: int
    median_ms_by_name: int | None

    @classmethod
    def of(cls, trials: Sequence[Trial]) -> "Score":
        times = [trial.seconds for trial in trials if trial.by_name]
        return cls(
            cases=len(trials),
            present=sum(bool(trial.case.boxes) for trial in trials),
            hits=sum(trial.hit for trial in trials),
            wrong_clicks=sum(trial.wrong for trial in trials),
            median_ms_by_name=round(1000 * statistics.median(times)) if times else None,
        )

    def __str__(self) -> str:
        timing = f", median {self.median_ms_by_name} ms by name" if self.median_ms_by_name else ""
        return (
            f"{self.hits}/{self.present} present targets hit ({self.hits / max(1, self.present):.1%}), "
            f"{self.wrong_clicks}/{self.cases} wrong clicks ({self.wrong_clicks / max(1, self.cases):.1%}){timing}"
        )


def trials(
    scenes: Sequence[BenchmarkScene], grounders: Mapping[str, Callable[[Scene], Locate]], say: Say, live: bool = False
) -> Iterator[Trial]:
    """Nothing is clicked, so every grounder meets the same screen."""
    for number, scene in enumerate(scenes, 1):
        say(f"Scene {number} of {len(scenes)}: {scene.path.stem}")
        with _live(scene, say) if live else nullcontext(scene.frozen()) as screen:
            if screen is None:
                continue
            for name, build in grounders.items():
                locate = build(screen)
                for case in scene.cases:
                    began = time.perf_counter()
                    result = locate(case)
                    seconds, point = time.perf_counter() - began, result.point if isinstance(result, Found) else None
                    by_name = any(tried.accepted and tried.source == "accessibility" for tried in result.attempts)
                    yield Trial(name, scene, case, point, result.reason, seconds, by_name)


@contextmanager
def _live(scene: BenchmarkScene, say: Say) -> Iterator[Scene | None]:
    """None if the labels do not hold here. Few machines have every scene's program."""
    with ExitStack() as stack:
        try:
            desktop = stack.enter_context(scene.staged())
        except UserError as error:
            say(f"  Skipped: {error}")
            yield None
            return
        if scene.looks_as_labelled(desktop.observe().frame):
            yield desktop
        else:
            say("  Skipped: here it does not look as it did when it was labelled, on Debian 12.")
            yield None
