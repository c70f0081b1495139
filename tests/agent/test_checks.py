"""What counts as the text that a run was expected to bring about."""

import pytest

from pcagent.agent.checks import Checks, Expected
from tests.support.samples import element, screen
from tests.support.stand_in_desktop import StandInDesktop

LINE, PAGE = (200, 36), (300, 180)


@pytest.mark.parametrize(
    ("role", "size", "counts"),
    [
        ("entry", LINE, False),
        ("text", LINE, False),
        ("combo box", LINE, False),
        ("text", PAGE, True),
        ("label", LINE, True),
    ],
)
def test_a_text_that_stands_in_a_field_is_no_evidence(tmp_path, monkeypatch, role, size, counts):
    monkeypatch.setattr("pcagent.agent.checks.PATIENCE_SECONDS", 0)
    desktop = StandInDesktop((320, 200))
    checks = Checks(desktop, Expected(phrases=["Nora Quist"]), tmp_path)
    desktop.frame = screen(("Nora Quist", 16, 16))
    desktop.elements = lambda: [element(role, size=size, text="Nora Quist", editable=role in ("entry", "text"))]
    verdict = checks.verdict(None)
    assert (checks.hold(), bool(verdict.evidence)) == (counts, counts)
    assert counts or "only in a field" in verdict.objection


@pytest.mark.parametrize(
    ("phrase", "message", "counts"),
    [
        ("saved", "The customer was saved.", True),
        ("saved", "The customer could not be saved.", False),
        ("Nora Quist", "Nora Quist already exists.", False),
        ("saved", "Saved with no errors.", True),
        ("saved", "The customer was saved. Report an error here.", True),
        ("not found", "That customer was not found.", True),
    ],
)
@pytest.mark.parametrize("is_reported", [True, False])
def test_a_text_inside_a_complaint_is_no_evidence(tmp_path, monkeypatch, phrase, message, counts, is_reported):
    monkeypatch.setattr("pcagent.agent.checks.PATIENCE_SECONDS", 0)
    desktop = StandInDesktop((640, 200))
    checks = Checks(desktop, Expected(phrases=[phrase]), tmp_path)
    desktop.frame = screen((message, 16, 16), size=(640, 200))
    desktop.elements = lambda: [element("label", message)] * is_reported
    verdict = checks.verdict(None)
    assert bool(verdict.evidence) == counts
    assert counts or f'only in "{message[:10]}' in verdict.objection
