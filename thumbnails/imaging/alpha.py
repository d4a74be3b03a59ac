"""What lies behind and around a picture."""

from PIL import Image

from thumbnails.domain.specification import Crop, Size
from thumbnails.imaging.geometry import anchor


def flatten(picture: Image.Image) -> Image.Image:
    if picture.mode != "RGBA":
        return picture
    paper = Image.new("RGB", picture.size, "white")
    paper.paste(picture, mask=picture)
    return paper


def letterbox(picture: Image.Image, size: Size, is_opaque: bool) -> Image.Image:
    canvas = Image.new("RGB", size, "white") if is_opaque else Image.new("RGBA", size, (255, 255, 255, 0))
    canvas.paste(picture, anchor(size, Size(*picture.size), Crop.CENTER))
    return canvas


def without_empty_alpha(picture: Image.Image) -> Image.Image:
    """For formats whose writers often leave a fourth channel at zero, and do not mean an invisible picture."""
    return picture.convert("RGB") if picture.mode == "RGBA" and picture.getbbox() is None else picture
