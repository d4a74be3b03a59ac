"""HEIC. libheif applies the container's rotation, which the EXIF orientation only repeats."""

import pi_heif
from PIL import Image

from thumbnails.domain.specification import Size
from thumbnails.imaging.decoders.source import Source

pi_heif.options.DECODE_THREADS = 1
pi_heif.options.THUMBNAILS = pi_heif.options.DEPTH_IMAGES = pi_heif.options.AUX_IMAGES = False


class Heic(Source):
    working_bytes_per_pixel = 16

    def __init__(self, content: bytes) -> None:
        self.content = content
        header = pi_heif.open_heif(content)
        self.size = Size(*header.size)
        self.profile = header.info.get("icc_profile")
        self.has_alpha = header.has_alpha

    def decode(self, reduction: int) -> Image.Image:
        file = pi_heif.open_heif(self.content)
        data = file.data
        picture = Image.frombytes(file.mode, file.size, data, "raw", file.mode, file.stride)
        return picture if picture.mode in ("L", "RGB", "RGBA") else picture.convert("RGBA")
