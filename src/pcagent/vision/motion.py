"""Tells a screen that is still changing from one that only blinks."""

import numpy as np

from pcagent.vision.tiles import Pixels, pixels_of, tiles_with

# A caret is this thin, so even its first blink can be told from work.
CARET_WIDTH = 3


class Motion:
    """A blink is a tile going back to how it just was. A spinner passes through more states, so it counts."""

    def __init__(self, pixels: Pixels) -> None:
        self._now = pixels
        self._before = pixels.copy()

    def moved(self, pixels: Pixels) -> bool:
        """Takes the next look at the screen."""
        now, self._now = self._now, pixels
        if pixels.shape != now.shape:
            self._before = pixels.copy()
            return True
        differs = pixels != now
        changed = tiles_with(differs)
        new = changed & tiles_with(pixels != self._before)
        np.copyto(self._before, now, where=pixels_of(changed, now.shape))
        return bool(new.any() and differs.any(axis=0).sum() > CARET_WIDTH)
