from dataclasses import replace
from fractions import Fraction
from io import BytesIO

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, ImageDraw

from tests.imaging.pictures import EVERY_FORMAT, made, noise, on_white, psnr, saved, saved_turned, scene
from thumbnails.domain.specification import Crop, Encoding, ImageSpecification, Transform
from thumbnails.imaging import kernels, render, thumbnail

LANCZOS = Image.Resampling.LANCZOS
# Halves of the spare room that lie left of and above the window.
ANCHORS = {
    "TOP_LEFT": (0, 0), "TOP": (1, 0), "TOP_RIGHT": (2, 0),
    "LEFT": (0, 1), "CENTER": (1, 1), "RIGHT": (2, 1),
    "BOTTOM_LEFT": (0, 2), "BOTTOM": (1, 2), "BOTTOM_RIGHT": (2, 2),
}  # fmt: skip


def by_plain_pillow(picture, specification):
    """The specification, step by step, on the whole picture."""
    width, height = box = specification.size
    ratios = Fraction(width, picture.width), Fraction(height, picture.height)

    def scaled(factor):
        return picture.resize([max(1, int(side * factor)) for side in picture.size], LANCZOS)

    def cropped(whole, width, height, crop=specification.crop_strategy):
        width, height = min(width, whole.width), min(height, whole.height)
        x, y = (whole.width - width) * ANCHORS[crop][0] // 2, (whole.height - height) * ANCHORS[crop][1] // 2
        return whole.crop((x, y, x + width, y + height))

    match specification.transform_type, specification.preserve_aspect_ratio:
        case "SQUARE", _:
            return cropped(picture, *[min(picture.size)] * 2, "CENTER").resize([min(box)] * 2, LANCZOS)
        case "SCALE_BY_WIDTH" | "SCALE_BY_HEIGHT" as transform, _:
            return scaled(ratios[transform == "SCALE_BY_HEIGHT"])
        case "CROP", False:
            return cropped(picture, *box)
        case "CROP" | "SCALE_AND_CROP", _:
            return cropped(scaled(max(ratios)), *box)
        case "FIT", True:
            inner, canvas = scaled(min(ratios)), Image.new("RGBA", box, (255, 255, 255, 0))
            canvas.paste(inner, ((width - inner.width) // 2, (height - inner.height) // 2))
            return canvas
        case "THUMBNAIL", _:
            (copy := picture.copy()).thumbnail(box, LANCZOS, None)
            return copy
    return picture.resize(box, LANCZOS)


def rendered(source, *specifications):
    return [Image.open(BytesIO(each)) for each in render(source, specifications, EVERY_FORMAT)]


sides = st.integers(1, 120)
specifications = st.builds(
    ImageSpecification,
    sides,
    sides,
    st.sampled_from([Encoding.PNG, Encoding.WEBP]),
    st.sampled_from(Transform),
    st.sampled_from([Crop(name) for name in ANCHORS]),
    preserve_aspect_ratio=st.booleans(),
)


@pytest.mark.parametrize("has_simd", {kernels.HAS_SIMD, False})
@settings(max_examples=150)
@given(
    size=st.tuples(st.integers(1, 300), st.integers(1, 300)),
    mode=st.sampled_from(["L", "RGB", "RGBA"]),
    orientation=st.integers(1, 8),
    wanted=st.lists(specifications, min_size=1, max_size=3),
)
def test_geometry_and_pixels_are_those_of_plain_pillow(has_simd, size, mode, orientation, wanted):
    picture = scene(*size, mode)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(kernels, "HAS_SIMD", has_simd)
        results = rendered(saved_turned(picture, orientation, "PNG", compress_level=0), *wanted)
    for specification, result in zip(wanted, results, strict=True):
        assert psnr(result, by_plain_pillow(picture, specification)) >= 45


@pytest.mark.parametrize(("file_format", "orientation"), [("JPEG", 1), ("JPEG", 3), ("JPEG", 6), ("WEBP", 7)])
def test_a_reduced_decode_shows_the_same_region(file_format, orientation):
    source = saved_turned(scene(1501, 1003), orientation, file_format, quality=95, method=0)
    picture = made(source, 8192, transform="thumbnail")
    for transform in Transform:
        specification = ImageSpecification(61, 83, transform_type=transform, crop_strategy=Crop.BOTTOM_RIGHT)
        assert psnr(*rendered(source, specification), by_plain_pillow(picture, specification)) >= 45


def line_art():
    picture = Image.new("RGB", (1300, 900), "white")
    for line in range(0, 900, 45):
        ImageDraw.Draw(picture).text(
            (0, line), "Black on white, with hard edges. " * 3, "black", font_size=34
        )
    return picture


@pytest.mark.parametrize("transform", [Transform.FIT, Transform.SCALE_AND_CROP])
@pytest.mark.parametrize("file_format", ["JPEG", "BMP"])
@pytest.mark.parametrize("draw", [line_art, lambda: noise(1300, 900)])
def test_a_thumbnail_is_the_same_alone_or_with_other_sizes(draw, file_format, transform):
    source = saved(draw(), file_format)
    wanted = [ImageSpecification(side, side, transform_type=transform) for side in (64, 128, 256, 512)]
    for specification, together in zip(wanted, rendered(source, *wanted), strict=True):
        assert psnr(together, *rendered(source, specification)) >= 45


@pytest.mark.parametrize("side", [322, 347, 374])
def test_the_long_side_fills_the_box_exactly(side):
    assert made(saved(scene(side, 100), "BMP")).getbbox()[::2] == (0, 256)


@pytest.mark.parametrize("size", [(6000, 8), (2, 940)])
def test_a_sliver_keeps_a_pixel(size):
    assert min(made(saved(scene(*size), "JPEG"), transform="thumbnail").size) == 1


@pytest.mark.parametrize("mode", ["RGB", "L", "P", "1"])
def test_a_huge_png_is_reduced_as_it_is_read(mode):
    picture = scene(641, 257).resize((6401, 2563)).convert(mode)
    ImageDraw.Draw(picture).line((0, 0, *picture.size), "black", 9)
    source = saved(picture, "PNG", compress_level=1)
    result = made(source, 512, transform="scale_by_width")
    assert psnr(result, picture.convert("RGB").resize(result.size, LANCZOS)) > 45


def test_an_unscaled_picture_keeps_its_exact_pixels_beside_a_scaled_one():
    picture = noise(40, 30, 4)
    wanted = ImageSpecification(), ImageSpecification(transform_type=Transform.THUMBNAIL)
    assert rendered(saved(picture, "PNG"), *wanted)[1].tobytes() == picture.tobytes()


@pytest.mark.parametrize("orientation", [1, 6])
@pytest.mark.parametrize("transform", ["crop", "scale_and_crop"])
@pytest.mark.parametrize(
    ("size", "place"), [((900, 300), (40, 90)), ((900, 300), (560, 20)), ((300, 900), (90, 760))]
)
def test_smart_keeps_the_subject_whole(size, place, transform, orientation):
    picture = Image.blend(Image.new("RGB", size, (90, 130, 110)), noise(*size), 0.15)
    ImageDraw.Draw(picture).ellipse([place, (place[0] + 120, place[1] + 120)], "red")
    source = saved_turned(picture, orientation, "JPEG")
    result = np.asarray(made(source, 100, transform=transform, preserve_aspect_ratio=False))
    assert result.shape == (100, 100, 3)
    assert np.sum(result[..., 0] > 180) == pytest.approx(np.pi * 20**2, rel=0.06)


def test_smart_takes_the_centre_of_a_picture_with_no_subject():
    source = saved(
        Image.linear_gradient("L").point(lambda level: 120 + level // 64).resize((100, 400)), "PNG"
    )
    assert thumbnail(source, 50, transform="crop") == thumbnail(source, 50, transform="crop", crop="center")


@pytest.mark.parametrize("transform", ["fit", "square"])
@pytest.mark.parametrize("encoding", ["png", "jpeg", "webp", "gif"])
def test_transparent_black_leaves_no_dark_fringe(encoding, transform):
    picture = Image.new("RGBA", (300, 200))
    ImageDraw.Draw(picture).ellipse((70, 30, 230, 170), "white")
    assert (
        np.asarray(on_white(made(saved(picture, "PNG"), 64, format=encoding, transform=transform))).min()
        >= 250
    )


def test_each_output_treats_alpha_in_its_own_way_from_one_decode():
    source = saved(Image.new("RGBA", (80, 40), (200, 0, 0, 160)), "PNG")
    jpeg, png, gif, webp = rendered(source, *(ImageSpecification(64, 64, encoding) for encoding in Encoding))
    assert [each.format for each in (jpeg, png, gif, webp)] == ["JPEG", "PNG", "GIF", "WEBP"]
    assert jpeg.getpixel((32, 32)) == pytest.approx((220, 95, 95), abs=2)
    assert jpeg.getpixel((0, 0)) == (255, 255, 255)
    assert png.getpixel((32, 32)) == webp.getpixel((32, 32)) == pytest.approx((200, 0, 0, 160), abs=1)
    assert png.getpixel((0, 0)) == (255, 255, 255, 0)
    assert gif.convert("RGBA").getpixel((32, 32)) == pytest.approx((200, 0, 0, 255), abs=1)
    assert gif.convert("RGBA").getpixel((0, 0))[3] == webp.getpixel((0, 0))[3] == 0


def test_quality_counts_for_jpeg_and_for_webp_only_if_it_is_lossy():
    source = saved(noise(64, 64), "PNG")

    def sizes(encoding, **arguments):
        return [len(thumbnail(source, 64, format=encoding, quality=each, **arguments)) for each in (10, 90)]

    for low, high in (sizes("jpeg"), sizes("webp", options=replace(EVERY_FORMAT, webp_lossy=True))):
        assert low < high
    assert len(set(sizes("webp"))) == 1


def test_a_png_of_several_bands_is_exact():
    picture = noise(1100, 1000)
    assert made(saved(picture, "BMP"), 2000, transform="thumbnail").tobytes() == picture.tobytes()


def test_a_result_too_long_for_its_encoding_fails_alone():
    wanted = [ImageSpecification(8, 8, each, Transform.SCALE_BY_HEIGHT) for each in Encoding]
    jpeg, png, gif, webp = render(saved(scene(9000, 1), "PNG"), wanted, EVERY_FORMAT)
    assert [each.failure_class for each in (jpeg, gif, webp)] == ["encode"] * 3
    assert Image.open(BytesIO(png)).size == (72000, 8)
