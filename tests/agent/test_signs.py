from pcagent.agent.signs import Ending, shows
from tests.support.samples import screen

SIZE = 640, 200


def test_the_signs_of_success_are_the_texts_that_are_new_however_the_old_ones_are_spaced():
    before = screen(("Tools", 10, 10), ("Window", 130, 10), ("Help", 270, 10), ("Ada Lovelace", 10, 60), size=SIZE)
    after = screen(("Tools Window Help", 10, 10), ("Ada Lovelace", 10, 60), ("Thank you", 10, 120), size=SIZE)
    ending = Ending.of([before], after, None, ["Ada Lovelace", "Out of view"])
    assert (ending.signs, ending.typed) == (["Thank you"], ["Ada Lovelace"])


def test_a_sign_may_have_another_number_but_is_no_part_of_its_denial():
    assert shows(["Order 93 saved"], "Order 17 saved")
    assert not shows(["Not saved"], "Saved")
