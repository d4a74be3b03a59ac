import numpy as np
import pytest

from tests.imaging.pictures import (
    SRGB,
    linear_rgb_profile,
    mean_colour,
    noise,
    psnr,
    refusal,
    saved,
    scene,
    tiff,
    unscaled,
)


@pytest.mark.parametrize("layout", [{}, {"bigtiff": True, "byteorder": ">"}, {"tile": (32, 32)}], ids=str)
@pytest.mark.parametrize("compression", [None, "zlib"])
@pytest.mark.parametrize("planar", ["contig", "separate"])
@pytest.mark.parametrize("bits", [8, 16])
@pytest.mark.parametrize("mode", ["L", "LA", "RGB", "RGBA"])
def test_tiff_layouts(mode, bits, planar, compression, layout):
    picture = scene(mode="RGBA").convert(mode)
    samples = np.asarray(picture, f"uint{bits}") * (257 if bits == 16 else 1)
    options = {"photometric": "rgb" if "RGB" in mode else "minisblack", "compression": compression, **layout}
    if mode != "L":
        options |= {"planarconfig": planar, "extrasamples": ["unassalpha"] * ("A" in mode)}
        samples = np.moveaxis(samples, 2, 0) if planar == "separate" else samples
    if (mode, planar) == ("LA", "separate"):
        assert "separate planes" in refusal(tiff(samples, **options)).reason
    else:
        assert psnr(unscaled(tiff(samples, **options)), picture) > 50


@pytest.mark.parametrize(
    ("samples", "options"),
    [
        (np.array([[0, 0.5, 1]], np.float32), {}),
        (np.array([[-20, 990, 2000]], np.float32), {}),
        (np.array([[0, 0.5, 1]], np.float64), {}),
        (np.array([[-100, 1, 100]], np.int16), {}),
        (np.array([[0, 2**31, 2**32 - 1]], np.uint32), {}),
        (np.array([[65535, 32767, 0]], np.uint16), {"photometric": "miniswhite"}),
    ],
)
@pytest.mark.parametrize("byteorder", "<>")
def test_wide_grey_tiff_samples_span_black_to_white(samples, options, byteorder):
    assert list(
        unscaled(tiff(samples, byteorder=byteorder, **options)).convert("L").tobytes()
    ) == pytest.approx([0, 128, 255], abs=1)


def test_cells_with_no_data_are_left_out_of_the_range():
    source = tiff(np.array([[-9999, 10, 20, 30]], np.int16), extratags=[(42113, "s", 0, "-9999")])
    assert list(unscaled(source).convert("L").tobytes()) == [0, 0, 128, 255]


@pytest.mark.parametrize(
    ("value", "profile"),
    [(0.216, None), (0.216, linear_rgb_profile()), (0.502, SRGB), (128, None), (128 * 257, None)],
    ids=["light", "linear profile", "sRGB profile", "8-bit levels", "16-bit levels"],
)
def test_float_colour_is_read_in_its_own_scale(value, profile):
    samples = np.full((4, 4, 3), value, np.float32) * np.float32([1, 1, 0])
    source = tiff(samples, photometric="rgb", iccprofile=profile)
    assert mean_colour(unscaled(source)) == pytest.approx((128, 128, 0), abs=1)


@pytest.mark.parametrize("bits", [8, 16])
def test_further_bands_are_not_alpha(bits):
    samples = np.full((4, 4, 3), (200, 9, 9), f"uint{bits}") * (257 if bits == 16 else 1)
    source = tiff(samples, photometric="minisblack", planarconfig="contig", extrasamples=["unspecified"] * 2)
    assert unscaled(source).convert("RGBA").getpixel((0, 0)) == (200, 200, 200, 255)


def test_grey_with_premultiplied_alpha():
    source = tiff(
        np.full((4, 4, 2), (100, 128), np.uint8), photometric="minisblack", extrasamples=["assocalpha"]
    )
    assert unscaled(source).getpixel((0, 0)) == pytest.approx((200, 200, 200, 128), abs=1)


def test_lab_keeps_its_alpha():
    samples = np.array([[(255, 0, 0, opacity) for opacity in (0, 100, 200, 255)]], np.uint8)
    source = tiff(samples, photometric="cielab", planarconfig="contig", extrasamples=["unassalpha"])
    assert list(unscaled(source).getchannel("A").tobytes()) == [0, 100, 200, 255]


def test_a_jpeg_strip_that_ends_in_zeros_is_truncated():
    source = saved(noise(64, 64), "TIFF", compression="jpeg")
    end = source.index(b"\xff\xd9") + 2
    assert "truncated" in refusal(source[: end - 500] + bytes(500) + source[end:]).reason
