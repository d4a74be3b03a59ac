"""Sources that libvips reads: WebP, which it can reduce while decoding, and the TIFFs that Pillow cannot open."""

import logging
from typing import Any, ClassVar

import numpy as np
import pyvips
from PIL import Image

from thumbnails.domain.specification import Size
from thumbnails.imaging import colour
from thumbnails.imaging.colour import ColourSpace
from thumbnails.imaging.decoders.samples import as_picture, measurements_as_bytes
from thumbnails.imaging.decoders.source import Source
from thumbnails.imaging.geometry import area

# No source comes twice, so a cache would only hold memory.
pyvips.cache_set_max(0)
logging.getLogger("pyvips").setLevel(logging.ERROR)

_SAMPLE_BYTES = {"uchar": 1, "char": 1, "ushort": 2, "short": 2, "double": 8}
_COLOUR_CHANNELS = {ColourSpace.GREY: 1, ColourSpace.RGB: 3, ColourSpace.CMYK: 4}


def load(loader: str, content: bytes, **options: Any) -> Any:
    return pyvips.Operation.call(f"{loader}_buffer", content, access="sequential", **options)


def picture_of(image: Any, mode: str | None = None) -> Image.Image:
    if image.format == "ushort":
        image = image.msb()
    if image.format != "uchar":
        return as_picture(measurements_as_bytes(image.numpy()).reshape(image.height, image.width, -1), mode)
    return as_picture(
        np.frombuffer(image.write_to_memory(), np.uint8).reshape(image.height, image.width, -1), mode
    )


class VipsSource(Source):
    loader: ClassVar[str]

    def __init__(self, content: bytes) -> None:
        self.content = content
        header = load(self.loader, content)
        self.size = Size(header.width, header.height)
        if header.get_typeof("orientation"):
            self.orientation = header.get("orientation")
        if header.get_typeof("icc-profile-data"):
            self.profile = header.get("icc-profile-data")
        if header.interpretation == "cmyk":
            self.colour_space = ColourSpace.CMYK
        elif header.bands < 3 or header.interpretation in ("b-w", "grey16"):
            self.colour_space = ColourSpace.GREY
        self.has_alpha = header.bands > _COLOUR_CHANNELS[self.colour_space]
        self.bytes_per_sample = _SAMPLE_BYTES.get(header.format, 4)
        self.channels: int = header.bands


class WebP(VipsSource):
    loader = "webpload"

    def reduction_within(self, most: int) -> int:
        # The frames of an animation would be placed to the nearest reduced pixel.
        is_animated = self.content[12:16] == b"VP8X" and self.content[20] & 0x02
        return 1 if is_animated else min(most, *self.size)

    def decoding_bytes(self, reduction: int) -> int:
        # Lossless pixels and alpha planes are held at full size.
        return len(self.content) + area(self.size) * 5 + area(self.size) * 10 // reduction**2

    def decode(self, reduction: int) -> Image.Image:
        return picture_of(load(self.loader, self.content, scale=1 / reduction, fail_on="error"))


class UnusualTiff(VipsSource):
    loader = "tiffload"

    def __init__(self, content: bytes) -> None:
        super().__init__(content)
        # A single strip is inflated whole, and samples wider than 16 bits are scaled as floats.
        sample_bytes = (
            self.bytes_per_sample + 1 if self.bytes_per_sample <= 2 else 2 * self.bytes_per_sample + 10
        )
        self.working_bytes_per_pixel = 8 + self.channels * sample_bytes
        self._ink_profile, self._is_ink = self.profile, self.colour_space is ColourSpace.CMYK
        if self._is_ink:
            # Pillow has no CMYK with alpha, so `decode` leaves the ink behind.
            self.colour_space, self.profile = ColourSpace.RGB, None

    def decode(self, reduction: int) -> Image.Image:
        image = self._load()
        if not self._is_ink:
            return picture_of(image[: _COLOUR_CHANNELS[self.colour_space] + self.has_alpha])
        picture = colour.to_srgb(picture_of(image[:4], "CMYK"), self._ink_profile, ColourSpace.CMYK)
        if self.has_alpha:
            picture.putalpha(picture_of(self._load()[4]))
        return picture

    def _load(self) -> Any:
        image = load(self.loader, self.content, fail_on="error")
        # Float colour is linear light.
        return (
            image.colourspace("srgb") if image.interpretation in ("lab", "labs", "labq", "scrgb") else image
        )
