"""A pointing model in this process. These tests stand here because this package loads PyTorch once for all."""

import pytest

from pcagent.app.factories import grounder_factory
from pcagent.app.settings import Settings
from pcagent.core.errors import UserError
from pcagent.core.geometry import Point
from pcagent.core.steps import Usage
from pcagent.grounding.picture import Picture
from pcagent.grounding.results import Found
from pcagent.models.protocol import Reply
from tests.support.samples import screen


def locate(folder):
    settings = Settings.load(grounder_model=f"local:{folder}", grounder_dialect="pixels")
    return grounder_factory(settings, model_alone=True)(Picture(screen())).locate("the gear")


def test_a_local_model_is_asked_with_no_server_and_its_rambling_is_no_point(stand_in, monkeypatch):
    monkeypatch.setattr("pcagent.models.local.MAX_TOKENS_ON_CPU", 4)
    result = locate(stand_in)
    assert (result.verdict, [attempt.source for attempt in result.attempts]) == ("absent", ["the pointing model"])
    assert "cut off" in result.reason


@pytest.mark.parametrize(("of_a_decoy", "is_found"), [("No.", True), ("Yes.", False)])
def test_a_local_model_that_says_yes_to_anything_confirms_nothing(stand_in, monkeypatch, of_a_decoy, is_found):
    def ask(_, messages):
        question = messages[0].parts[-1]
        answer = "(40, 50)" if "Where" in question else "Yes." if "the gear" in question else of_a_decoy
        return Reply(answer, Usage())

    monkeypatch.setattr("pcagent.models.local.LocalModel.ask", ask)
    result = locate(stand_in)
    assert isinstance(result, Found) == is_found
    assert result.attempts[0].point == Point(40, 50)


def test_a_model_that_cannot_see_is_refused_before_any_work(reader):
    with pytest.raises(UserError, match="cannot see pictures"):
        locate(reader)
