"""From decoded pixels to each thumbnail's pixels, sharing what work can be shared."""

import math
from collections.abc import Sequence

import numpy as np
from PIL import Image

from thumbnails.imaging import alpha, kernels, orientation
from thumbnails.imaging.geometry import Box, Layout

# With more hard edges than this share of its samples, a result is no stand-in for the source.
_MOST_CLIPPED_EDGES = 0.01


class Resampler:
    """Owns `picture`, and may overwrite it. Ask for the largest result first."""

    def __init__(
        self, picture: Image.Image, scale: tuple[float, float], turn: int, layouts: Sequence[Layout]
    ) -> None:
        # Alpha is dealt with once if all results want the same, and otherwise on a copy for each.
        if picture.mode == "RGBA" and all(layout.is_resampled and not layout.is_cut for layout in layouts):
            if all(layout.on_white for layout in layouts):
                picture = alpha.flatten(picture)
            elif not any(layout.on_white for layout in layouts):
                picture = kernels.premultiply(picture)
        self._picture, self._scale, self._turn = picture, scale, turn
        self._results_left = len(layouts)
        self._earlier: tuple[Box, bool, Image.Image] | None = None

    def resample(self, layout: Layout) -> Image.Image:
        """The layout's region at its size, still in the stored orientation and colour space."""
        self._results_left -= 1
        region, on_white = self._locate(layout.region, layout), layout.on_white
        if not layout.is_resampled:
            result = _cut(self._picture, region)[0]
            return alpha.flatten(result) if on_white else result
        size = orientation.turned(layout.size, self._turn)
        if stand_in := self._stand_in(region, on_white, size):
            result = kernels.lanczos(stand_in, size, Box(0, 0, *stand_in.size))
        else:
            picture, box = _cut(self._picture, region) if layout.is_cut else (self._picture, region)
            if on_white:
                picture = alpha.flatten(picture)
            elif picture.mode == "RGBA":
                picture = kernels.premultiply(picture if picture is not self._picture else picture.copy())
            result = kernels.lanczos(picture, size, box)
            is_reduced = size.width < region.width and size.height < region.height
            self._earlier = (region, on_white, result) if self._results_left and is_reduced else None
        return result.convert("RGBA") if result.mode == "RGBa" else result

    def _locate(self, box: Box, layout: Layout) -> Box:
        left, top, right, bottom = orientation.stored_box(box, layout.source, self._turn)
        (x, y), (width, height) = self._scale, self._picture.size
        return Box(max(0, left * x), max(0, top * y), min(width, right * x), min(height, bottom * y))

    def _stand_in(self, region: Box, on_white: bool, size: tuple[int, int]) -> Image.Image | None:
        """An earlier result of the same region at twice the size gives the same picture for far less work."""
        if self._earlier is None or self._earlier[:2] != (region, on_white):
            return None
        earlier = self._earlier[2]
        is_large_enough = earlier.width >= 2 * size[0] and earlier.height >= 2 * size[1]
        return earlier if is_large_enough and _clipped_edges(earlier) < _MOST_CLIPPED_EDGES else None


def _cut(picture: Image.Image, region: Box) -> tuple[Image.Image, Box]:
    """The whole pixels under `region`, so that none outside it bleed in, and its place among them."""
    if region == (0, 0, *picture.size):
        return picture, region
    x, y = math.floor(region.left), math.floor(region.top)
    part = picture.crop((x, y, math.ceil(region.right), math.ceil(region.bottom)))
    return part, Box(region.left - x, region.top - y, region.right - x, region.bottom - y)


def _clipped_edges(picture: Image.Image) -> float:
    """Text and line art overshoot black and white. The overshoot is clipped, and a second pass would miss it."""
    sample = np.asarray(picture.resize((picture.width, min(picture.height, 32)), Image.Resampling.NEAREST))
    before, after = sample[:, :-1].astype(np.int16), sample[:, 1:].astype(np.int16)
    is_clipped = (before == 0) | (before == 255) | (after == 0) | (after == 255)
    return float(np.mean(is_clipped & (np.abs(after - before) > 48)))
