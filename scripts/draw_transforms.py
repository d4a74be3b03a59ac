"""Draws docs/images/transforms.png, by passing one drawn scene through every transform."""

from io import BytesIO
from pathlib import Path

from PIL import Image, ImageDraw, ImageOps

from thumbnails.imaging import thumbnail

BOX = (150, 180)
CELL = (310, 240)
CASES = {
    "FIT (the default)": {},
    "THUMBNAIL": {"transform": "thumbnail"},
    "RESIZE": {"transform": "resize"},
    "SQUARE": {"transform": "square"},
    "SCALE_BY_WIDTH": {"transform": "scale_by_width"},
    "SCALE_BY_HEIGHT": {"transform": "scale_by_height"},
    "SCALE_AND_CROP, CENTER": {"transform": "scale_and_crop", "crop": "center"},
    "SCALE_AND_CROP, LEFT": {"transform": "scale_and_crop", "crop": "left"},
    "SCALE_AND_CROP, SMART": {"transform": "scale_and_crop"},
    "CROP, RIGHT": {"transform": "crop", "crop": "right"},
    "CROP, TOP_RIGHT, aspect off": {"transform": "crop", "crop": "top_right", "preserve_aspect_ratio": False},
}


def scene() -> Image.Image:
    picture = ImageOps.colorize(Image.linear_gradient("L").resize((1500, 1000)), "#6fb1ea", "#eaf4fb")
    pen = ImageDraw.Draw(picture)
    pen.ellipse((130, 130, 300, 300), "#fdf6d8")
    pen.ellipse((-400, 720, 900, 1500), "#8fbf9a")
    pen.ellipse((500, 780, 1900, 1500), "#79ad88")
    pen.polygon([(985, 400), (1255, 400), (1150, 580), (1090, 580)], "#d62839")
    for half_width, colour in ((160, "#d62839"), (105, "#ffc233"), (45, "#d62839")):
        pen.ellipse((1120 - half_width, 150, 1120 + half_width, 480), colour)
    pen.line([(1092, 580), (1100, 625), (1140, 625), (1148, 580)], "#5b3a1e", 6)
    pen.rectangle((1092, 615, 1148, 660), "#7a4e26")
    return picture.reduce(3)


def main() -> None:
    picture = scene()
    picture.save(source := BytesIO(), "PNG")
    tiles = {"Source, 500x334 (shown smaller)": picture.resize((270, 180), Image.Resampling.LANCZOS)}
    tiles |= {
        name: Image.open(BytesIO(thumbnail(source.getvalue(), BOX, **how))) for name, how in CASES.items()
    }
    sheet = Image.new("RGB", (4 * CELL[0], 3 * CELL[1]), "white")
    pen = ImageDraw.Draw(sheet)
    for number, (name, tile) in enumerate(tiles.items()):
        x, y = number % 4 * CELL[0] + 20, number // 4 * CELL[1] + 42
        pen.text((x, y - 26), name, "#222", font_size=16)
        pen.rectangle((x, y, x + tile.width - 1, y + tile.height - 1), "#e4e4e4")
        sheet.paste(tile, (x, y), tile.convert("RGBA"))
        if number:
            pen.rectangle((x - 1, y - 1, x + BOX[0], y + BOX[1]), outline="#222")
    sheet.save(Path(__file__).parents[1] / "docs/images/transforms.png", optimize=True)


if __name__ == "__main__":
    main()
