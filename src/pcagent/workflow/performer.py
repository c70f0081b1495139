"""Takes one step of a workflow that has no steps inside it: waits for its target, acts, and checks its effect."""

from functools import partial
from pathlib import Path

from pcagent.agent.checks import path_in
from pcagent.core import actions
from pcagent.core.keys import chord_of, in_order
from pcagent.core.locator import KINDS, Locator
from pcagent.core.patterns import unescape
from pcagent.core.words import words
from pcagent.grounding.locating import is_in_a_page, shown
from pcagent.vision.likeness import plainly_changed_tiles
from pcagent.workflow import schema
from pcagent.workflow.checks import Checks
from pcagent.workflow.controls import Controls
from pcagent.workflow.driver import BRIEF, Driver, Moves, Retry
from pcagent.workflow.reading import read
from pcagent.workflow.screen import Look, Target
from pcagent.workflow.values import is_placeholder
from pcagent.workflow.windows import switch_to

# The same search, made twice, changes nothing. So a change is awaited only for this share of a step's time.
CHANGE_SHARE = 0.3
# A page or a dialog changes more tiles than this; a highlight, a tooltip or a spinner, fewer.
LARGE_CHANGE = 60
# Each of these is the longest wait, and the time for which the screen must be still.
AFTER_A_CHANGE, AFTER_A_CHANGE_TO_A_PAGE = (2, 0.08), (2, 0.25)
# Keys have no target whose arrival would show that the screen is ready for them.
BEFORE_KEYS, BEFORE_ENTER = (1, 0.1), (2, 0.3)
# A browser ignores a click on its own dialog for half a second, in case the page has timed it.
BEFORE_A_BROWSERS_DIALOG = 2, 0.6

# A second click on one of these does no more than the first.
_SAFE_TO_REPEAT = KINDS["menu"] | KINDS["tab"] | KINDS["dropdown"] | KINDS["link"] | KINDS["cell"] | KINDS["item"]
# These would take the old screen's word for it, and nothing later would show that.
_JUDGING_BY_ABSENCE = schema.If | schema.ForEach | schema.ReadTable


class Performer:
    def __init__(self, driver: Driver, checks: Checks, folder: Path) -> None:
        self._driver, self._screen, self._checks, self._folder = driver, driver.screen, checks, folder
        self.controls = Controls(driver)
        self.variables: dict[str, str] = {}  # What has been read, and the keys of the items under way.
        self._before: Look | None = None  # Before the last click or key.
        self.is_unsettled = False  # The last step was input whose effect it does not check.
        self._is_followed_by_keys = self._may_be_a_formula = False

    def do(self, step: schema.Step, following: schema.Step | None, may_be_a_formula: bool) -> Moves[None]:
        self._is_followed_by_keys = isinstance(following, schema.Type | schema.TypeSecret | schema.Press)
        self._may_be_a_formula, run = may_be_a_formula, self._driver
        if step.commits:
            yield from run.await_window()
            yield from self.controls.read_again(scrolling=True)
        if step.commits or step.wait:
            self._note_before(step)
        self.is_unsettled = isinstance(step, schema.Click | schema.Press | schema.Drag)
        yield from self._perform(step)
        if step.wait and self._before:
            yield from self._await_change(self._before, is_decisive=isinstance(following, _JUDGING_BY_ABSENCE))

    def _perform(self, step: schema.Step) -> Moves[None]:
        run, controls = self._driver, self.controls
        match step:
            case schema.Click():
                yield from self._click(step)
            case schema.Hover(hover=locator):
                yield from run.point(partial(self._aim, step, locator), partial(actions.Scroll, 0, 0))
            case schema.Scroll(scroll=locator, by=(dx, dy), holding=held):
                turn = partial(actions.Scroll, dx, dy, modifiers=in_order(held))
                yield from run.point(partial(self._aim, step, locator), turn)
            case schema.Drag():
                yield from self._drag(step)
            case schema.Fill() | schema.Choose() | schema.Tick():
                yield from controls.enter(step)
            case schema.Upload(file=file):
                yield from controls.upload(step, path_in(self._folder, unescape(file)))
            case schema.Type(type=text):
                yield from controls.type(unescape(text), self._may_be_a_formula)
            case schema.TypeSecret(type_secret=name):
                yield from run.keys(actions.TypeValue(name))
            case schema.Press():
                yield from self._press(step)
            case schema.Read():
                text, is_old = yield from read(run, step, self._before)
                self.variables[step.variable] = text
                self._checks.note_read(step.variable, text, is_old)
            case schema.Launch(launch=name):
                run.desktop.application(unescape(name))
                run.window = None
                yield from run.keys(actions.Launch(unescape(name)))
            case schema.Window(window=wanted):
                yield from switch_to(run, wanted, self._is_followed_by_keys)
            case schema.Expect():
                yield from self._checks.expect(step)

    def _note_before(self, step: schema.Step) -> None:
        self._before = self._screen.look(again=False)
        self._checks.before_input(self._before, step.commits)

    def _aim(self, step: schema.Step, locator: Locator) -> Moves[Target]:
        target = yield from self._driver.locate(locator)
        self._note_before(step)
        return target

    def _click(self, step: schema.Click) -> Moves[None]:
        run, aim = self._driver, partial(self._aim, step, step.click)
        click = partial(actions.Click, button=step.button, count=step.count, modifiers=in_order(step.holding))
        target = yield from aim()
        role, before = target.element.role if target.element else None, self._screen.look(again=False)
        if _is_in_a_browsers_dialog(target):
            run.desktop.settle(*BEFORE_A_BROWSERS_DIALOG)
        if role in KINDS["button"] | KINDS["link"] and not step.commits:
            yield from self.controls.read_again(scrolling=False)
            del self.controls.entries[-1:]  # A search or a tag is taken out of its field.
        yield from run.point(aim, click, target)

        def click_again(look: Look) -> Moves[None]:
            if isinstance(again := self._screen.aim(step.click, look), Target):
                yield from run.send(click(again.point), again)

        is_safe = role in _SAFE_TO_REPEAT and not (step.commits or step.holding)
        run.retry = Retry(before, click_again) if is_safe else None

    def _drag(self, step: schema.Drag) -> Moves[None]:
        run, is_sent = self._driver, False
        while not is_sent:
            start = yield from self._aim(step, step.drag)
            end = yield from run.require(partial(self._screen.aim, step.to))
            drag = actions.Drag(start.point, end.point, step.button, in_order(step.holding))
            is_sent = yield from run.send(drag, start, end)
        run.desktop.settle(*BRIEF)

    def _press(self, step: schema.Press) -> Moves[None]:
        run, keys = self._driver, chord_of(step.press)
        run.desktop.settle(*(BEFORE_ENTER if keys == ("enter",) else BEFORE_KEYS))
        yield from run.await_window()
        self._note_before(step)
        if keys == ("enter",):
            yield from self.controls.read_again(scrolling=False)
        if keys[-1] not in ("tab", "esc"):
            self.controls.forget(self._screen.look(again=False).focused)
        yield from run.keys(actions.Keys(keys, step.times))

    def _await_change(self, before: Look, is_decisive: bool) -> Moves[None]:
        """The old page's Next button must not pass for the new page's."""
        old = {shown(element) for element in before.elements}

        def has_changed(look: Look) -> bool:
            news = (text for element in look.elements if words(text := shown(element)) and text not in old)
            least = LARGE_CHANGE if look.is_reported else 1
            is_other = look.state != before.state or plainly_changed_tiles(before.frame, look.frame) >= least
            return is_other and not any(map(is_placeholder, news))

        yield from self._driver.comes_true(has_changed, (1 if is_decisive else CHANGE_SHARE) * self._driver.seconds)
        # A page may come in parts, and keys have no target to wait for.
        is_in_parts = any(map(is_in_a_page, before.elements)) or self._is_followed_by_keys
        self._driver.desktop.settle(*(AFTER_A_CHANGE_TO_A_PAGE if is_in_parts else AFTER_A_CHANGE))


def _is_in_a_browsers_dialog(target: Target) -> bool:
    """It is drawn inside the browser's window, and is no part of the page."""
    if target.element is None or is_in_a_page(target.element):
        return False
    return any(above.role in KINDS["dialog"] for above in target.element.ancestors[:-1])
