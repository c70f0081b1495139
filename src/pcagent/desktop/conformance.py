"""What every `Desktop` must do, as checks that the tests and `pcagent doctor` both run.

Each expects a text editor in front, and replaces what is in it. A desktop that gives only pixels needs a `probe`:
another view of the same screen, which says what the editor holds and where its menus are.
"""

from typing import Protocol

from pcagent.core.actions import Action, Click, Keys, Type
from pcagent.core.errors import DesktopError
from pcagent.core.roles import Role
from pcagent.core.waiting import wait_for
from pcagent.desktop.protocols import Desktop, Scene
from pcagent.vision.likeness import changed_share

# On a busy machine a program may draw a menu before it reports it.
PATIENCE_SECONDS = 10


class Check(Protocol):
    __name__: str

    def __call__(self, desktop: Desktop, probe: Scene | None = None) -> None: ...


def shows_the_screen(desktop: Desktop, probe: Scene | None = None) -> None:
    _write(desktop, "M" * 60)
    before = desktop.observe()
    _write(desktop, "." * 60)
    _expect(before.window is not None, "No active window is reported.")
    follows = wait_for(lambda: changed_share(before.frame, desktop.observe().frame) > 0, PATIENCE_SECONDS)
    _expect(bool(follows), "The picture does not follow the screen.")


def types_any_script(desktop: Desktop, probe: Scene | None = None) -> None:
    text = "Grüße 你好 раз 🙂 <b>C:\\new"
    _write(desktop, text)
    _expect((held := _held(probe or desktop, text)) == text, f"Typed {text!r}, and the editor holds {held!r}.")


def presses_chords(desktop: Desktop, probe: Scene | None = None) -> None:
    _write(desktop, "hello")
    _do(desktop, Keys(("home",)), Keys(("shift", "right"), times=2), Type("X"))
    _expect((held := _held(probe or desktop, "Xllo")) == "Xllo", f"The editor holds {held!r} instead of 'Xllo'.")


def clicks_what_it_reports(desktop: Desktop, probe: Scene | None = None) -> None:
    scene = probe or desktop
    # A browser has no menu bar, and its page's drop-down list stands in for one.
    menus = (e for role in (Role.MENU, Role.COMBO_BOX) for e in scene.elements() if e.role == role and not e.editable)
    menu = next(menus, None)
    _expect(menu is not None and scene.element_at(menu.box.centre) == menu, "A menu is not where it is listed.")
    assert menu
    _do(desktop, Click(menu.box.centre))

    def first_item_is_where_it_is_listed() -> bool:
        item = next((element for element in scene.elements() if element.role == Role.MENU_ITEM), None)
        return item is not None and scene.element_at(item.box.centre) == item

    shown = wait_for(first_item_is_where_it_is_listed, PATIENCE_SECONDS)
    _do(desktop, Keys(("esc",)))
    _expect(bool(shown), "A click on a menu does not show its items.")


CHECKS: tuple[Check, ...] = (shows_the_screen, types_any_script, presses_chords, clicks_what_it_reports)


def title(check: Check) -> str:
    return check.__name__.replace("_", " ")


def _do(desktop: Desktop, *actions: Action) -> None:
    for action in actions:
        desktop.perform(action)
    _expect(desktop.settle(), "The screen does not come to rest.")


def _write(desktop: Desktop, text: str) -> None:
    _do(desktop, Keys(("ctrl", "a")), Type(text))


def _held(scene: Scene, awaited: str) -> str:
    def texts() -> list[str]:
        fields = [element for element in scene.elements() if element.editable]
        return [field.text for field in sorted(fields, key=lambda field: -field.box.area)]

    if wait_for(lambda: awaited in texts(), PATIENCE_SECONDS):
        return awaited
    _expect(bool(held := texts()), "The editor's text is not accessible.")
    return next(filter(None, held), "")


def _expect(holds: bool, problem: str) -> None:
    if not holds:
        raise DesktopError(problem, "Check that at-spi2-core is installed; otherwise this is a fault in pcagent.")
