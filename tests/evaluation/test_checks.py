import pptx
import pytest
from pptx.util import Cm

from pcagent.agent.model_planner import NO_USABLE_REPLY
from pcagent.core.actions import Click
from pcagent.core.steps import End, Miss
from pcagent.evaluation import decks, documents
from pcagent.evaluation.checks import Check, FinalState
from pcagent.evaluation.verdicts import cause_of

FILES = {
    "a.txt": "pears \n\nplums\n",
    "a.xlsx": 'Item,Stock\n"nuts, salted",12.5\nTotal,=B2\n007',
    "a.docx": "# Plan\nAsk **Ada** & <Bob>",
    "a.pptx": "# One\nfirst\nsecond\n# Two",
}


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        ({"file": "a.txt"}, {"file": "b.txt"}),
        ({"file": "b.txt", "absent": True}, {"file": "a.txt", "absent": True}),
        ({"file": "a.txt", "text": "pears\nplums"}, {"file": "a.txt", "text": "plums\npears"}),
        ({"file": "a.txt", "contains": ["pears"]}, {"file": "a.txt", "contains": ["pear"]}),
        ({"file": "a.txt", "lacks": ["figs"]}, {"file": "a.txt", "lacks": ["plums"]}),
        ({"file": "a.txt", "unchanged": True}, {"file": "a.docx", "unchanged": True}),
        ({"file": "a.xlsx", "cells": {"B2": "12.5", "A4": "007"}}, {"file": "a.xlsx", "cells": {"B2": "12"}}),
        ({"file": "a.xlsx", "formulas": ["B3"]}, {"file": "a.xlsx", "formulas": ["B2"]}),
        ({"file": "a.xlsx", "contains": ['"nuts, salted",12.5']}, {"file": "damaged.xlsx", "lacks": ["nuts"]}),
        ({"file": "a.docx", "text": FILES["a.docx"]}, {"file": "a.docx", "text": "# Plan\nAsk Ada & <Bob>"}),
        ({"file": "a.pptx", "text": FILES["a.pptx"]}, {"file": "a.pptx", "text": "# One\nfirst\n# Two\nsecond"}),
        ({"submitted": [{"name": "Ada"}]}, {"submitted": [{"name": "Ada"}, {"name": "Ada"}]}),
        ({"submitted": [{"name": "Ada", "city": ""}]}, {"submitted": []}),
        ({"window": "Received"}, {"window": "Form"}),
        ({"answer": "120"}, {"answer": "12"}),
    ],
    ids=str,
)
def test_each_kind_of_check_passes_what_is_right_and_fails_a_near_miss(tmp_path, right, wrong):
    for name in {right.get("file"), wrong.get("file")} & set(FILES):
        documents.write(tmp_path / name, FILES[name])
    (tmp_path / "damaged.xlsx").write_text("Item,Stock")
    originals = {"a.txt": FILES["a.txt"].encode(), "a.docx": b"earlier"}
    left = FinalState(tmp_path, [{"name": "Ada ", "city": ""}], "Received - Chromium", "There are 120.", originals)
    assert list(Check(**right).objections(left)) == []
    assert len(list(Check(**wrong).objections(left))) == 1


BABBLED = End("failed", reason=f"{NO_USABLE_REPLY} The reply has no `Action:`.")


@pytest.mark.parametrize(
    ("end", "facts", "cause"),
    [
        (End("finished"), "", None),
        (End("stuck"), "spent", None),
        (End("finished"), "objections", "wrong result"),
        (End("failed"), "objections", "gave up"),
        (BABBLED, "objections", "unusable replies"),
        (End("stuck"), "objections spent", "out of steps"),
        (End("stuck"), "objections", "went in circles"),
        (End("stuck", misses=(Miss("", Click("Save"), "absent"),)), "objections", "target not found"),
        (End("stopped"), "objections", "needed consent"),
        (End("finished"), "objections interrupted", "ignored the surprise"),
        (End("failed"), "impossible", None),
        (End("finished"), "impossible", "took on the impossible"),
        (End("failed"), "impossible objections", "took on the impossible"),
        (End("stuck"), "impossible spent", "out of steps"),
        (BABBLED, "impossible", "unusable replies"),
    ],
)
def test_the_cause_of_a_failure(end, facts, cause):
    objections = ["a.txt was not saved."] * ("objections" in facts)
    assert cause_of(end, objections, "impossible" in facts, "spent" in facts, "interrupted" in facts) == cause


def test_a_tidy_deck_has_no_blemish_and_a_botched_one_has_each(tmp_path):
    path, picture, expected = tmp_path / "a.pptx", tmp_path / "a.png", ["# One", "first", "# Two", "[picture]"]
    documents.write(path, "# One\nfirst\n# Two")
    documents.write(picture, "Logo")
    deck = pptx.Presentation(path)
    deck.slides[1].shapes.add_picture(str(picture), Cm(2), Cm(6), Cm(12))
    deck.save(path)
    assert decks.measure(path, expected) == decks.Quality("a.pptx", 1, 0, 0, 0, 0, 1)

    deck.slides[0].placeholders[1].text = ""
    deck.slides[1].shapes.add_picture(str(picture), Cm(4), Cm(7), Cm(5), Cm(5))
    frame = deck.slides[0].shapes.add_textbox(Cm(2), Cm(15), Cm(5), Cm(2)).text_frame
    frame.text, frame.word_wrap = "far too many words " * 5, True
    frame.paragraphs[0].runs[0].font.name = "Comic Sans MS"
    deck.save(path)
    assert decks.measure(path, expected) == decks.Quality("a.pptx", 0.75, 1, 1, 1, 1, 2)
