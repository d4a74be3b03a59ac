"""From a decoder's samples to a Pillow picture of 8 bits."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

_MODES = {1: "L", 2: "LA", 3: "RGB", 4: "RGBA"}
# Colour that is stored in a wider type keeps the levels that it had.
_WHITES = (2**8 - 1, 2**16 - 1, 2**32)


def as_picture(samples: NDArray[np.uint8], mode: str | None = None) -> Image.Image:
    """From rows x columns x channels. L, RGBA and CMYK are not copied."""
    height, width, channels = samples.shape
    mode = mode or _MODES[channels]
    picture = Image.frombuffer(mode, (width, height), np.ascontiguousarray(samples), "raw", mode, 0, 1)
    return picture.convert("RGBA") if mode == "LA" else picture


def measurements_as_bytes(samples: NDArray[Any], no_data: float = np.nan) -> NDArray[np.uint8]:
    """Floats from 0 to 1 are shades. Other floats and wide integers, such as heights, get their own range."""
    values = samples.astype(np.float32)
    # Elevation models mark missing cells with a value that they name, or with the lowest float there is.
    is_known = (np.abs(values) < 1e30) & (values != np.float32(no_data))
    lowest = float(values.min(where=is_known, initial=np.inf))
    highest = float(values.max(where=is_known, initial=-np.inf))
    if lowest >= highest or (samples.dtype.kind == "f" and lowest > -0.5 and highest < 1.5):
        lowest, highest = 0, 1
    elif samples.shape[2:] == (3,) and lowest >= 0:
        lowest, highest = 0, next((white for white in _WHITES if highest <= white), highest)
    values[~is_known] = lowest
    values -= lowest
    values *= 255 / (highest - lowest)
    return np.rint(values.clip(0, 255, out=values), out=values).astype(np.uint8)
