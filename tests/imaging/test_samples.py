"""Public files that thumbnailers get wrong. THUMBNAILS_SAMPLES names their folder, which holds expected.tsv."""

import csv
import os
import re
from pathlib import Path

import pytest

from tests.imaging.pictures import made, mean_colour, psnr, unscaled

FOLDER = Path(os.environ.get("THUMBNAILS_SAMPLES") or "/nonexistent")
pytestmark = pytest.mark.skipif(
    not os.environ.get("THUMBNAILS_SAMPLES"), reason="THUMBNAILS_SAMPLES is not set"
)


def expectations():
    if not os.environ.get("THUMBNAILS_SAMPLES"):
        return []
    return list(csv.DictReader((FOLDER / "expected.tsv").read_text("utf-8").splitlines(), delimiter="\t"))


@pytest.mark.parametrize("expected", expectations(), ids=lambda row: row["path"])
def test_size_alpha_and_colour(expected):
    picture = unscaled(FOLDER / expected["path"])
    assert picture.size == (int(expected["width"]), int(expected["height"]))
    assert (picture.convert("RGBA").getextrema()[3][0] < 255) == (expected["has_alpha"] == "yes")
    if colour := re.search(r"sRGB (?:about )?(\d+(?:,\d+)*)", expected["special"]):
        levels = [int(level) for level in colour[1].split(",")]
        assert mean_colour(picture) == pytest.approx((levels * 3)[:3], abs=2)


@pytest.mark.parametrize(
    ("pattern", "upright"),
    [
        ("exif-orientation/*", "exif-orientation/Landscape_1.jpg"),
        ("derived/[Pbdenr]*", "exif-orientation/Landscape_1.jpg"),
        ("pillow/g4_*", "pillow/g4_orientation_1.tif"),
        ("pillow/hopper[._][Lbo]*", "pillow/hopper.gif"),
    ],
)
def test_files_of_one_scene_look_alike(pattern, upright):
    reference = made(FOLDER / upright, 48)
    assert min(psnr(made(path, 48), reference) for path in FOLDER.glob(pattern)) > 30
