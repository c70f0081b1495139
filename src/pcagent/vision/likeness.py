"""Whether two pictures show the same thing."""

import numpy as np
from PIL import Image, ImageChops

# A hover highlight, or the blinking frame of a selected shape, shifts pixels by fewer grey levels than this.
FAINT = 32


def changed_share(before: Image.Image, after: Image.Image) -> float:
    """The share of pixels that differ plainly, from 0 to 1."""
    if before.size != after.size or not before.width:
        return 1.0
    return float((np.asarray(ImageChops.difference(before, after).convert("L")) > FAINT).mean())
