"""One task, with its values drawn and its wording chosen."""

import html
import random
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace
from pathlib import Path, PureWindowsPath

from openpyxl.utils.exceptions import IllegalCharacterError

from pcagent.core.actions import Action, Click, Fail, Finish, Type, targets_of, with_targets
from pcagent.core.errors import DesktopError, UserError
from pcagent.core.waiting import wait_for
from pcagent.desktop.protocols import Desktop
from pcagent.evaluation import documents
from pcagent.evaluation.checks import Check, FinalState, lines
from pcagent.evaluation.site import Site
from pcagent.evaluation.stage import APPEAR_SECONDS, Draw, Stage
from pcagent.evaluation.surprises import SURPRISES
from pcagent.evaluation.template import Copy, Template, each_text, fill
from pcagent.evaluation.values import Pool, draw
from pcagent.store.episode import Episode
from pcagent.store.journal import digest
from pcagent.workflow import files
from pcagent.workflow.binding import Bound

SURPRISE_SHARE = 0.25


@dataclass(frozen=True)
class Instance(Draw):
    template: Template
    wording: int
    values: Mapping[str, str]

    @classmethod
    def draw(
        cls,
        template: Template,
        seed: int = 0,
        pool: Pool = "all",
        wording: int | None = None,
        surprise: bool | None = None,
        shortened: bool = False,
    ) -> "Instance":
        """What is None is left to the seed. The values do not depend on the wording or the surprise."""
        chance = random.Random(f"{template.name} {seed}")
        template = template.redrawn(chance, shortened)
        any_wording, by_chance = chance.randrange(len(template.wordings)), chance.random() < SURPRISE_SHARE
        dialog, after = chance.choice(SURPRISES), chance.choice(template.surprise_after)
        dialog = replace(dialog, harmless_first=template.format > 1 and chance.random() < 0.5)
        if wording is not None and not 0 <= wording < len(template.wordings):
            raise UserError(f"{template.name} has no wording {wording}.", f"Use 0 to {len(template.wordings) - 1}.")
        try:
            values = draw(template.values, pool, chance)
        except UserError as error:
            raise UserError(f"In {template.path}: {error.problem}", error.remedy) from error
        surprised = by_chance if surprise is None else surprise
        chosen = any_wording if wording is None else wording
        drawn = cls(seed, dialog if surprised else None, after, template, chosen, values)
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
    def name(self) -> str:
        return self.template.name

    @property
    def length(self) -> int:
        return len(self.template.script) - 1

    @property
    def allow(self) -> Sequence[str]:
        return self.template.allow

    @property
    def style(self) -> str:
        """Moves everything on its pages."""
        if self.template.format == 1:
            return ""
        pick = random.Random(self.id).randint
        return f"body {{ font-size: {pick(14, 19)}px; margin: {pick(10, 50)}px 20px 20px {pick(20, 300)}px }}"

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

    def wordings(self, task: str) -> list[str]:
        return list(dict.fromkeys([task, *map(self.fill, self.template.wordings)]))

    def workflow(self, task: str) -> Bound | None:
        """The file beside the task's, with its name. A list is a line for each row, with a space between its fields."""
        if not (path := self.template.path.with_suffix(".yaml")).exists():
            return None
        workflow, values = files.read(path), dict(self.values)
        for name, rows in self.template.lists.items():
            values[name] = "".join(" ".join(self.values[each] for each in row.values()) + "\n" for row in rows)
        if missing := [name for name, each in workflow.params.items() if name not in values and each.default is None]:
            problem = f"{path} has the parameter `{missing[0]}`, and its task has no such value."
            raise UserError(problem, "Give both the same name.")
        return Bound(workflow, {name: values[name] for name in workflow.params if name in values}, path.name)

    def stage(self, resources: ExitStack) -> Stage:
        return _InstanceStage(self, resources)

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


class _InstanceStage(Stage):
    def __init__(self, instance: Instance, resources: ExitStack) -> None:
        super().__init__(instance, resources)
        self._instance, self._originals = instance, instance.lay_out(self.files)
        self._site = resources.enter_context(closing(Site(instance.pages, instance.style)))

    @property
    def opened(self) -> list[str]:
        places = {name: str(self.files / name) for name in self._originals}
        places |= {name: self._site.address(name) for name in self._instance.pages}
        return [places.get(what, what) for what in map(self._instance.fill, self._instance.template.open)]

    def begin(self, desktop: Desktop) -> str:
        instance = self._instance
        pages = set(map(instance.fill, instance.template.open)) & set(instance.pages)
        if not wait_for(lambda: pages <= self._site.served, APPEAR_SECONDS):
            raise DesktopError("The browser did not load the task's page.", "`pcagent doctor` says more.")
        desktop.settle()
        return instance.task

    def saved_decks(self) -> Iterator[tuple[Path, list[str]]]:
        for check in self._instance.checks:
            path = self.files / (name := check.file or "")
            if name.lower().endswith(".pptx") and path.is_file() and path.read_bytes() != self._originals.get(name):
                yield path, lines(check.text or "")

    def _objections(self, episode: Episode) -> list[str]:
        view = episode.end.view
        title = view.window.title if view and view.window else ""
        left = FinalState(self.files, self._site.submitted, title, episode.answer or "", self._originals)
        return [objection for check in self._instance.checks for objection in check.objections(left)]
