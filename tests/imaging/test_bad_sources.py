import random
import struct
from dataclasses import replace

import pytest
from PIL import Image

from tests.imaging.pictures import EVERY_FORMAT, noise, png, refusal, saved, scene
from thumbnails.domain.bounds import Bounds
from thumbnails.domain.failures import Failure
from thumbnails.domain.specification import ImageSpecification, Transform
from thumbnails.imaging import render, thumbnail

KINDS = [
    ("RGB", "JPEG", {}),
    ("L", "JPEG", {"restart_marker_rows": 1}),
    ("CMYK", "JPEG", {}),
    ("RGB", "JPEG", {"progressive": True}),
    ("RGBA", "PNG", {}),
    ("P", "PNG", {}),
    ("P", "GIF", {}),
    ("RGB", "BMP", {}),
    ("RGB", "TIFF", {}),
    ("RGB", "TIFF", {"compression": "tiff_lzw"}),
    ("RGB", "WEBP", {}),
    ("RGBA", "WEBP", {"lossless": True}),
    ("RGBA", "ICO", {"sizes": [(48, 48)]}),
    ("RGBA", "ICO", {"sizes": [(48, 48)], "bitmap_format": "bmp"}),
    ("RGB", "AVIF", {"speed": 10}),
    ("RGB", "TGA", {"compression": "tga_rle"}),
    ("RGBA", "DDS", {}),
    ("RGBA", "DDS", {"pixel_format": "DXT5"}),
]
every_kind = pytest.mark.parametrize(("mode", "file_format", "options"), KINDS, ids=str)


def bounded(**bounds):
    return replace(EVERY_FORMAT, bounds=Bounds(**bounds))


def test_an_empty_source_says_so():
    assert refusal(b"").args[:2] == ("decode", "the source is empty")


@pytest.mark.parametrize(
    "source", [b"<html>Not found</html>", b"BMW parts, by price and number", b"%PDF-1.7", bytes(99)]
)
def test_a_non_image_is_an_unsupported_format(source):
    assert refusal(source).failure_class == "unsupported_format"


@every_kind
def test_a_truncated_file_never_gives_a_picture(mode, file_format, options):
    source = saved(noise(64, 64).convert(mode), file_format, **options)
    for length in range(30, len(source) * 9 // 10, len(source) // 40):
        assert refusal(source[:length]).failure_class == "decode", length


@pytest.mark.parametrize("ending", [b"\xff\xd9", bytes(5000)], ids=["end marker", "zeros"])
@pytest.mark.parametrize(("mode", "file_format", "options"), KINDS[:4], ids=str)
def test_a_truncated_jpeg_is_not_saved_by_its_ending(mode, file_format, options, ending):
    source = saved(noise(64, 64).convert(mode), file_format, **options)
    assert "truncated" in refusal(source[: len(source) * 6 // 10] + ending).reason


def test_a_jpeg_cut_at_any_marker_is_truncated():
    for options in ({"progressive": True}, {"restart_marker_rows": 1}):
        source = saved(noise(64, 64), "JPEG", **options)
        for end in range(source.index(b"\xff\xda") + 20, len(source) - 2):
            if source[end] == 0xFF and source[end + 1]:
                assert "truncated" in refusal(source[:end]).reason


def test_a_truncated_ycck_jpeg_is_not_saved_by_an_end_marker():
    source = saved(noise(64, 64).convert("CMYK"), "JPEG").replace(
        b"Adobe\0d\0\0\0\0\0", b"Adobe\0d\0\0\0\0\2"
    )
    assert b"Adobe\0d\0\0\0\0\2" in source
    assert "truncated" in refusal(source[: len(source) // 2] + b"\xff\xd9").reason


@pytest.mark.parametrize("mode", ["L", "RGB"])
@pytest.mark.parametrize("subsampling", [0, 1, 2])
@pytest.mark.parametrize("filler", [b"", bytes(900)], ids=["cut out", "zeroed"])
def test_a_jpeg_that_lost_its_middle_is_refused(mode, subsampling, filler):
    source = saved(noise(101, 67).convert(mode), "JPEG", subsampling=subsampling, restart_marker_blocks=2)
    middle = len(source) // 2
    assert thumbnail(source)
    assert "missing" in refusal(source[:middle] + filler + source[middle + 900 :]).reason


def test_a_jpeg_with_a_scan_for_each_component_needs_them_all():
    grey = saved(noise(16, 16).convert("L"), "JPEG")
    frame, scan = grey.index(b"\xff\xc0"), grey.index(b"\xff\xda")
    header = grey[:frame] + struct.pack(">HHBHHB", 0xFFC0, 17, 8, 16, 16, 3) + b"\1\x11\0\2\x11\0\3\x11\0"
    scans = [grey[scan : scan + 5] + bytes([component]) + grey[scan + 6 : -2] for component in (1, 2, 3)]
    start = header + grey[frame + 13 : scan]
    assert thumbnail(start + b"".join(scans))
    for ending in (b"", b"\xff\xd9"):
        assert "truncated" in refusal(start + b"".join(scans[:2]) + ending).reason


@pytest.mark.parametrize(("colour_type", "row_bytes"), [(2, 30), (4, 20)])
def test_a_png_whose_data_ends_early_is_refused(colour_type, row_bytes):
    assert refusal(png(10, 10, 8, colour_type, [bytes(row_bytes)] * 5)).failure_class == "decode"


@every_kind
def test_a_damaged_file_gives_a_picture_or_one_of_our_failures(mode, file_format, options):
    source, dice = saved(scene(48, 48, mode), file_format, **options), random.Random(7)
    wanted, small = [ImageSpecification(16, 16)], bounded(max_decoded_pixels=200_000)
    for _ in range(60):
        damaged = bytearray(source)
        for _ in range(dice.randint(1, 4)):
            damaged[dice.randrange(dice.choice([40, 200, len(source)])) % len(source)] = dice.randrange(256)
        (result,) = render(bytes(damaged), wanted, small)
        if isinstance(result, Failure):
            assert result.failure_class in ("decode", "unsupported_format")
        else:
            assert result.startswith(b"\x89PNG")


@every_kind
def test_the_pixel_bound_holds_for_every_kind(mode, file_format, options):
    source = saved(scene(48, 48, mode), file_format, **options)
    for limit in (100, 2303):
        expected = f"the source has 2304 pixels, over the limit of {limit} (MAX_DECODED_PIXELS)"
        assert refusal(source, options=bounded(max_decoded_pixels=limit)).reason == expected
    assert thumbnail(source, options=bounded(max_decoded_pixels=2304))


def test_the_source_bound_names_its_figures():
    source = saved(scene(), "BMP")
    expected = f"the source has {len(source)} bytes, over the limit of 1000 (MAX_SOURCE_BYTES)"
    assert refusal(source, options=bounded(max_source_bytes=1000)).reason == expected


def test_the_peak_is_that_of_the_specified_formula():
    specification = ImageSpecification(100, 100, transform_type=Transform.RESIZE)
    peak = 1_000_000 * 64 * 4 + 1_000_000 * 100 * 16 + 100 * 100 * 4
    reason = refusal(png(1_000_000, 64, 8, 6, []), specification).reason
    assert f"{peak} bytes, over the limit of {2**30} (MAX_TRANSFORM_PEAK_BYTES)" in reason


def test_a_size_over_the_peak_fails_alone():
    wanted = [ImageSpecification(8192, 8192, transform_type=Transform.SCALE_AND_CROP), ImageSpecification()]
    too_large, fine = render(saved(scene(900, 2), "PNG"), wanted, EVERY_FORMAT)
    assert "MAX_TRANSFORM_PEAK_BYTES" in too_large.reason
    assert fine.startswith(b"\x89PNG")


def test_pillows_own_limit_is_left_as_it_was():
    before = Image.MAX_IMAGE_PIXELS
    refusal(b"GIF89a" + struct.pack("<HH", 60000, 60000))
    assert before == Image.MAX_IMAGE_PIXELS
