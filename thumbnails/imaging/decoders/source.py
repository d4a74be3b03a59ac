"""What every decoder offers: the facts in a header, and later the pixels."""

from abc import ABC, abstractmethod

from PIL import Image

from thumbnails.domain.specification import Size
from thumbnails.imaging.colour import ColourSpace
from thumbnails.imaging.geometry import area
from thumbnails.imaging.orientation import UPRIGHT

TRUNCATED = "it is truncated: pixel data is missing"


class Source(ABC):
    content: bytes
    # As `decode` gives it, before `orientation` is applied.
    size: Size
    orientation = UPRIGHT
    profile: bytes | None = None
    colour_space = ColourSpace.RGB
    has_alpha = False
    bytes_per_sample = 1
    # The most that the decoder holds at once, its result included.
    working_bytes_per_pixel = 8

    @abstractmethod
    def decode(self, reduction: int) -> Image.Image:
        """The first frame as L, RGB, RGBA or CMYK, with both sides divided by `reduction`."""

    @property
    def bytes_per_pixel(self) -> int:
        return ((1 if self.colour_space is ColourSpace.GREY else 3) + self.has_alpha) * self.bytes_per_sample

    def reduction_within(self, most: int) -> int:
        """The largest reduction, up to `most`, that saves this decoder work."""
        return 1

    def decoding_bytes(self, reduction: int) -> int:
        # Many decoders copy their input.
        return len(self.content) + area(self.size) * self.working_bytes_per_pixel

    def scale_of(self, picture: Image.Image, reduction: int) -> tuple[float, float]:
        """Decoded pixels for each source pixel, across and down. The last row and column may be partly covered."""
        return 1 / reduction, 1 / reduction
