"""The TIFFs that Pillow cannot read, through libvips."""

from typing import Any

from PIL import Image

from thumbnails.imaging import colour
from thumbnails.imaging.colour import ColourSpace
from thumbnails.imaging.decoders import vips

_UNSPECIFIED = 0
# Light is seldom this strong, so floats that mostly exceed it are levels or measurements.
_BRIGHTEST_LIGHT = 8
_NOT_SHADES = ("lab", "labs", "labq", "scrgb")


class UnusualTiff(vips.VipsSource):
    loader = "tiffload"

    def __init__(self, content: bytes, extra_samples: tuple[int, ...]) -> None:
        super().__init__(content)
        # Satellite pictures and the like have further bands that are not alpha.
        self.has_alpha &= extra_samples[:1] != (_UNSPECIFIED,)
        self._colours = vips.COLOUR_CHANNELS[self.colour_space]
        # A single strip is inflated whole, and samples wider than 16 bits are scaled as floats.
        sample_bytes = (
            self.bytes_per_sample + 1 if self.bytes_per_sample <= 2 else 2 * self.bytes_per_sample + 10
        )
        self.working_bytes_per_pixel = 8 + self.channels * sample_bytes
        self._is_ink = self.colour_space is ColourSpace.CMYK
        if self._is_ink:
            # Pillow has no CMYK with alpha, so `decode` leaves the ink behind.
            self.colour_space = ColourSpace.RGB

    def decode(self, reduction: int) -> Image.Image:
        image = self._load()
        if image.format in ("uchar", "ushort") and image.interpretation not in (*_NOT_SHADES, "cmyk"):
            return self._from_shades(image[: self._colours + self.has_alpha])
        picture = self._colour(image[: self._colours])
        if not self.has_alpha:
            return picture
        # Here colour and alpha are scaled differently, and a file can be read only from top to bottom.
        opacity = self._load()[self._colours]
        # libvips takes the alpha of a Lab picture for signed, like its colour.
        opacity = opacity.copy(format="ushort") if opacity.format == "short" else opacity
        picture = picture.convert("RGB")
        picture.putalpha(vips.picture_of(opacity))
        return picture

    def _colour(self, image: Any) -> Image.Image:
        if self._is_ink:
            return colour.to_srgb(vips.picture_of(image, "CMYK"), self.profile, ColourSpace.CMYK)
        if image.interpretation == "scrgb":
            if (self._load()[: self._colours] > _BRIGHTEST_LIGHT).avg() > 255 / 2:
                return vips.picture_of(image)
            if self.profile:
                return self._from_shades((image * 65535).cast("ushort").copy(interpretation="rgb16"))
        return vips.picture_of(image.colourspace("srgb") if image.interpretation in _NOT_SHADES else image)

    def _from_shades(self, image: Any) -> Image.Image:
        if self.profile and image.format == "ushort" and colour.is_linear(self.profile, self.colour_space):
            image, self.profile = vips.in_srgb(image, self.profile), None
        return vips.picture_of(image)

    def _load(self) -> Any:
        return vips.load(self.loader, self.content, fail_on="error")
