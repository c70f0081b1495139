"""Does practice teach a small planner tasks of 50 steps? Practises, trains, corrects and scores it, with controls.

    python -m benchmarks.experiment DIR [STAGE…] [--jobs N] [--scoring N]

Everything is kept in DIR, and the same command goes on where it stopped. It ends by printing the results so far.
"""

import argparse
import os
from pathlib import Path

from benchmarks.experiment.stages import STAGES, Experiment
from pcagent.core.home import HOME_VARIABLE

parser = argparse.ArgumentParser("python -m benchmarks.experiment", description=__doc__)
parser.add_argument("out", type=Path, metavar="DIR")
parser.add_argument("stages", nargs="*", metavar="STAGE", help=f"by default all of: {', '.join(STAGES)}")
parser.add_argument("--jobs", type=int, default=2, metavar="N", help="sandboxes at a time")
parser.add_argument("--scoring", type=int, default=1, metavar="N", help="which held-out draws, from 1 to 4")
given = parser.parse_args()
os.environ[HOME_VARIABLE] = str(given.out.absolute())
experiment = Experiment(given.out.absolute(), given.jobs, given.scoring)
for name in given.stages or STAGES:
    STAGES[name](experiment)
print("\n".join(experiment.report()))
