"""What a person can say about a run, besides its task."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from pcagent.core.errors import UserError


@dataclass(frozen=True)
class RunOptions:
    like: str | None = None
    fresh: bool = False  # Use no demonstration.
    binds: Sequence[str] = ()
    expects: Sequence[str] = ()
    secrets: Sequence[str] = ()  # The names of variables.
    allow: Sequence[str] = ()
    confirm: bool = False
    max_steps: int | None = None
    max_minutes: float | None = None
    max_tokens: int | None = None
    workflow: Path | None = None
    values: Sequence[str] = ()  # For its parameters, each as NAME=VALUE.
    first_step: int | None = None
    stepwise: bool = False
    stop_before_commit: bool = False
    redo: Sequence[str] = ()  # The keys of items that an unfinished run has committed, or "all".
    learn: bool = False  # Write a model's repair to the workflow's file without asking.
    headings: Mapping[str, str] | None = None  # The table's column for each parameter. By default, that of its name.
    passwords: Mapping[str, str] = field(default_factory=dict, repr=False)  # For `secrets` that no variable holds.

    def __post_init__(self) -> None:
        if self.fresh and (self.like or self.binds):
            raise UserError("--fresh uses no demonstration, and --like and --bind need one.", "Leave one out.")
        if self.workflow and (self.fresh or self.like or self.binds):
            raise UserError("--fresh, --like and --bind are for a task, and not a workflow.", "Give values with --set.")
        if self.values and not self.workflow:
            raise UserError("--set gives a value to a workflow's parameter.", "Name the file: pcagent run job.yaml")

    @property
    def is_trial(self) -> bool:
        return bool(self.first_step or self.stepwise or self.stop_before_commit)

    def parameters(self) -> dict[str, str]:
        parameters: dict[str, str] = {}
        for name, equals, value in (text.partition("=") for text in self.values):
            if not equals or name.strip() in parameters:
                raise UserError(f"--set {name} must be given once, with a value.", 'Write it like --set "name=Ada".')
            parameters[name.strip()] = value
        return parameters

    def following(self, like: str | None) -> "RunOptions":
        """With the choice of a demonstration, or of none, already made."""
        return replace(self, like=like, fresh=like is None, binds=self.binds if like else ())

    def secret_values(self) -> dict[str, str]:
        for name in self.secrets:
            if not name.isidentifier():
                raise UserError("--secret takes the name of a variable.", "Never give the secret itself as a flag.")
            if not (self.passwords.get(name) or os.environ.get(name)):
                raise UserError(f"The variable {name} is not set.", f"In a shell: read -rs {name} && export {name}")
        return {name: self.passwords.get(name) or os.environ[name] for name in self.secrets}
