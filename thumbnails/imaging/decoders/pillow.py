"""Sources that Pillow reads."""

import pkgutil
import struct
from collections.abc import Mapping
from io import BytesIO
from typing import ClassVar

from PIL import Image, ImageFile

from thumbnails.domain.specification import Size
from thumbnails.imaging import alpha, orientation
from thumbnails.imaging.colour import ColourSpace
from thumbnails.imaging.decoders.source import Source

_GREY_MODES = ("1", "L", "LA", "La", "I", "F", "I;16", "I;16B", "I;16L")


class PillowSource(Source):
    reader: ClassVar[str]
    ignores_empty_alpha: ClassVar[bool] = False

    def __init__(self, content: bytes) -> None:
        self.content = content
        self.header = header = self.open(content)
        self.size = Size(*header.size)
        self.orientation = orientation.from_exif(header.info.get("exif"))
        profile = header.info.get("icc_profile")
        self.profile = profile if isinstance(profile, bytes) else None
        self.has_alpha = header.has_transparency_data
        if header.mode in _GREY_MODES:
            self.colour_space = ColourSpace.GREY
        elif header.mode == "CMYK":
            self.colour_space = ColourSpace.CMYK

    def open(self, content: bytes) -> ImageFile.ImageFile:
        file: ImageFile.ImageFile = pkgutil.resolve_name(f"PIL.{self.reader}")(BytesIO(content))
        file.decodermaxblock = 1 << 20
        return file

    def decode(self, reduction: int) -> Image.Image:
        picture = self.plain(self.open(self.content))
        return alpha.without_empty_alpha(picture) if self.ignores_empty_alpha else picture

    def plain(self, file: ImageFile.ImageFile) -> Image.Image:
        file.load()
        if file.mode == "La":
            return file.convert("LA").convert("RGBA")
        if file.has_transparency_data:
            return file if file.mode == "RGBA" else file.convert("RGBA")
        if file.mode in ("L", "RGB", "CMYK"):
            return file
        return file.convert("L" if file.mode == "1" else "RGB")


class Gif(PillowSource):
    reader = "GifImagePlugin:GifImageFile"

    def __init__(self, content: bytes) -> None:
        super().__init__(content)
        self._frame = self.header.tile[0].extents
        self._is_partial = self._frame != (0, 0, *self.size)
        if self._is_partial:
            self.has_alpha, self.working_bytes_per_pixel = True, 12

    def decode(self, reduction: int) -> Image.Image:
        picture = super().decode(reduction)
        if not self._is_partial:
            return picture
        # Browsers leave clear what the first frame does not cover; Pillow paints it in the first colour.
        screen = Image.new("RGBA", self.size)
        picture = picture.crop(self._frame)
        screen.paste(picture, self._frame)
        return screen


class Bmp(PillowSource):
    reader = "BmpImagePlugin:BmpImageFile"
    ignores_empty_alpha = True

    def __init__(self, content: bytes) -> None:
        super().__init__(content)
        # Only the header of version 5 can embed a profile.
        if content[14] == 124 and content[70:74] == b"DEBM":
            start, length = struct.unpack_from("<II", content, 126)
            self.profile = content[14 + start : 14 + start + length]


class Tga(PillowSource):
    reader = "TgaImagePlugin:TgaImageFile"
    ignores_empty_alpha = True

    def open(self, content: bytes) -> ImageFile.ImageFile:
        file = super().open(content)
        # In a 16-bit pixel a set top bit means opaque. Pillow reads it the other way.
        return with_raw_modes(file, {"BGRA;15Z": "BGRA;15"})


def with_raw_modes(file: ImageFile.ImageFile, corrections: Mapping[str, str]) -> ImageFile.ImageFile:
    """Changes how Pillow will unpack the samples of a file that it has opened."""
    for index, tile in enumerate(file.tile):
        if isinstance(tile.args, tuple) and tile.args[0] in corrections:
            file.tile[index] = tile._replace(args=(corrections[tile.args[0]], *tile.args[1:]))
    return file
