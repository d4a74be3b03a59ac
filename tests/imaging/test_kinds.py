"""Each kind of ordinary file gives the picture that a viewer shows."""

import struct
import zlib
from io import BytesIO

import numpy as np
import pytest
from PIL import Image, PngImagePlugin

from tests.imaging.pictures import (
    SRGB,
    linear_grey_profile,
    linear_rgb_profile,
    made,
    mean_colour,
    noise,
    png,
    psnr,
    saved,
    saved_turned,
    scene,
    through_profile,
    tiff,
    unscaled,
)


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("file_format", ["JPEG", "PNG", "WEBP", "TIFF"])
def test_orientation_is_applied_once(file_format, orientation):
    assert psnr(unscaled(saved_turned(scene(), orientation, file_format)), scene()) > 30


@pytest.mark.parametrize("exif", [b"Exif\0\0", b"Exif\0\0II*\0\xff\xff\xff\x7f", b"Exif\0\0nonsense here"])
@pytest.mark.parametrize("file_format", ["JPEG", "PNG", "WEBP"])
def test_broken_exif_is_ignored(file_format, exif):
    assert psnr(unscaled(saved(scene(), file_format, exif=exif)), scene()) > 30


@pytest.mark.parametrize("encoding", ["png", "jpeg", "gif", "webp"])
def test_no_metadata_reaches_a_thumbnail(encoding):
    exif = Image.Exif()
    exif.get_ifd(0x8825)[18] = exif[0x010F] = "secret"
    source = saved(scene(), "JPEG", exif=exif, xmp=b"<x>secret</x>", comment="secret", icc_profile=SRGB)
    result = made(source, format=encoding, transform="thumbnail")
    assert b"secret" not in result.fp.getvalue()
    assert not {"exif", "xmp", "icc_profile", "comment"} & set(result.info)


@pytest.mark.parametrize("ending", [".jpg[Q=98]", ".png", ".webp[lossless]", ".tif"])
def test_a_wide_gamut_profile_is_applied(ending):
    assert psnr(unscaled(through_profile(scene(), "p3").write_to_buffer(ending)), scene()) > 38


@pytest.mark.parametrize(("ending", "opacity"), [(".jpg[Q=98]", None), (".tif", None), (".tif", 100)])
def test_cmyk_goes_through_its_profile(ending, opacity):
    ink = through_profile(Image.new("RGB", (16, 16), (90, 160, 170)), "cmyk")
    result = unscaled((ink.bandjoin(opacity) if opacity else ink).write_to_buffer(ending)).convert("RGBA")
    assert result.getpixel((8, 8)) == pytest.approx((90, 160, 170, opacity or 255), abs=12)


@pytest.mark.parametrize("profile", [None, SRGB, SRGB[:16] + b"CMYK broken"], ids=["none", "rgb", "broken"])
@pytest.mark.parametrize("file_format", ["JPEG", "TIFF"])
def test_cmyk_without_a_usable_profile_is_not_inverted(file_format, profile):
    source = saved(Image.new("CMYK", (16, 16), (255, 0, 0, 0)), file_format, icc_profile=profile)
    assert mean_colour(unscaled(source)) == pytest.approx((0, 255, 255), abs=3)


def test_ycck_is_not_inverted():
    source = saved(Image.new("CMYK", (16, 16), (179, 170, 0, 0)), "JPEG", quality=100)
    # Relabelled as YCCK, the stored 76, 85, 255 are the YCbCr of full cyan ink alone.
    transform = source.index(b"Adobe") + 11
    ycck = source[:transform] + b"\x02" + source[transform + 1 :]
    assert mean_colour(unscaled(ycck)) == pytest.approx((0, 255, 255), abs=3)


@pytest.mark.parametrize(
    ("mode", "file_format", "level"), [("L", "JPEG", 188), ("LA", "PNG", 188), ("RGB", "JPEG", 128)]
)
def test_a_grey_profile_applies_to_grey_pictures_only(mode, file_format, level):
    source = saved(Image.new("L", (8, 8), 128).convert(mode), file_format, icc_profile=linear_grey_profile())
    assert mean_colour(unscaled(source)) == pytest.approx([level] * 3, abs=1)


@pytest.mark.parametrize(("mode", "colour_type"), [("L", 0), ("LA", 4), ("RGB", 2), ("RGBA", 6)])
def test_16_bit_png_is_scaled(mode, colour_type):
    picture = scene(mode="RGBA").convert(mode)
    rows = [row.tobytes() for row in (np.asarray(picture, np.uint16) * 257).astype(">u2")]
    assert psnr(unscaled(png(*picture.size, 16, colour_type, rows)), picture) > 50


@pytest.mark.parametrize(
    ("bits", "colour_type", "row", "chunks"),
    [
        (2, 0, [0b01100000], {"tRNS": b"\0\x01"}),
        (4, 0, [0xF3], {"tRNS": b"\0\x0f"}),
        (8, 0, [7, 8], {"tRNS": b"\0\x07"}),
        (16, 0, [1, 2, 1, 3], {"tRNS": b"\x01\x02"}),
        (8, 2, [1, 2, 3, 1, 2, 4], {"tRNS": b"\0\x01\0\x02\0\x03"}),
        (16, 2, [9] * 11 + [8], {"tRNS": b"\x09" * 6}),
        (8, 3, [0, 1], {"PLTE": bytes(6), "tRNS": b"\0"}),
    ],
)
def test_colour_keys_and_palettes_give_transparency(bits, colour_type, row, chunks):
    assert unscaled(png(2, 1, bits, colour_type, [row], **chunks)).getchannel("A").tobytes() == b"\0\xff"


@pytest.mark.parametrize(
    ("mode", "file_format", "options"),
    [
        ("LAB", "TIFF", {}),
        ("RGB", "TIFF", {"compression": "jpeg"}),
        ("YCbCr", "TIFF", {"compression": "jpeg"}),
        ("1", "TIFF", {"compression": "group4"}),
        ("P", "TIFF", {}),
        ("P", "GIF", {}),
        ("P", "BMP", {}),
        ("1", "BMP", {}),
        ("1", "PNG", {}),
        ("RGB", "JPEG", {"progressive": True}),
        ("RGBA", "WEBP", {}),
    ],
)
def test_other_modes(mode, file_format, options):
    picture = scene().convert(mode)
    assert psnr(unscaled(saved(picture, file_format, **options)), picture) > 32


@pytest.mark.parametrize("file_format", ["GIF", "WEBP", "PNG", "TIFF", "MPO"])
def test_the_first_frame_is_used(file_format):
    first, second = Image.new("RGB", (20, 20), "red"), Image.new("RGB", (20, 20), "blue")
    source = saved(first, file_format, save_all=True, append_images=[second])
    assert mean_colour(unscaled(source)) == pytest.approx((255, 0, 0), abs=3)


def test_what_a_gifs_first_frame_does_not_cover_is_clear():
    source = saved(Image.new("RGB", (4, 4), "red"), "GIF")
    assert unscaled(source[:6] + struct.pack("<HH", 9, 9) + source[10:]).getbbox() == (0, 0, 4, 4)


@pytest.mark.parametrize("entries", ["png", "bmp"])
def test_the_largest_icon_is_used(entries):
    picture = scene(64, 64, "RGBA")
    source = saved(picture, "ICO", sizes=[(16, 16), (64, 64), (32, 32)], bitmap_format=entries)
    assert unscaled(source).tobytes() == picture.tobytes()


@pytest.mark.parametrize("mode", ["RGB", "P"])
def test_megabytes_of_png_text_do_not_matter(mode):
    text = PngImagePlugin.PngInfo()
    text.add(b"zTXt", b"workflow\0\0" + zlib.compress(b"x" * 20_000_000, 1))
    assert psnr(unscaled(saved(scene(mode=mode), "PNG", pnginfo=text)), scene(mode=mode)) > 90


@pytest.mark.parametrize("options", [{}, {"progressive": True}, {"restart_marker_rows": 1}], ids=str)
@pytest.mark.parametrize("ending", [b"", b"\xff", b"\xff\xd9 a phone's video", b"stray\xff\xd9"])
def test_a_jpeg_with_all_its_pixels_is_read_however_it_ends(options, ending):
    picture = scene()
    # The colour that libjpeg gives to missing data.
    picture.paste((128, 128, 128), (64, 32, 96, 64))
    source = saved(picture, "JPEG", **options)
    assert psnr(unscaled(source[:-2] + ending), Image.open(BytesIO(source))) > 90


@pytest.mark.parametrize("options", [{}, {"restart_marker_rows": 1}, {"subsampling": 0}], ids=str)
@pytest.mark.parametrize("mode", ["RGB", "L", "CMYK"])
@pytest.mark.parametrize(("quality", "least_decibels"), [(40, 90), (85, 48)])
def test_a_reduced_progressive_jpeg_matches_its_baseline_twin(options, mode, quality, least_decibels):
    picture = Image.blend(scene(2100, 300), noise(525, 75).resize((2100, 300)), 0.2).convert(mode)
    baseline, progressive = (
        made(saved(picture, "JPEG", quality=quality, progressive=each, **options), 512, transform="thumbnail")
        for each in (False, True)
    )
    assert psnr(progressive, baseline) > least_decibels


def test_a_png_with_all_its_pixels_is_read_without_its_end():
    assert psnr(unscaled(saved(scene(), "PNG")[:-12]), scene()) > 90


@pytest.mark.parametrize("is_compressed", [False, True])
def test_a_pngs_orientation_may_be_in_a_text_chunk(is_compressed):
    exif = Image.Exif()
    exif[0x0112] = 6
    text, block = PngImagePlugin.PngInfo(), exif.tobytes()
    text.add_text(
        "Raw profile type exif", f"\nexif\n{len(block):8}\n{block.hex(chr(10), 8)}\n", is_compressed
    )
    stored = scene().transpose(Image.Transpose.ROTATE_90)
    assert psnr(unscaled(saved(stored, "PNG", pnginfo=text)), scene()) > 90


def test_a_bitmaps_profile_is_applied():
    wide = through_profile(scene(), "p3")
    pixels, profile = wide.numpy()[::-1, :, ::-1].tobytes(), wide.get("icc-profile-data")
    header = struct.pack("<IiiHH40x4s52xII4x", 124, 96, 64, 1, 24, b"DEBM", 124 + len(pixels), len(profile))
    assert psnr(unscaled(struct.pack("<2s8xI", b"BM", 138) + header + pixels + profile), scene()) > 38


@pytest.mark.parametrize("file_format", ["PNG", "TIFF"])
@pytest.mark.parametrize(("mode", "colour_type"), [("L", 0), ("LA", 4), ("RGB", 2), ("RGBA", 6)])
def test_16_linear_bits_keep_their_shadows(file_format, mode, colour_type):
    shadows = Image.frombytes("L", (10, 1), bytes(range(10))).convert(mode)
    if "A" in mode:
        shadows.putalpha(100)
    samples = np.asarray(shadows) * 257.0
    (samples[..., :-1] if "A" in mode else samples)[:] /= 12.92
    samples = samples.round().astype(">u2")
    profile = linear_rgb_profile() if "RGB" in mode else linear_grey_profile()
    if file_format == "PNG":
        source = png(10, 1, 16, colour_type, [samples.tobytes()], iCCP=b"a\0\0" + zlib.compress(profile))
    else:
        source = tiff(
            samples,
            photometric="rgb" if "RGB" in mode else "minisblack",
            extrasamples=["unassalpha"] * ("A" in mode),
            iccprofile=profile,
        )
    assert np.allclose(unscaled(source).convert("RGBA"), shadows.convert("RGBA"), atol=1)


@pytest.mark.parametrize("container", [bytearray, memoryview])
def test_content_may_come_in_any_buffer(container):
    assert psnr(unscaled(container(saved(scene(), "PNG"))), scene()) > 90
