import struct
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageChops

from tests.imaging.pictures import (
    made,
    mean_colour,
    on_white,
    psnr,
    refusal,
    saved,
    saved_turned,
    scene,
    through_profile,
    unscaled,
)
from thumbnails.domain import formats
from thumbnails.domain.bounds import Bounds
from thumbnails.domain.conversion import ConversionOptions
from thumbnails.domain.formats import STANDARD_FORMATS, enabled_formats, extensions_of

# scene(), stored a quarter turn to the left with the rotation that puts it right, as a phone does.
# Our dependencies can write neither this file, nor turned.jxl, nor grey10.heic.
TURNED_HEIC = Path(__file__).with_name("turned.heic")


@pytest.fixture
def written(tmp_path):
    import OpenImageIO

    def write(samples, extension, **header):
        buffer = OpenImageIO.ImageBuf(np.ascontiguousarray(samples))
        for name, value in header.items():
            setattr(buffer.specmod(), name, value)
        assert buffer.write(str(tmp_path / f"a.{extension}"))
        return (tmp_path / f"a.{extension}").read_bytes()

    return write


@pytest.mark.parametrize("file_format", ["AVIF", "TGA", "DDS"])
def test_pillows_formats_keep_colour_and_alpha(file_format):
    assert psnr(unscaled(saved(scene(mode="RGBA"), file_format)), scene(mode="RGBA")) > 35


def psd(planes, kind, bits=8, is_packed=False, is_transparent=False):
    rows = [row.tobytes() for plane in planes for row in np.asarray(plane).repeat(bits // 8, axis=1)]
    if is_packed:
        rows = [b"".join(b"\0" + bytes([level]) for level in row) for row in rows]
        rows.insert(0, b"".join(len(row).to_bytes(2) for row in rows))
    layers = struct.pack(">Ih", 2, -1 if is_transparent else 1)
    layers = bytes(8) + b"8BIMLr16" + layers if bits == 16 else layers
    header = struct.pack(
        ">4sH6xHIIHH8xI", b"8BPS", 1, len(planes), *planes[0].size[::-1], bits, kind, len(layers)
    )
    return header + layers + is_packed.to_bytes(2) + b"".join(rows)


@pytest.mark.parametrize("is_packed", [False, True])
@pytest.mark.parametrize("bits", [8, 16])
@pytest.mark.parametrize("extra", ["none", "selection", "alpha", "alpha, not blended"])
@pytest.mark.parametrize(("mode", "kind"), [("L", 1), ("RGB", 3), ("CMYK", 4)])
def test_psd_gives_its_flattened_picture(mode, kind, extra, bits, is_packed):
    wanted, opacity = scene(mode=mode).convert("RGBA"), scene(mode="RGBA").getchannel("A")
    if "alpha" in extra:
        wanted.putalpha(opacity)
    stored = (on_white(wanted) if extra == "alpha" else wanted).convert(mode)
    planes = [
        *(ImageChops.invert(stored) if mode == "CMYK" else stored).split(),
        *[opacity] * (extra != "none"),
    ]
    assert psnr(unscaled(psd(planes, kind, bits, is_packed, "alpha" in extra)), wanted) > 50


def dds(number, size, pixels):
    header = struct.pack("<4s4I56xII4s40xI16x", b"DDS ", 124, 0, *size[::-1], 32, 4, b"DX10", number)
    return header + pixels


@pytest.mark.parametrize(
    ("number", "pixel", "colour"),
    [
        (87, bytes([30, 20, 10, 200]), (10, 20, 30, 200)),
        (93, bytes([30, 20, 10, 9]), (10, 20, 30, 255)),
        (61, bytes([90]), (90, 90, 90, 255)),
        (49, bytes([10, 20]), (10, 20, 0, 255)),
        (85, b"\x00\xf8", (255, 0, 0, 255)),
        (11, np.uint16([2570, 5140, 7710, 51400]).tobytes(), (10, 20, 30, 200)),
        (10, np.float16([1, 0.216, 0, 0.5]).tobytes(), (255, 128, 0, 128)),
        (2, np.float32([1, 0.216, 0, 0]).tobytes(), (255, 128, 0, 255)),
    ],
)
def test_uncompressed_textures(number, pixel, colour):
    assert unscaled(dds(number, (3, 2), pixel * 6)).convert("RGBA").getpixel((2, 1)) == colour


@pytest.mark.parametrize(("number", "blocks"), [(72, "DXT1"), (75, "DXT3"), (78, "DXT5")])
def test_compressed_textures_marked_as_srgb(number, blocks):
    pixels = saved(scene(), "DDS", pixel_format=blocks)[128:]
    assert psnr(unscaled(dds(number, scene().size, pixels)), scene()) > 30


def test_the_top_bit_of_a_16_bit_tga_means_opaque():
    source = struct.pack("<2xB9xHHBBHH", 2, 2, 1, 16, 1, 0xFC00, 0x7C00) + bytes(26)
    assert unscaled(source).tobytes() == bytes([255, 0, 0, 255, 255, 0, 0, 0])


def test_primaries_that_are_named_by_number_are_honoured():
    source = saved(Image.fromarray(through_profile(scene(), "p3").numpy()), "AVIF", speed=10, quality=95)
    assert psnr(unscaled(source.replace(b"nclx\0\x01", b"nclx\0\x0c")), scene()) > 38


def test_10_bit_grey_heic_is_scaled():
    assert psnr(unscaled(TURNED_HEIC.with_name("grey10.heic")), scene(mode="L")) > 32


def test_an_exr_of_many_layers_shows_the_finished_one(written):
    names = [f"View.{layer}.{channel}" for layer in ("AO", "Combined") for channel in "RGB"]
    source = written(np.full((4, 4, 6), (1, 1, 1, 0, 1, 0), np.float32), "exr", channelnames=names)
    assert mean_colour(unscaled(source)) == (0, 255, 0)


@pytest.mark.parametrize(("origin", "side", "lit"), [(2, 4, (2, 2, 6, 6)), (-2, 14, (0, 0, 10, 10))])
def test_an_exr_shows_its_frame_however_much_of_it_is_stored(written, origin, side, lit):
    window = {"x": origin, "y": origin, "full_width": 10, "full_height": 10}
    picture = unscaled(written(np.ones((side, side, 3), np.float32), "exr", **window))
    assert (picture.size, picture.getbbox()) == ((10, 10), lit)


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
