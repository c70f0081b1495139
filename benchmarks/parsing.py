"""Compares what the parser makes of the dev scenes' screenshots with what their programs reported.

python -m benchmarks.parsing [SCENE...] [--misses]
"""

import argparse
from collections import Counter
from collections.abc import Iterator, Sequence

from pcagent.core.locator import KINDS, kind_of
from pcagent.core.roles import Role
from pcagent.core.screen import Element
from pcagent.core.words import words
from pcagent.evaluation.scene import scenes
from pcagent.vision.parsing.screens import parse

TICKED = KINDS["checkbox"] | KINDS["radio"]
FIELDS = KINDS["field"] | KINDS["dropdown"]
NAMED = TICKED | KINDS["button"] | KINDS["link"] | KINDS["tab"] | KINDS["menu item"] | KINDS["column header"]


def checks(reported: Sequence[Element], parsed: Sequence[Element]) -> Iterator[tuple[str, bool, Element]]:
    """What is measured, whether it holds, and of which reported element."""
    for element in reported:
        box, role = element.box, element.role
        there = [
            e for e in parsed if box.grown(2).contains(e.box.centre) or (role in TICKED and e.box.contains(box.centre))
        ]
        if element.covered or box.height > 60 or min(box.width, box.height) < 8:
            continue
        if role in FIELDS and box.width > 1.8 * box.height:
            fields = [e for e in there if e.role in FIELDS]
            yield "field or drop-down list found", bool(fields), element
            if fields and element.label:
                yield "  with its label", any(words(e.label or e.name) == words(element.label) for e in fields), element
            if fields and element.text and element.editable:
                yield "  with its value", any(words(e.text) == words(element.text) for e in fields), element
        elif role in KINDS["button"] and box.width <= 1.8 * box.height:
            yield "icon found", any(e.role == Role.BUTTON for e in there), element
        elif role in NAMED and element.name:
            named = [e for e in there if words(element.name) in _names(e)]
            yield "named control read exactly", bool(named), element
            if named and role not in KINDS["link"] | KINDS["button"]:
                kind = kind_of(role)
                yield f"  {kind} known as one", any(kind_of(e.role) == kind for e in named), element
            if named and role in TICKED and any(e.role in TICKED for e in named):
                yield "  ticked or not", any(e.checked == element.checked for e in named), element
            if named:
                state = "enabled" if element.enabled else "disabled"
                yield f"  {state} seen as such", any(e.enabled == element.enabled for e in named), element


def _names(element: Element) -> list[tuple[str, ...]]:
    """Chromium has a menu item's shortcut in its name."""
    return [words(element.name or element.text), words(f"{element.name} {element.shortcut}")]


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.parsing", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="SCENE", help="the starts of their names")
    parser.add_argument("--misses", action="store_true", help="list each miss")
    options, right, total = parser.parse_args(), Counter[str](), Counter[str]()
    for scene in scenes("dev"):
        if options.names and not scene.path.stem.startswith(tuple(options.names)):
            continue
        frozen, parsed = scene.frozen(), parse(scene.frame()).elements
        window = frozen.observe().window
        has_one = bool(window and window.dialog) or any(e.role in KINDS["dialog"] for e in frozen.elements())
        dialog = "a dialog, or none", has_one == any(e.role == Role.DIALOG for e in parsed), has_one
        for what, holds, element in *checks(frozen.elements(), parsed), dialog:
            right[what] += holds
            total[what] += 1
            if options.misses and not holds:
                print(f"{scene.path.stem}: {what.strip()}: {element}")
    for what, count in total.items():
        print(f"{what:36}{right[what]:5} of {count:5} {right[what] / count:5.0%}")


if __name__ == "__main__":
    main()
