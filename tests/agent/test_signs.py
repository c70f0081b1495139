import pytest

from pcagent.agent.evidence import Examiner, Judgement
from pcagent.agent.expectations import Expected
from pcagent.agent.signs import Ending, shows
from pcagent.grounding.picture import Picture
from tests.support.samples import screen

SIZE = 640, 200


def test_the_signs_of_success_are_the_texts_that_are_new_however_the_old_ones_are_spaced():
    before = screen(("Tools", 10, 10), ("Window", 130, 10), ("Help", 270, 10), ("Ada Lovelace", 10, 60), size=SIZE)
    after = screen(("Tools Window Help", 10, 10), ("Ada Lovelace", 10, 60), ("Thank you", 10, 120), size=SIZE)
    ending = Ending.of(before, after, None, ["Ada Lovelace", "Out of view"])
    assert (ending.signs, ending.typed) == (["Thank you"], ["Ada Lovelace"])


@pytest.mark.parametrize(
    ("sign", "text", "same"),
    [
        ("Order 17 saved", "Order 93 saved", True),
        ("Registration successful", "Registratlon successful", True),
        ("Registration successful", "Registration unsuccessful", False),
        ("Your order has been placed today", "Your order has not been placed today", False),
        ("12 records imported", "0 records imported", False),
        ("Saved", "Not saved", False),
        ("您的订单已经提交成功", "您的订单已经提交失败", False),
    ],
)
def test_a_sign_may_have_another_number_or_a_misread_letter_but_is_not_its_denial(sign, text, same):
    assert shows([text], sign) == same


def test_what_only_ocr_sees_is_no_proof_if_it_was_there_at_the_start(tmp_path, monkeypatch):
    monkeypatch.setattr("pcagent.agent.evidence.PATIENCE_SECONDS", 0)
    screen(("Thank you", 10, 120), size=SIZE).save(tmp_path / "still.png")
    examiner = Examiner(Picture.open(tmp_path / "still.png"), Expected.parse(["Thank you"]), tmp_path, None)
    assert examiner.judge([]) == Judgement()
