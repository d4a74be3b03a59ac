"""The flattened picture that a Photoshop file carries beside its layers.

Pillow's reader scrambles a file with a saved selection or with transparency in grey or CMYK, and has no 16 bits.
"""

import re
import struct
from itertools import accumulate

from PIL import Image, ImageChops

from thumbnails.domain.specification import Size
from thumbnails.imaging import colour
from thumbnails.imaging.colour import ColourSpace
from thumbnails.imaging.decoders.source import Source

_INDEXED = 2
_ROUNDING = 2
# Any other kind is shown as its first channel, in grey.
_MODES = {3: "RGB", 4: "CMYK", 9: "LAB"}
_RAW_MODES = {1: "1;I", 8: "L", 16: "L;16B"}
_PROFILE = re.compile(rb"8BIM\x04\x0f\0\0(.{4})", re.DOTALL)
# A negative count of layers says that the first extra channel is transparency. Otherwise it is a selection.
_NEGATIVE_COUNT = re.compile(rb"(?:\0{4}.{0,64}?8BIMLr16)?.{4}[\x80-\xff]", re.DOTALL)


class Psd(Source):
    working_bytes_per_pixel = 24

    def __init__(self, content: bytes) -> None:
        self.content = content
        version, self._channels, height, width, self._bits, kind = struct.unpack_from(">H6xHIIHH", content, 4)
        if version != 1 or self._bits not in _RAW_MODES:
            raise ValueError("large documents (PSB) and 32 bits a channel are not supported")
        self.size, self._mode = Size(width, height), _MODES.get(kind, "L")
        palette, rest = _split_section(memoryview(content)[26:])
        resources, rest = _split_section(rest)
        layers, self._pixels = _split_section(rest)
        self._palette = palette if kind == _INDEXED else None
        self._colours = Image.getmodebands(self._mode)
        self.has_alpha = self._channels > self._colours and _NEGATIVE_COUNT.match(layers) is not None
        if found := _PROFILE.search(resources):
            self.profile = bytes(resources[found.end() : found.end() + int.from_bytes(found[1])])
        if self._mode == "CMYK" and not self.has_alpha:
            self.colour_space = ColourSpace.CMYK
        elif self._mode == "L" and not self._palette:
            self.colour_space = ColourSpace.GREY

    def decode(self, reduction: int) -> Image.Image:
        planes = self._planes()
        picture = Image.merge(self._mode, planes[: self._colours])
        del planes[: self._colours]
        if self._mode == "CMYK":
            picture = ImageChops.invert(picture)
            if self.has_alpha:
                picture = colour.to_srgb(picture, self.profile, ColourSpace.CMYK)
        elif self._palette:
            picture.putpalette(self._palette, "RGB;L")
        if self.has_alpha:
            return _lifted_off_white(picture.convert("RGB"), planes[0])
        return picture.convert("RGB") if picture.mode in ("P", "LAB") else picture

    def _planes(self) -> list[Image.Image]:
        (width, height), count = self.size, self._colours + self.has_alpha
        if int.from_bytes(self._pixels[:2]):
            row_lengths = struct.unpack_from(f">{count * height}H", self._pixels, 2)
            codec, first = "packbits", 2 + 2 * self._channels * height
            lengths = [sum(row_lengths[plane * height : (plane + 1) * height]) for plane in range(count)]
        else:
            codec, first, lengths = "raw", 2, [(width * self._bits + 7) // 8 * height] * count
        mode, raw_mode = "1" if self._bits == 1 else "L", _RAW_MODES[self._bits]
        return [
            Image.frombytes(mode, self.size, self._pixels[start:], codec, raw_mode).convert("L")
            for start in accumulate(lengths[:-1], initial=first)
        ]


def _split_section(data: memoryview) -> tuple[memoryview, memoryview]:
    end = 4 + int.from_bytes(data[:4])
    return data[4:end], data[end:]


def _lifted_off_white(picture: Image.Image, opacity: Image.Image) -> Image.Image:
    """Photoshop stores the colours blended with white, so their negative is premultiplied. ImageMagick does not."""
    negative = ImageChops.invert(picture).split()
    if not any(ImageChops.subtract(band, opacity, offset=-_ROUNDING).getbbox() for band in negative):
        picture = ImageChops.invert(Image.merge("RGBa", (*negative, opacity)).convert("RGBA"))
    picture.putalpha(opacity)
    return picture
