"""The eight EXIF orientations. Pixels are resampled as they are stored, and only the small result is turned."""

from PIL import ExifTags, Image

from thumbnails.domain.specification import Size
from thumbnails.imaging.geometry import Box

UPRIGHT = 1
_CORRECTIONS = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}
_SIDEWAYS = (5, 6, 7, 8)
_MIRRORS_X, _MIRRORS_Y = (2, 3, 6, 7), (3, 4, 7, 8)


def from_exif(block: bytes | None) -> int:
    """Broken EXIF says nothing about the pixels, so it reads as upright."""
    if not block:
        return UPRIGHT
    try:
        exif = Image.Exif()
        exif.load(block)
        return int(exif.get(ExifTags.Base.Orientation, UPRIGHT))
    except Exception:
        return UPRIGHT


def turned(size: Size, orientation: int) -> Size:
    """From the stored size to the upright one, or back."""
    return Size(size.height, size.width) if orientation in _SIDEWAYS else size


def stored_box(box: Box, upright_size: Size, orientation: int) -> Box:
    """Where a box of the upright picture lies in the stored one."""
    left, top, right, bottom = box
    if orientation in _MIRRORS_X:
        left, right = upright_size.width - right, upright_size.width - left
    if orientation in _MIRRORS_Y:
        top, bottom = upright_size.height - bottom, upright_size.height - top
    return Box(top, left, bottom, right) if orientation in _SIDEWAYS else Box(left, top, right, bottom)


def upright(picture: Image.Image, orientation: int) -> Image.Image:
    return picture.transpose(_CORRECTIONS[orientation]) if orientation in _CORRECTIONS else picture
