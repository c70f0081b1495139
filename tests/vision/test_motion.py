import numpy as np

from pcagent.core.geometry import Box
from pcagent.vision.bands import Bands
from pcagent.vision.motion import Motion
from pcagent.vision.tiles import to_image


def screen(*patches):
    pixels = np.zeros((100, 200), np.uint32)
    for left, width, value in patches:
        pixels[10:60, left : left + width] = value
    return pixels


def movements(*screens):
    motion = Motion(screen())
    return [motion.moved(pixels) for pixels in screens]


def test_a_caret_is_never_movement():
    assert movements(screen((5, 1, 9)), screen(), screen((5, 1, 9))) == [False] * 3


def test_two_things_blinking_out_of_step_count_only_the_first_time():
    one, other = (0, 20, 9), (100, 20, 9)
    looks = [screen(one), screen(one, other), screen(other), screen(), screen(one), screen(one, other)]
    assert movements(*looks) == [True, True, False, False, False, False]


def test_a_spinner_keeps_counting_on_every_turn():
    assert all(movements(*[screen((0, 20, value)) for value in (1, 2, 3)] * 3))


def test_patched_bands_leave_the_earlier_version_alone():
    before, after = Bands.of(screen()), screen((40, 20, 7))
    patched = before.patched(Box(30, 5, 70, 63), after[5:63, 30:70])
    assert patched.image().tobytes() == to_image(after).tobytes()
    assert patched.image(Box(35, 33, 50, 99)).tobytes() == to_image(after[33:99, 35:50]).tobytes()
    assert before.image().getbbox() is None
    assert patched.patched(Box(30, 5, 70, 63), after[5:63, 30:70]) is patched
