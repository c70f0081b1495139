"""A picture as a scene, for finding things in a file instead of on a screen."""

import warnings
from pathlib import Path

from PIL import Image, UnidentifiedImageError

from pcagent.core.errors import UserError
from pcagent.core.screen import Observation
from pcagent.desktop.pixels_only import PixelScene

# An 8K screen has 33 million.
MAX_PIXELS = 34_000_000
_REMEDY = "Name a PNG, JPEG or WebP file."


class Picture(PixelScene):
    def __init__(self, frame: Image.Image) -> None:
        self._seen = Observation(frame, 0, None)

    @classmethod
    def open(cls, path: Path) -> "Picture":
        too_large = UserError(
            f"{path} has more than {MAX_PIXELS // 10**6} million pixels, which is more than a screen.",
            "Crop it to the part that matters.",
        )
        try:
            with warnings.catch_warnings(action="ignore"), Image.open(path) as image:
                if image.width * image.height > MAX_PIXELS:
                    raise too_large
                return cls(_opaque(image))
        except Image.DecompressionBombError as error:
            raise too_large from error
        except UnidentifiedImageError as error:
            what = "it is empty" if path.is_file() and not path.stat().st_size else "it is in no known format"
            raise UserError(f"Cannot read {path} as a picture: {what}.", _REMEDY) from error
        except (OSError, SyntaxError, ValueError) as error:
            raise UserError(f"Cannot read {path} as a picture ({error}).", _REMEDY) from error

    @property
    def is_blank(self) -> bool:
        return self._seen.frame.getcolors(1) is not None

    def observe(self) -> Observation:
        return self._seen


def _opaque(image: Image.Image) -> Image.Image:
    """As a viewer shows it. What is transparent is often stored as black, like the text on it."""
    if not image.has_transparency_data:
        return image.convert("RGB")
    return Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA")).convert("RGB")
