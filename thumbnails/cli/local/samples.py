"""A few pictures to work on when no folder is named. Each shows something that thumbnailers get wrong."""

import colorsys
from pathlib import Path

from PIL import ExifTags, Image, ImageDraw, ImageOps


def draw_samples(folder: Path) -> None:
    draft = folder.with_name(f".{folder.name}.draft")
    draft.mkdir(exist_ok=True)
    _sunset((1800, 1200)).save(draft / "sunset.jpg", quality=90)
    # Stored on its side, as a phone stores a portrait.
    orientation = Image.Exif()
    orientation[ExifTags.Base.Orientation] = 6
    portrait = _sunset((900, 1200)).transpose(Image.Transpose.ROTATE_90)
    portrait.save(draft / "phone portrait.jpg", quality=90, exif=orientation)
    _rings().save(draft / "transparent rings.png", compress_level=1)
    ramp = Image.radial_gradient("L").resize((800, 800), Image.Resampling.BICUBIC)
    ramp.convert("I").point(lambda level: level * 257).convert("I;16").save(draft / "16-bit height map.tif")
    draft.rename(folder)


def _sunset(size: tuple[int, int]) -> Image.Image:
    width, height = size
    sky = ImageOps.colorize(Image.linear_gradient("L"), "#1b2a6b", "#ffd27a", "#f2665c").resize(size)
    pen = ImageDraw.Draw(sky)
    pen.circle((width * 0.62, height * 0.56), min(size) * 0.13, fill="#fff3c4")
    ridges = {"#6b3a6e": (66, 52, 68, 60, 72, 55, 64), "#2e1f47": (78, 86, 70, 82, 76, 88, 74)}
    for colour, peaks in ridges.items():
        line = [(width * step / (len(peaks) - 1), height * peak / 100) for step, peak in enumerate(peaks)]
        pen.polygon([*line, (width, height), (0, height)], fill=colour)
    return sky


def _rings() -> Image.Image:
    picture = Image.new("RGBA", (1000, 1000))
    pen = ImageDraw.Draw(picture)
    for ring in range(7):
        colour = tuple(round(255 * part) for part in colorsys.hsv_to_rgb(ring / 8, 0.75, 0.95))
        pen.circle((500, 500), 480 - ring * 64, outline=colour, width=40)
    return picture
