"""AVIF. Pillow reports the container's rotation as EXIF."""

from PIL import AvifImagePlugin

from thumbnails.imaging.decoders.pillow import PillowSource

AvifImagePlugin.DEFAULT_MAX_THREADS = 1


class Avif(PillowSource):
    reader = "AvifImagePlugin:AvifImageFile"
    working_bytes_per_pixel = 24
