"""Times each step of a model's run, from its reply to the next request, beside the released commit.

A stand-in gives both revisions the talk's script, one action a reply. They take turns step by step, each in its own
sandbox, so that other load on the machine falls on both alike.
"""

import os
import queue
import statistics
import subprocess
import time
from collections import defaultdict
from contextlib import ExitStack, closing

from benchmarks.revisions import RELEASED, environment_at
from examples import talk
from pcagent.core.action_text import format_action
from pcagent.core.home import HOME_VARIABLE
from tests.support.bench import PCAGENT
from tests.support.servers import StandInModel

PATIENCE_SECONDS = 120
_GIVING_UP = "Thought: The script has ended.\nAction: fail"


class _Run:
    def __init__(self, stage, variables, stack):
        self.files, self.seconds = stage.new_folder(), []
        self._asked, self._replies = queue.Queue(), queue.Queue()
        model = stack.enter_context(closing(StandInModel()))
        model.replies += [self._answer] * (len(talk.ASKED.script) + 1)
        opened = [word for what in stage.opened for word in ("--open", what)]
        command = [*PCAGENT, "run", talk.ASKED.task, "--sandbox", *opened, "--files", self.files, *model.flags]
        environ = os.environ | variables | {HOME_VARIABLE: str(stage.new_folder())}
        stack.enter_context(subprocess.Popen(command, env=environ, stdout=subprocess.DEVNULL))
        model.otherwise = _GIVING_UP
        stack.callback(self._replies.put, _GIVING_UP)
        self._asked.get(timeout=PATIENCE_SECONDS)

    def _answer(self, _):
        self._asked.put(time.monotonic())
        return self._replies.get()

    def take(self, action):
        began = time.monotonic()
        self._replies.put(f"Thought: The script says so.\nAction: {format_action(action)}")
        self.seconds.append(self._asked.get(timeout=PATIENCE_SECONDS) - began)


def measure(out):
    with environment_at(RELEASED) as released, talk.staged(out / "steps") as stage, ExitStack() as stack:
        runs = {"working tree": _Run(stage, {}, stack), RELEASED: _Run(stage, released, stack)}
        for number, action in enumerate(talk.ASKED.script):
            for run in list(runs.values())[:: 1 if number % 2 else -1]:
                run.take(action)
        for name, run in runs.items():
            mean, median = statistics.mean(run.seconds), statistics.median(run.seconds)
            verdict = next(iter(talk.ASKED.faults(run.files)), "the deck is right")
            yield f"{len(run.seconds)} steps, {name}: mean {mean:.2f} s, median {median:.2f} s; {verdict}"
            kinds = defaultdict(list)
            for action, seconds in zip(talk.ASKED.script, run.seconds, strict=True):
                kinds[type(action).__name__].append(seconds)
            yield "  " + ", ".join(f"{len(all)} {kind} {statistics.mean(all):.2f} s" for kind, all in kinds.items())
