"""Linear light with no upper limit, tone-mapped for a screen."""

import numpy as np
from numpy.typing import NDArray

_BAND_PIXELS = 1 << 18
# Light below the knee is shown as it is; all above it shares what is left up to white.
_KNEE = 0.6
_BRIGHTEST_MEDIAN = 0.5


def for_screen(light: NDArray[np.float16], colours: int) -> NDArray[np.uint8]:
    """A channel after the colours is alpha, by which they have been multiplied."""
    height, width, channels = light.shape
    curve = _tone_curve(light[:: height // 256 + 1, :: width // 256 + 1, :colours])
    shown = np.empty(light.shape, np.uint8)
    step = max(1, _BAND_PIXELS // width)
    for rows in (slice(top, top + step) for top in range(0, height, step)):
        colour = light[rows, :, :colours]
        if channels > colours:
            opacity = np.nan_to_num(light[rows, :, colours:].astype(np.float32)).clip(0, 1)
            shown[rows, :, colours:] = opacity * 255 + 0.5
            if opacity.min() < 1:
                colour = (colour / np.maximum(opacity, 1 / 512)).astype(np.float16)
        shown[rows, :, :colours] = curve[colour.view(np.uint16)]
    return shown


def _tone_curve(sample: NDArray[np.float16]) -> NDArray[np.uint8]:
    """The sRGB level for each of the 65,536 half floats. A picture that stays below 1 is only gamma-encoded."""
    light = np.nan_to_num(np.arange(1 << 16, dtype=np.uint16).view(np.float16)).astype(np.float32).clip(0)
    levels = light[sample.view(np.uint16)]
    if levels.max() > 1:
        light *= _BRIGHTEST_MEDIAN / max(_BRIGHTEST_MEDIAN, float(np.median(levels)))
        excess = (light - _KNEE).clip(0)
        light = np.minimum(light, _KNEE) + (1 - _KNEE) * excess / (excess + 1 - _KNEE)
    light = light.clip(0, 1)
    encoded = np.where(light <= 0.0031308, 12.92 * light, 1.055 * light ** (1 / 2.4) - 0.055)
    return np.asarray(encoded * 255 + 0.5, np.uint8)
