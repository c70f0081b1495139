"""What workers do. The server only names a job, so that it need not import what the job does."""

import importlib
from dataclasses import dataclass


@dataclass(frozen=True)
class Job:
    module: str
    function: str

    def __call__(self, *arguments: object) -> None:
        getattr(importlib.import_module(f"{__name__}.{self.module}"), self.function)(*arguments)


RECORD, REDACT = Job("recording", "record"), Job("redacting", "redact")
TASK, TRY, TABLE, TEACH = (Job("running", name) for name in ("run_task", "try_once", "run_table", "teach"))
