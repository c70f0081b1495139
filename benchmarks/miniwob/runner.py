"""Records one task's demonstration, runs pcagent on new instances of it, and judges each run."""

import json
import os
import re
import shutil
import subprocess
import time
from dataclasses import asdict, dataclass

from benchmarks.miniwob.demonstrations import DEMONSTRATIONS
from benchmarks.miniwob.instances import Instance
from benchmarks.miniwob.person import BLANK, Person, ScriptFailed
from pcagent.core.waiting import wait_for
from tests.support.bench import Bench, pcagent
from tests.support.recording import recording

FIRST_SEED = 101  # Well clear of the demonstrations' seeds.
LOAD_SECONDS = 15
REWARD_SECONDS = 1
MAX_MINUTES = 2
CONSENT = "--allow", "send", "--allow", "delete"
# A recording keeps no password, so a run is handed the one that its instruction gives.
PASSWORD = re.compile(r'the password "(.*?)"')
SECRET = "MINIWOB_PASSWORD"


@dataclass(frozen=True)
class Result:
    task: str
    seed: int
    instruction: str
    rewards: list[float]
    outcome: str
    reason: str
    seconds: float

    @property
    def verdict(self):
        """A partial reward is a wrong answer too. So is a second one, from an instance that nobody asked for."""
        if self.rewards not in ([], [1]):
            return "wrong"
        if self.outcome != "finished":
            return "stopped"
        return "right" if self.rewards else "wrong"


class TaskRunner:
    """Keeps its recording and results in `folder`. Its sandbox starts when first needed."""

    def __init__(self, task, folder, server):
        self._task, self._folder, self._server = task, folder, server
        self._episode_id, self._results = folder / "demonstration.txt", folder / "results"
        self._bench = None

    @property
    def recorded(self):
        return self._episode_id.exists()

    def close(self):
        if self._bench:
            self._bench.close()
            self._bench = None

    def forget_results(self):
        shutil.rmtree(self._results, ignore_errors=True)

    def forget_recording(self):
        self._episode_id.unlink(missing_ok=True)
        self.forget_results()

    def record(self):
        demonstration = DEMONSTRATIONS[self._task]
        instance = self._show(demonstration.seed, guided=True)
        if instance.instruction != demonstration.instruction:
            raise ScriptFailed(f"it was written for another instruction than {instance.instruction!r}")
        with recording(self._bench, "--task", instance.instruction) as session:
            person = Person(self._bench, instance)
            person.dawdle()
            demonstration.script(person)
            time.sleep(REWARD_SECONDS)
        if instance.rewards != [1]:
            raise ScriptFailed(f"its rewards were {instance.rewards}")
        self._episode_id.write_text(session.episode.id, encoding="utf-8")

    def result(self, seed):
        """Runs the instance, unless its result is kept already."""
        file = self._results / f"{seed}.json"
        if file.exists():
            return Result(**json.loads(file.read_text(encoding="utf-8")))
        self._results.mkdir(exist_ok=True)
        result = self._run(seed)
        file.write_text(json.dumps(asdict(result)), encoding="utf-8")
        return result

    def _run(self, seed):
        instance = self._show(seed, guided=False)
        flags = ["--like", self._episode_id.read_text(encoding="utf-8"), "--max-minutes", MAX_MINUTES, *CONSENT]
        environ = self._bench.environ
        if password := PASSWORD.search(instance.instruction):
            flags += ["--secret", SECRET]
            environ[SECRET] = password[1]
        started = time.monotonic()
        try:
            process = pcagent("run", instance.instruction, *flags, "--json", env=environ, stdin=subprocess.DEVNULL)
        except subprocess.TimeoutExpired as error:
            outcome, reason = "hung", f"It was killed after {error.timeout:.0f} s."
        else:
            (self._results / f"{seed}.log").write_text(process.stderr + process.stdout, encoding="utf-8")
            outcome, reason = _ending(process)
        seconds = time.monotonic() - started
        wait_for(lambda: instance.rewards, REWARD_SECONDS)
        return Result(self._task, seed, instance.instruction, list(instance.rewards), outcome, reason, seconds)

    def _show(self, seed, guided):
        """Returns the instance once it has started. If a run left the browser unable to reload, starts a new one."""
        instance = self._server.instance = Instance(seed, guided)
        if self._bench:
            self._reload()
            if wait_for(lambda: instance.instruction, LOAD_SECONDS):
                time.sleep(0.5)
                return instance
            self.close()
        self._folder.mkdir(parents=True, exist_ok=True)
        os.environ["PCAGENT_HOME"] = str(self._folder / "home")
        self._bench = Bench(self._folder / "files")
        self._bench.sandbox.open(self._server.url(self._task))
        if not wait_for(lambda: instance.instruction, LOAD_SECONDS):
            raise RuntimeError(f"The page of {self._task} did not start.")
        self._bench.xdotool("mousemove {} {} sleep 0.5".format(*BLANK))
        return instance

    def _reload(self):
        """Escape closes a list that was left open, and the click takes the focus back to the page."""
        self._bench.xdotool("key Escape mousemove {} {} click 1 sleep 0.2 key F5".format(*BLANK))


def _ending(process):
    """The outcome and its reason. A run that is refused, or crashes, prints no JSON."""
    if not process.stdout.strip():
        return "error", " ".join(process.stderr.split())[-400:]
    report = json.loads(process.stdout)
    return report["outcome"], " ".join((report["reason"] or report["evidence"] or "").split())
