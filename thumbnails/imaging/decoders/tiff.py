"""The first page of a TIFF or BigTIFF."""

from contextlib import suppress
from io import BytesIO
from typing import cast

import numpy as np
from PIL import ExifTags, Image, ImageChops, ImageFile
from PIL import TiffImagePlugin as tags

from thumbnails.domain.specification import Size
from thumbnails.imaging import colour, orientation
from thumbnails.imaging.decoders.pillow import PillowSource, with_raw_modes
from thumbnails.imaging.decoders.samples import measurements_as_bytes
from thumbnails.imaging.decoders.source import TRUNCATED, Source
from thumbnails.imaging.geometry import area

_WHITE_IS_ZERO = 0
_SEPARATE_PLANES = 2
_JPEG = 7
_GDAL_NO_DATA = 42113
# libtiff hands over samples in this machine's byte order. Pillow would swap these again.
_NATIVE = {"F;32BF": "F;32NF", "I;16BS": "I;16NS", "I;32BS": "I;32NS"}

# Grey in 64-bit floats, which is what numpy saves unless told otherwise.
for _byte_order in (tags.II, tags.MM):
    tags.OPEN_INFO.setdefault((_byte_order, 1, (3,), 1, (64,), ()), ("F", "F;64NF"))


def open_tiff(content: bytes) -> Source:
    directory = _first_directory(content)
    if (directory.get(tags.PLANAR_CONFIGURATION), directory.get(tags.SAMPLESPERPIXEL)) == (
        _SEPARATE_PLANES,
        2,
    ):
        # Both libraries would garble it without a word.
        raise ValueError("grey and alpha in separate planes are not supported; save it interleaved")
    if directory.get(tags.COMPRESSION) == _JPEG:
        _require_whole_jpegs(content, directory)
    with suppress(SyntaxError, OSError, ValueError, KeyError):
        source = Tiff(content)
        if source.bytes_per_sample != 2 or not colour.is_linear(source.profile, source.colour_space):
            return source
    from thumbnails.imaging.decoders.unusual_tiff import UnusualTiff

    return UnusualTiff(content, directory.get(tags.EXTRASAMPLES, ()))


def _require_whole_jpegs(content: bytes, directory: tags.ImageFileDirectory_v2) -> None:
    """Where a copy stopped and left zeros, libtiff would only warn, and paint the rest grey."""
    starts = directory.get(tags.TILEOFFSETS) or directory.get(tags.STRIPOFFSETS, ())
    lengths = directory.get(tags.TILEBYTECOUNTS) or directory.get(tags.STRIPBYTECOUNTS, ())
    for start, length in zip(starts, lengths, strict=False):
        if (
            content.endswith(bytes(16), start, start + length)
            and content.rfind(b"\xff\xd9", start, start + length) < 0
        ):
            raise ValueError(TRUNCATED)


def _first_directory(content: bytes) -> tags.ImageFileDirectory_v2:
    header = b"II+\0" + content[4:16] if b"+" in content[2:4] else content[:8]
    directory = tags.ImageFileDirectory_v2(header, prefix=content[:2])
    file = BytesIO(content)
    file.seek(directory.next)
    directory.load(file)
    if tags.IMAGEWIDTH not in directory:
        raise ValueError("it is truncated or damaged: its directory is missing")
    return directory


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

    def open(self, content: bytes) -> ImageFile.ImageFile:
        # Pillow's own reader for uncompressed files garbles 16-bit planes, and leaves missing strips black.
        previous, tags.READ_LIBTIFF = tags.READ_LIBTIFF, True
        try:
            return with_raw_modes(super().open(content), _NATIVE)
        finally:
            tags.READ_LIBTIFF = previous

    def decoding_bytes(self, reduction: int) -> int:
        return super().decoding_bytes(reduction) + self._block_bytes

    def plain(self, file: ImageFile.ImageFile) -> Image.Image:
        if file.mode in ("I", "F"):
            # Pillow keeps unsigned 32-bit samples in signed ones.
            is_unsigned = self._tags.get(tags.SAMPLEFORMAT, (1,))[0] == 1
            samples = np.asarray(file)
            samples = samples.view(np.uint32) if is_unsigned else samples
            return Image.fromarray(
                measurements_as_bytes(samples, float(self._tags.get(_GDAL_NO_DATA, "nan")))
            )
        if not file.mode.startswith("I;16"):
            return super().plain(file)
        grey = Image.fromarray((np.asarray(file) >> (self._bits - 8)).astype(np.uint8))
        is_inverted = self._tags.get(tags.PHOTOMETRIC_INTERPRETATION) == _WHITE_IS_ZERO
        return ImageChops.invert(grey) if is_inverted else grey
