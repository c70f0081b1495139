"""Input that needs consent by where it goes."""

import pytest

from pcagent.agent.safety import RISKY, Reach, Safety
from pcagent.core.action_text import parse_action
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


@pytest.mark.parametrize(
    ("caption", "words"),
    [
        ("Konto löschen", ["delete"]),
        ("Удалить", ["delete"]),
        ("メールを送信", ["send"]),
        ("Comprar ahora", ["buy"]),
        ("Eliminate duplicates", []),
        ("Payer", []),
    ],
)
def test_a_risky_word_in_another_language_needs_the_english_words_consent(caption, words):
    reach = Reach(parse_action("click (5, 5)"), [element("push button", caption)], [])
    assert [concern.word for concern in Safety(RISKY, []).concerns(reach)] == words
