"""Finds out what works on this machine, by trying it."""

import os
import tempfile
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from pcagent.app.desktops import SandboxOptions, desktop_environ
from pcagent.app.factories import (
    coordinates_name,
    dialect_name,
    grounder_factory,
    is_trained,
    largest_screenshot,
    model_planner,
    planner_model,
)
from pcagent.app.home import library
from pcagent.app.model_checks import ModelChecks
from pcagent.app.settings import Settings
from pcagent.core.errors import UserError
from pcagent.core.progress import unsaid
from pcagent.desktop import ON_WINDOWS, conformance, open_desktop, open_listener, require_linux


@dataclass(frozen=True)
class Finding:
    """An `essential` check that fails leaves pcagent unable to do what it was set up for."""

    subject: str
    works: bool
    detail: str
    essential: bool = True


def examine(settings: Settings) -> Iterator[Finding]:
    """Sends input only to a sandbox or, on Windows, to a window of its own."""
    yield _try("Library", _library)
    yield (screen := _try("This screen", _this_screen, essential=False))
    if screen.works and not ON_WINDOWS:  # There, every program reports, and UI Automation has a check of its own.
        yield from _open_programs()
    yield from _planner(settings)
    yield _try("Pointing model", partial(_pointing_model, settings))
    yield from _on_windows() if ON_WINDOWS else _in_a_sandbox()


def _on_windows() -> Iterator[Finding]:
    from pcagent.desktop.windows.checkup import trials

    yield _try("OCR", _ocr)
    try:
        for subject, check, essential in trials():
            yield _try(subject, check, essential)
    except UserError as error:
        yield Finding("Test window", False, str(error))


def _in_a_sandbox() -> Iterator[Finding]:
    require_linux()
    from pcagent.desktop.x11.applications import APPLICATIONS

    for application in APPLICATIONS.values():
        yield _try(application.label, application.program.require, essential=False)
    try:
        with (
            tempfile.TemporaryDirectory() as files,
            desktop_environ(SandboxOptions("1280x800", ["editor"], Path(files)), unsaid) as environ,
            closing(open_desktop(environ)) as desktop,
        ):
            yield Finding("Sandbox", True, "starts")
            for check in conformance.CHECKS:
                yield _try(f"Sandbox: {conformance.title(check)}", partial(check, desktop))
    except UserError as error:
        yield Finding("Sandbox", False, str(error))
    yield _system_packages()


def _system_packages() -> Finding:
    """It comes last, since its one command mends all that the lines above it name one by one."""
    from pcagent.desktop.x11 import packages
    from pcagent.desktop.x11.applications import APPLICATIONS

    if missing := packages.missing([*packages.SYSTEM, *(each.program for each in APPLICATIONS.values())]):
        detail = f"{len(missing)} missing. On Debian or Ubuntu, run:\n{packages.install_command(missing)}"
        return Finding("System packages", False, detail, essential=False)
    return Finding("System packages", True, "all are installed")


def _try(subject: str, check: Callable[[], str | None], essential: bool = True) -> Finding:
    try:
        return Finding(subject, True, check() or "", essential)
    except UserError as error:
        return Finding(subject, False, str(error), essential)


def _library() -> str:
    library().prepare()
    return f"{library().folder}, {len(library().folders())} episodes"


def _this_screen() -> str:
    with closing(open_desktop(os.environ)) as desktop, closing(open_listener(os.environ)):
        return f"{desktop.size()}, can be seen and recorded"


def _open_programs() -> Iterator[Finding]:
    from pcagent.desktop.x11.survey import open_programs
    from pcagent.desktop.x11.switch import switched_on

    with switched_on(os.environ):
        for program in open_programs(os.environ):
            detail = f"reports {program.elements or 'no'} elements. {program.remedy}".strip()
            yield Finding(f"Open program: {program.name}", not program.remedy, detail, essential=False)


def _ocr() -> str:
    from pcagent.desktop.signs import draw_sign
    from pcagent.vision.ocr import Reader

    remedy = "Install the Microsoft Visual C++ Redistributable (x64), and then pcagent again."
    try:
        lines = Reader().read(draw_sign("Reading works", "black", scale=2))
    except ImportError as error:
        raise UserError(f"It does not load: {error}.", remedy) from error
    if not any("Reading" in line.text for line in lines):
        raise UserError("It loads, and cannot read a sample.", remedy)
    return "reads a sample"


def _planner(settings: Settings) -> Iterator[Finding]:
    try:
        model, planner = planner_model(settings), model_planner(settings)
    except UserError as error:
        yield Finding("Planner model", False, str(error))
        return
    if not (model and planner):
        yield Finding("Planner model", True, "none named; demonstrations can still be followed")
        return
    yield Finding("Planner model", True, f"{model.name} {settings.model_place}, dialect {dialect_name(settings)}")
    if is_trained(settings):  # It answers nothing but its own prompt.
        return
    checks = ModelChecks(model, largest_screenshot(settings))
    yield (vision := _try("Vision", checks.vision))
    if vision.works:
        # In pcagent's dialect a model can do without points.
        coordinates = partial(checks.coordinates, planner, coordinates_name(settings))
        yield _try("Coordinates", coordinates, essential=dialect_name(settings) != "pcagent")
        yield _try("Context", checks.context)
    if checks.usage.calls:
        yield Finding("Used", True, str(settings.spending(model.name, checks.usage)))


def _pointing_model(settings: Settings) -> str:
    grounder_factory(settings)
    return settings.grounder_model or "none named; targets are found by their accessible names"
