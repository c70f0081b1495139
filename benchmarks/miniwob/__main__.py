"""MiniWoB++: one scripted demonstration of each task, then `pcagent run` on new instances of it, with no model.

python -m benchmarks.miniwob DIR [--split tune|test] [--instances N] [TASK ...]

The tasks are those of MiniWoB++ (Liu et al., 2018, after Shi et al., 2017), from the Farama Foundation's package
`miniwob`, under the MIT licence. It comes with the extra pcagent[miniwob].

The pages' time limit, 10 s for most tasks, is lifted, and each instance is started for pcagent. So these figures cannot
be compared with published ones. The page's panel with the last reward stays in view.

The truth is the page's raw reward:

  right    the full reward, and pcagent said `finished`
  wrong    a negative or partial reward, or `finished` with no reward
  stopped  anything else

Recordings and results are kept in DIR, and a later command goes on from them. Exits with 1 if a run was wrong or a
demonstration did not earn its reward.
"""

import argparse
import sys
from collections import Counter
from contextlib import closing
from pathlib import Path

from benchmarks.miniwob.instances import serving
from benchmarks.miniwob.person import ScriptFailed
from benchmarks.miniwob.runner import FIRST_SEED, TaskRunner
from benchmarks.miniwob.splits import SPLITS


def parse_arguments():
    parser = argparse.ArgumentParser(
        "python -m benchmarks.miniwob", description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folder", type=Path, metavar="DIR")
    parser.add_argument("tasks", nargs="*", metavar="TASK", help="by default, all of the split")
    parser.add_argument("--split", choices=SPLITS, default="tune")
    parser.add_argument("--instances", type=int, default=10, metavar="N", help="of each task; by default 10")
    parser.add_argument("--record", action="store_true", help="record again, and drop the results")
    parser.add_argument("--rescore", action="store_true", help="keep the recordings, and drop the results")
    parser.add_argument("--record-only", action="store_true", help="run no instances")
    given = parser.parse_intermixed_args()
    known = SPLITS[given.split]
    if strangers := [task for task in given.tasks if task not in known]:
        parser.error(f"{', '.join(strangers)}: not in the split {given.split}, which has {', '.join(known)}")
    given.tasks = given.tasks or known
    return given


def score(runner, instances):
    counts = Counter()
    for seed in range(FIRST_SEED, FIRST_SEED + instances):
        result = runner.result(seed)
        counts[result.verdict] += 1
        rewards = ", ".join(f"{reward:.2g}" for reward in result.rewards) or "none"
        print(
            f"{result.verdict:8} {result.task} {seed}: {result.instruction} | reward {rewards} "
            f"| {result.seconds:.1f} s | {result.outcome}: {result.reason}"
        )
    return counts


def print_totals(scores):
    total = sum(scores.values(), Counter())
    print(f"\n{'':24}  right stopped   wrong")
    for name, counts in [*scores.items(), ("total", total)]:
        print(f"{name:24}{counts['right']:7}{counts['stopped']:8}{counts['wrong']:8}")
    print(f"{total['right'] / total.total():.0%} of {total.total()} runs were right.")


def main():
    given = parse_arguments()
    sys.stdout.reconfigure(line_buffering=True)
    scores, unrecorded = {}, []
    with serving() as server:
        runners = {task: TaskRunner(task, given.folder.resolve() / task, server) for task in given.tasks}
        for runner in runners.values():  # All at once, so that resuming never mixes old results with new.
            if given.record:
                runner.forget_recording()
            elif given.rescore:
                runner.forget_results()
        for task, runner in runners.items():
            with closing(runner):
                if not runner.recorded:
                    try:
                        runner.record()
                    except ScriptFailed as why:
                        print(f"{task}: the demonstration failed: {why}")
                        unrecorded.append(task)
                        continue
                    print(f"recorded {task}, with the full reward")
                if not given.record_only and given.instances > 0:
                    scores[task] = score(runner, given.instances)
    if scores:
        print_totals(scores)
    if unrecorded:
        print(f"Left out, with no demonstration: {', '.join(unrecorded)}")
    return 1 if unrecorded or any(counts["wrong"] for counts in scores.values()) else 0


if __name__ == "__main__":
    sys.exit(main())
