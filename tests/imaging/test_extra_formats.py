import struct
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from tests.imaging.pictures import (
    made,
    mean_colour,
    psnr,
    refusal,
    saved,
    saved_turned,
    scene,
    unscaled,
)
from thumbnails.domain import formats
from thumbnails.domain.bounds import Bounds
from thumbnails.domain.conversion import ConversionOptions
from thumbnails.domain.formats import STANDARD_FORMATS, enabled_formats, extensions_of

# scene(), stored a quarter turn to the left with the rotation that puts it right, as a phone does.
# Our dependencies can write neither this file nor turned.jxl.
TURNED_HEIC = Path(__file__).with_name("turned.heic")


@pytest.fixture
def written(tmp_path):
    import OpenImageIO

    def write(samples, extension):
        buffer = OpenImageIO.ImageBuf(np.ascontiguousarray(samples))
        assert buffer.write(str(tmp_path / f"a.{extension}"))
        return (tmp_path / f"a.{extension}").read_bytes()

    return write


@pytest.mark.parametrize("file_format", ["AVIF", "TGA", "DDS"])
def test_pillows_formats_keep_colour_and_alpha(file_format):
    assert psnr(unscaled(saved(scene(mode="RGBA"), file_format)), scene(mode="RGBA")) > 35


def test_psd_gives_its_flattened_picture():
    header = b"8BPS" + struct.pack(">H6xHIIHH", 1, 3, 64, 96, 8, 3) + bytes(14)
    assert psnr(unscaled(header + b"".join(band.tobytes() for band in scene().split())), scene()) > 90


@pytest.mark.parametrize("orientation", range(1, 9))
def test_avif_is_turned_once(orientation):
    assert psnr(unscaled(saved_turned(scene(), orientation, "AVIF", speed=10)), scene()) > 32


@pytest.mark.parametrize("ending", [".heic", ".jxl"])
def test_heic_and_jpeg_xl_are_turned_once(ending):
    assert psnr(unscaled(TURNED_HEIC.with_suffix(ending)), scene()) > 32


@pytest.mark.parametrize("file_format", ["TGA", "DDS", "exr"])
def test_alpha_that_is_zero_everywhere_shows_the_colour(written, file_format):
    if file_format == "exr":
        source = written(np.full((8, 8, 4), (1, 0, 0, 0), np.float32), "exr")
    else:
        source = saved(Image.new("RGBA", (8, 8), (255, 0, 0, 0)), file_format)
    assert made(source, 16).getpixel((8, 8)) == (255, 0, 0, 255)


@pytest.mark.parametrize("extension", ["exr", "hdr"])
def test_linear_light_is_gamma_encoded_and_highlights_keep_their_order(written, extension):
    assert mean_colour(unscaled(written(np.full((8, 8, 3), 0.18, np.float32), extension))) == pytest.approx(
        [118] * 3, abs=1
    )
    light = np.array([[0.18] * 5 + [1, 2, 8]], np.float32)[..., None].repeat(3, axis=2)
    *_, grey, one, two, eight = unscaled(written(light, extension)).convert("L").tobytes()
    assert 116 < grey < 120 < one < two < eight


def test_exr_colour_is_unpremultiplied(written):
    source = written(np.full((8, 8, 4), (0.5, 0.09, 0, 0.5), np.float32), "exr")
    assert unscaled(source).getpixel((0, 0)) == pytest.approx((255, 118, 0, 128), abs=1)


@pytest.mark.parametrize("extension", ["exr", "hdr", "jxl", "heic"])
def test_bounds_and_truncation(written, extension):
    source = TURNED_HEIC.read_bytes() if extension == "heic" else written(np.asarray(scene()), extension)
    tight = ConversionOptions(Bounds(max_decoded_pixels=100), enabled_formats([extension]))
    assert "6144 pixels" in refusal(source, options=tight).reason
    assert refusal(source[: len(source) * 8 // 10]).failure_class == "decode"


def test_a_format_that_is_not_enabled_is_not_decoded():
    failure = refusal(saved(scene(), "TGA"), options=ConversionOptions())
    assert failure.args[:2] == (
        "unsupported_format",
        "TGA is not enabled: add tga to THUMBNAIL_EXTRA_FORMATS",
    )


def test_names_enable_formats():
    assert extensions_of(enabled_formats(["HEIC", " dds"]) - STANDARD_FORMATS) == {"heic", "heif", "dds"}
    assert len(enabled_formats(["all"])) == 15
    with pytest.raises(ValueError, match="'svg' is not a known format"):
        enabled_formats(["svg"])


def test_naming_a_format_that_is_not_installed_says_what_to_install(monkeypatch):
    monkeypatch.setattr(formats, "find_spec", lambda name: None)
    assert len(enabled_formats(["all"])) == 11
    with pytest.raises(ValueError, match=r"thumbnails\[formats\]"):
        enabled_formats(["exr"])
