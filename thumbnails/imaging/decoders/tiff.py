"""The first page of a TIFF or BigTIFF."""

from contextlib import suppress
from typing import cast

import numpy as np
from PIL import ExifTags, Image, ImageChops, ImageFile
from PIL import TiffImagePlugin as tags

from thumbnails.domain.specification import Size
from thumbnails.imaging import orientation
from thumbnails.imaging.decoders.pillow import PillowSource
from thumbnails.imaging.decoders.samples import measurements_as_bytes
from thumbnails.imaging.decoders.source import Source
from thumbnails.imaging.geometry import area

_WHITE_IS_ZERO = 0
_SEPARATE_PLANES = 2


def open_tiff(content: bytes) -> Source:
    with suppress(SyntaxError, OSError, ValueError, KeyError):
        if (source := Tiff(content)).suits_pillow:
            return source
    from thumbnails.imaging.decoders.vips import UnusualTiff

    return UnusualTiff(content)


class Tiff(PillowSource):
    reader = "TiffImagePlugin:TiffImageFile"

    def __init__(self, content: bytes) -> None:
        super().__init__(content)
        self._tags = cast(tags.TiffImageFile, self.header).tag_v2
        # Pillow turns a TIFF upright as it loads.
        stored = Size(self._tags[tags.IMAGEWIDTH], self._tags[tags.IMAGELENGTH])
        self.size = orientation.turned(stored, self.header.getexif().get(ExifTags.Base.Orientation, 1))
        self._bits: int = self._tags.get(tags.BITSPERSAMPLE, (1,))[0]
        self.bytes_per_sample = max(1, self._bits // 8)
        block = (
            self._tags.get(tags.TILEWIDTH, stored.width),
            self._tags.get(tags.TILELENGTH)
            or min(stored.height, self._tags.get(tags.ROWSPERSTRIP, stored.height)),
        )
        self._block_bytes = int(
            area(block) * max(4, self._tags.get(tags.SAMPLESPERPIXEL, 1) * self.bytes_per_sample)
        )
        if self.header.mode in ("I", "F"):
            self.working_bytes_per_pixel = 18

    @property
    def suits_pillow(self) -> bool:
        """It opens grey and alpha in separate planes, but loses the alpha."""
        is_planar = self._tags.get(tags.PLANAR_CONFIGURATION) == _SEPARATE_PLANES
        return not (is_planar and self.header.mode == "LA")

    def open(self, content: bytes) -> ImageFile.ImageFile:
        # Pillow's own reader for uncompressed files garbles 16-bit planes, and leaves missing strips black.
        previous, tags.READ_LIBTIFF = tags.READ_LIBTIFF, True
        try:
            return super().open(content)
        finally:
            tags.READ_LIBTIFF = previous

    def decoding_bytes(self, reduction: int) -> int:
        return super().decoding_bytes(reduction) + self._block_bytes

    def plain(self, file: ImageFile.ImageFile) -> Image.Image:
        if file.mode in ("I", "F"):
            # Pillow keeps unsigned 32-bit samples in signed ones.
            is_unsigned = self._tags.get(tags.SAMPLEFORMAT, (1,))[0] == 1
            samples = np.asarray(file)
            return Image.fromarray(measurements_as_bytes(samples.view(np.uint32) if is_unsigned else samples))
        if not file.mode.startswith("I;16"):
            return super().plain(file)
        grey = Image.fromarray((np.asarray(file) >> (self._bits - 8)).astype(np.uint8))
        is_inverted = self._tags.get(tags.PHOTOMETRIC_INTERPRETATION) == _WHITE_IS_ZERO
        return ImageChops.invert(grey) if is_inverted else grey
