import json
import struct
import subprocess
import sys

import pytest

from tests.imaging.pictures import png, saved, scene
from tests.support.tools import CHECKOUT

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="peak memory is read from /proc")
SIDE = 2400


def probe(folder, sources, **specification):
    paths = [folder / str(number) for number in range(len(sources))]
    for path, source in zip(paths, sources, strict=True):
        path.write_bytes(source)
    command = [sys.executable, "-m", "tests.imaging.memory_probe", json.dumps(specification), *paths]
    return json.loads(subprocess.check_output(command, cwd=CHECKOUT))


def large(mode):
    return scene(mode=mode).resize((SIDE, SIDE), 0)


@pytest.mark.parametrize(
    ("draw", "specification"),
    [
        (lambda: saved(large("RGB"), "JPEG", progressive=True, subsampling=0), {}),
        (
            lambda: saved(large("RGBA"), "PNG", compress_level=1),
            {"encoding_format": "JPEG", "transform_type": "SQUARE"},
        ),
        (lambda: png(SIDE, SIDE, 16, 6, [bytes(8 * SIDE)] * SIDE), {}),
        (lambda: saved(scene(3000, 2), "PNG"), {"transform_type": "SCALE_BY_HEIGHT", "height": 64}),
        (lambda: saved(scene(1, 300_000), "PNG"), {"transform_type": "RESIZE"}),
    ],
    ids=["progressive JPEG", "RGBA PNG", "16-bit PNG", "thin, scaled up", "tall"],
)
def test_what_is_admitted_stays_within_the_budget(tmp_path, draw, specification):
    (result,) = probe(tmp_path, [draw()], **specification)
    assert result["reason"] is None
    assert result["used"] <= result["budget"]


def patched(source, offset, replacement):
    return source[:offset] + replacement + source[offset + len(replacement) :]


def test_lying_headers_are_refused_before_anything_is_allocated(tmp_path):
    small, huge = scene(16, 16), struct.pack(">HH", 60000, 60000)
    jpeg, gif, bomb = saved(small, "JPEG"), saved(small, "GIF", disposal=2), png(60000, 60000, 1, 0, [])
    webp, tiff = saved(small, "WEBP"), saved(small, "TIFF")
    sources = [
        bomb,
        patched(jpeg, jpeg.index(b"\xff\xc0") + 5, huge),
        patched(gif, gif.index(b",\0\0\0\0\x10\0") + 5, huge),
        patched(saved(small, "BMP"), 18, struct.pack("<II", 60000, 60000)),
        patched(webp, 26, struct.pack("<HH", 16000, 16000)),
        patched(patched(tiff, 18, struct.pack("<I", 60000)), 30, struct.pack("<I", 60000)),
        saved(small, "ICO")[:22] + bomb,
    ]
    for result in probe(tmp_path, sources):
        assert "MAX_DECODED_PIXELS" in result["reason"]
        assert result["used"] < 20_000_000
