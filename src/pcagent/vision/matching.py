"""Finds in one picture the spot that looks like a spot in another, also at another scale."""

import cv2
import numpy as np
from PIL import Image

from pcagent.core.geometry import Box, Point

# The ratios between common display scales and zoom levels.
SCALES = (1, 1.25, 0.8, 1.5, 2 / 3, 2, 0.5, 4 / 3, 0.75, 1.1, 0.9)
LIKENESS = 0.9
# A rival that comes this close to the best makes it a guess.
CLEAR_LEAD = 0.04
# Half the width and height of a patch. The larger ones are for a spot that is blank, or that has a twin;
# the last is for one whose neighbours have changed.
_REACHES = ((32, 16), (80, 32), (160, 80), (28, 8))
_BLANK = 6


def find_spot(shown: Image.Image, point: Point, screen: Image.Image) -> tuple[Point, float] | None:
    """Where `point` of `shown` is on `screen`, and how alike its surroundings are. None unless there is one place."""
    source, haystack = shown.convert("L"), np.asarray(screen.convert("L"))
    for across, down in _REACHES:
        box = Box(point.x - across, point.y - down, point.x + across, point.y + down).intersection(
            Box(0, 0, *shown.size)
        )
        patch = source.crop(box)
        if not box.area or np.std(np.asarray(patch)) < _BLANK:
            continue
        for scale in SCALES:
            needle = np.asarray(
                patch.resize((round(box.width * scale), round(box.height * scale)), Image.Resampling.LANCZOS)
            )
            if needle.shape[0] > haystack.shape[0] or needle.shape[1] > haystack.shape[1]:
                continue
            scores = cv2.matchTemplate(haystack, needle, cv2.TM_CCOEFF_NORMED)
            _, best, _, (x, y) = cv2.minMaxLoc(scores)
            if best < LIKENESS:
                continue
            scores[max(0, y - down // 2) : y + down // 2, max(0, x - across // 2) : x + across // 2] = 0
            if scores.max() > best - CLEAR_LEAD:
                break
            return Box.at(x, y, *needle.shape[::-1]).point_at(*box.fractions(point)), best
    return None
