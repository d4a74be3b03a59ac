"""OpenEXR and Radiance HDR."""

import re
from collections.abc import Sequence
from typing import ClassVar

from PIL import Image

from thumbnails.domain.specification import Size
from thumbnails.imaging.decoders import oiio, tones
from thumbnails.imaging.decoders.samples import as_picture
from thumbnails.imaging.decoders.source import Source
from thumbnails.imaging.geometry import area

# What Blender and other renderers call the finished picture, among the layers of one file.
_BEAUTY_RED = re.compile(r"(.*\.)?(combined|beauty|rgba?)\.r", re.IGNORECASE)


class Hdr(Source):
    extension: ClassVar[str] = "hdr"
    bytes_per_sample = 2

    def __init__(self, content: bytes) -> None:
        self.content = content
        with oiio.opened(content, self.extension) as reader:
            header = reader.spec()
            self.size = Size(header.full_width, header.full_height)
            self.orientation = header.get_int_attribute("Orientation", 1)
            self._first, self._colours, self.has_alpha = _colour_channels(header.channelnames)
            # The stored pixels may cover only part of the frame, or reach beyond it.
            left, top = header.full_x - header.x, header.full_y - header.y
            self._frame = (left, top, left + self.size.width, top + self.size.height)
            self._stored_pixels: int = header.width * header.height

    def decoding_bytes(self, reduction: int) -> int:
        # The temporary file may be in memory too.
        return 2 * len(self.content) + 18 * max(self._stored_pixels, area(self.size))

    def decode(self, reduction: int) -> Image.Image:
        with oiio.opened(self.content, self.extension) as reader:
            light = oiio.read(reader, self._colours + self.has_alpha, "half", self._first)
        if self.has_alpha and not (light[..., -1] > 0).any():
            light = light[..., :-1]
        return as_picture(tones.for_screen(light, self._colours)).crop(self._frame)


class Exr(Hdr):
    extension = "exr"


def _colour_channels(names: Sequence[str]) -> tuple[int, int, bool]:
    """The first, how many, and whether alpha follows. OpenImageIO sorts each layer's channels as RGBA."""
    beauties = (index for index, name in enumerate(names) if _BEAUTY_RED.fullmatch(name))
    first = 0 if names[0] == "R" else next(beauties, 0)
    endings = [name.rpartition(".")[2].upper() for name in names[first : first + 4]]
    count = 3 if len(endings) >= 3 and endings[1] != "A" else 1
    return first, count, endings[count : count + 1] in (["A"], ["ALPHA"])
