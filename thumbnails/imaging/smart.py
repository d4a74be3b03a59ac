"""The SMART crop: slide the window to where the detail, the unusual colour and the skin are."""

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from thumbnails.imaging import orientation
from thumbnails.imaging.geometry import Layout

Interest = NDArray[np.float32]

_MAP_SIDE = 96
# A line of cells with less interest than this holds only noise or banding.
_FEATURELESS = 0.02
_SAMPLES_PER_CELL = 4
_SKIN = np.array([0.74, 0.54, 0.42], np.float32) / np.float32(np.linalg.norm([0.74, 0.54, 0.42]))
# How much less a window at the picture's end is worth than the same one in the middle.
_OFF_CENTRE_PENALTY = 0.05


def interest_map(picture: Image.Image, turn: int) -> Interest:
    """How much each cell of the upright picture draws the eye. It costs the same for any size of picture."""
    samples = picture.resize((_MAP_SIDE * _SAMPLES_PER_CELL,) * 2, Image.Resampling.NEAREST)
    small = orientation.upright(samples.convert("RGBA").reduce(_SAMPLES_PER_CELL), turn)
    pixels = np.asarray(small, np.float32) / 255
    opacity = pixels[..., 3]
    # Over mid-grey, the outline of both a black and a white cut-out shows.
    rgb = np.asarray(0.5 + (pixels[..., :3] - 0.5) * opacity[..., None], np.float32)
    down, across = np.gradient(rgb.mean(axis=2))
    detail = np.hypot(down, across)
    unusualness = np.linalg.norm(rgb - np.median(rgb, axis=(0, 1)), axis=2)
    saturation = rgb.max(axis=2) - rgb.min(axis=2)
    interest: Interest = (
        4 * detail + unusualness * (0.4 + saturation) + _skin(rgb) * (0.1 + 4 * detail)
    ) * opacity
    # Squared, one strong subject outweighs a wide, mildly busy background.
    return interest**2


def follow(interest: Interest, layout: Layout) -> Layout:
    if layout.scaled.width > layout.size.width:
        return layout.moved_to((_best_start(interest.sum(axis=0), layout.scaled.width, layout.size.width), 0))
    return layout.moved_to((0, _best_start(interest.sum(axis=1), layout.scaled.height, layout.size.height)))


def _skin(rgb: Interest) -> Interest:
    brightness = np.linalg.norm(rgb, axis=2)
    distance = np.linalg.norm(rgb / (brightness[..., None] + 1e-6) - _SKIN, axis=2)
    likeness: Interest = np.clip(1 - distance / 0.12, 0, 1) * (brightness > 0.25)
    return likeness


def _best_start(interest: Interest, length: int, window: int) -> int:
    if interest.max() < _FEATURELESS:
        return (length - window) // 2
    # Positions are fractions of the length, so that every size of one shape gets the same view.
    share = window / length
    places = np.linspace(0, 1, 2 * _MAP_SIDE + 1)
    centres = share / 2 + places * (1 - share)
    cells = (np.arange(_MAP_SIDE) + 0.5) / _MAP_SIDE
    # 0 in the window's middle and 1 at its edge: a subject counts for less as it nears being cut.
    offsets = np.abs(cells - centres[:, None]) / max(share / 2, 1 / _MAP_SIDE)
    scores = (np.clip(1 - (offsets**2 + offsets**8) / 2, 0, None) * interest).sum(axis=1)
    scores *= 1 - _OFF_CENTRE_PENALTY * (2 * places - 1) ** 2
    return int(places[scores.argmax()] * (length - window))
