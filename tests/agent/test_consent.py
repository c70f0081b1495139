"""Keys that need consent by where they go."""

import pytest

from tests.support.samples import element
from tests.support.stand_in_desktop import StandInDesktop


@pytest.mark.parametrize(
    ("focused", "asks"), [(element("list item", "a.txt"), True), (None, True), (element("text", editable=True), False)]
)
def test_the_delete_key_needs_consent_outside_a_text(library, model, focused, asks):
    desktop = StandInDesktop()
    desktop.focused = lambda: focused
    model.plan("press key: delete", "finish")
    end = desktop.run(base_url=model.url, model=model.name).end
    assert ('--allow "delete"' in (end.reason or ""), desktop.done) == (asks, [] if asks else ["press key: delete"])
