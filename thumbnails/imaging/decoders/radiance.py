"""OpenEXR and Radiance HDR: linear light with no upper limit, tone-mapped for a screen."""

from typing import ClassVar

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from thumbnails.domain.specification import Size
from thumbnails.imaging.decoders import oiio
from thumbnails.imaging.decoders.samples import as_picture
from thumbnails.imaging.decoders.source import Source

_BAND_PIXELS = 1 << 18
# Light below the knee is shown as it is; all above it shares what is left up to white.
_KNEE = 0.6
_BRIGHTEST_MEDIAN = 0.5


class Hdr(Source):
    extension: ClassVar[str] = "hdr"
    bytes_per_sample = 2

    def __init__(self, content: bytes) -> None:
        self.content = content
        with oiio.opened(content, self.extension) as reader:
            header = reader.spec()
            self.size = Size(header.width, header.height)
            self.orientation = header.get_int_attribute("Orientation", 1)
            # OpenImageIO puts colour and alpha before any other channel.
            self._colours = 3 if header.nchannels >= 3 and header.alpha_channel != 1 else 1
            self.has_alpha = header.alpha_channel == self._colours
        # The temporary file may be in memory too.
        self.working_bytes_per_pixel = 18 + len(content) // max(1, header.width * header.height)

    def decode(self, reduction: int) -> Image.Image:
        with oiio.opened(self.content, self.extension) as reader:
            light = oiio.read(reader, self._colours + self.has_alpha, "half")
        if self.has_alpha and not (light[..., -1] > 0).any():
            light = light[..., :-1]
        return as_picture(_for_screen(light, self._colours))


class Exr(Hdr):
    extension = "exr"


def _for_screen(light: NDArray[np.float16], colours: int) -> NDArray[np.uint8]:
    height, width, channels = light.shape
    curve = _tone_curve(light[:: height // 256 + 1, :: width // 256 + 1, :colours])
    shown = np.empty(light.shape, np.uint8)
    step = max(1, _BAND_PIXELS // width)
    for rows in (slice(top, top + step) for top in range(0, height, step)):
        colour = light[rows, :, :colours]
        if channels > colours:
            # EXR colour is premultiplied.
            opacity = np.nan_to_num(light[rows, :, colours:].astype(np.float32)).clip(0, 1)
            shown[rows, :, colours:] = opacity * 255 + 0.5
            if opacity.min() < 1:
                colour = (colour / np.maximum(opacity, 1 / 512)).astype(np.float16)
        shown[rows, :, :colours] = curve[colour.view(np.uint16)]
    return shown


def _tone_curve(sample: NDArray[np.float16]) -> NDArray[np.uint8]:
    """The sRGB level for each of the 65,536 half floats. A picture that stays below 1 is only gamma-encoded."""
    light = np.nan_to_num(np.arange(1 << 16, dtype=np.uint16).view(np.float16)).astype(np.float32).clip(0)
    levels = light[sample.view(np.uint16)]
    if levels.max() > 1:
        light *= _BRIGHTEST_MEDIAN / max(_BRIGHTEST_MEDIAN, float(np.median(levels)))
        excess = (light - _KNEE).clip(0)
        light = np.minimum(light, _KNEE) + (1 - _KNEE) * excess / (excess + 1 - _KNEE)
    light = light.clip(0, 1)
    encoded = np.where(light <= 0.0031308, 12.92 * light, 1.055 * light ** (1 / 2.4) - 0.055)
    return np.asarray(encoded * 255 + 0.5, np.uint8)
