"""Which part of a source a thumbnail shows, and at what size. Pure arithmetic on the upright source."""

import math
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

from thumbnails.domain.specification import Crop, Encoding, ImageSpecification, Size, Transform

# A decoder may shrink a picture until it is this many times the result, and Lanczos does the rest. Small results
# get more room: it costs little, and they are where a decoder's plain averaging would show.
_LEAST_ROOM, _MOST_ROOM = 2, 4
_CHEAP_SIDE = 1024


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top


@dataclass(frozen=True, slots=True)
class Layout:
    """Cut `part` from the source, resample it to `scaled`, keep `size` at `origin`, and centre that on `canvas`."""

    source: Size
    part: Box
    scaled: Size
    size: Size
    origin: tuple[int, int] = (0, 0)
    canvas: Size | None = None
    follows_subject: bool = False
    on_white: bool = False

    @property
    def region(self) -> Box:
        """What stays visible, in source pixels. Only this is ever resampled."""
        (x, y), part, scaled = self.origin, self.part, self.scaled
        return Box(
            part.left + x * part.width / scaled.width,
            part.top + y * part.height / scaled.height,
            part.left + (x + self.size.width) * part.width / scaled.width,
            part.top + (y + self.size.height) * part.height / scaled.height,
        )

    @property
    def is_resampled(self) -> bool:
        return self.scaled != (self.part.width, self.part.height)

    @property
    def is_cut(self) -> bool:
        return self.source != (self.part.width, self.part.height)

    @property
    def harmless_reduction(self) -> int:
        """By how much a decoder may divide both sides."""
        room = max(_LEAST_ROOM, _CHEAP_SIDE / max(self.size))
        shrinkage = min(self.part.width / self.scaled.width, self.part.height / self.scaled.height)
        return max(1, math.floor(shrinkage / (room if self.follows_subject else min(room, _MOST_ROOM))))

    def moved_to(self, origin: tuple[int, int]) -> Self:
        return replace(self, origin=origin)


def area(size: tuple[int, int]) -> int:
    return size[0] * size[1]


def lay_out(source: Size, specification: ImageSpecification) -> Layout:
    return replace(_transform(source, specification), on_white=specification.encoding_format is Encoding.JPEG)


def _transform(source: Size, specification: ImageSpecification) -> Layout:
    box, crop = specification.size, specification.crop_strategy
    keeps_aspect = specification.preserve_aspect_ratio
    match specification.transform_type:
        case Transform.SQUARE:
            return _cut(source, Size(min(source), min(source)), Crop.CENTER, Size(min(box), min(box)))
        case Transform.SCALE_BY_WIDTH:
            return _whole(source, _at_width(source, box.width))
        case Transform.SCALE_BY_HEIGHT:
            return _whole(source, _at_height(source, box.height))
        case Transform.CROP if not keeps_aspect and crop is not Crop.SMART:
            size = Size(min(box.width, source.width), min(box.height, source.height))
            return _cut(source, size, crop, size)
        case Transform.CROP | Transform.SCALE_AND_CROP:
            return _cover(source, box, crop)
        case Transform.FIT if keeps_aspect:
            size = _at_width(source, box.width) if _is_wider(source, box) else _at_height(source, box.height)
            return replace(_whole(source, size), canvas=box)
        case Transform.FIT | Transform.RESIZE:
            return _whole(source, box)
        case Transform.THUMBNAIL:
            return _whole(source, _thumbnail_size(source, box))


def anchor(outer: Size, inner: Size, crop: Crop) -> tuple[int, int]:
    spare_x, spare_y = outer.width - inner.width, outer.height - inner.height
    x = 0 if "LEFT" in crop else spare_x if "RIGHT" in crop else spare_x // 2
    y = 0 if "TOP" in crop else spare_y if "BOTTOM" in crop else spare_y // 2
    return x, y


def _whole(source: Size, size: Size) -> Layout:
    return Layout(source, Box(0, 0, *source), size, size)


def _cut(source: Size, part: Size, crop: Crop, size: Size) -> Layout:
    x, y = anchor(source, part, crop)
    return Layout(source, Box(x, y, x + part.width, y + part.height), size, size)


def _cover(source: Size, box: Size, crop: Crop) -> Layout:
    scaled = _at_height(source, box.height) if _is_wider(source, box) else _at_width(source, box.width)
    follows_subject = crop is Crop.SMART and scaled != box
    return Layout(source, Box(0, 0, *source), scaled, box, anchor(scaled, box, crop), None, follows_subject)


def _is_wider(source: Size, box: Size) -> bool:
    return source.width * box.height > box.width * source.height


def _at_width(source: Size, width: int) -> Size:
    return Size(width, max(1, source.height * width // source.width))


def _at_height(source: Size, height: int) -> Size:
    return Size(max(1, source.width * height // source.height), height)


def _thumbnail_size(source: Size, box: Size) -> Size:
    """As Pillow rounds: to whichever neighbour keeps the aspect ratio best, the lower on a tie."""
    if source.width <= box.width and source.height <= box.height:
        return source
    aspect = source.width / source.height
    if _is_wider(source, box):
        candidates = [Size(box.width, height) for height in _neighbours(box.width / aspect)]
    else:
        candidates = [Size(width, box.height) for width in _neighbours(box.height * aspect)]
    return min(candidates, key=lambda size: abs(aspect - size.width / size.height))


def _neighbours(length: float) -> tuple[int, int]:
    return max(1, math.floor(length)), math.ceil(length)
