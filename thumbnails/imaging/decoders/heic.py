"""HEIC. libheif applies the container's rotation, which the EXIF orientation only repeats."""

import pi_heif
from PIL import Image

from thumbnails.domain.specification import Size
from thumbnails.imaging.decoders.nclx import named_profile
from thumbnails.imaging.decoders.source import Source

pi_heif.options.DECODE_THREADS = 1
pi_heif.options.THUMBNAILS = pi_heif.options.DEPTH_IMAGES = pi_heif.options.AUX_IMAGES = False


class Heic(Source):
    working_bytes_per_pixel = 16

    def __init__(self, content: bytes) -> None:
        self.content = content
        header = pi_heif.open_heif(content)
        self.size = Size(*header.size)
        self.profile = header.info.get("icc_profile") or named_profile(content)
        self.has_alpha = header.has_alpha

    def decode(self, reduction: int) -> Image.Image:
        file = pi_heif.open_heif(self.content)
        data = file.data
        # Grey of more than 8 bits is the one kind that is not reduced for us.
        mode, raw_mode = ("L", "L;16") if file.mode == "I;16" else (file.mode, file.mode)
        picture = Image.frombytes(mode, file.size, data, "raw", raw_mode, file.stride)
        return picture if picture.mode in ("L", "RGB", "RGBA") else picture.convert("RGBA")
