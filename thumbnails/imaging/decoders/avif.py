"""AVIF. Pillow reports the container's rotation as EXIF."""

from PIL import AvifImagePlugin

from thumbnails.imaging.decoders.nclx import named_profile
from thumbnails.imaging.decoders.pillow import PillowSource

AvifImagePlugin.DEFAULT_MAX_THREADS = 1


class Avif(PillowSource):
    reader = "AvifImagePlugin:AvifImageFile"
    working_bytes_per_pixel = 24

    def __init__(self, content: bytes) -> None:
        super().__init__(content)
        self.profile = self.profile or named_profile(content)
