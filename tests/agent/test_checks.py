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
