"""JPEG and MPO, reduced while they are decoded.

libjpeg paints grey whatever a file lacks and only warns, and Pillow drops the warning. So we look for ourselves.
"""

import math
import zlib
from typing import cast

from PIL import Image
from PIL.JpegImagePlugin import JpegImageFile

from thumbnails.imaging.decoders import jpeg_scans
from thumbnails.imaging.decoders.pillow import PillowSource
from thumbnails.imaging.decoders.source import TRUNCATED
from thumbnails.imaging.geometry import area

_END = b"\xff\xd9"
# In grey, RGB, CMYK and YCCK.
_MISSING_PIXELS = (128, (128, 128, 128), (127, 127, 127, 127), (128, 128, 128, 127))
# Bytes that pass for pixel data, between all the restart markers that a decoder could be waiting for.
_NOISE = b"".join(bytes(range(37, 255, 3)) * 4 + bytes((0xFF, 0xD0 + number)) for number in range(8))
# For the first horizontal and vertical frequency together. Photographs then stay at 49 dB or more.
_MOST_HIDDEN_STEPS = 5


class Jpeg(PillowSource):
    reader = "JpegImagePlugin:JpegImageFile"

    def __init__(self, content: bytes) -> None:
        super().__init__(content)
        header = cast(JpegImageFile, self.header)
        self._sampling = [across * down for _, across, down, _ in header.layer]
        self._is_progressive = "progressive" in header.info
        # Pillow has stopped reading just after the first scan's header. Previews lie before it.
        self._first_scan = content.rfind(b"\xff\xda", 0, header.fp.tell() if header.fp else 0)
        self._has_one_scan = not self._is_progressive and content[self._first_scan + 4] == len(header.layer)

    def reduction_within(self, most: int) -> int:
        return next(reduction for reduction in (8, 4, 2, 1) if reduction <= min(most, *self.size))

    def decoding_bytes(self, reduction: int) -> int:
        pixels = area(self.size)
        # With more than one scan, every coefficient is held until the last, whatever the reduction.
        coefficients = (
            0 if self._has_one_scan else 2 * pixels * sum(self._sampling) // max([1, *self._sampling])
        )
        return 2 * len(self.content) + coefficients + 4 * pixels // reduction**2 + pixels

    def decode(self, reduction: int) -> Image.Image:
        content = self.content
        has_end = content.endswith(_END) or content.find(_END, self._first_scan) >= 0
        has_every_scan = self._has_one_scan or jpeg_scans.are_complete(
            content, self._first_scan, len(self._sampling)
        )
        # A progressive file may leave out detail on purpose.
        if not (has_every_scan or (has_end and self._is_progressive)):
            raise ValueError("it is truncated: its last scans are missing")
        if self._lacks_restart_intervals():
            raise ValueError("it is truncated or damaged: pixel data is missing")
        if not has_end:
            # A download that stopped can leave the rest of its space as zeros, or half of a marker.
            content = content.rstrip(b"\0") if content.endswith(bytes(64)) else content.removesuffix(_END[:1])
            self._require_every_pixel(content)
            return self._load(self._needed_at(reduction, content + _END), reduction)
        picture = self._load(self._needed_at(reduction, content), reduction)
        if picture.getpixel((-1, -1)) in _MISSING_PIXELS or not has_every_scan:
            self._require_every_pixel(content[: content.find(_END, self._first_scan)])
        return picture

    def _load(self, content: bytes, reduction: int) -> Image.Image:
        file = self.open(content)
        file.draft(None, (self.size.width // reduction, self.size.height // reduction))
        file.load()
        return file

    def _require_every_pixel(self, unterminated: bytes) -> None:
        """What follows a whole picture's data cannot change the picture."""
        reduction = self.reduction_within(2 if area(self.size) > 1_000_000 else 1)
        plain, noisy = (_checksum(self._load(unterminated + end, reduction)) for end in (_END, _NOISE + _END))
        if plain != noisy:
            raise ValueError(TRUNCATED)

    def _lacks_restart_intervals(self) -> bool:
        """Where data is lost in the middle, libjpeg leaves a grey band and goes on at the next restart marker."""
        if not (
            self._has_one_scan and (interval := jpeg_scans.restart_interval(self.content, self._first_scan))
        ):
            return False
        layers = cast(JpegImageFile, self.header).layer
        unit = [8 * max(layer[axis] for layer in layers) if len(layers) > 1 else 8 for axis in (1, 2)]
        units = math.ceil(self.size.width / unit[0]) * math.ceil(self.size.height / unit[1])
        return jpeg_scans.restarts(self.content, self._first_scan) < math.ceil(units / interval) - 1

    def _needed_at(self, reduction: int, content: bytes) -> bytes:
        """Only the coarsest detail outlasts a reduction. If its steps are fine, their last bit cannot be seen."""
        if reduction == 1 or not self._is_progressive:
            return content
        header = cast(JpegImageFile, self.header)
        brightness, _, _, table = header.layer[0]
        steps = header.quantization.get(table)
        if not steps or steps[1] + steps[8] > _MOST_HIDDEN_STEPS * reduction:
            return content
        return jpeg_scans.without_finest_detail(content, self._first_scan, brightness)


def _checksum(picture: Image.Image) -> list[int]:
    bands = ((0, top, picture.width, min(top + 64, picture.height)) for top in range(0, picture.height, 64))
    return [zlib.crc32(picture.crop(band).tobytes()) for band in bands]
