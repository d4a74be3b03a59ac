"""Into sRGB, through the embedded profile if it is a usable one of the picture's kind."""

from collections.abc import Callable
from enum import Enum
from functools import lru_cache
from io import BytesIO
from itertools import product

from PIL import Image, ImageChops

_Conversion = Callable[[Image.Image], Image.Image]
_GREYS = Image.frombytes("L", (256, 1), bytes(range(256)))
_SWATCHES = Image.frombytes(
    "RGB", (216, 1), b"".join(map(bytes, product((0, 16, 64, 128, 192, 255), repeat=3)))
)


class ColourSpace(Enum):
    """The value is the signature in a profile's header."""

    GREY = b"GRAY"
    RGB = b"RGB "
    CMYK = b"CMYK"


def to_srgb(picture: Image.Image, profile: bytes | None, space: ColourSpace) -> Image.Image:
    """As RGB or RGBA."""
    if (
        profile
        and profile[16:20] == space.value
        and (conversion := _conversion(profile, space, picture.mode))
    ):
        picture = conversion(picture)
    return picture if picture.mode in ("RGB", "RGBA") else picture.convert("RGB")


def is_linear(profile: bytes | None, space: ColourSpace) -> bool:
    """Then 8 bits would hold too few shades of the shadows, and deeper samples must be converted first."""
    if space is ColourSpace.CMYK:
        return False
    middle = Image.new("L", (1, 1), 128).convert("L" if space is ColourSpace.GREY else "RGB")
    return to_srgb(middle, profile, space).tobytes()[1] > 170


# A folder of photos shares a profile or two, and preparing one takes longer than applying it.
@lru_cache(maxsize=4)
def _conversion(profile: bytes, space: ColourSpace, mode: str) -> _Conversion | None:
    from PIL import ImageCms

    source_mode = "L" if space is ColourSpace.GREY else mode
    try:
        transform = ImageCms.buildTransform(
            ImageCms.ImageCmsProfile(BytesIO(profile)),
            ImageCms.createProfile("sRGB"),
            source_mode,
            "RGBA" if source_mode == "RGBA" else "RGB",
            # The optimised grey transform is coarse in the shadows, and only 256 values pass through it.
            flags=ImageCms.Flags.NOOPTIMIZE if space is ColourSpace.GREY else ImageCms.Flags.NONE,
        )
    except (OSError, ImageCms.PyCMSError):
        return None
    if space is ColourSpace.GREY:
        curve = list(transform.apply(_GREYS).getchannel("G").tobytes())
        table = [level for band in mode for level in (range(256) if band == "A" else curve)]
        return lambda picture: picture.point(table)
    return None if space is ColourSpace.RGB and _changes_nothing(transform.apply, mode) else transform.apply


def _changes_nothing(conversion: _Conversion, mode: str) -> bool:
    """Most profiles are one of the many spellings of sRGB."""
    swatches = _SWATCHES.convert(mode)
    return max(ImageChops.difference(conversion(swatches), swatches).tobytes()) <= 1
