"""Reading through libvips, and WebP, which it can reduce while decoding."""

import logging
from typing import Any, ClassVar

import numpy as np
import pyvips
from PIL import Image

from thumbnails.domain.specification import Size
from thumbnails.imaging.colour import ColourSpace
from thumbnails.imaging.decoders.samples import as_picture, measurements_as_bytes
from thumbnails.imaging.decoders.source import Source
from thumbnails.imaging.geometry import area

# No source comes twice, so a cache would only hold memory.
pyvips.cache_set_max(0)
logging.getLogger("pyvips").setLevel(logging.ERROR)

_SAMPLE_BYTES = {"uchar": 1, "char": 1, "ushort": 2, "short": 2, "double": 8}
COLOUR_CHANNELS = {ColourSpace.GREY: 1, ColourSpace.RGB: 3, ColourSpace.CMYK: 4}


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


def in_srgb(image: Any, profile: bytes) -> Any:
    """From 16 bits in a linear profile to 8."""
    if image.bands < 3:
        # Little CMS's grey transform is coarse in the shadows.
        grey = image[0] / 65535
        shown = grey.bandjoin([grey, grey]).copy(interpretation="scrgb").colourspace("srgb")[0]
        return shown.bandjoin(image[1].msb()) if image.bands == 2 else shown
    image = image.copy()
    image.set_type(pyvips.GValue.blob_type, "icc-profile-data", profile)
    return image.icc_transform("srgb", embedded=True, depth=8)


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
        self.has_alpha = header.bands > COLOUR_CHANNELS[self.colour_space]
        self.bytes_per_sample = _SAMPLE_BYTES.get(header.format, 4)
        self.channels: int = header.bands


class WebP(VipsSource):
    loader = "webpload"

    def reduction_within(self, most: int) -> int:
        # The frames of an animation would be placed to the nearest reduced pixel.
        is_animated = self.content[12:16] == b"VP8X" and self.content[20] & 0x02
        return 1 if is_animated else min(most, *self.size)

    def scale_of(self, picture: Image.Image, reduction: int) -> tuple[float, float]:
        return picture.width / self.size.width, picture.height / self.size.height

    def decoding_bytes(self, reduction: int) -> int:
        # Lossless pixels and alpha planes are held at full size.
        return len(self.content) + area(self.size) * 5 + area(self.size) * 10 // reduction**2

    def decode(self, reduction: int) -> Image.Image:
        return picture_of(load(self.loader, self.content, scale=1 / reduction, fail_on="error"))
