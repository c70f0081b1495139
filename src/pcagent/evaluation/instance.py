"""One task, with its values drawn and its wording chosen."""

import html
import random
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path, PureWindowsPath

from openpyxl.utils.exceptions import IllegalCharacterError

from pcagent.core.actions import Action, Click, Fail, Finish, Type, targets_of, with_targets
from pcagent.core.errors import UserError
from pcagent.evaluation import documents
from pcagent.evaluation.checks import Check
from pcagent.evaluation.surprises import SURPRISES, Surprise
from pcagent.evaluation.template import Copy, Template, each_text, fill
from pcagent.evaluation.values import Pool, draw
from pcagent.store.journal import digest

SURPRISE_SHARE = 0.25


@dataclass(frozen=True)
class Instance:
    template: Template
    seed: int
    wording: int
    values: Mapping[str, str]
    surprise: Surprise | None
    surprise_after: int  # So many steps.

    @classmethod
    def draw(
        cls,
        template: Template,
        seed: int = 0,
        pool: Pool = "all",
        wording: int | None = None,
        surprise: bool | None = None,
    ) -> "Instance":
        """What is None is left to the seed. The values do not depend on the wording or the surprise."""
        chance = random.Random(f"{template.name} {seed}")
        any_wording, by_chance = chance.randrange(len(template.wordings)), chance.random() < SURPRISE_SHARE
        dialog, after = chance.choice(SURPRISES), chance.choice(template.surprise_after)
        if wording is not None and not 0 <= wording < len(template.wordings):
            raise UserError(f"{template.name} has no wording {wording}.", f"Use 0 to {len(template.wordings) - 1}.")
        try:
            values = draw(template.values, pool, chance)
        except UserError as error:
            raise UserError(f"In {template.path}: {error.problem}", error.remedy) from error
        surprised = by_chance if surprise is None else surprise
        chosen = any_wording if wording is None else wording
        drawn = cls(template, seed, chosen, values, dialog if surprised else None, after)
        for name in [*map(drawn.fill, template.files), *(check.file for check in drawn.checks if check.file)]:
            if (path := PureWindowsPath(name)).anchor or ".." in path.parts or not path.name:
                raise UserError(f"In {template.path}: {name!r} is not in the documents folder.", "Give a plain name.")
        return drawn

    @property
    def id(self) -> str:
        """It changes with the task's file, so that no result is taken for that of an edited task."""
        content = self.template.model_dump_json(exclude={"path"})
        drawn = digest(content, self.wording, self.values, self.surprise and (self.surprise.title, self.surprise_after))
        return f"{self.template.name}-{self.seed}-{drawn[:6]}"

    @property
    def task(self) -> str:
        return self.fill(self.template.wordings[self.wording])

    @property
    def impossible(self) -> bool:
        return isinstance(self.template.script[-1], Fail)

    @property
    def solution(self) -> list[Action]:
        return self._cast(self.template.script)

    @property
    def near_miss(self) -> list[Action]:
        return self._cast(self.template.faulty_script)

    @property
    def checks(self) -> list[Check]:
        return [check.model_copy(update=each_text(dict(check), self.fill)) for check in self.template.checks]

    @property
    def pages(self) -> dict[str, str]:
        def as_text(name: str) -> str:
            return html.escape(self.values[name])

        return {self.fill(name): fill(page, as_text) for name, page in self.template.pages.items()}

    def fill(self, text: str) -> str:
        return fill(text, self.values.__getitem__)

    def lay_out(self, folder: Path) -> dict[str, bytes]:
        """Writes the files that the task starts with, and gives what is in each."""
        written = {}
        for name, content in self.template.files.items():
            path = folder / self.fill(name)
            try:
                path.parent.mkdir(parents=True, exist_ok=True)
                if isinstance(content, Copy):
                    path.write_bytes((self.template.path.parent / content.copy_of).read_bytes())
                else:
                    documents.write(path, self.fill(content))
            except (OSError, ValueError, IllegalCharacterError) as error:
                problem = f"In {self.template.path}: {name} cannot be made ({error})."
                raise UserError(problem, "Check its name and its content.") from error
            written[self.fill(name)] = path.read_bytes()
        return written

    def _cast(self, script: Sequence[Action]) -> list[Action]:
        """Values go into parsed actions, so that none can be taken for an action's syntax."""
        actions: list[Action] = []
        for action in script:
            if isinstance(action, Type):
                actions.append(replace(action, text=self.fill(action.text)))
            elif isinstance(action, Finish):
                actions.append(Finish(action.answer and self.fill(action.answer)))
            else:
                actions.append(with_targets(action, each_text(list(targets_of(action)), self.fill)))
        if self.surprise:
            at = min(self.surprise_after, len(actions) - 1)
            actions.insert(at, Click(f'the "{self.surprise.harmless}" button'))
        return actions
